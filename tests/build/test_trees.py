import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from omicweave.build.trees import tree_from_table, tree_of_columns
from omicweave.cluster.linkage import METHODS
from omicweave.errors import InputError


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(25, 4)) * [1, 2, 5, 10])


@pytest.mark.parametrize("linkage", METHODS)
def test_trees_equal_scipy(table, linkage):
    expected = squareform(hierarchy.cophenet(hierarchy.linkage(table, linkage)))
    assert_allclose(tree_from_table(table, linkage=linkage).distances(), expected, rtol=1e-8)


def test_ties_break_the_same_in_any_order_of_rows(table):
    tied = np.sign(table)
    first, second = tree_from_table(tied), tree_from_table(tied.sample(frac=1, random_state=0))
    assert first.labels == second.labels
    assert_allclose(first.linkage, second.linkage)


@pytest.mark.parametrize("rows", [5, 80])
def test_columns_of_a_sparse_matrix(rows):
    values = sparse.random_array((rows, 12), density=0.7, rng=0, format="csr")
    tree = tree_of_columns(values, pd.Index(list("abcdefghijkl")), linkage="ward", name="cells")
    assert_allclose(tree.linkage, hierarchy.linkage(values.toarray().T, "ward"), rtol=1e-8)


def test_faults_are_named(table, monkeypatch):
    with pytest.raises(InputError, match="Choose from ward"):
        tree_from_table(table, linkage="centroid")
    with pytest.raises(InputError, match="at least 2"):
        tree_from_table(table[:1])
    with pytest.raises(InputError, match="infinite values in 'x'"):
        tree_from_table(table.assign(x=np.inf))
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", "1e-6")
    with pytest.raises(InputError, match="would need about"):
        tree_from_table(table, linkage="average")
