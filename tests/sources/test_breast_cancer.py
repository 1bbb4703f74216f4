"""The two breast cancer sources: the authors' protein table, and Firehose's archives."""

import numpy as np
import pandas as pd
import pytest

from omicweave.errors import InputError
from standins.firehose import archive, serve_brca, serve_tables
from standins.server import source_settings

SUBTYPES = b"".join(
    b'"TCGA-AA-000%d"\t"%b"\n' % pair for pair in enumerate([b"Basal", b"LumA", b"LumA", b"Normal", b"Her2"])
)
BARCODES = [
    "TCGA-AA-0000-01A-11R-A001-07",
    "TCGA-AA-0001-01A-11R-A001-07",
    "TCGA-AA-0002-01A-11R-A002-07",
    "TCGA-AA-0002-01A-11R-A001-07",  # a replicate
    "TCGA-AA-0000-11A-11R-A001-07",  # healthy tissue of a patient who stays
    "TCGA-AA-0003-01A-11R-A001-07",  # Normal
    "TCGA-AA-0004-06A-11R-A001-07",  # only a metastasis
    "TCGA-AA-0005-01A-11R-A001-07",  # no subtype
]
FEATURES = {
    "?|1": [1, 2, 3, 4, 5, 6, 7, 8],
    "NA|2": [2, 3, 4, 9, np.nan, 9, 9, 9],
    "NA|3": [3, 4, 5, 9, 9, 9, 9, 9],
    "LOW|4": [0, 0, 2.5, 9, 9, 9, 9, 9],
    "FLAT|5": [7, 7, 7, 9, 9, 9, 9, 9],
    "GAP|6": [5, np.nan, 6, 9, 9, 9, 9, 9],
}
TABLE = pd.DataFrame(FEATURES, index=BARCODES).T


@pytest.fixture
def settings(server):
    return serve_tables(server, dict.fromkeys(["protein", "mirna", "mrna", "methylation"], TABLE), SUBTYPES)


def test_the_protein_study_has_the_published_cohort(shared, run, nowhere):
    facts = run(source_settings("brca_proteins", nowhere), mirror=shared / "mirror")
    groups = [int(facts[f"patients_{name}"]) for name in ("Basal", "Her2", "LumA", "LumB", "Normal")]
    assert groups == [151, 85, 283, 258, 57]
    assert run.table("proteins", "id").shape == (sum(groups), 216)
    assert (run.table("dropped")["what"] == "sample").sum() == 937 - sum(groups)


def test_the_four_omics_have_the_published_cohort(shared, server, run):
    facts = run(serve_brca(server, shared))
    names = [
        "patients_Basal",
        "patients_Her2",
        "patients_LumA",
        "patients_LumB",
        "features_protein",
        "features_mirna",
    ]
    assert [int(facts[name]) for name in names] == [25, 19, 35, 34, 222, 810]
    answer = pd.read_csv(shared / "formats" / "brca" / "cohort_113.tsv", sep="\t", index_col=0)
    ours = run.table("labels", "id").join(run.table("barcodes", "id")[["protein", "mirna"]])
    assert ours.reset_index().to_numpy().tolist() == answer.reset_index().to_numpy().tolist()


def test_patients_and_features_are_filtered_as_in_the_paper(settings, run):
    run(settings)
    tables = {
        omic: pd.read_parquet(run.data / f"{omic}.parquet")
        for omic in ("protein", "mirna", "mrna", "methylation")
    }
    assert tables.pop("mrna").to_dict("index") == {
        "NA|2": {"TCGA-AA-0000": 2, "TCGA-AA-0001": 3, "TCGA-AA-0002": 4}
    }
    for table in tables.values():
        assert table.T.to_dict("list") == {
            name: FEATURES[name][:3] for name in ("?|1", "NA|2", "NA|3", "LOW|4")
        }
    dropped = run.table("dropped").query("view == 'all'")
    assert dropped["reason"].tolist() == ["the subtype is Normal", "no subtype"]


def test_the_archive_of_raw_gene_counts_serves_as_well(settings, server, run):
    columns = {"RPKM": "0.5", "raw_counts": None, "median_length_normalized": "0.1"}
    server.files["/raw.tar.gz"] = archive("raw.tar.gz", TABLE * 10, columns)
    run(settings | {"mrna_archive": "raw.tar.gz"})
    assert pd.read_parquet(run.data / "mrna.parquet").loc["NA|2"].tolist() == [20, 30, 40]


def test_the_published_checksum_catches_a_corrupt_archive(settings, server, run):
    path = f"/{settings['mirna_archive']}"
    server.faults[path] = ["corrupt"]
    run(settings)
    assert server.asked.count((path, 0)) == 2


def test_archives_saved_by_hand_need_no_checksum_files(settings, server, run, tmp_path):
    mirror = tmp_path / "mirror"
    mirror.mkdir()
    for name, content in server.files.items():
        if not name.endswith(".md5"):
            (mirror / name[1:]).write_bytes(content)
    assert run(settings, mirror)["patients"] == "3"
    assert not server.asked

    damaged = mirror / settings["protein_archive"]
    damaged.write_bytes(damaged.read_bytes()[:-8] + bytes(8))
    with pytest.raises(InputError, match=r"protein_exp.*CRC"):
        run(settings, mirror)


@pytest.mark.parametrize(("shape", "fault"), [([6, 849], "8 samples"), ([1046, 8], "6 features")])
def test_other_dimensions_are_named(settings, run, shape, fault):
    with pytest.raises(InputError, match=f"mirnaseq.* has {fault}, where the setting `mirna_shape` expects"):
        run(settings | {"mirna_shape": shape})


def test_another_assays_archive_is_named(settings, run):
    with pytest.raises(InputError, match=r"names 'Protein Expression', but no 'Beta_value'"):
        run.download(settings | {"methylation_archive": settings["protein_archive"]})


def test_an_unreachable_firehose_lists_every_archive(settings, run, nowhere):
    with pytest.raises(InputError, match="cannot be reached") as caught:
        run(settings | {"url": nowhere})
    assert all(
        f"{nowhere}/{name}" in str(caught.value) for key, name in settings.items() if key.endswith("archive")
    )
