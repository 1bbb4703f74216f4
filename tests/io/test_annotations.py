"""Labels, clinical tables and survival."""

from pathlib import Path

import pandas as pd
import pytest

from omicweave.errors import AmbiguityError, InputError
from omicweave.io.annotations import Annotation, read_clinical, read_survival
from omicweave.io.archive import load_views
from omicweave.io.results import read_table
from omicweave.ledger import Ledger
from studies import prepare


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "notes.csv").write_text(text)
        return tmp_path / "notes.csv"

    return write


def read_labels(path, ledger=None, **options):
    return Annotation.read("labels", {"path": path, **options}, ledger).table


@pytest.mark.parametrize(
    "header", ["id,label\n", ",label\n", "label\n", "Our subtypes\nid,label\n", "#Name,Kind\nid,label\n"]
)
def test_labels_stay_text(file, header):
    labels = read_labels(file(header + "007,01\nNA,01\nc,None\nd,NA\ne,None\n"))
    assert labels["label"].dropna().to_dict() == {"007": "01", "NA": "01", "c": "None", "e": "None"}


def test_columns_that_are_no_classes_and_odd_spellings_are_recorded(file):
    kinds = ["LumA", "LumA", "LUMA", "Her2", "Her2", "Her2"]
    ledger = Ledger()
    text = "id,kind,barcode,site\n" + "".join(f"s{n},{kind},b{n},lung\n" for n, kind in enumerate(kinds))
    assert read_labels(file(text), ledger=ledger).to_dict("list") == {"kind": ["LumA"] * 3 + ["Her2"] * 3}
    assert set(ledger.to_frame()["item"]) == {"barcode", "site", "LUMA"}


@pytest.mark.parametrize("rows", ["s1,A\ns2,B\ns3,A\n", "s1,A\ns2,B\ns3,B\n", "ann,1\nbob,2\ncy,1\n"])
def test_labels_need_a_header(file, rows):
    with pytest.raises(InputError, match="Add a header row"):
        read_labels(file(rows))


def test_clinical_columns_are_typed(file):
    grades = ["1", "2", "1", "2", "1", "2", "X"]
    text = "id;age;grade\n" + "".join(f"s{n};{50 + n},5;{grade}\n" for n, grade in enumerate(grades))
    table = read_clinical(file(text.replace("51,5", "[Not Available]")))
    assert table["age"].dropna().tolist() == [50.5, 52.5, 53.5, 54.5, 55.5, 56.5]
    assert list(table["grade"]) == grades
    with pytest.raises(InputError, match=r"line 3 .*'age': '>89'"):
        read_clinical(file(text.replace("51,5", ">89")))


@pytest.mark.parametrize(
    ("header", "happened", "censored"),
    [
        ("time,event", "1", "0"),
        ("OS.time,OS", "1", "0"),
        ("OS,OS_event", "TRUE", "FALSE"),
        ("OS_MONTHS,OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("Survival,Death", "yes", "no"),
        ("Time (days),vital_status", "Dead", "Alive"),
        ("futime,status", "2", "1"),
    ],
)
def test_survival_spellings(file, header, happened, censored):
    ledger = Ledger()
    text = f"id,{header}\na,10.5,{happened}\nb,20,{censored}\nc,NA,{happened}\nd,-3,{censored}\n"
    survival = read_survival(file(text), ledger=ledger)
    assert survival.to_dict("index") == {"a": {"time": 10.5, "event": 1}, "b": {"time": 20, "event": 0}}
    assert list(ledger.to_frame().query("what == 'entity'")["item"]) == ["c", "d"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,time,censored\na,1,0\nb,2,1\n", "time: COLUMN, event: COLUMN"),
        ("id,time,event\na,1,0\nb,2,2\n", "line 3.*'2' does not say"),
        ("id,time,event\na,1,dead\nb,2,lost\n", "line 3.*'lost' does not say"),
        ("id,time,event\na,1,1\nb,2 years,0\n", "line 3.*'2 years' is not a number"),
    ],
)
def test_survival_faults(file, text, message):
    with pytest.raises(InputError, match=message):
        read_survival(file(text))


def test_real_tcga_survival(shared):
    survival = read_survival(shared / "data" / "tcga_annotations" / "survival.tsv.gz")
    assert survival.loc["TCGA-OR-A5J1-01"].tolist() == [1355, 1]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("PFS_MONTHS,PFS_STATUS", "5,1:PROGRESSION", "9,0:CENSORED"),
        ("DFS_MONTHS,DFS_STATUS", "5,Recurred/Progressed", "9,DiseaseFree"),
        ("PFI,PFI.time", "1,5", "0,9"),
        ("DSS,DSS_event", "5,1", "9,0"),
        ("rfs_days,relapse", "5,yes", "9,no"),
        ("time,recurrence", "5,1", "9,0"),
        ("months,PFS", "5,1", "9,0"),
        ("pfs,status", "5,1", "9,0"),
        ("vital_status,PFS_MONTHS,PFS_STATUS", "alive,5,1", "dead,9,0"),
        ("PFS_MONTHS,PFS_STATUS,OS_MONTHS,OS_STATUS", "2,0,5,1", "3,1,9,0"),
    ],
)
def test_another_end_point_is_read_when_it_is_the_only_one(file, header, first, second):
    survival = read_survival(file(f"id,{header}\na,{first}\nb,{second}\n"))
    assert survival.to_numpy().tolist() == [[5, 1], [9, 0]]


@pytest.mark.parametrize(
    ("header", "cause"),
    [("PFI.time,PFI,DSS.time,DSS", "several end points"), ("PFS_MONTHS,OS_STATUS,a,b", "do not show a time")],
)
def test_end_points_are_neither_mixed_nor_picked_at_random(file, header, cause):
    with pytest.raises(InputError, match=cause):
        read_survival(file(f"id,{header}\na,5,1,5,1\nb,9,0,9,0\n"))


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("time,OS_MONTHS,OS_STATUS", "70,5,1", "30,9,0"),
        ("years,survival_days,status", "70,5,1", "30,9,0"),
        ("status,time,vital_status", "MSI,5,dead", "MSS,9,alive"),
        ("OS_MONTHS,OS_STATUS,time,event", "70,0,5,1", "30,1,9,0"),
        ("OS_DAYS,OS_YEARS,OS_STATUS", "5,0.0137,1", "9,0.0246,0"),
        ("vital_status,days_to_death,days_to_last_follow_up", "Dead,5,3", "Alive,NA,9"),
        ("_EVENT,_TIME_TO_EVENT,_OS_IND,_OS", "0,70,1,5", "1,30,0,9"),
    ],
)
def test_the_best_named_columns_are_the_time_and_the_event(file, header, first, second):
    survival = read_survival(file(f"id,{header}\na,{first}\nb,{second}\n"))
    assert survival.to_numpy().tolist() == [[5, 1], [9, 0]]


@pytest.mark.parametrize(
    "times", ["OS_MONTHS,survival_days", "duration,followup_months", "time,survival_days"]
)
def test_two_plausible_times_are_a_question_that_naming_answers(file, times):
    path = file(f"id,{times},event\na,5,70,1\nb,9,30,0\n")
    with pytest.raises(AmbiguityError, match="Set time and event"):
        read_survival(path)
    assert read_survival(path, time=times.split(",")[1], event="EVENT")["time"].tolist() == [70, 30]
    with pytest.raises(InputError, match=r"has no column 'weeks'. Set time to one of"):
        read_survival(path, time="weeks", event="event")


def test_a_time_that_only_the_dead_have_is_refused(file):
    rows = "".join(f"d{n},{n + 5},dead\na{n},NA,alive\n" for n in range(3))
    with pytest.raises(InputError, match="none of the censored has a time"):
        read_survival(file("id,days_to_death,vital_status\n" + rows))


def test_an_infinite_time_is_dropped_and_listed(file):
    path, ledger = file("id,time,event\na,5,1\nb,-Inf,1\nc,9,0\n"), Ledger()
    assert list(read_survival(path, ledger=ledger).index) == ["a", "c"]
    assert read_clinical(path, ledger=ledger)["time"].isna().tolist() == [False, True, False]
    assert list(ledger.to_frame()["item"]) == ["b: time", "b"]


GDC = """\
{case_id},{submitter_id},{vital},{death},{primary},{stage},{seen},{treatment}
u1,A,Dead,200,false,Stage IV,'--,Drug
u1,A,Dead,200,true,Stage I,150,Drug
u1,A,Dead,200,true,Stage I,150,Radiation
u2,B,Alive,'--,true,Stage II,900,Drug
u3,C,Not Reported,'--,true,Not Reported,30,Drug
"""
GDC_NAMES = {
    "case_id": "cases.case_id",
    "submitter_id": "cases.submitter_id",
    "vital": "demographic.vital_status",
    "death": "demographic.days_to_death",
    "primary": "diagnoses.diagnosis_is_primary_disease",
    "stage": "diagnoses.stage",
    "seen": "diagnoses.days_to_last_follow_up",
    "treatment": "treatments.treatment_type",
}
OLD_GDC_NAMES = {key: name.partition(".")[2] for key, name in GDC_NAMES.items()}
FIREHOSE = """\
Hybridization REF,a,b,c
Composite Element REF,value,value,value
vital_status,1,0,NA
days_to_death,200,NA,NA
days_to_last_followup,NA,900,30
stage,Stage I,Stage II,NA
"""
GEO = """\
!Series_title,"Tumours, and how they end"
!Series_geo_accession,"GSE1"
!Sample_geo_accession,"GSM1","GSM2","GSM3"
!Sample_characteristics_ch1,"stage: Stage I","stage: Stage II","os time: 30"
!Sample_characteristics_ch1,"os time: 200","os time: 900",""
!Sample_characteristics_ch1,"os event: 1","os event: 0",""
!series_matrix_table_begin
"ID_REF","GSM1","GSM2","GSM3"
"1007_s_at",1.5,2.5,3.5
!series_matrix_table_end
"""
XENA = """\
sample,OS,_PATIENT,OS.time,stage
A,1,p1,200,Stage I
B,0,p2,900,Stage II
C,0,p2,900,not reported
"""
QIIME = """\
#SampleID,time,event,stage
#q2:types,numeric,numeric,categorical
A,200,1,Stage I
# resampled
B,900,0,Stage II
C,30,,not collected
"""


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    "text",
    [
        GDC.format(**GDC_NAMES),
        GDC.format(**OLD_GDC_NAMES),
        GDC.format(**OLD_GDC_NAMES | {"submitter_id": "case_submitter_id"}),
        FIREHOSE,
        GEO,
        XENA,
        QIIME,
    ],
)
def test_known_layouts(file, text, separator):
    path = file(text.replace(",", separator))
    ids = {"GSM1": "A", "GSM2": "B", "GSM3": "C"}
    assert read_survival(path).rename(ids).T.to_dict("list") == {"A": [200, 1], "B": [900, 0]}
    clinical = read_clinical(path).rename(ids)
    assert clinical.filter(like="stage").iloc[:, 0].dropna().to_dict() == {"A": "Stage I", "B": "Stage II"}
    assert list(clinical.index) == ["A", "B", "C"]
    assert clinical.filter(like="treatment").empty


def test_a_download_is_read_in_spite_of_words_among_numbers(file):
    rows = "".join(f"p{n},{'>89' if n == 3 else 40 + n},{'3a' if n == 4 else n % 3}\n" for n in range(30))
    clinical = read_clinical(
        file("#a,b,c\n#a,b,c\n#STRING,NUMBER,STRING\n#1,1,1\nPATIENT_ID,AGE,STAGE\n" + rows)
    )
    assert (clinical["AGE"].count(), set(clinical["STAGE"])) == (29, {"0", "1", "2", "3a"})


def test_a_row_of_a_table_of_features_serves_as_labels(file):
    path = file("Sample,a,b,c,d\nLabel,KO,WT,KO,WT\npeak,1.5,2.5,3.5,4.5\n")
    labels = read_labels(path, entities="columns", variables=["Label"])
    assert labels.to_dict("list") == {"Label": ["KO", "WT", "KO", "WT"]}


def prepared(folder, ids, **settings):
    table = pd.DataFrame({"x": range(len(ids)), "y": [number**2 for number in range(len(ids))]}, ids)
    table.to_csv(folder / "view.csv")
    prepare(folder / "s", {"views": {"v": {"path": str(folder / "view.csv")}}, **settings})
    return folder / "s" / "prepared"


def test_a_patient_counts_once_as_the_primary_tumour_among_the_samples_of_the_study(tmp_path):
    patients, samples = str(tmp_path / "patients.csv"), str(tmp_path / "samples.csv")
    Path(patients).write_text("PATIENT_ID,SEX,t,e\np,F,5,1\nq,M,9,0\nr,F,7,1\n")
    rows = ["p,p1,Metastasis", "p,p2,Primary", "q,q1,Primary", "q,q2,Metastasis", "r,r1,Primary"]
    Path(samples).write_text("\n".join(["PATIENT_ID,SAMPLE_ID,SAMPLE_TYPE", *rows]))
    joined = {"path": patients, "samples": samples}
    named = joined | {"time": "t", "event": "e"}
    folder = prepared(
        tmp_path, ids := ["p1", "p2", "q2", "r1"], survival=named, clinical=joined, batch=["SEX"]
    )
    survival = read_table(folder / "survival.tsv", index="id")
    assert survival["time"].to_dict() == {"p2": 5, "q2": 9, "r1": 7}
    assert list(read_survival(**named, among=ids).index) == list(survival.index)
    clinical = load_views(folder / "clinical.npz")["clinical"]
    assert (clinical["SAMPLE_TYPE"].count(), list(clinical["SEX"].dropna().index)) == (4, ["p2", "q2", "r1"])
    assert read_table(folder / "technical.tsv")["batch:SEX"].count() == 4
    assert samples in set(read_table(folder / "inputs.tsv")["file"])
    assert "its patient counts once, as p2" in (folder.parent / "dropped.tsv").read_text()


def test_so_does_a_patient_of_tcga(file, tmp_path):
    path = file("id,time,event\nTCGA-AA-0001,5,1\nTCGA-AA-0002,9,0\n")
    ids = ["TCGA-AA-0001-11A", "TCGA-AA-0001-01A", "TCGA-AA-0002-06A"]
    survival = read_table(prepared(tmp_path, ids, survival=str(path), match="sample") / "survival.tsv")
    assert list(survival["id"]) == ["TCGA-AA-0001-01", "TCGA-AA-0002-06"]


def test_the_time_of_one_end_point_does_not_go_with_the_event_of_another(tmp_path):
    path = tmp_path / "survival.csv"
    path.write_text("id,time,event,pfi_time,pfi_event,dss_time,dss_event\na,9,1,4,1,9,0\nb,8,0,8,0,8,0\n")
    for time, event in (("pfi_time", "event"), ("time", "pfi_event")):
        with pytest.raises(InputError, match="belong to different end points"):
            read_survival(path, time=time, event=event)
    assert read_survival(path, time="time", event="dss_event")["event"].tolist() == [0, 0]
