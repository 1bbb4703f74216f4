"""AnnData and MuData objects, and large sparse tables on their way to preprocessing."""

from dataclasses import replace

import anndata
import mudata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import omicweave as ow
from omicweave.io.read import read_views
from omicweave.ledger import Ledger
from omicweave.views import sparse_table
from omicweave.views.align import align
from omicweave.views.assays import ASSAY, assay_of
from omicweave.views.kinds import as_view, describe
from omicweave.views.sparse_table import SparseTable

IDS = [f"c{cell}" for cell in range(30, 0, -1)]
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning:mudata")


def cells(features=40, *, seed=0, **var):
    random = np.random.default_rng(seed)
    means = random.gamma(0.2, 5, (2, features))[np.arange(30) % 2]
    names = [f"f{seed}_{feature}" for feature in range(features)]
    counts = sparse.csr_matrix(random.poisson(means).astype(np.float32))
    return anndata.AnnData(counts, pd.DataFrame(index=IDS), pd.DataFrame(var, names))


@pytest.fixture
def all_are_large(monkeypatch):
    monkeypatch.setattr(sparse_table, "DENSE_UP_TO", 0)


def test_a_mudata_is_its_modalities():
    parts = {"rna": cells(), "prot": cells(seed=1)[:25].copy()}
    both = mudata.MuData(parts)
    fusion = ow.fuse(both, clusters=2)
    pd.testing.assert_series_equal(fusion.labels, ow.fuse(parts, clusters=2).labels)
    assert fusion.labels.index.tolist() == IDS
    assert fusion.labels.iloc[::2].nunique() == fusion.labels.iloc[1::2].nunique() == 1
    compared = ow.compare({"cite": both, "other": cells(seed=2)})
    assert list(compared.groups.index) == ["cite_prot", "cite_rna", "other"]
    with pytest.raises(ow.InputError, match="both be called 'cite_rna'"):
        ow.fuse({"cite": both, "cite_rna": cells()})
    with pytest.raises(ow.InputError, match="MuData holds several"):
        as_view("cite", both)


@pytest.mark.parametrize(
    ("name", "var", "scale", "assay"),
    [
        ("pbmc_ADT", {}, 1, "antibody_tags"),
        ("atac", {}, 1, "atac"),
        ("rna", {"feature_types": "Peaks"}, 1, "atac"),
        ("rna", {}, 0.3, None),
        ("rna", {}, -1, None),
        ("mirna", {}, 1, None),
    ],
)
def test_a_name_or_feature_type_tells_the_assay_of_raw_counts(tmp_path, name, var, scale, assay):
    given = cells(**var)
    given.X *= scale
    given.write_h5ad(tmp_path / "c.h5ad")
    assert assay_of(align({name: given}, ledger=Ledger())[name]) == assay
    assert assay_of(read_views(name, tmp_path / "c.h5ad")[name]) == assay


@pytest.mark.parametrize("dense_up_to", [0, 10_000])
def test_a_file_and_its_object_give_the_same_views(tmp_path, monkeypatch, dense_up_to):
    monkeypatch.setattr(sparse_table, "DENSE_UP_TO", dense_up_to)
    mixed = cells(80, feature_types=["Gene Expression", "Antibody Capture"] * 40)
    mixed.write_h5ad(tmp_path / "c.h5ad")
    from_file = align(read_views("x", tmp_path / "c.h5ad", keep_sparse=True), ledger=Ledger())
    for name, table in align({"x": mixed}, ledger=Ledger()).items():
        assert isinstance(table, SparseTable) == isinstance(from_file[name], SparseTable) == (not dense_up_to)
        assert (
            table.attrs[ASSAY] == assay_of(from_file[name]) == {"x_rna": "counts"}.get(name, "antibody_tags")
        )
        pd.testing.assert_frame_equal(as_view(name, table), as_view(name, from_file[name]))
    assert isinstance(ow.read(tmp_path / "c.h5ad", modality="rna"), pd.DataFrame)


def test_alignment_keeps_a_sparse_table_and_the_callers_matrix(all_are_large):
    given, ledger = cells(), Ledger()
    given.X.data[0] = 0
    given.var_names = ["twice", "twice", *given.var_names[2:]]
    before = given.X.copy()
    views = align({"rna": given, "copy": given}, ledger=ledger)
    assert describe(views).loc["rna"].tolist() == ["table", 30, 40, False]
    assert list(views["rna"].index) == IDS[::-1]
    assert views["rna"].values.data.all()
    np.testing.assert_array_equal(views["rna"].values.toarray(), before.toarray()[::-1])
    np.testing.assert_array_equal(given.X.data, before.data)
    assert set(ledger.to_frame()["action"]) == {"kept", "renamed"}


def test_a_sparse_table_is_checked(all_are_large):
    table = as_view("x", cells(), keep_sparse=True)
    values = table.values.tolil()
    values[4, 2] = np.inf
    with pytest.raises(ow.InputError, match="sample 'c26' in feature 'f0_2'"):
        align({"x": replace(table, stored=values.tocsr())}, ledger=Ledger())
    with pytest.raises(ow.InputError, match="is constant"):
        align({"x": replace(table, stored=table.values[[0] * 30])}, ledger=Ledger())
    values[4, 2] = np.nan
    assert not sparse_table.stays_sparse(values.tocsr())
