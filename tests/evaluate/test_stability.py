import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.metrics import silhouette_samples

import omicweave as ow
from cohorts import cohort, table
from omicweave.evaluate.gaps import valley_test
from omicweave.evaluate.silhouette import silhouettes
from omicweave.evaluate.structure import structure_p_value
from omicweave.evaluate.subsamples import Subsamples
from omicweave.fusion.result import Origin
from omicweave.fusion.weave.joint_space import Reduction
from omicweave.ledger import Ledger
from omicweave.views.align import align


@pytest.mark.parametrize("method", ["weave", "snf", "mfa", "umkl"])
def test_clear_clusters_are_stable(method):
    views, _ = cohort(effect=1.5)
    fusion = ow.fuse({"a": views["a"].iloc[::-1], "b": views["b"].iloc[5:]}, method, 3)
    found = ow.stability(fusion, 4)
    assert (found.ari, found.verdict) == (1, "stable")
    assert found.clusters.to_dict() == {1: 1, 2: 1, 3: 1}
    assert found.entities.index.equals(fusion.labels.index)
    assert set(found.entities.dropna()) == {1}


def test_only_the_halves_of_a_needless_split_are_unstable():
    views, classes = cohort(sizes=(30, 90), effect=1.5)
    fusion = ow.fuse({name: view.iloc[::-1] for name, view in views.items()}, clusters=3)
    found = ow.stability(fusion, 10)
    real = fusion.labels[classes == 0].iloc[0]
    assert found.clusters[real] == 1
    assert (found.clusters.drop(real) < 0.8).all()
    assert found.entities[classes == 0].min() == 1
    assert found.entities[classes == 1].mean() < 0.9


def test_in_a_large_study_entities_that_were_never_drawn_are_judged_too():
    fusion = ow.fuse(cohort(sizes=(3000, 3000), features=6, effect=0.7)[0], clusters=2)
    entities = ow.stability(fusion, 2).entities
    assert entities.notna().all()
    assert entities[fusion.confidence > 0.9].mean() > 0.99
    assert entities[fusion.confidence < 0.55].mean() < 0.9


def test_a_rare_cluster_of_a_large_study_is_drawn_in_numbers_and_still_left_out():
    ids = pd.Index([f"s{number}" for number in range(20_000)], name="id")
    labels = np.repeat([1, 2, 3], [10, 40, 19_950])
    views = {"a": table(np.random.default_rng(0).normal(size=(len(ids), 2)), ids)}
    drawn = Subsamples.drawn("weave", Origin(views, {}, pd.DataFrame({3: labels}, ids)), 3, seed=0)
    for rows in drawn.rows:
        assert np.bincount(labels[rows])[1:].tolist() == [8, 25, pytest.approx(2000, abs=15)]


def test_the_number_of_cores_changes_nothing(monkeypatch):
    fusion = ow.fuse(cohort(effect=0.4)[0], clusters=[3, 5])

    def on(cores):
        monkeypatch.setattr("omicweave.threads._allowed", lambda most: min(cores, most))
        return ow.stability(fusion, 4)

    alone, shared = on(1), on(3)
    assert alone.ari < 1
    assert shared.by_clusters.equals(alone.by_clusters)
    assert shared.positions.equals(alone.positions)


def test_noise_has_no_structure():
    assert ow.stability(ow.fuse(cohort(effect=0)[0]), 4).verdict == "no structure"


def test_one_long_cloud_splits_reproducibly_and_is_a_continuum():
    views, _ = cohort(sizes=(200,), effect=0)
    rng = np.random.default_rng(1)
    gradient = rng.normal(size=(200, 1))
    views = {name: view + gradient * rng.normal(size=40) for name, view in views.items()}
    found = ow.stability(ow.fuse(views, "snf", 2), 4)
    assert found.ari > 0.75
    assert found.verdict == "continuum"
    assert found.structure_p_value > 0.05


def test_p_values_of_gaussian_data_with_partial_samples_are_seldom_small():
    p_values = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(60, 12)) @ rng.normal(size=(12, 12))
        views = {"a": table(values[:, :6], range(60)), "b": table(values[:40, 6:], range(40))}
        p_values.append(structure_p_value(Reduction.of(align(views, ledger=Ledger()), scale=True), 2, seed))
    assert pd.Series(p_values).lt(0.05).sum() <= 3
    assert 0.35 < np.mean(p_values) < 0.75


def ward_tree(view):
    return ow.Tree.from_linkage(linkage(view, "ward"), view.index)


@pytest.mark.parametrize(
    ("effect", "with_table", "verdict"),
    [(0, False, "untested"), (0, True, "untested"), (1.5, True, "stable")],
)
def test_a_tree_is_no_evidence_of_clusters(effect, with_table, verdict):
    views, _ = cohort(sizes=(40, 40), names="a", effect=effect)
    cloud = views["a"] + np.random.default_rng(1).normal(size=(80, 1))
    views = {"tree": ward_tree(cloud)} | ({"a": cloud} if with_table else {})
    assert ow.stability(ow.fuse(views, clusters=2), 4).verdict == verdict


def test_a_few_entities_are_not_said_to_lack_structure():
    assert ow.stability(ow.fuse(cohort((3, 3), effect=3)[0], clusters=2), 4).verdict == "untested"


@pytest.mark.parametrize("size", [20, 100, 1000])
@pytest.mark.parametrize("shape", ["uniform", "normal", "exponential"])
def test_one_mode_seldom_passes_the_valley_test(shape, size):
    """A flat density is the hardest case."""
    rng = np.random.default_rng(0)
    draws = getattr(rng, shape)(size=(1000, size))
    p_values = np.array([valley_test(values - values.mean() + 0.5)[1] for values in draws])
    assert np.mean(p_values < 0.05) <= 0.05


def test_a_valley_is_found_beside_a_cluster_thirty_times_larger():
    valley, p_value = valley_test(np.random.default_rng(0).normal([0] * 180 + [1] * 6, 0.1))
    assert valley < 0.1
    assert p_value < 0.05


def test_a_split_of_wide_noise_shows_no_gap_to_the_entities_that_did_not_choose_it():
    for seed in range(5):
        fusion = ow.fuse(cohort(sizes=(60,), features=500, effect=0, seed=seed)[0], clusters=2)
        assert ow.stability(fusion, 5).gaps["parted"].tolist() != ["gap"]


def test_each_pair_of_neighbours_is_judged_and_far_clusters_are_no_pair():
    rng = np.random.default_rng(0)
    line = np.concatenate([rng.normal(-14, 1, 60), rng.uniform(0, 24, 160)])
    fusion = ow.fuse({"a": table(line[:, None], range(220))}, "mfa", 3)
    found, order = ow.stability(fusion, 10), pd.Series(line).groupby(fusion.labels).mean().sort_values().index
    parted = {frozenset([row.first, row.second]): row.parted for row in found.gaps.itertuples()}
    assert parted == {frozenset(order[:2]): "gap", frozenset(order[1:]): "no gap"}
    assert found.verdict != "stable"


def test_every_number_has_a_verdict_and_a_consensus_matrix():
    views, classes = cohort(sizes=(30, 30, 30), effect=1.5)
    found = ow.stability(ow.fuse(views, clusters=[3, 5]), 10)
    assert found.by_clusters["verdict"].to_dict() == {3: "stable", 5: "unstable"}
    together = found.consensus[3].loc[classes.index, classes.index]
    assert np.array_equal(together, np.equal.outer(classes.to_numpy(), classes.to_numpy()))
    shares = found.consensus[5].to_numpy()[np.triu_indices(90, 1)]
    assert found.by_clusters["pac"].tolist() == [0, pytest.approx(np.mean((shares > 0.1) & (shares < 0.9)))]


def test_a_repeated_sample_is_judged_as_its_original():
    views, _ = cohort(effect=1.5)
    views = {name: pd.concat([view, view.iloc[:1].rename({"s0": "copy"})]) for name, view in views.items()}
    found = ow.stability(ow.fuse(views, clusters=3), 5)
    assert len(found.consensus[3]) == 60
    assert found.silhouettes["copy"] == found.silhouettes["s0"]


def test_silhouettes_equal_scikit_learns_and_a_draw_comes_close():
    rng = np.random.default_rng(0)
    for size, tolerance in ((200, 1e-6), (2500, 0.05)):
        labels = np.r_[rng.integers(3, size=size - 1), 3 * (size == 200)]
        points = rng.normal(size=(size, 4)) + 2 * np.eye(4)[labels]
        assert np.allclose(
            silhouettes(points, [labels])[0], silhouette_samples(points, labels), atol=tolerance
        )


def test_one_subsample_of_a_small_study_does_not_deny_a_gap():
    assert ow.stability(ow.fuse(cohort(effect=2)[0], clusters=3), 1).verdict in ("stable", "untested")


def test_a_number_that_the_method_could_not_form_is_not_stable():
    views = {"a": table(np.repeat(np.eye(2), 20, axis=0), range(40))}
    found = ow.stability(ow.fuse(views, clusters=[2, 3]), 5)
    assert found.by_clusters["verdict"][3] == "unstable"
