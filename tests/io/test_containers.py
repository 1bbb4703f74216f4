"""R's files, BIOM, QIIME 2 artifacts, PLINK and PHYLIP, as their programs wrote them (fixtures/make.sh)."""

import gzip
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omicweave as ow
from omicweave.io.annotations import Annotation, read_clinical, read_survival
from omicweave.io.containers.phylip import is_phylip
from omicweave.ledger import Ledger
from omicweave.views.assays import ASSAY

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLES = ["007", "NA", "é", "s4"]
COUNTS = pd.DataFrame(np.arange(12.0).reshape(4, 3), pd.Index(SAMPLES, name="id"), ["g1", "g2", "g3"])
OTUS = {"otu1": {"a": 0, "b": 5, "c": 1}, "otu2": {"a": 7, "b": 0, "c": 0}}


def test_r_matrices(tmp_path):
    table = ow.read(FIXTURES / "matrix.rds", entities="columns")
    pd.testing.assert_frame_equal(table, COUNTS.mask(COUNTS == 11))
    (tmp_path / "GSE1.RDS.gz").write_bytes(gzip.compress((FIXTURES / "sparse.rds").read_bytes()))
    for path in (FIXTURES / "sparse.rds", FIXTURES / "triplets.rds", tmp_path / "GSE1.RDS.gz"):
        pd.testing.assert_frame_equal(ow.read(path), COUNTS)
    np.testing.assert_array_equal(ow.read(FIXTURES / "dist.rds").values[1], [9, 0, 9, 18])


def test_an_r_matrix_is_turned_to_fit_its_study():
    assert list(ow.read_views("x", FIXTURES / "matrix.rds", known_ids=SAMPLES)["x"].index) == SAMPLES


@pytest.mark.parametrize("name", ["sparse.rds", "tidy.rds"])
def test_a_number_may_mean_missing(name):
    assert ow.read(FIXTURES / name, missing_values=[5]).isna().sum().loc["g1":"g3"].tolist() == [0, 0, 1]


def test_only_features_may_lack_names():
    np.testing.assert_array_equal(ow.read(FIXTURES / "unnamed.rds", entities="rows"), COUNTS)
    for options in ({}, {"entities": "columns"}):
        with pytest.raises(ow.InputError, match="no column names"):
            ow.read(FIXTURES / "unnamed.rds", **options)


def test_a_data_frame_with_a_column_of_ids_and_a_repeated_name():
    pd.testing.assert_frame_equal(ow.read(FIXTURES / "tidy.rds"), COUNTS.assign(**{"g1 (2)": [1.0, 2, 3, 4]}))


def test_a_workspace_gives_its_tables_but_not_their_classes():
    path, ledger = FIXTURES / "workspace.RData", Ledger()
    views = ow.read_views("x", path, ledger=ledger)
    assert {name: view.shape for name, view in views.items()} == {
        "x_omics_rna": (4, 3),
        "x_omics_protein": (4, 2),
    }
    assert ledger.to_frame()["item"].tolist() == ["subtype", "tidy_up"]
    pd.testing.assert_frame_equal(ow.read(path, modality="omics_rna"), COUNTS)
    with pytest.raises(ow.InputError, match="one of 'omics_rna'"):
        ow.read(path, modality="rna")


def test_r_files_as_annotations():
    clinical = read_clinical(FIXTURES / "clinical.rds")
    assert clinical.loc["s4"].tolist() == ["LumA", "II", 70, 40, 1]
    assert clinical.isna().sum().tolist() == [1, 1, 1, 0, 1]
    assert read_survival(FIXTURES / "clinical.rds")["event"].to_dict() == {"007": 1, "NA": 0, "s4": 1}
    labels = Annotation.read("labels", FIXTURES / "factor.rds").table.iloc[:, 0]
    assert labels.dropna().to_dict() == {"007": "LumB", "NA": "LumA", "s4": "LumA"}


@pytest.mark.parametrize(("name", "remedy"), [("seurat.rds", "GetAssayData"), ("genotypes.pgen", "--pfile")])
def test_what_is_not_read_names_its_export(name, remedy):
    with pytest.raises(ow.InputError, match=remedy):
        ow.read(FIXTURES / name)


@pytest.mark.parametrize("name", ["hdf5.biom", "sparse.biom"])
def test_biom(name):
    table = ow.read(FIXTURES / name)
    assert (table.to_dict(), table.attrs[ASSAY]) == (OTUS, "composition")


def test_metabolites_in_biom_are_no_composition(tmp_path):
    (tmp_path / "m.biom").write_text((FIXTURES / "sparse.biom").read_text().replace("OTU", "Metabolite"))
    assert ASSAY not in ow.read(tmp_path / "m.biom").attrs


def test_qiime_artifacts(tmp_path):
    def read(name, content):
        with zipfile.ZipFile(tmp_path / "a.qza", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("45c1/provenance/data/feature-table.biom", "")
            archive.writestr(f"45c1/data/{name}", content)
        return ow.read(tmp_path / "a.qza")

    assert read("feature-table.biom", (FIXTURES / "hdf5.biom").read_bytes()).to_dict() == OTUS
    distances = read("distance-matrix.tsv", "\ta\tb\tc\na\t0\t.2\t.3\nb\t.2\t0\t.4\nc\t.3\t.4\t0\n")
    assert (type(distances), distances.values[1, 2]) == (ow.Distances, 0.4)
    assert isinstance(read("tree.nwk", "((a:1,b:1):1,c:2);"), ow.Tree)
    with pytest.raises(ow.InputError, match=r"'taxonomy\.tsv'.*qiime tools export"):
        read("taxonomy.tsv", "")


@pytest.fixture
def bed(tmp_path):
    for path in FIXTURES.glob("genotypes.*"):
        shutil.copy(path, tmp_path)
    return tmp_path / "genotypes.bed"


def test_plink_gives_what_plink_exports(bed):
    exported = pd.read_csv(bed.with_suffix(".raw"), sep=" ", index_col="IID").iloc[:, 5:].astype(float)
    pd.testing.assert_frame_equal(table := ow.read(bed), exported, check_names=False)
    assert table.attrs[ASSAY] == "genotypes"
    bed.with_suffix(".fam").write_text("".join(f"F{family} 1 0 0 1 -9\n" for family in range(7)))
    assert ow.read(bed).index[1] == "F1_1"
    bed.with_suffix(".bim").unlink()
    with pytest.raises(ow.InputError, match=r"genotypes\.bim is missing"):
        ow.read(bed)


def test_phylip_with_broken_rows_and_a_blank_in_a_name():
    square, lower = ow.read(FIXTURES / "square.phy"), ow.read(FIXTURES / "lower.phy")
    assert list(square.ids[:2]) == list(lower.ids[:2]) == ["Squir Monk", "007"]
    np.testing.assert_array_equal(square.values, lower.values)
    assert square.values[0, 8] == 0.252164


@pytest.mark.parametrize(
    "text",
    [
        "3\n1\n2\t5\n3\t6\t7\n",
        "\ufeff 3\r\n1 0\r\n2 5 0\r\n\r\n3 6 7e0 0",
        "3\r1 5.0 6.0\r2 7.0\r3\r",
        "3\n1\t0\t5\t6\t\n2\t5\t0\t7\t\n3\t6\t7\t0\t\n",
    ],
)
def test_each_shape_of_phylip(tmp_path, text):
    (tmp_path / "d.txt.gz").write_bytes(gzip.compress(text.encode()))
    distances = ow.read(tmp_path / "d.txt.gz")
    assert (list(distances.ids), distances.values.tolist()) == (
        list("123"),
        [[0, 5, 6], [5, 0, 7], [6, 7, 0]],
    )


@pytest.mark.parametrize("header", ["id\tTP53\tESR1", "id,1,2", "id\t1\t2", "id\t0\t24"])
def test_a_table_below_a_year_is_not_phylip(tmp_path, header):
    separator = header[2]
    (tmp_path / "t.txt").write_text(f"2024\n{header}\n" + f"a{separator}1.5{separator}2\n")
    assert not is_phylip(tmp_path / "t.txt")


def test_a_fault_in_phylip_has_its_line(tmp_path):
    (tmp_path / "d.dist").write_text("4\na\nb 1\nc 2 x\nd 1 2 3\n")
    with pytest.raises(ow.InputError, match="line 4: after 2 of its 4 rows"):
        ow.read(tmp_path / "d.dist")


DAMAGED = ["matrix.rds", "triplets.rds", "sparse.rds", "workspace.RData", "hdf5.biom", "sparse.biom"]


@pytest.mark.parametrize("name", [*DAMAGED, "genotypes.bed", "lower.phy"])
def test_truncated_and_oversized_files_are_refused(bed, monkeypatch, name):
    path, content = bed.with_name(name), (FIXTURES / name).read_bytes()
    for tenths in range(10):
        path.write_bytes(content[: len(content) * tenths // 10])
        with pytest.raises(ow.InputError, match=name):
            ow.read_views("x", path)
    path.write_bytes(content)
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", "5e-7")
    with pytest.raises(ow.InputError, match=f"{name}.* memory"):
        ow.read_views("x", path)


def test_the_cases(reference):
    cases = reference / "files"
    table = ow.read(cases / "rds_matrix" / "expr.rds")
    assert (table.shape, table.loc["GENA2", "PT02"]) == ((30, 12), 10.47)
    table = ow.read(cases / "biom_json" / "table.biom")
    assert (table.shape, table.loc["PT02", "otu0"]) == ((4, 4), 11)
    for kind in (None, "distance"):
        distances = ow.read(cases / "phylip_lower" / "braycurtis.dist", kind)
        assert (len(distances.ids), distances.ids[1], distances.values[0, 1]) == (12, "PT02", 4.779515)


def test_the_originals(shared):
    real = shared / "cases" / "real"
    labels = Annotation.read("labels", real / "r" / "CellLines_metadata.RDS").table
    assert (len(labels), labels.loc["HCT_CL100049490_L01_10", "celltype"]) == (206, "HCT")
    table = ow.read(real / "qiime1" / "rich_dense_otu_table.biom")
    assert (table.shape, table.loc["Sample1", "GG_OTU_2"]) == ((6, 5), 5)
    distances = ow.read(real / "mothur" / "mice_simple.braycurtis.dist")
    assert (distances.ids[9], distances.values[8, 9]) == ("F3D145", 0.141343)


def test_edges_in_an_r_data_frame_or_parquet_are_a_network(tmp_path):
    links = {"regulatoryGene": ["a", "a", "b"], "targetGene": ["b", "c", "c"], "weight": [0.5, 0.25, 0.125]}
    pd.DataFrame(links).to_parquet(tmp_path / "links.parquet")
    for path in (FIXTURES / "links.rds", tmp_path / "links.parquet"):
        network = ow.read(path)
        assert (network.directed, network.edges()["strength"].tolist()) == (True, links["weight"])


def test_a_glob_may_match_all_of_plinks_files():
    assert ow.read(FIXTURES / "genotypes.[bf]*").equals(ow.read(FIXTURES / "genotypes.bed"))
