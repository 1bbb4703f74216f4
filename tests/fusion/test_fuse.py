import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import calinski_harabasz_score

import omicweave as ow
from cohorts import cohort, rows_of
from omicweave.cluster.agreement import adjusted_rand

METHODS = ["weave", "snf", "mfa", "umkl"]


@pytest.mark.parametrize("method", METHODS)
def test_clusters_and_their_number_are_found_in_one_view_or_identical_views(method):
    views, classes = cohort(sizes=(25, 25, 25), effect=1.5)
    for given in (views, {"a": views["a"]}, {"a": views["a"], "b": views["a"]}):
        fusion = ow.fuse(given, method)
        assert adjusted_rand(fusion.labels, classes) == 1
        assert fusion.evidence.set_index("clusters")["score"].idxmax() == 3


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_and_views_changes_only_the_order_of_the_result(method):
    views, _ = cohort(effect=0.3)
    shuffled = {"b": views["b"].sample(frac=1, random_state=1), "a": views["a"].iloc[::-1]}
    plain, fusion = ow.fuse(views, method, 3), ow.fuse(shuffled, method, 3)
    order = shuffled["b"].index
    assert fusion.labels.index.equals(order)
    assert fusion.labels.equals(plain.labels[order])
    assert np.allclose(fusion.embedding, plain.embedding.loc[order])
    if method == "snf":
        assert np.allclose(fusion.similarity, plain.similarity.loc[order, order])


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(60, 0, -1, name="patient"),
        pd.date_range("2020-01-01", periods=60),
        pd.MultiIndex.from_product([range(30), ["x", "y"]]),
    ],
)
def test_results_have_the_callers_index(index):
    views, classes = cohort()
    views = {name: view.set_axis(index) for name, view in views.items()}
    fusion = ow.fuse(views | {"a": views["a"].iloc[:50]}, clusters=3)
    assert list(fusion.labels.index) == list(index)
    assert adjusted_rand(fusion.labels, classes) == 1
    assert fusion.predict(views).index.equals(index)


@pytest.mark.parametrize("method", METHODS)
def test_every_kind_of_view_takes_part(method):
    views, classes = cohort(names="abcd", effect=1.5)
    ids = classes.index
    graph = nx.Graph([(a, b) for a in ids for b in ids if a < b and classes[a] == classes[b]])
    mixed = {
        "clinical": views["a"].iloc[:, :5].assign(stage=classes.map("IJK".__getitem__)),
        "tree": ow.Tree.from_linkage(linkage(views["b"], "ward"), ids),
        "distances": ow.Distances(squareform(pdist(views["c"])), ids),
        "kernel": ow.Kernel(views["d"] @ views["d"].T),
        "network": graph,
    }
    assert adjusted_rand(ow.fuse(mixed, method, 3).labels, classes) == 1


def test_mfa_is_wards_tree_of_the_weighted_columns():
    views, _ = cohort(effect=0.3)
    scaled = [((view - view.mean()) / view.std()).to_numpy() for view in views.values()]
    joined = np.hstack([values / np.linalg.norm(values, 2) for values in scaled])
    tree = linkage(joined, "ward")
    assert adjusted_rand(ow.fuse(views, "mfa", 4).labels, fcluster(tree, 4, "maxclust")) == 1
    evidence = ow.fuse(views, "mfa").evidence
    expected = [calinski_harabasz_score(joined, fcluster(tree, k, "maxclust")) for k in evidence["clusters"]]
    assert np.allclose(evidence["score"], expected)


@pytest.mark.parametrize("method", ["mfa", "umkl"])
def test_methods_that_need_every_view_say_whom_they_left_out(method):
    views, _ = cohort()
    fusion = ow.fuse(views | {"b": views["b"].iloc[2:]}, method, 3)
    assert fusion.labels.index.equals(views["b"].index[2:])
    assert "leaves out 2 entities: 's0', 's1'" in fusion.notes[0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("size", "clusters"), [(3, 2), (4, 4), (12, 1), (12, 9), (3, None), (7, None)])
def test_the_smallest_studies_get_the_clusters_asked_for(method, size, clusters):
    fusion = ow.fuse(rows_of(cohort()[0], slice(size)), method, clusters)
    assert set(fusion.labels) == set(range(1, (clusters or fusion.labels.max()) + 1))


def test_tiny_clusters_are_flagged():
    fusion = ow.fuse(cohort(sizes=(30, 30, 2), effect=3)[0], clusters=3)
    assert fusion.clusters.query("tiny")["size"].tolist() == [2]
    assert "tiny" in fusion.notes[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "kmeans"}, "no fusion method 'kmeans'"),
        ({"neighbours": 5}, "weave has no setting 'neighbours'. Choose from scale"),
        ({"scale": "no"}, "weave.scale is 'no', and must be true or false"),
        ({"clusters": 61}, "60 samples cannot form 61"),
        ({"clusters": 2.5}, "whole number"),
        ({"seed": -1}, "seed .* minimum of 0"),
        ({"method": "mfa", "axes": 0}, "mfa.axes .* minimum of 1"),
        ({"method": "umkl", "weights": "best"}, "umkl.weights cannot be 'best'"),
    ],
)
def test_faulty_arguments_are_named(arguments, message):
    with pytest.raises(ow.InputError, match=message):
        ow.fuse(cohort()[0], **arguments)


def test_a_study_too_large_for_a_method_is_sent_to_weave(monkeypatch):
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", "1")
    views, classes = cohort(sizes=(4000, 4000), features=12)
    for method in ("snf", "umkl"):
        with pytest.raises(ow.InputError, match=f"{method} on 8,000 samples.* GB.*weave would need"):
            ow.fuse(views, method, 2)
    fusion = ow.fuse(views, clusters=2)
    assert adjusted_rand(fusion.labels, classes) > 0.99
    assert "3,000" in fusion.notes[0]


@pytest.mark.parametrize("method", ["weave", "snf", "mfa", "umkl"])
def test_every_number_asked_for_is_solved_as_if_alone_and_the_best_leads(method):
    views, classes = cohort(effect=1.5)
    views = {name: view.iloc[::-1] for name, view in views.items()}
    fusion = ow.fuse(views, method, clusters=np.array([5, 3, 4, 3]))
    assert fusion.solutions.nunique().to_dict() == {3: 3, 4: 4, 5: 5}
    assert fusion.solutions.index.equals(views["a"].index)
    assert adjusted_rand(fusion.labels[classes.index], classes) == 1
    assert fusion.solutions[5].tolist() == ow.fuse(views, method, 5).labels.tolist()
    assert ow.fuse(views, method).solutions.columns.tolist() == list(range(2, 11))


@pytest.mark.parametrize(
    ("clusters", "message"),
    [
        ([], "non-empty"),
        ([1, 2], "minimum of 2"),
        ("3", "whole number"),
        ([2.5], "whole"),
        ([2, 60], "2 and 59"),
    ],
)
def test_faulty_numbers_of_clusters_are_refused(clusters, message):
    with pytest.raises(ow.InputError, match=message):
        ow.fuse(cohort()[0], clusters=clusters)
