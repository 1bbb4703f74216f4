"""Listing, pairing and assembling a GDC cohort. Each test is one of the ways in which GDC surprises."""

import json
import random

import pandas as pd
import pytest

from omicweave.errors import InputError
from omicweave.ledger import Ledger
from omicweave.sources.gdc.counts import read_gene_counts, read_mirna_counts
from omicweave.sources.gdc.listing import read_manifest
from omicweave.sources.gdc.pairs import pair_files
from standins.gdc import ADENOCARCINOMA, HEALTHY, LUNG, RELEASE, SQUAMOUS, TUMOUR, Gdc, mirna_file, star_file
from standins.server import source_settings

GENES = {
    "ENSG1.15": "protein_coding",
    "ENSG2.6": "lncRNA",
    "ENSG3.1": "protein_coding",
    "ENSG1.15_PAR_Y": "protein_coding",
}
LUAD = "TCGA-LUAD"
CPTAC = {"id": "CPTAC-3", "primary_site": LUNG, "disease_type": ADENOCARCINOMA}
FIRST = "TCGA-AA-0000-01"


def contents(count):
    return {"mrna": star_file(GENES, [count, 7, 0, 0]), "mirna": mirna_file(["let-7", "mir-1"], [count, 3])}


class Cohort(Gdc):
    """Starts with one ordinary sample."""

    def __init__(self, server):
        super().__init__(server)
        self.settings = source_settings("gdc", server.url, projects=[{"id": LUAD}], genes=4, mirnas=2)
        self.tcga(f"{FIRST}A")

    def tcga(self, vial, fields=TUMOUR, count=1, kinds=("mrna", "mirna"), **more):
        return [self.add_tcga(kind, contents(count)[kind], LUAD, vial, fields, **more) for kind in kinds]

    def cptac(self, case, samples, count=1, kinds=("mrna", "mirna"), **more):
        self.settings["projects"] = [{"id": LUAD}, CPTAC]
        return [self.add(kind, contents(count)[kind], "CPTAC-3", case, samples, **more) for kind in kinds]


@pytest.fixture
def gdc(server):
    return Cohort(server)


def labels(run):
    return run.table("labels", "id")["label"].to_dict()


def reasons(run):
    return sorted(set(run.table("dropped")["reason"]))


def counts(run, assay="mrna"):
    return pd.read_parquet(run.data / f"{assay}.parquet").iloc[0].to_dict()


def test_counts_are_unstranded_without_totals_y_copies_or_versions(gdc, run):
    gdc.tcga("TCGA-AA-0000-11A", HEALTHY, count=50)
    facts = run(gdc.settings)
    genes = pd.read_parquet(run.data / "mrna.parquet")
    assert genes.T.to_dict("list") == {"ENSG1": [1, 50], "ENSG2": [7, 7], "ENSG3": [0, 0]}
    assert counts(run, "mirna") == {FIRST: 1, "TCGA-AA-0000-11": 50}
    assert (run.data / "protein_coding.txt").read_text() == "ENSG1\nENSG3\n"
    assert labels(run) == {FIRST: "TCGA-LUAD tumour", "TCGA-AA-0000-11": "TCGA-LUAD healthy"}
    assert (facts["data_release"], facts["samples"], facts["protein_coding_genes"]) == (RELEASE, "2", "1")


@pytest.mark.parametrize(("page_size", "longest_page"), [(5, 100), (500, 4)])
def test_every_page_is_read(gdc, run, page_size, longest_page):
    for number in range(1, 13):
        gdc.tcga(f"TCGA-AA-{number:04d}-01A", count=number)
    gdc.longest_page = longest_page
    gdc.server.faults["/files"] = [429, "reset", "truncated"]
    run(gdc.settings | {"page_size": page_size})
    assert list(counts(run).values()) == [1, *range(1, 13)]


def test_a_listing_with_repeats_is_refused(gdc, run):
    gdc.hits.append(gdc.hits[0])
    with pytest.raises(InputError, match="announced 2 files of TCGA-LUAD but listed 1"):
        run(gdc.settings)


def test_a_misspelt_project_is_named(gdc, run):
    with pytest.raises(InputError, match=r"no open file .* for the project 'TCGA-LAUD'"):
        run(gdc.settings | {"projects": [{"id": LUAD}, {"id": "TCGA-LAUD"}]})


def test_a_misspelt_disease_is_shown_the_right_one(gdc, run):
    with pytest.raises(InputError, match=f"No sample of TCGA-LUAD .* disease type is '{ADENOCARCINOMA}'"):
        run(gdc.settings | {"projects": [{"id": LUAD, "disease_type": "Adenocarcinoma"}]})


def test_no_withdrawn_field_is_asked_for_and_a_new_withdrawal_is_logged(gdc, run, run_elsewhere, caplog):
    run(gdc.settings)
    assert "GDC warns" not in caplog.text
    gdc.withdrawn.append("sample_type")
    assert run_elsewhere(gdc.settings)["samples"] == "1"
    assert "unrecognized values: [cases.samples.sample_type]" in caplog.text


def test_isoforms_controlled_files_and_htseq_are_not_listed(gdc, run):
    gdc.add_tcga("isoform", b"other", LUAD, f"{FIRST}A", TUMOUR)
    gdc.tcga("TCGA-AA-0001-01A", access="controlled")
    gdc.tcga("TCGA-AA-0002-01A", analysis={"workflow_type": "HTSeq - Counts"})
    assert run(gdc.settings)["files_listed"] == "2"


def test_tcga_keeps_every_disease_and_cptac_only_lung_adenocarcinoma(gdc, run):
    gdc.tcga("TCGA-AA-0001-01A", disease="Acinar Cell Neoplasms")
    gdc.cptac("11LU013", {"1104772": TUMOUR}, file_name="another_name.tsv")
    squamous = gdc.cptac("C3L-00081", {"C3L-00081-01": TUMOUR}, disease=SQUAMOUS)
    gdc.cptac("C3L-00004", {"C3L-00004-01": TUMOUR}, site="Kidney")
    run(gdc.settings)
    assert list(labels(run)) == ["11LU013-tumour", FIRST, "TCGA-AA-0001-01"]
    assert reasons(run) == [f"its disease type is '{SQUAMOUS}'"]
    assert (f"/data/{squamous[0]['file_id']}", 0) not in gdc.server.asked


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (TUMOUR | {"preservation_method": "FFPE"}, "FFPE"),
        (TUMOUR | {"tumor_descriptor": "Recurrence", "sample_type": "Primary Tumor"}, "Tumor, Recurrence"),
        (TUMOUR | {"tumor_descriptor": "Metastatic"}, "Tumor, Metastatic"),
        ({"tissue_type": "Peritumoral"}, "Peritumoral"),
        ({"tissue_type": None}, "nothing stated"),
    ],
)
def test_other_tissue_is_dropped_with_what_gdc_says_of_it(gdc, run, fields, reason):
    gdc.tcga("TCGA-AA-0001-01A", fields)
    run(gdc.settings)
    assert list(labels(run)) == [FIRST]
    assert reason in reasons(run)[0]


def test_the_deprecated_sample_type_fills_in_for_its_successors(gdc, run):
    gdc.cptac("A", {"A-1": {"tissue_type": "Not Reported", "sample_type": "Solid Tissue Normal"}})
    gdc.cptac(
        "B", {"B-1": {"tissue_type": "Tumor", "tumor_descriptor": None, "sample_type": "Primary Tumor"}}
    )
    run(gdc.settings)
    assert list(labels(run)) == ["A-healthy", "B-tumour", FIRST]


def test_pooled_samples_pair_by_case_and_tissue(gdc, run):
    gdc.cptac("C3N-1", {"C3N-1-01": TUMOUR, "C3N-1-02": TUMOUR}, count=4, kinds=["mrna"])
    gdc.cptac("C3N-1", {"SM-JU342": TUMOUR}, count=5, kinds=["mirna"])
    gdc.cptac("C3N-1", {"C3N-1-06": HEALTHY}, count=6)
    gdc.cptac("C3N-2", {"C3N-2-01": TUMOUR, "C3N-2-06": HEALTHY})
    gdc.cptac("C3N-3", {"C3N-3-01": TUMOUR, "C3N-3-02": TUMOUR | {"preservation_method": "FFPE"}})
    run(gdc.settings)
    assert counts(run) == {"C3N-1-healthy": 6, "C3N-1-tumour": 4, FIRST: 1}
    assert counts(run, "mirna")["C3N-1-tumour"] == 5
    assert reasons(run) == ["it pools tumour and healthy tissue", "the tissue was fixed in formalin (FFPE)"]


def test_a_file_needs_one_case_and_a_blank_name_falls_back_on_its_id(gdc, run):
    for hit in gdc.cptac("A", {"A-1": TUMOUR}):
        hit["cases"] *= 2
    for hit in [*gdc.cptac("B", {"B-1": TUMOUR}), *gdc.cptac("C", {"C-1": TUMOUR})]:
        hit["cases"][0]["submitter_id"] = ""
    assert run(gdc.settings)["samples_CPTAC-3 tumour"] == "2"
    assert reasons(run) == ["it does not belong to exactly one case"]


def test_a_sample_with_one_assay_is_dropped(gdc, run):
    (lone,) = gdc.tcga("TCGA-AA-0001-01A", kinds=["mrna"])
    run(gdc.settings)
    ((view, _, item, _, reason),) = run.table("dropped").to_numpy()
    assert (view, item, reason) == (
        "mrna",
        f"TCGA-AA-0001-01A {lone['file_id']}",
        "its sample has no usable mirna file",
    )


def test_replicates_follow_the_broads_rule_in_any_order(gdc, run):
    for count, analyte in enumerate(["01T-9999", "01R-A001", "01R-A002"], start=2):
        gdc.tcga("TCGA-AA-0001-01A", count=count, analyte=analyte)
    gdc.tcga("TCGA-AA-0002-01B", count=5, analyte="01H-0001")  # vial B does not mean FFPE
    gdc.tcga("TCGA-AA-0002-01A", count=6, analyte="01R-9999")
    gdc.tcga("TCGA-AA-0002-01C", TUMOUR | {"preservation_method": "FFPE"}, count=7, analyte="01H-9999")
    gdc.tcga("TCGA-AA-0003-01A", count=8)
    gdc.tcga("TCGA-AA-0003-01B", count=9, kinds=["mrna"])  # sorts last, but vial A has both assays
    run(gdc.settings)
    assert list(counts(run).values()) == list(counts(run, "mirna").values()) == [1, 4, 5, 8]
    assert "a replicate of TCGA-AA-0001-01A-01R-A002-07" in reasons(run)

    shuffled = read_manifest(run.data / "manifest.tsv").sample(frac=1, random_state=0)
    assert pair_files(shuffled, [{"id": LUAD}], Ledger()).to_dict() == run.table("samples", "id").to_dict()


def test_a_case_in_two_projects_stays_two_samples(gdc, run):
    for kind, content in contents(2).items():
        gdc.add_tcga(kind, content, "OTHER", f"{FIRST}A", TUMOUR)
    run(gdc.settings | {"projects": [{"id": LUAD}, {"id": "OTHER"}]})
    assert counts(run) == {f"{FIRST}-OTHER": 2, f"{FIRST}-{LUAD}": 1}


@pytest.mark.parametrize("status", [None, json.dumps({"status": "OK"}).encode()])
def test_the_data_release_is_optional(gdc, run, status):
    gdc.server.files["/status"] = status
    assert run(gdc.settings)["data_release"] == "not stated"


def test_a_manifest_repeats_a_run_after_gdc_has_changed(gdc, run, run_elsewhere):
    facts = run(gdc.settings)
    gdc.tcga("TCGA-AA-0001-01A")
    gdc.server.files["/status"] = b'{"data_release": "Data Release 99.0"}'
    assert run_elsewhere(gdc.settings | {"manifest": str(run.data / "manifest.tsv")}) == facts


def test_a_tilde_stands_for_the_home_folder(gdc, run, run_elsewhere, nowhere, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    run.store = "~/downloads"
    facts = run(gdc.settings)
    assert len(list(tmp_path.glob("downloads/gdc/*/*"))) == 2
    offline = gdc.settings | {"url": nowhere, "manifest": "~/first/data/manifest.tsv"}
    assert run_elsewhere(offline, mirror="~/downloads") == facts


def test_the_store_serves_as_a_mirror_listing_included(gdc, run, run_elsewhere, nowhere):
    facts = run(gdc.settings)
    gdc.server.asked.clear()
    assert run(gdc.settings) == facts
    assert not gdc.server.asked
    assert run_elsewhere(gdc.settings | {"url": nowhere}, mirror=run.store) == facts


def test_an_unreachable_gdc_names_its_address_and_the_remedy(gdc, run, nowhere):
    with pytest.raises(InputError, match=f"{nowhere}/files cannot be reached.*mirror=FOLDER"):
        run(gdc.settings | {"url": nowhere})
    assert not run.receipt.exists()


def test_a_withdrawn_file_can_be_struck_from_the_listing(gdc, run):
    gone = gdc.tcga("TCGA-AA-0001-01A")[0]["file_id"]
    del gdc.server.files[f"/data/{gone}"]
    with pytest.raises(InputError, match=f"{gone} answered HTTP 404.*delete its line"):
        run(gdc.settings)
    (listing,) = run.store.glob("gdc/manifest-*.tsv")
    listing.write_text("".join(line for line in listing.read_text().splitlines(True) if gone not in line))
    assert run(gdc.settings)["samples"] == "1"


def test_a_file_name_from_the_server_stays_in_the_store(gdc, run, tmp_path):
    gdc.hits[0]["file_name"] = "../../../outside.tsv"
    with pytest.raises(InputError, match="not a plain file name"):
        run(gdc.settings)
    assert not list(tmp_path.rglob("outside.tsv"))


def test_another_gene_model_is_named(gdc, run):
    with pytest.raises(
        InputError, match=r"counts\.tsv has 4 genes, where the setting `genes` expects 60,660.*delete it and"
    ):
        run(gdc.settings | {"genes": 60660})


def test_genes_are_matched_by_id(tmp_path):
    order = random.Random(0).sample(list(GENES), 4)
    files = {
        "plain": star_file(GENES, [1, 2, 3, 0]),
        "shuffled": star_file(
            {gene: GENES[gene] for gene in order}, [10 * list(GENES).index(gene) for gene in order]
        ),
        "short": star_file({"ENSG1.15": "lncRNA"}, [1]),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    matrix, _ = read_gene_counts({name: tmp_path / name for name in ("plain", "shuffled")}, 4)
    assert matrix.to_dict("list") == {"plain": [1, 2, 3], "shuffled": [0, 10, 20]}
    with pytest.raises(InputError, match=r"short lacks 'ENSG2\.6'"):
        read_gene_counts({name: tmp_path / name for name in files}, 4)


def test_real_files_have_the_default_dimensions(shared, nowhere):
    defaults = source_settings("gdc", nowhere)
    (star,) = (shared / "formats" / "gdc_star").glob("*/*.tsv")
    genes, coding = read_gene_counts({"a": star}, defaults["genes"])
    assert (len(genes), len(coding), genes.index.is_unique) == (60660 - 44, 19962 - 18, True)
    assert genes.loc["ENSG00000000419", "a"] == 881
    paths = {path.parent.name: path for path in (shared / "formats" / "gdc_mirna").glob("*/*.txt")}
    mirnas = read_mirna_counts(paths, defaults["mirnas"])
    for name, path in paths.items():
        assert mirnas[name].to_dict() == pd.read_csv(path, sep="\t", index_col=0)["read_count"].to_dict()


@pytest.mark.parametrize("name", ["gdc_manifest_star.txt", "sample_sheet_new_layout.tsv"])
def test_the_portals_own_lists_are_not_taken_for_a_manifest(gdc, run, shared, name):
    with pytest.raises(InputError, match=f"{name} is not a manifest: it lacks the columns"):
        run(gdc.settings | {"manifest": str(shared / "formats" / "gdc_lists" / name)})


def test_a_retired_htseq_file_is_refused(shared):
    path = next((shared / "formats" / "gdc_htseq").glob("*/*.gz"))
    with pytest.raises(InputError, match="cannot be read as STAR gene counts"):
        read_gene_counts({"a": path}, 60483)
