"""Each kind's shortcuts against the plain formulas."""

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.sparse import csgraph
from scipy.spatial.distance import pdist, squareform

from omicweave import Distances, Network, Tree, limits
from omicweave.geometry.from_view import geometry_of

seeds, sizes = st.integers(0, 10_000), st.integers(3, 150)


def random_tree(seed, size):
    """A phylogeny with nodes of two to four children, and its distances by graph search."""
    generator = np.random.default_rng(seed)
    parents, open_nodes = [-1] * size, list(range(size))
    while len(open_nodes) > 1:
        for _ in range(min(generator.integers(2, 5), len(open_nodes))):
            parents[open_nodes.pop(generator.integers(len(open_nodes)))] = len(parents)
        open_nodes.append(len(parents))
        parents.append(-1)
    lengths = generator.exponential(size=len(parents))
    graph = np.zeros((len(parents),) * 2)
    graph[np.arange(len(parents) - 1), parents[:-1]] = lengths[:-1]
    return Tree(parents, lengths, range(size)), csgraph.dijkstra(graph, directed=False)[:size, :size]


def assert_geometry(geometry, distances):
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    positive, close = (vectors * np.maximum(values, 0)) @ vectors.T, {"atol": 1e-7 * values[-1]}
    probes = centring @ np.random.default_rng(0).normal(size=(len(distances), 70))
    assert_allclose(geometry.distances(), distances, atol=1e-9)
    assert_allclose(geometry.gram(), positive, **close)
    assert_allclose(geometry.times(probes), positive @ probes, **close)
    assert_allclose(geometry.inertia_along(probes), np.diag(probes.T @ positive @ probes), rtol=1e-7)
    assert_allclose(geometry.factor() @ geometry.factor().T, positive, **close)
    assert geometry.top_eigenvalue == pytest.approx(values[-1], rel=1e-9)
    assert geometry.negative_share == pytest.approx(
        -values[values < 0].sum() / np.abs(values).sum(), abs=1e-7
    )


@given(seeds, sizes, st.sampled_from(["ward", "single", "average"]))
def test_dendrogram(seed, size, method):
    linkage = hierarchy.linkage(np.random.default_rng(seed).normal(size=(size, 3)), method)
    assert_geometry(
        geometry_of(Tree.from_linkage(linkage, range(size))), squareform(hierarchy.cophenet(linkage))
    )


@given(seeds, sizes)
def test_phylogeny(seed, size):
    tree, distances = random_tree(seed, size)
    assert_geometry(geometry_of(tree), distances)


@given(seeds, sizes, st.booleans())
def test_network_with_unconnected_pairs_just_beyond_the_farthest(seed, size, weighted):
    generator = np.random.default_rng(seed)
    edges = np.triu(generator.random((size, size)) < 2 / size, 1)
    edges[0, 1] = True
    lengths = edges * (generator.uniform(1, 3, edges.shape) if weighted else 1.0)
    distances = csgraph.dijkstra(lengths, directed=False)
    distances[np.isinf(distances)] = distances[np.isfinite(distances)].max() + np.median(lengths[edges])
    assert_geometry(geometry_of(Network(lengths, range(size))), distances)


@given(seeds, sizes)
def test_dissimilarities(seed, size):
    distances = squareform(pdist(np.random.default_rng(seed).normal(size=(size, 3)), "cityblock"))
    assert_geometry(geometry_of(Distances(distances, range(size))), distances)


@given(seeds, sizes)
def test_subset_of_a_tree_keeps_its_distances(seed, size):
    tree, distances = random_tree(seed, size)
    rows = np.random.default_rng(seed).permutation(size)[: size // 2 + 1]
    assert_allclose(tree.subset(tree.ids[rows]).distances(), distances[np.ix_(rows, rows)], atol=1e-9)


def test_paths_cross_nodes_that_are_not_entities():
    ends = Network.from_networkx(networkx.path_graph(5)).subset(["4", "0", "1"])
    assert geometry_of(ends).distances()[0].tolist() == [0, 4, 3]


def test_linkage_of_a_non_binary_tree_keeps_its_heights():
    tree = Tree([4, 4, 4, 5, 5, -1], [1, 1, 1, 3, 2, 0], "abcd")
    assert_allclose(squareform(hierarchy.cophenet(tree.linkage)), tree.distances())


def test_leading_axes_of_a_large_phylogeny_need_no_matrix(monkeypatch):
    tree, _ = random_tree(0, 1500)
    exact = geometry_of(tree).factor(10)
    monkeypatch.setattr(limits, "EXACT_UP_TO", 500)
    monkeypatch.delattr("omicweave.views.tree_walks.add_fork_values")
    assert_allclose(geometry_of(tree).factor(10), exact, atol=1e-4)
