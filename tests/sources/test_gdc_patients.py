"""One tumour of each patient of a GDC project, with survival and clinical data, and `init --gdc`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import omicweave as ow
import studies
from omicweave.cli import main
from omicweave.errors import InputError
from omicweave.io.results import read_table
from omicweave.sources import registry
from omicweave.sources.gdc import methylation
from omicweave.sources.gdc.cases import list_cases
from omicweave.sources.http.client import Client
from omicweave.stages.data import make_data
from standins.gdc import HEALTHY, TUMOUR, Gdc, beta_file, maf_file, serve_project, star_file
from standins.server import source_settings

LUAD = "TCGA-LUAD"
GENES = {"ENSG1.1": "protein_coding", "ENSG2.1": "lncRNA", "ENSG3.1": "protein_coding"}
METASTASIS, FIXED = TUMOUR | {"tumor_descriptor": "Metastatic"}, TUMOUR | {"preservation_method": "FFPE"}
ALIVE, MONTH = {"vital_status": "Alive"}, 365.25 / 12


def settings(server, *assays):
    return source_settings("gdc", server.url, projects=[{"id": LUAD}], genes=3, per_patient=list(assays))


def case(server, **groups):
    Gdc(server).add_case(LUAD, "A", **groups)
    return list_cases(Client(attempts=1, first_wait=0), settings(server)).loc["A"].dropna().to_dict()


@pytest.mark.parametrize(
    ("demographic", "diagnoses", "follow_ups", "days", "status"),
    [
        (ALIVE, [300], [], 300, 0),
        (ALIVE, [None], [10, 900, None, 400], 900, 0),
        (ALIVE, [None, 1000], [900], 1000, 0),
        (ALIVE, [0], [], 0, 0),
        ({"vital_status": "Dead", "days_to_death": 500}, [300], [400], 500, 1),
        ({"vital_status": "Dead"}, [300], [400], None, 1),
        ({"vital_status": "Not Reported"}, [300], [], None, None),
        (None, [], [], None, None),
    ],
)
def test_survival_is_read_wherever_a_release_keeps_it(
    server, demographic, diagnoses, follow_ups, days, status
):
    found = case(
        server,
        demographic=demographic,
        diagnoses=[{"days_to_last_follow_up": own} for own in diagnoses],
        follow_ups=[{"days_to_follow_up": own} for own in follow_ups],
    )
    assert found.get("os_status") == status
    assert found.get("os_months") == (None if days is None else pytest.approx(days / MONTH))


@pytest.mark.parametrize(
    ("other", "main", "stage"),
    [
        ({"diagnosis_is_primary_disease": False}, {"diagnosis_is_primary_disease": True}, "III"),
        ({"diagnosis_is_primary_disease": "false"}, {}, "III"),
        ({"classification_of_tumor": "Prior primary"}, {"classification_of_tumor": "primary"}, "III"),
        ({}, {}, None),
    ],
)
def test_the_stage_is_that_of_the_projects_disease(server, other, main, stage):
    diagnoses = [other | {"ajcc_pathologic_stage": "Stage IV"}, main | {"figo_stage": "Stage IIIC1"}]
    assert case(server, diagnoses=diagnoses).get("stage") == stage


def test_ages_are_in_years_and_unreported_values_are_missing(server):
    person = {"days_to_birth": -7305, "race": "not reported", "gender": "male"}
    unknown = {"ajcc_pathologic_stage": "Stage X", "tumor_grade": "Not Reported"}
    found = case(server, site="Unknown", demographic=person, diagnoses=[unknown])
    assert found == {"age": 20, "sex": "male"}
    assert case(server, demographic=person, diagnoses=[{"age_at_diagnosis": 21915}])["age"] == 60


def test_each_patient_has_one_tumour_and_keeps_the_assays_that_it_has(server, run):
    gdc = Gdc(server)
    vials = {
        "0001-01A": TUMOUR,
        "0001-01B": TUMOUR,  # sorts last, but the mutations are of vial A
        "0001-06A": METASTASIS,
        "0001-11A": HEALTHY,
        "0002-06A": METASTASIS,
        "0003-01A": TUMOUR,
        "0003-01B": FIXED,
        "0004-11A": HEALTHY,
        "0005-01A": TUMOUR | {"specimen_type": "3D Organoid"},
        "0006-03A": {"sample_type": "Primary Blood Derived Cancer - Peripheral Blood"},
    }
    for count, (vial, fields) in enumerate(vials.items(), start=1):
        gdc.add_tcga("mrna", star_file(GENES, [count, 0, 5]), LUAD, f"TCGA-AA-{vial}", fields)
    for patient, genes in {"TCGA-AA-0001": ["TP53"], "TCGA-AA-0007": []}.items():
        gdc.add(
            "mutations", maf_file(genes), LUAD, patient, {f"{patient}-01A": TUMOUR, f"{patient}-10A": HEALTHY}
        )
    facts = run(settings(server, "mrna", "mutations"))
    counts = pd.read_parquet(run.data / "mrna.parquet").rename(columns=lambda name: name[-1])
    assert list(counts.index) == ["NAME", "ENSG3"]
    assert counts.loc["NAME"].to_dict() == {"1": 1, "2": 5, "3": 6, "6": 10}
    assert ow.read(run.data / "mutations.maf")["TP53"].to_dict() == {"TCGA-AA-0001": 1, "TCGA-AA-0007": 0}
    assert run.table("clinical", "patient").loc["TCGA-AA-0002", "tumour"] == "Metastatic"
    assert (facts["patients"], facts["files_used"], len(run.table("dropped"))) == ("5", "6", 6)
    assert sum(path.startswith("/data/") for path, _ in server.asked) == 6


def test_methylation_is_of_one_array_and_its_most_variable_sites_apart_from_sex(server, run, monkeypatch):
    monkeypatch.setattr(methylation, "KEPT_SITES", 2)
    gdc = Gdc(server)
    for number in range(25):
        patient, is_male, high = f"TCGA-AA-{number:04}", number % 2, number % 3 / 2
        betas = {"cg_x": 0.1 + 0.8 * is_male, "cg_flat": 0.5, "cg_wide": high, "cg_narrow": high / 4}
        betas |= {"rs1": high, "cg_gaps": high if number % 4 else np.nan}
        shuffled = dict(sorted(betas.items(), reverse=bool(is_male)))
        array = f"Illumina Human Methylation {450 if number else 27}"
        gdc.add_tcga("methylation", beta_file(shuffled), LUAD, f"{patient}-01A", TUMOUR, platform=array)
        gdc.add_case(LUAD, patient, demographic={"sex_at_birth": "male" if is_male else "female"})
    assert run(settings(server, "methylation"))["patients"] == "24"
    betas = pd.read_parquet(run.data / "methylation.parquet")
    assert betas["TCGA-AA-0002"].to_dict() == {"cg_wide": 1, "cg_narrow": 0.25}


def test_an_assay_of_no_tumour_is_named(server, run):
    Gdc(server).add_tcga("mrna", b"", LUAD, "TCGA-AA-0001-11A", HEALTHY)
    with pytest.raises(InputError, match=r"has a mrna file .* it is of no tumour.*`per_patient`"):
        run(settings(server, "mrna"))


def test_the_store_holds_the_cases_too(server, run, run_elsewhere, nowhere):
    source = settings(server, "mrna") | serve_project(server, patients=5)[1]
    assert run(source) == run_elsewhere(source | {"url": nowhere}, mirror=run.store)
    assert run_elsewhere.table("survival").equals(run.table("survival"))


@pytest.fixture
def drafted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def draft(url, project=LUAD):
        main(["init", "--gdc", project, "--gdc-url", url])
        (study,) = yaml.safe_load(Path("omicweave.yaml").read_text())["studies"].values()
        return study

    return draft


def test_a_projects_name_leads_to_its_subtypes_and_their_survival(server, drafted):
    _, sizes = serve_project(server)
    study = drafted(server.url)
    assert not any(path.startswith("/data/") for path, _ in server.asked)
    assert list(study["views"]) == ["mrna", "mirna", "methylation", "copy_number", "mutations"]
    assert (study["adjust"], study["noun"], study["batch"][0]) == (
        ["age", "stage"],
        "patient",
        "copy_number_plate",
    )

    folder, receipt = Path("results/tcga_luad"), Path("receipt.json")
    source = source_settings("gdc", server.url) | study["source"] | sizes
    registry.download(source, store=Path("store"), mirror=None, receipt=receipt)
    make_data({"source": source}, folder / "data", receipt)
    del study["source"]
    studies.analyse(folder, study | {"stability": 0, "compare": {"routes": []}})
    clusters = read_table(folder / "clusters.tsv", index="id")["weave"]
    assert len(clusters) == 48
    assert len(set(zip(clusters, clusters.index.str[-1].astype(int) % 2, strict=True))) == 2
    assert read_table(folder / "evaluation" / "log_rank.tsv")["p_value"].iloc[0] < 0.01


def test_init_writes_only_what_the_project_can_support(server, drafted, capsys):
    gdc, _ = serve_project(server, "CPTAC-3", patients=14)
    gdc.hits[:] = [hit for place, hit in enumerate(gdc.hits) if "star" in hit["file_name"] or place < 5]
    for own in gdc.cases[:7]:
        own["primary_site"] = "Kidney"
    study = drafted(server.url, "CPTAC-3")
    assert (list(study["views"]), study["compare"]) == (["mrna"], {"routes": []})
    assert "survival" in study
    assert "adjust" not in study
    said = capsys.readouterr().out
    assert "Left out mirna" in said
    assert "several sites" in said


def test_init_writes_nothing_for_a_misspelt_project_or_without_gdc(server, nowhere, drafted):
    serve_project(server, patients=1)
    for url, fault in ((server.url, "spelling"), (nowhere, "reached")):
        with pytest.raises(SystemExit, match=fault):
            drafted(url, "TCGA-LAUD")
    assert not Path("omicweave.yaml").exists()
