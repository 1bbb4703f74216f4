"""What SNF and NGL-F must both do, on awkward views."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from threadpoolctl import threadpool_limits

import omicweave as ow
from cohorts import cohort, table
from omicweave.cluster.agreement import adjusted_rand
from omicweave.cluster.linkage import linkage_of_points
from omicweave.fusion.registry import method_named

pytestmark = pytest.mark.filterwarnings("error")
accurate = pytest.mark.parametrize("method", ["snf", "nglf"])
every = pytest.mark.parametrize(
    ("method", "options"), [("snf", {}), ("nglf", {"epochs": 10}), ("nglf_literal", {"epochs": 10})]
)


def run_unchecked(name, views, clusters, options):
    """As on a subsample, whose views `fuse` might refuse."""
    method = method_named(name)
    options = options | ({"device": "cpu"} if method.can_use_gpu else {})
    return method.run(views, clusters=[clusters], seed=0, **method.completed(options))


def of_every_kind():
    views, classes = cohort(effect=1.5)
    points, ids = views["a"].to_numpy(), classes.index
    apart = nx.Graph(
        (one, other) for one in ids for other in ids if one < other and classes[one] == classes[other]
    )
    kinds = {
        "table": views["b"],
        "categories": pd.DataFrame({"class": "type " + classes.astype(str)}),
        "tree": ow.Tree.from_linkage(linkage_of_points(points), ids),
        "network": apart,
        "distance": ow.Distances(squareform(pdist(points, "cityblock")), ids),
        "kernel": ow.Kernel(points @ points.T, ids),
    }
    return kinds, classes


@accurate
@pytest.mark.parametrize("kind", ["table", "categories", "tree", "network", "distance", "kernel"])
def test_one_view_of_any_kind_is_enough(method, kind):
    views, classes = of_every_kind()
    labels = ow.fuse({kind: views[kind]}, method, clusters=3).labels
    assert adjusted_rand(labels[classes.index], classes) == 1


@pytest.mark.parametrize("method", ["snf", "nglf", "nglf_literal"])
def test_kinds_mix(method):
    views, classes = of_every_kind()
    assert adjusted_rand(ow.fuse(views, method, clusters=3).labels[classes.index], classes) == 1


def test_nglf_combines_views_that_each_tell_half():
    first, second = np.arange(120) % 2, np.arange(120) // 60
    noise, ids = np.random.default_rng(0).normal(size=(2, 120, 10)), [f"s{n}" for n in range(120)]
    views = {"a": table(noise[0] + 3 * first[:, None], ids), "b": table(noise[1] + 3 * second[:, None], ids)}
    assert adjusted_rand(ow.fuse(views, "nglf", clusters=4).labels, 2 * first + second) > 0.9


@accurate
def test_fewer_clusters_than_groups_merge_the_nearest(method):
    groups = np.arange(100) % 4
    centres = np.array([[0, 0], [100, 0], [0, 15], [100, 15]])
    points = table(centres[groups] + np.random.default_rng(0).normal(size=(100, 2)), map(str, range(100)))
    assert adjusted_rand(ow.fuse({"a": points}, method, clusters=2, scale=False).labels, groups % 2) == 1


@accurate
def test_the_number_of_clusters_is_found(method):
    views, classes = cohort(sizes=(40, 30, 30, 25, 25))
    fusion = ow.fuse(views, method)
    assert adjusted_rand(fusion.labels, classes) == 1
    assert fusion.evidence["clusters"].tolist() == list(range(2, 11))
    pd.testing.assert_frame_equal(fusion.similarity, ow.fuse(views, method, clusters=5).similarity)


@accurate
def test_entities_that_share_no_view_are_clustered_together(method):
    views, classes = cohort(sizes=(40, 30, 20))
    fusion = ow.fuse({"a": views["a"][:60], "b": views["b"][30:]}, method, clusters=3)
    assert adjusted_rand(fusion.labels[classes.index], classes) == 1
    assert fusion.notes[0].startswith("60 of the 90 entities are missing from some views")


@accurate
@pytest.mark.parametrize(
    "coverage",
    [
        {"ab": 60, "a": 60},
        {"a": 40, "ab": 40, "b": 40},
        {"a": 50, "ab": 20, "b": 50},
        {"a": 35, "b": 35, "c": 35, "abc": 15},
        {"ab": 40, "bc": 40, "ac": 40},
        {"a": 30, "ab": 30, "bc": 30, "c": 30},
    ],
    ids="-".join,
)
def test_clusters_of_noise_do_not_follow_who_is_missing(method, coverage):
    random = np.random.default_rng(0)
    held = pd.Series(np.repeat(list(coverage), list(coverage.values()))).rename(lambda n: f"s{n}")
    views = {
        name: table(random.normal(size=(len(held), 100)), held.index)[held.str.contains(name)]
        for name in sorted(set("".join(coverage)))
    }
    assert adjusted_rand(ow.fuse(views, method, clusters=3).labels[held.index], held) < 0.12


@accurate
def test_a_group_that_a_view_lacks_keeps_its_own_cluster(method):
    views, classes = cohort(sizes=(40, 40, 40), effect=1.5)
    views["b"] = views["b"].loc[classes.index[classes != 0]]
    assert adjusted_rand(ow.fuse(views, method, clusters=3).labels[classes.index], classes) == 1


@accurate
def test_groups_are_followed_along_a_chain_of_views(method):
    views, classes = cohort(sizes=(40, 40, 40), effect=1.5)
    ids = np.random.default_rng(0).permutation(classes.index)
    chain = {"a": views["a"].loc[ids[:55]], "b": views["b"].loc[ids[35:90]], "c": views["a"].loc[ids[70:]]}
    assert adjusted_rand(ow.fuse(chain, method, clusters=3).labels[classes.index], classes) == 1


@every
def test_a_subsample_may_leave_views_without_overlap(method, options):
    views, _ = cohort(effect=2)
    apart = {"a": views["a"][:30], "b": views["b"][30:]}
    fusion = run_unchecked(method, apart, 2, options)
    assert np.isfinite(fusion.similarity).all(axis=None)
    assert len(fusion.labels) == 60


@accurate
def test_more_duplicates_than_neighbours(method):
    views, classes = cohort(sizes=(40, 30, 20))
    for view in views.values():
        view.loc[classes == 0] = view[classes == 0].iloc[0].to_numpy()
    assert adjusted_rand(ow.fuse(views, method, clusters=3).labels, classes) == 1


@every
@pytest.mark.parametrize("clusters", [1, 2, 3, None])
def test_three_entities(method, options, clusters):
    views, _ = cohort(sizes=(2, 1), features=1)
    fusion = ow.fuse(views, method, clusters=clusters, **options)
    assert np.isfinite(fusion.similarity).all(axis=None)
    assert fusion.labels.nunique() == (clusters or 2) or method == "nglf_literal"


@every
def test_a_subsample_may_leave_a_view_constant(method, options):
    views, classes = cohort(effect=2)
    views["same"] = ow.Distances(np.zeros((60, 60)), classes.index)
    fusion = run_unchecked(method, views, 3, options)
    assert np.isfinite(fusion.similarity).all(axis=None)
    assert adjusted_rand(fusion.labels, classes) == 1 or method == "nglf_literal"


@every
def test_threads_change_nothing(method, options):
    views, _ = cohort(sizes=(150, 120, 80), features=2100, effect=0.05)
    views["b"] = (views["b"].iloc[:, :6] > 0).astype(float)
    fusions = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            fusions.append(ow.fuse(views, method, clusters=3, **options))
    one, two = fusions
    pd.testing.assert_series_equal(one.labels, two.labels)
    np.testing.assert_allclose(one.similarity, two.similarity, rtol=1e-11)
    for name, frame in one.tables.items():
        pd.testing.assert_frame_equal(frame, two.tables[name], check_exact=True)
