import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage

import omicweave as ow
from cohorts import cohort, table
from omicweave.evaluate.structure import structure_p_value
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
    assert entities[fusion.confidence > 0.9].min() == 1
    assert entities[fusion.confidence < 0.55].mean() < 0.9


def test_noise_has_no_structure():
    assert ow.stability(ow.fuse(cohort(effect=0)[0]), 4).verdict == "no structure"


def test_one_long_cloud_splits_stably_and_still_has_no_structure():
    views, _ = cohort(sizes=(200,), effect=0)
    rng = np.random.default_rng(1)
    gradient = rng.normal(size=(200, 1))
    views = {name: view + gradient * rng.normal(size=40) for name, view in views.items()}
    found = ow.stability(ow.fuse(views, "snf", 2), 4)
    assert found.ari > 0.75
    assert found.verdict == "no structure"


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
