"""What `compare` does with mixed, awkward and large input."""

from functools import partial

import networkx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

import omicweave as ow
from omicweave import limits
from omicweave.cluster.agreement import adjusted_rand
from omicweave.cluster.linkage import cut
from omicweave.comparison.kernels import _cost, kernel_similarity, kernel_weights, scaled_kernel
from omicweave.geometry.from_view import geometry_of
from omicweave.views.kinds import ids_of, subset

published = partial(ow.compare, recipe="published")


def points(seed, size=30, columns=4):
    values = np.random.default_rng(seed).normal(size=(size, columns))
    return pd.DataFrame(values, [f"s{row}" for row in range(size)])


def test_one_table_in_three_guises_is_one_story():
    table = points(0)
    views = {
        "table": table,
        "distances": ow.Distances(squareform(pdist(table)), table.index),
        "kernel": ow.Kernel(table @ table.T),
        "other": points(1),
    }
    comparison = ow.compare(views, scale=False)
    assert_allclose(comparison.similarity.loc["table", ["distances", "kernel"]], 1)
    assert comparison.groups.to_dict() == {"distances": 1, "kernel": 1, "other": 0, "table": 1}


@pytest.mark.parametrize("route", ["mfa", "kernel"])
def test_order_of_rows_and_views_does_not_matter(trees, networks, route):
    views = {"a": trees["Tree_1"], "b": trees["Tree_5"], "c": networks["Net_1"], "d": networks["Net_5"]}
    generator = np.random.default_rng(0)
    shuffled = {name: subset(views[name], generator.permutation(ids_of(views[name]))) for name in "dbca"}
    first, second = ow.compare(views, route), ow.compare(shuffled, route)
    pd.testing.assert_frame_equal(first.similarity, second.similarity)
    assert_allclose(first.consensus_tree().linkage, second.consensus_tree().linkage)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(range(60, 0, -2), name="patient"),
        pd.MultiIndex.from_product([["b", "a"], range(15, 0, -1)], names=["site", "number"]),
        pd.Index([(number % 3, number) for number in range(30)], tupleize_cols=False),
        pd.date_range("2020-01-01", periods=30)[::-1],
    ],
    ids=["integers", "levels", "tuples", "dates"],
)
def test_results_by_entity_keep_the_callers_index(index):
    views = {"z": points(0).set_axis(index), "a": (points(0) + points(1) / 3).set_axis(index).iloc[:0:-1]}
    as_text = {name: view.set_axis(list(map(str, view.index))).sort_index() for name, view in views.items()}
    names = list(map(str, index))

    def results(views):
        mfa, kernel = ow.compare(views), ow.compare(views, "kernel")
        alone = mfa.partial_coordinates().loc["a"]
        return mfa.individual_coordinates, alone, mfa.consensus(1).clusters, kernel.consensus().clusters

    for found, expected in zip(results(views), results(as_text), strict=True):
        assert found.index.tolist() == index.tolist()
        assert found.index.names == index.names
        assert_allclose(found, expected.loc[names])


@pytest.mark.parametrize("route", ["mfa", "kernel"])
@pytest.mark.parametrize("copies", [1, 2, 5])
def test_identical_views_form_one_group(route, copies):
    comparison = ow.compare({f"copy{number}": points(0) for number in range(copies)}, route)
    assert set(comparison.groups) == {1}
    assert (comparison.stability(3) == 1).all()


def test_consensus_of_one_table_is_its_ward_tree():
    tree = ow.compare({"only": points(0)}, scale=False).consensus_tree()
    assert_allclose(tree.linkage[:, :2], hierarchy.linkage(points(0).loc[tree.labels], "ward")[:, :2])


def test_the_published_recipe_leaves_out_and_names_the_entities_that_a_view_lacks():
    comparison = ow.compare({"whole": points(0), "part": points(1).drop(["s3", "s7"])}, recipe="published")
    assert len(comparison.individual_coordinates) == 28
    assert "'s3', 's7'" in comparison.notes[0]


def test_chosen_axes_are_the_leading_ones(trees):
    whole, part = published(trees, mds_axes=10), published(trees, mds_axes=10, mfa_axes=5)
    assert_allclose(part.group_coordinates, whole.group_coordinates.iloc[:, :5], atol=1e-9)
    assert_allclose(part.eigenvalues, whole.eigenvalues.iloc[:5])
    expected = hierarchy.linkage(part.individual_coordinates, "ward")
    assert_allclose(part.consensus_tree().linkage[-20:, 2], expected[-20:, 2])


def test_a_view_projects_onto_its_own_coordinates(networks):
    comparison = ow.compare(networks)
    assert_allclose(
        comparison.supplementary({"again": networks["Net_4"]}), comparison.group_coordinates.loc[["Net_4"]]
    )


def test_true_groups_are_stable_and_chance_groups_are_not(trees):
    assert published(trees).stability().min() > 0.9
    assert published({f"noise{seed}": points(seed, 60, 40) for seed in range(9)}).stability().mean() < 0.7


def test_consensus_network_needs_more_than_half():
    edges = [
        [(0, 1), (1, 2), (2, 3)],
        [(0, 1), (1, 2), (0, 3)],
        [(0, 1), (2, 3), (1, 3)],
        [(0, 2), (1, 2), (0, 3)],
    ]
    consensus = ow.compare(
        {f"n{place}": networkx.Graph(given) for place, given in enumerate(edges)}
    ).consensus_network()
    assert consensus.edges()[["source", "target"]].to_numpy().tolist() == [["0", "1"], ["1", "2"]]


def test_sparse_and_statis_weights_solve_their_problems(networks):
    kernels = [scaled_kernel(geometry_of(network)) for network in networks.values()]
    statis, similarity = kernel_weights(kernels, "statis"), kernel_similarity(kernels)
    assert_allclose(similarity @ statis, np.linalg.eigvalsh(similarity)[-1] * statis)
    cost, sparse = _cost(kernels), kernel_weights(kernels, "sparse")
    sums_to_one = {"type": "eq", "fun": lambda x: x.sum() - 1}
    best = minimize(lambda x: x @ cost @ x, statis, bounds=[(0, 1)] * 9, constraints=sums_to_one, tol=1e-14)
    assert sparse @ cost @ sparse == pytest.approx(best.fun, abs=1e-7)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"route": "snf"}, "no route 'snf'"),
        ({"recipe": "paper"}, "Choose from 'robust', 'published'"),
        ({"axes": 3}, "no option 'axes'"),
        ({"mds_axes": 0}, "whole number"),
        ({"groups": 10}, "from 1 to 9"),
        ({"scale": True}, "mds_axes"),
    ],
)
def test_bad_options_are_named(trees, options, words):
    with pytest.raises(ow.InputError, match=words):
        ow.compare(trees, **options).consensus_tree(1)


def test_too_large_a_study_is_refused_with_its_need(trees, monkeypatch):
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", "0.002")
    with pytest.raises(ow.InputError, match=r"would need about .* GB.*routes: .mfa"):
        ow.compare(trees, "kernel")


@pytest.mark.parametrize("kind", ["dendrogram", "phylogeny", "network"])
def test_leading_axes_of_a_large_study_stay_close_to_all(monkeypatch, kind):
    generator, size = np.random.default_rng(0), 700
    views = {}
    for story in range(2):
        classes = generator.integers(6, size=size)
        for copy in range(3):
            table = np.eye(6)[classes] * 4 + generator.normal(size=(size, 6))
            view = ow.Tree.from_linkage(hierarchy.linkage(table, "ward"), range(size))
            if kind == "phylogeny":
                view = ow.Tree(
                    view.parents, view.lengths * generator.uniform(0.7, 1.3, 2 * size - 1), view.ids
                )
            if kind == "network":
                chance = np.where(classes[:, None] == classes, 0.2, 0.002)
                view = ow.Network(generator.random((size, size)) < chance, range(size))
            views[f"view{story}{copy}"] = view
    exact = published(views)
    truth = exact.group_coordinates, exact.rv, exact.groups, exact.consensus_tree(1)
    monkeypatch.setattr(limits, "EXACT_UP_TO", 500)
    leading = published(views)
    tree = leading.consensus_tree(1)
    assert leading.notes and not exact.notes  # noqa: PT018
    assert_allclose(leading.group_coordinates.iloc[:, :10], truth[0].iloc[:, :10], atol=0.02)
    # The many small axes that a network loses are noise, which raises every RV a little.
    assert_allclose(leading.rv, truth[1], atol=0.1 if kind == "network" else 0.01)
    assert leading.groups.equals(truth[2])
    assert adjusted_rand(cut(tree.linkage, 6), cut(truth[3].linkage, 6)) > 0.95


def test_a_consensus_tree_built_on_a_sample_keeps_the_main_clusters(monkeypatch):
    generator = np.random.default_rng(0)
    centres = 6 * np.eye(5)[generator.integers(5, size=1500)]
    views = {name: pd.DataFrame(centres + generator.normal(size=centres.shape)) for name in "ab"}
    exact = cut(ow.compare(views, mfa_axes=10).consensus_tree().linkage, 5)
    monkeypatch.setattr(limits, "TREE_UP_TO", 1000)
    monkeypatch.setattr(limits, "TREE_SAMPLE", 200)
    comparison = ow.compare(views, mfa_axes=10)
    consensus = comparison.consensus()
    assert "built on 200 of the entities" in comparison.notes[0]
    assert np.count_nonzero(consensus.tree.linkage[:, 2]) == 199
    assert adjusted_rand(cut(consensus.tree.linkage, 5), exact) > 0.95
    assert adjusted_rand(consensus.clusters, exact) > 0.95


def test_a_first_view_that_holds_text_ids_does_not_make_a_tables_index_text():
    table = points(0).reset_index(drop=True).iloc[::-1]
    views = {"distances": ow.Distances(squareform(pdist(table)), table.index), "table": table}
    assert ow.compare(views).individual_coordinates.index.equals(table.index)
    assert ow.fuse(views, clusters=2).labels.index.equals(table.index)
