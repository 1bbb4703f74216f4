"""AnnData and MuData files."""

import fcntl
import warnings
from importlib.util import find_spec
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import omicweave as ow
from omicweave.io.annotations import Annotation
from omicweave.io.containers.cells import read_cells
from omicweave.io.containers.h5ad import read_obs
from omicweave.io.read import read_views

COUNTS = np.arange(12.0).reshape(4, 3)


@pytest.fixture
def cells():
    obs = pd.DataFrame({"type": pd.Categorical(list("BBTT"))}, index=["007", "NA", "c", "d"])
    matrix = sparse.csr_matrix(COUNTS)
    return anndata.AnnData(matrix, obs=obs, var=pd.DataFrame(index=list("xyz")), layers={"twice": 2 * matrix})


def test_h5ad(tmp_path, cells, monkeypatch):
    path = tmp_path / "c.h5ad"
    cells.write_h5ad(path)
    pd.testing.assert_frame_equal(ow.read(path), cells.to_df(), check_names=False)
    np.testing.assert_array_equal(ow.read(path, layer="twice", entities="columns"), 2 * COUNTS.T)
    assert sparse.issparse(read_cells(path).X)
    assert list(Annotation.read("labels", path).table["type"]) == list("BBTT")
    with pytest.raises(ow.InputError, match=r"no layer 'counts'.*'twice'"):
        ow.read(path, layer="counts")
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", "1.6e-7")  # room for the stored matrix alone
    with pytest.raises(ow.InputError, match="split_by"):
        ow.read(path)


def test_each_modality_is_a_view(tmp_path, cells):
    path = tmp_path / "c.h5mu"
    with h5py.File(path, "w") as file:
        anndata.io.write_elem(file, "mod", {"rna": cells, "adt": cells[:3, :2].copy()})
    assert {name: view.shape for name, view in read_views("c", path).items()} == {
        "c_adt": (3, 2),
        "c_rna": (4, 3),
    }
    np.testing.assert_array_equal(ow.read(path, modality="rna"), COUNTS)
    with pytest.raises(ow.InputError, match="one of 'adt', 'rna'"):
        read_cells(path)


def test_the_annotations_of_a_mudata_serve_each_modality(tmp_path, cells):
    with h5py.File(tmp_path / "c.h5mu", "w") as file:
        anndata.io.write_elem(file, "mod", {"rna": cells[1:].copy(), "adt": cells[:2].copy()})
        anndata.io.write_elem(
            file, "obs", pd.DataFrame({"donor": list("xxyy"), "rna:type": 1}, cells.obs_names)
        )
    assert read_cells(tmp_path / "c.h5mu", modality="rna").obs.loc["c"].tolist() == ["T", "y"]
    assert read_obs(tmp_path / "c.h5mu").to_dict("list") == {"donor": list("xxyy"), "type": list("BBTT")}


def test_the_layout_before_anndata_0_7():
    path = Path(find_spec("scanpy").origin).parent / "datasets" / "10x_pbmc68k_reduced.h5ad"
    with warnings.catch_warnings(action="ignore"):
        expected = anndata.read_h5ad(path)
    np.testing.assert_array_equal(ow.read(path), expected.X)
    raw = read_cells(path, layer="raw")
    np.testing.assert_array_equal(raw.X.toarray(), expected.raw.X.toarray())
    pd.testing.assert_frame_equal(raw.obs, expected.obs, check_names=False)
    assert list(raw.var_names) == list(expected.raw.var_names)


def test_no_lock_is_needed(tmp_path, cells):
    cells.write_h5ad(tmp_path / "c.h5ad")
    with (tmp_path / "c.h5ad").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)  # HDF5's own lock now fails, as where there are no locks
        assert ow.read(tmp_path / "c.h5ad").shape == COUNTS.shape


def test_a_file_that_the_caller_has_open(tmp_path, cells):
    cells.write_h5ad(tmp_path / "c.h5ad")
    with h5py.File(tmp_path / "c.h5ad"):
        assert ow.read(tmp_path / "c.h5ad").shape == COUNTS.shape
