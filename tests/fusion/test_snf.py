import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

import omicweave as ow
from cohorts import cohort
from omicweave.cluster.agreement import adjusted_rand
from omicweave.cluster.spectral import labels_by_rotation, spectral_embeddings
from omicweave.fusion.similarity_graph import imputation_weights
from omicweave.fusion.snf.diffusion import fuse_affinities
from omicweave.fusion.snf.fusion import affinity_of_distances


@pytest.fixture(scope="module")
def snftool(reference):
    return {path.stem: pd.read_csv(path, sep="\t", index_col=0) for path in (reference / "snf").glob("*.tsv")}


@pytest.fixture(scope="module")
def views(snftool):
    return {name: table for name, table in snftool.items() if name.startswith("view")}


def test_affinity_equals_snftool(snftool):
    table = snftool["view_1"]
    distances = squareform(pdist((table - table.mean()) / table.std()))
    found = affinity_of_distances(distances, 10, 0.5)
    np.testing.assert_allclose(found, snftool["affinity_1"], rtol=1e-10, atol=0)


def test_fused_matrix_and_clusters_equal_snftool(snftool, views):
    fusion = ow.fuse(views, "snf", clusters=3, neighbours=10)
    np.testing.assert_allclose(fusion.similarity, snftool["fused"], rtol=1e-10, atol=0)
    assert adjusted_rand(fusion.labels, snftool["clusters"]["cluster"]) == 1
    numbers = labels_by_rotation(spectral_embeddings(snftool["fused"].to_numpy(), [3])[0]) + 1
    assert numbers.tolist() == snftool["clusters"]["cluster"].tolist()


def test_both_estimates_of_the_number_of_clusters_equal_snftool(views):
    fusion = ow.fuse(views, "snf", neighbours=10)
    evidence = fusion.evidence.set_index("clusters").loc[2:5]
    assert evidence["score"].nlargest(2).index.tolist() == [3, 2]
    assert evidence["rotation_cost"].nsmallest(2).index.tolist() == [3, 2]
    assert fusion.labels.nunique() == 3


@pytest.mark.parametrize("name", ["acc", "brca348", "gbm"])
def test_real_cohorts_score_as_with_snftool(shared, name):
    tables = {
        path.name: pd.read_csv(path, sep="\t", index_col=0) for path in (shared / "panel" / name).iterdir()
    }
    labels = tables.pop("labels.tsv")["label"]
    found = ow.fuse(tables, "snf", clusters=labels.nunique()).labels[labels.index]
    baselines = pd.read_csv(shared / "panel" / "baselines.tsv", sep="\t", index_col=0)
    assert adjusted_rand(found, labels) == pytest.approx(baselines.loc[name, "snftool"], abs=5e-4)


def normalised(matrix):
    matrix = matrix - np.diag(np.diag(matrix))
    matrix /= 2 * matrix.sum(axis=1, keepdims=True)
    np.fill_diagonal(matrix, 0.5)
    return (matrix + matrix.T) / 2


def nearest_of(graph, neighbours):
    kept = graph.copy()
    np.put_along_axis(kept, np.argsort(kept.round(12), kind="stable")[:, :-neighbours], 0, axis=1)
    return kept / kept.sum(axis=1, keepdims=True)


def dense_fusion(graphs, nearest, steps):
    for _ in range(steps if len(graphs) > 1 else 0):
        graphs = [normalised(s @ (sum(graphs) - own) @ s.T) for s, own in zip(nearest, graphs, strict=True)]
    return normalised(sum(graphs))


@given(st.integers(3, 100), st.integers(1, 4), st.integers(2, 12), st.integers(0, 3), st.booleans())
def test_sparse_products_equal_dense_ones(size, count, neighbours, steps, tied):
    drawn = np.random.default_rng(size).random((count, size, size))
    affinities = [each + each.T for each in (np.ceil(2 * drawn) if tied else drawn)]
    graphs = [normalised(each) for each in affinities]
    expected = dense_fusion(graphs, [nearest_of(each, min(neighbours, size)) for each in graphs], steps)
    found = fuse_affinities(affinities, [np.arange(size)] * count, neighbours, steps)
    np.testing.assert_allclose(found, expected, rtol=1e-11)


def test_partial_views_equal_dense_products_with_their_stand_ins():
    random, size = np.random.default_rng(0), 70
    places = [random.permutation(size)[:held] for held in (size, 50, 40)]
    affinities = [each + each.T for each in (random.random((len(rows),) * 2) for rows in places)]
    graphs = np.array([np.eye(size) / 2] * 3)
    for graph, affinity, rows in zip(graphs, affinities, places, strict=True):
        graph[np.ix_(rows, rows)] = normalised(affinity)
    mixtures = [
        imputation_weights(
            view, places, lambda of, rows, columns: graphs[of][np.ix_(rows, columns)]
        ).toarray()
        for view in range(3)
    ]
    moves = [mixture @ nearest_of(graph, 5) for mixture, graph in zip(mixtures, graphs, strict=True)]
    starts = [graphs[0], *(normalised(mixtures[v] @ graphs[v] @ mixtures[v].T) for v in (1, 2))]
    np.testing.assert_allclose(
        fuse_affinities(affinities, places, 5, 3), dense_fusion(starts, moves, 3), rtol=1e-11
    )


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_unit_of_the_distances_plays_no_part(views, unit):
    usual = ow.fuse(views, "snf", clusters=3, scale=False)
    scaled = ow.fuse({name: unit * view for name, view in views.items()}, "snf", clusters=3, scale=False)
    np.testing.assert_allclose(scaled.similarity, usual.similarity, rtol=1e-10)


def test_few_entities_get_fewer_neighbours():
    views, classes = cohort(sizes=(4, 4, 4), effect=2)
    fusion = ow.fuse(views, "snf")
    assert adjusted_rand(fusion.labels, classes) == 1
    assert fusion.notes == ["With 12 entities, each has 6 neighbours."]


def test_a_narrow_kernel_that_isolates_entities_gives_finite_results(views):
    assert np.isfinite(ow.fuse(views, "snf", clusters=3, sigma=0.01).similarity).all(axis=None)


@pytest.mark.parametrize("option", [{"neighbours": 1}, {"neighbours": 2.5}, {"sigma": 0}, {"steps": -1}])
def test_bad_options_are_named(views, option):
    with pytest.raises(ow.InputError, match=f"snf.{next(iter(option))} is"):
        ow.fuse(views, "snf", **option)
