import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import omicweave as ow
from cohorts import cohort, table
from omicweave.cluster.agreement import adjusted_rand
from omicweave.cluster.ensemble import Ensemble, rescalings
from omicweave.errors import InputError
from omicweave.fusion.weave import graphs, view_axes
from omicweave.fusion.weave.joint_space import Reduction
from omicweave.fusion.weave.method import WEAVE
from omicweave.ledger import Ledger
from omicweave.stages.check import check_analyses
from omicweave.views.align import align, membership
from omicweave.views.kinds import describe
from panel import DataSet, data_sets


def ari(views, classes, **options):
    return adjusted_rand(ow.fuse(views, clusters=classes.nunique(), **options).labels[classes.index], classes)


@pytest.mark.parametrize("names", ["a", "ab"])
def test_a_view_of_noise_gets_no_weight_and_changes_nothing(names):
    views, classes = cohort(names=names, effect=0.6)
    noise = table(np.random.default_rng(1).normal(size=(60, 200)), classes.index)
    fusion = ow.fuse(views | {"noise": noise}, clusters=3)
    assert fusion.view_weights["noise"] == 0
    assert "'noise' is 0" in fusion.notes[0]
    assert fusion.labels.equals(ow.fuse(views, clusters=3).labels)


def test_sparse_random_mutations_are_weighed_down_beside_a_single_view():
    views, classes = cohort(sizes=(100, 100), names="a", effect=0.6)
    views["mutations"] = table(np.random.default_rng(0).random((200, 300)) < 0.02, classes.index)
    assert ow.fuse(views, clusters=2).view_weights["mutations"] < 0.25


def test_a_view_with_unrelated_clusters_is_weighed_down():
    views, classes = cohort()
    views["other"] = cohort(effect=2, seed=5)[0]["a"]
    assert ow.fuse(views, clusters=3).view_weights["other"] < 0.06
    assert ari(views, classes) == 1


def test_views_that_each_see_one_split_are_combined():
    (first, rows), (second, columns) = cohort((40, 40), "a", seed=1), cohort((40, 40), "b", seed=2)
    assert ari(first | second, 2 * rows + columns) > 0.95


def test_a_larger_continuous_factor_does_not_hide_the_clusters():
    views, classes = cohort(sizes=(150, 150), effect=0.8)
    rng = np.random.default_rng(1)
    purity = rng.normal(size=(300, 1))
    views = {name: view + purity * rng.normal(size=40) for name, view in views.items()}
    joined = np.hstack([(view - view.mean()) / view.std() for view in views.values()])
    assert adjusted_rand(KMeans(2, n_init=3, random_state=0).fit_predict(joined), classes) < 0.9
    assert ari(views, classes) == 1


@pytest.mark.parametrize("sizes", [(260, 28, 12), (8,) * 12])
def test_rare_and_numerous_clusters_are_found_with_their_number(sizes):
    views, classes = cohort(sizes, features=100, effect=0.8)
    assert adjusted_rand(ow.fuse(views).labels, classes) == 1


def test_a_cluster_in_the_middle_of_a_plane_is_kept():
    classes = pd.Series(np.repeat(range(3), 40), [f"s{number}" for number in range(120)])
    values = 6 * classes.to_numpy()[:, None] + np.random.default_rng(0).normal(size=(120, 2))
    assert ari({"plane": table(values, classes.index)}, classes) == 1


def test_no_entity_need_have_every_view():
    views, classes = cohort(sizes=(40, 40, 40), names="abc")
    views = {name: view[np.arange(120) % 3 != turn] for turn, (name, view) in enumerate(views.items())}
    assert ari(views, classes) == 1


def test_a_cluster_that_lacks_a_whole_view_is_still_found():
    views, classes = cohort(sizes=(40, 40, 30))
    assert ari(views | {"b": views["b"][classes != 2]}, classes) == 1


def test_units_gaps_and_a_wild_value_do_not_matter():
    views, classes = cohort()
    views["a"] *= np.logspace(-8, 8, 40)
    views["b"] = views["b"].mask(np.random.default_rng(0).random((60, 40)) < 0.1)
    views["b"].iloc[0, 0] = 1e9
    assert ari(views, classes) == 1


def test_duplicates_cannot_be_split_and_the_notes_say_so():
    views = {"a": table(np.repeat(np.eye(2), 10, axis=0), range(20))}
    fusion = ow.fuse(views, clusters=3)
    assert fusion.labels.tolist() == [1] * 10 + [2] * 10
    assert "Only 2 of the 3" in fusion.notes[0]


def test_threads_do_not_change_the_result():
    views, _ = cohort(sizes=(150, 150, 100), features=300, effect=0.1)
    with threadpool_limits(1):
        first = ow.fuse(views, clusters=4)
    with threadpool_limits(2):
        assert first.labels.equals(ow.fuse(views, clusters=4).labels)


def test_power_steps_come_close_to_the_exact_axes(monkeypatch):
    view = cohort(sizes=(100, 100, 100), features=250, effect=0.4)[0]["a"]
    exact = view_axes.reduce_view(view, 10, scale=True).scores
    monkeypatch.setattr(view_axes, "_DIRECT_UP_TO", 100)
    close = view_axes.reduce_view(view, 10, scale=True).scores
    assert np.allclose(np.abs(close[:, :2]), np.abs(exact[:, :2]), atol=0.01)
    assert 0.97 < (close**2).sum() / (exact**2).sum() < 1


def test_the_targets_on_the_43_data_sets(shared):
    folders = data_sets([shared / "cohorts", shared / "panel"])
    rows = {folder.name: DataSet.read(folder).given_and_choosing() for folder in folders}
    scores = pd.DataFrame(rows, ["given", "choosing"]).T
    snf = pd.read_csv(shared / "cohorts" / "baselines.tsv", sep="\t", index_col=0)["snf"][scores.index]
    assert len(scores) == 43
    assert scores["given"].mean() >= 0.36
    assert scores["choosing"].mean() >= 0.32
    assert (scores["given"] < snf - 0.1).sum() <= 1


def test_a_shift_of_each_whole_sample_is_not_taken_for_the_clusters():
    views, classes = cohort(sizes=(60, 60), names="a", features=300, effect=0.25)
    amounts = np.random.default_rng(1).normal(size=(120, 1))
    assert ari({"a": views["a"] + amounts}, classes) > 0.9


def test_features_that_hardly_vary_count_for_little_in_a_wide_table():
    views, classes = cohort(sizes=(60, 60), names="a", features=200, effect=0.4)
    faint = cohort(sizes=(60, 60), names="a", features=150, effect=2, seed=1)[0]["a"] / 100
    assert ari({"a": views["a"].join(faint.add_prefix("faint_"))}, classes) == 1


def test_subsamples_take_a_shortcut_to_the_same_solutions():
    views, settings = cohort(effect=0.4)[0], {"clusters": [2, 3, 6], "seed": 0, "scale": True}
    views = align(views | {"b": views["b"][5:]}, ledger=Ledger())
    assert WEAVE.solve(views, **settings).equals(WEAVE.run(views, **settings).solutions)


def test_a_large_graph_gives_the_map_of_its_exact_modes(monkeypatch):
    views, _ = cohort(sizes=(15,) * 20, effect=2)
    reduction = Reduction.of(views, scale=True)
    graph = graphs.neighbour_graphs(reduction.scores, np.array([0.5, 0.5]))[-1]
    monkeypatch.setattr(graphs, "_DENSE_PER_AXIS", np.inf)
    exact = graphs.diffusion_map(graph, 10)
    monkeypatch.setattr(graphs, "_DENSE_PER_AXIS", 0)
    close = graphs.diffusion_map(graph, 10)
    assert np.allclose(close @ close.T, exact @ exact.T, atol=0.01)


@pytest.mark.parametrize("names", ["a", "ab"])
def test_a_coin_flip_does_not_take_over(names):
    views, classes = cohort(sizes=(100, 100), names=names, effect=0.6)
    rng = np.random.default_rng(1)
    views["clinical"] = pd.DataFrame({"sex": rng.choice(["f", "m"], 200)}, classes.index)
    assert ow.fuse(views, clusters=2).view_weights["clinical"] == 0
    assert ari(views, classes) > 0.9


def test_entities_that_only_a_view_of_weight_0_holds_form_no_cluster():
    views, classes = cohort(sizes=(40, 40), effect=1.5)
    views["age"] = table(np.random.default_rng(1).normal(size=(120, 1)), [f"s{i}" for i in range(120)])
    fusion = ow.fuse(views)
    assert fusion.labels.nunique() == 2
    assert adjusted_rand(fusion.labels[classes.index], classes) == 1


def test_a_narrow_table_counts_if_it_is_borne_out_or_the_rest_is_noise():
    views, classes = cohort(names="a")
    marker = {"marker": table(classes.to_numpy(dtype=float)[:, None], classes.index)}
    assert ow.fuse(views | marker, clusters=3).view_weights["marker"] == pytest.approx(0.5)
    assert ow.fuse(cohort(names="a", effect=0)[0] | marker, clusters=3).view_weights["marker"] == 1


def test_no_view_is_called_noise_on_six_entities():
    views = cohort((3, 3), "a", effect=3)[0] | cohort((3, 3), "b", effect=0.5)[0]
    assert ow.fuse(views, clusters=2).view_weights.min() > 0


def test_a_split_along_a_small_axis_is_found_behind_larger_ones():
    rng = np.random.default_rng(0)
    classes = np.arange(400) % 2
    points = rng.normal(size=(400, 12)) * ([3] * 11 + [0.2])
    points[:, -1] += 5 * classes
    labels = Ensemble(points, rescalings(points), rng).vote(2).labels
    assert adjusted_rand(labels, classes) == 1


def test_too_many_clusters_are_refused_before_any_job_starts():
    views, _ = cohort(sizes=(250,), features=4)
    settings = {"compare": {"routes": [], "recipe": "robust"}, "methods": ["mfa"], "clusters": 201}
    check_analyses(settings, describe(views), membership(views))
    with pytest.raises(InputError, match="at most 200 clusters"):
        check_analyses(settings | {"methods": ["mfa", "weave"]}, describe(views), membership(views))
    with pytest.raises(InputError, match="at most 200 clusters"):
        ow.fuse(views, clusters=201)
