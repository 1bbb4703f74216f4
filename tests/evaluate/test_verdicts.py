"""One seed of each study in benchmarks/verdicts.py, and the real data that must be called stable."""

import numpy as np
import pandas as pd
import pytest

import omicweave as ow
from omicweave.cluster.agreement import adjusted_rand
from panel import DataSet
from simulated import CLUSTERS, NO_CLUSTERS


@pytest.mark.parametrize("name", [name for name in NO_CLUSTERS if "1000" not in name])
def test_a_study_without_clusters_is_not_stable(name):
    verdict = ow.stability(ow.fuse(NO_CLUSTERS[name](np.random.default_rng(0))), 5).verdict
    assert verdict == "continuum" if name == "uniform_gradient" else verdict != "stable"


@pytest.mark.parametrize("name", CLUSTERS)
def test_clusters_are_found_with_their_number_and_are_stable(name):
    views, truth = CLUSTERS[name](np.random.default_rng(0))
    fusion = ow.fuse(views)
    assert adjusted_rand(pd.Series(truth, views["v0"].index)[fusion.labels.index], fusion.labels) > 0.9
    assert ow.stability(ow.fuse(views, clusters=fusion.lead), 5).verdict == "stable"


@pytest.mark.parametrize("name", ["sc_cat_celllines", "sc_snare_celllines"])
def test_cell_lines_are_stable(shared, name):
    assert ow.stability(ow.fuse(DataSet.read(shared / "cohorts" / name).views), 5).verdict == "stable"
