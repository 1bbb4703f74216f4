import numpy as np
import pytest
from scipy.linalg import block_diag

from omicweave.cluster.agreement import adjusted_rand
from omicweave.cluster.eigen import leading_eigenpairs
from omicweave.cluster.linkage import number_by_appearance
from omicweave.cluster.spectral import (
    labels_by_rotation,
    spectral_embeddings,
    weigh_cluster_counts,
)


def with_spectrum(values, seed=0):
    axes = np.linalg.qr(np.random.default_rng(seed).normal(size=(len(values),) * 2))[0]
    return (axes * values) @ axes.T


def spectral_clusters(affinity, count):
    return number_by_appearance(labels_by_rotation(spectral_embeddings(affinity, [count])[0]))


def blocks(*sizes):
    return block_diag(*(np.ones((size, size)) for size in sizes)), np.repeat(range(len(sizes)), sizes)


@pytest.mark.parametrize("size", [12, 400])
@pytest.mark.parametrize(
    "top", [(1, 0.9, 0.8, 0.7), (1, 1, 1, 1), (1, 0.6, 0.6, 0.6, 0.6, 0.6), (0.501,) * 4]
)
def test_leading_eigenpairs_find_every_copy_and_ignore_rounding(size, top):
    values = np.concatenate([top, np.linspace(0.5, -1, size - len(top))])
    matrix = with_spectrum(values)
    found, vectors = leading_eigenpairs(matrix.__matmul__, size, 4)
    np.testing.assert_allclose(found, values[:4], atol=1e-12)
    np.testing.assert_allclose(matrix @ vectors, vectors * found, atol=1e-9)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(4), atol=1e-12)
    rounded = matrix + 1e-15 * with_spectrum(values, seed=1)
    np.testing.assert_allclose(leading_eigenpairs(rounded.__matmul__, size, 4)[1], vectors, atol=1e-6)


def test_eigengap_and_rotation_cost_follow_the_laplacian_without_loops():
    affinity, _ = blocks(100, 80, 70)
    noise = np.random.default_rng(0).random(affinity.shape)
    affinity += (noise + noise.T) / 5
    graph = affinity - np.diag(np.diag(affinity))
    degrees = graph.sum(axis=1)
    values = np.linalg.eigvalsh(np.eye(250) - graph / np.sqrt(np.outer(degrees, degrees)))
    found = weigh_cluster_counts(affinity, range(2, 6))
    np.testing.assert_allclose(found["score"], np.diff(values)[1:5], atol=1e-8)
    np.testing.assert_allclose(found["rotation_cost"], 250 * (1 - values[2:6]) / (1 - values[1:5]), rtol=1e-6)


@pytest.mark.parametrize("sizes", [(5, 3, 4), (150, 1, 120)])
def test_pieces_of_a_graph_are_its_clusters(sizes):
    affinity, pieces = blocks(*sizes)
    assert adjusted_rand(spectral_clusters(affinity, 3), pieces) == 1


def test_with_more_pieces_than_clusters_the_largest_stand_alone():
    affinity, pieces = blocks(2, 30, 1, 20, 3)
    assert adjusted_rand(spectral_clusters(affinity, 3), np.array([0, 1, 0, 2, 0])[pieces]) == 1


def test_identical_nodes_are_not_split_to_make_up_the_number():
    affinity, pieces = blocks(6, 5)
    assert adjusted_rand(spectral_clusters(affinity + 0.1, 4), pieces) == 1


def test_a_node_without_edges_gets_a_label():
    affinity, pieces = blocks(6, 5, 4, 1)
    affinity[:15, :15] += 0.1
    affinity[15, 15] = 0
    assert np.isfinite(spectral_embeddings(affinity, [3])[0]).all()
    assert adjusted_rand(spectral_clusters(affinity, 3)[:15], pieces[:15]) == 1


def test_rotation_leaves_no_cluster_empty():
    for seed in range(30):
        bunched = 1 + 0.2 * np.random.default_rng(seed).normal(size=(12, 6))
        assert len(set(labels_by_rotation(bunched))) == 6
