"""Sparse cells stay sparse up to their leading axes."""

import tracemalloc
from dataclasses import replace

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy
from numpy.testing import assert_allclose
from scipy import sparse

import omicweave as ow
from omicweave.cluster.agreement import adjusted_rand
from omicweave.evaluate.markers import rank_markers
from omicweave.io.archive import save_groups
from omicweave.io.containers.cells import read_cells
from omicweave.io.containers.sizes import preparing_bytes
from omicweave.io.results import read_table
from omicweave.ledger import Ledger
from omicweave.preprocess.axes import feature_arrays, load_features
from omicweave.preprocess.recipe import Recipe
from omicweave.views.align import align
from omicweave.views.factors import Factor
from omicweave.views.kinds import TRANSFORM
from omicweave.views.sparse_table import SparseTable
from studies import analyse

TYPES = pd.Series(np.arange(300) % 3).add_prefix("c")


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setattr("omicweave.views.sparse_table.DENSE_UP_TO", 0)
    monkeypatch.setattr("omicweave.preprocess.recipe.FEATURES_BY_DEFAULT", 600)


@pytest.fixture
def cells():
    """Gene g marks the cells of type g, modulo 50."""
    random = np.random.default_rng(0)
    own = np.arange(3200) % 50 == TYPES.to_numpy()[:, None]
    means = random.lognormal(-2, 1, 3200) * np.where(own, 8, 1) * random.lognormal(0, 0.4, (300, 1))
    genes = pd.DataFrame(index=[f"g{number}" for number in range(3200)])
    return anndata.AnnData(
        sparse.csr_matrix(random.poisson(means).astype("f4")), TYPES.to_frame("type"), genes
    )


def test_the_axes_are_scanpys_on_the_same_genes(cells):
    before, axes = cells.X.copy(), ow.prepare(cells)
    assert not (before != cells.X).nnz
    scanpy.pp.normalize_total(cells, target_sum=cells.X.sum() / len(cells))
    scanpy.pp.log1p(cells, base=2)
    theirs = scanpy.pp.pca(cells.to_df()[cells.to_df().var().nlargest(600).index].to_numpy(), 50)
    assert_allclose(axes.std(ddof=0), theirs.std(axis=0), rtol=1e-4)
    assert_allclose(axes.abs().iloc[:, :3], np.abs(theirs[:, :3]), atol=2e-3)


def test_peaks_give_the_singular_vectors_of_their_centred_weights(cells):
    weights = ow.prepare(cells.to_df(), assay="atac", axes=0)
    left, spreads, _ = np.linalg.svd(weights - weights.mean(), full_matrices=False)
    exact = pd.DataFrame((left * spreads)[:, :50], weights.index)
    exact = exact.loc[:, exact.corrwith(np.log1p(cells.to_df().sum(axis=1))).abs() < 0.75]
    axes = ow.prepare(cells, assay="atac")
    assert axes.shape == exact.shape == (300, 49)
    assert_allclose(axes.std(), exact.std(), rtol=2e-3)
    assert_allclose(axes.abs().iloc[:, :2], exact.abs().iloc[:, :2], atol=0.01)


def test_few_features_or_no_axes_give_what_a_dense_table_would(cells):
    for options in ({"top_features": 40}, {"axes": 0}, {"assay": "antibody_tags", "top_features": 40}):
        assert_allclose(ow.prepare(cells, **options), ow.prepare(cells.to_df(), **options), rtol=1e-5)


def test_the_axes_of_many_cells_are_found_from_some_and_place_all(cells, monkeypatch):
    exact = ow.prepare(cells)
    monkeypatch.setattr("omicweave.preprocess.blocks.MOST_SAMPLES", 150)
    drawn = ow.prepare(cells)
    assert not np.allclose(drawn, exact)
    assert np.linalg.lstsq(drawn.iloc[:, :2], exact["PC1"])[1] < 0.02 * (exact["PC1"] ** 2).sum()


@pytest.mark.parametrize("options", [{}, {"top_features": 40}, {"transform": "log2"}])
def test_a_recipe_from_some_cells_treats_and_corrects_all_in_blocks(cells, monkeypatch, options):
    monkeypatch.setattr("omicweave.preprocess.blocks.MOST_SAMPLES", 100)
    monkeypatch.setattr("omicweave.views.sparse_table._STORED_IN_A_BLOCK", 10_000)
    counts = cells.to_df()
    counts.iloc[7] = 0
    table = SparseTable.of(counts.to_numpy(), counts.index, counts.columns).subset(counts.index[::-1])
    plates = (pd.Series(np.arange(300) % 4, counts.index).astype(str)).to_frame("plate")
    recipe, prepared = Recipe.fit(table, name="rna", ledger=Ledger(), remove=plates, **options)
    assert prepared.index.tolist() == counts.index[::-1].drop("c7").tolist()
    assert_allclose(prepared.groupby(plates["plate"]).mean().std(), 0, atol=1e-5)
    assert_allclose(recipe.apply(counts, batches=plates).loc[prepared.index], prepared, atol=1e-3)


def test_a_removed_batch_leaves_no_markers_behind_the_axes(cells, tmp_path):
    random, counts = np.random.default_rng(0), cells.to_df()
    plates = pd.DataFrame(
        {"plate": np.where(random.random(300) < 0.1 + 0.7 * (TYPES == 0), "A", "B")}, TYPES.index
    )
    counts["ambient"] = random.poisson(np.where(plates["plate"] == "A", 30, 1))
    table = SparseTable.of(counts.to_numpy(), counts.index, counts.columns)
    genes = Recipe.fit_with_features(table, name="rna", ledger=Ledger(), remove=plates)[2]
    save_groups({"rna": feature_arrays(genes)}, tmp_path / "features.npz")
    genes = replace(load_features(tmp_path / "features.npz")["rna"], attrs={TRANSFORM: "none"})
    left = replace(genes, removed=None)
    assert "ambient" in rank_markers({"rna": left}, TYPES, top=100)["feature"].tolist()
    assert "ambient" not in rank_markers({"rna": genes}, TYPES, top=100)["feature"].tolist()
    exact = ow.remove_batches(left.to_frame(), plates)
    exact += left.to_frame().mean() - exact.mean()
    exact.attrs, embedding = genes.attrs, pd.get_dummies(TYPES[20:], dtype=float)
    for describe, given in ((ow.feature_statistics, TYPES[20:]), (ow.loadings, embedding)):
        found, expected = (describe({"rna": own}, given) for own in (genes, exact))
        found, expected = (
            own.sort_values("feature", kind="stable", ignore_index=True) for own in (found, expected)
        )
        pd.testing.assert_frame_equal(found, expected, atol=1e-4, rtol=1e-3)


def test_a_large_matrix_is_read_in_narrow_canonical_blocks(cells, monkeypatch, tmp_path):
    monkeypatch.setattr("omicweave.io.containers.h5ad._LARGE", 0)
    monkeypatch.setattr("omicweave.io.containers.h5ad._STORED_AT_ONCE", 10_000)
    cells.X = cells.X.astype("f8")[:, ::-1]
    cells.X.data[::9], cells.X.indices = 0, cells.X.indices.astype("i8")
    cells.write(path := tmp_path / "cells.h5ad")
    found = read_cells(path).X
    assert (found.dtype, found.indices.dtype, found.data.all()) == ("f4", "i4", True)
    assert not (found != cells.X).nnz
    for last, dtype, form in ((1, "u2", "csc"), (0.5, "f4", "csc"), (70_000, "f4", "csr"), (-1, "f4", "csr")):
        cells.X = cells.X.asformat(form)
        cells.X.data[-1] = last
        cells.write(path)
        table = ow.read_views("rna", path, keep_sparse=True)["rna"]
        assert (table.stored.dtype, table.values.dtype) == (dtype, "f4")
        assert not (table.values != cells.X).nnz
    for part, place in (("indices", 5), ("indptr", 1)):
        with h5py.File(path, "r+") as file:
            file["X"][part][place] = 10**6
        with pytest.raises(ow.InputError, match="AnnData"):
            read_cells(path)


def test_sex_gets_no_axis(cells):
    is_male = pd.Series(np.arange(300) % 2, cells.obs_names)
    table = cells.to_df().assign(XIST=200 * (1 - is_male), RPS4Y1=200 * is_male, DDX3Y=100 * is_male)
    assert ow.prepare(table, axes=5).corrwith(is_male).abs().max() < 0.3
    assert ow.prepare(table.rename(columns="x{}".format), axes=5).corrwith(is_male).abs().max() > 0.9


def test_memory_follows_the_stored_values():
    values = sparse.random_array((3000, 40_000), density=0.002, format="csr", rng=0).astype("f4").ceil()
    table = SparseTable.of(values, range(3000), range(40_000))
    tracemalloc.start()
    Recipe.fit(table, name="peaks", ledger=Ledger(), assay="atac", axes=5)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3000 * 40_000 / 3  # a dense table takes 8 bytes for each


def test_sorting_and_preparing_many_cells_never_copies_them_all(monkeypatch):
    monkeypatch.setattr("omicweave.preprocess.blocks.MOST_SAMPLES", 100)
    monkeypatch.setattr("omicweave.views.sparse_table._STORED_IN_A_BLOCK", 100_000)
    counts = sparse.csr_array(np.random.default_rng(0).integers(4, size=(2000, 3000)).astype("f4"))
    table = SparseTable.of(counts, range(2000, 0, -1), range(3000))
    tracemalloc.start()
    Recipe.fit(
        align({"rna": table}, ledger=Ledger())["rna"], name="rna", ledger=Ledger(), top_features=50, axes=5
    )
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * counts.nnz * 0.7


def test_a_files_request_for_memory_follows_its_values_not_its_size(cells, tmp_path):
    cells.write(plain := tmp_path / "plain.h5ad")
    cells.layers["counts"] = cells.X
    cells.write(packed := tmp_path / "packed.h5ad", compression="gzip")
    assert 8 * cells.X.nnz < preparing_bytes(plain) == preparing_bytes(packed) < 20 * cells.X.nnz
    packed.write_text("damaged")
    assert preparing_bytes(packed) is None


@pytest.mark.parametrize("method", ["weave", "snf"])
def test_a_fusion_keeps_the_spreads_of_the_axes_and_places_new_cells(cells, method, tmp_path):
    cells.X = sparse.vstack([sparse.csr_matrix(([1.0], ([0], [0])), (1, 3200)), cells.X[1:]], "csr", "f4")
    fusion = ow.fuse({"cells": cells[:240]}, method, 3)
    assert "c0" not in fusion.labels
    assert Factor("depth", "cells") in fusion.factors
    fusion.save(tmp_path / "fit.npz")
    fit = ow.load_fit(tmp_path / "fit.npz")
    new = cells[240:, ::-1][:, 100:]
    assigned = fit.predict({"cells": new})
    assert adjusted_rand(pd.concat([fusion.labels, assigned["cluster"]]), TYPES[1:]) == 1
    assert_allclose(assigned["novelty"], fit.predict({"cells": new.to_df()})["novelty"], rtol=1e-4)
    old = fit.recipes["cells"].apply(cells[1:5].to_df())
    assert_allclose(old, fusion.origin.views["cells"][:4], atol=1e-4)


def test_cells_on_other_axes_are_refused(cells):
    axes = ow.prepare(cells)
    fusion = ow.fuse({"cells": axes[:240]}, clusters=3)
    assert len(fusion.predict({"cells": axes[240:]})) == 60
    with pytest.raises(ow.InputError, match="not lie on the fitted axes"):
        fusion.predict({"cells": ow.prepare(cells[200:])})


def test_a_study_names_genes_as_markers_and_predicts_from_a_sparse_file(cells, tmp_path):
    cells[:240].write_h5ad(tmp_path / "old.h5ad")
    cells[240:].write_h5ad(tmp_path / "new.h5ad")
    study = {
        "views": {"rna": {"path": str(tmp_path / "old.h5ad")}},
        "predict": {"rna": str(tmp_path / "new.h5ad")},
    }
    analyse(tmp_path / "own", study | {"methods": ["snf"], "clusters": 3, "stability": 0})
    assert read_table(tmp_path / "own/views.tsv")["features"].tolist() == [50]
    markers = read_table(tmp_path / "own/evaluation/markers.tsv")
    assert (markers["feature"].str.removeprefix("g").astype(int) % 50 == markers["cluster"] - 1).all()
    assert len(read_table(tmp_path / "own/predictions.tsv")) == 60
