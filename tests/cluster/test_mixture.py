import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans

from omicweave.cluster.mixture import (
    Mixtures,
    k_means,
    normalise,
    one_hot,
    ridged_covariance,
    settle,
    sphered,
)


@pytest.fixture
def points():
    values = np.random.default_rng(0).normal(size=(90, 4)) @ np.random.default_rng(1).normal(size=(4, 4))
    values[:30, 0] += 5
    return values - values.mean(axis=0)


def test_k_means_equals_scikit_learn_from_each_start(points):
    starts = np.random.default_rng(0).integers(3, size=(4, 90))
    for start, labels, explained in zip(starts, *k_means(points, starts, 3), strict=True):
        centres = np.array([points[start == cluster].mean(axis=0) for cluster in range(3)])
        theirs = KMeans(3, init=centres, n_init=1, tol=0).fit(points)
        assert (labels == theirs.labels_).all()
        assert (points**2).sum() - explained == pytest.approx(theirs.inertia_)


def test_gain_is_the_log_likelihood_ratio_to_one_gaussian(points):
    labels, total = (np.arange(90) < 30).astype(int), np.cov(points.T, ddof=0)
    groups = [points[labels == cluster] for cluster in (0, 1)]
    within = sum(len(own) * np.cov(own.T, ddof=0) for own in groups) / 90
    density = sum(len(own) / 90 * multivariate_normal(own.mean(axis=0), within).pdf(points) for own in groups)
    expected = np.mean(np.log(density) - multivariate_normal(np.zeros(4), total).logpdf(points))
    mixtures = Mixtures.fit(points, one_hot(labels[None], 2), total)
    assert mixtures.gains(points, total) == pytest.approx([expected])


@pytest.mark.parametrize("count", [1, 2, 7])
def test_settling_in_the_sphered_space_equals_the_plain_steps(points, count, monkeypatch):
    monkeypatch.setattr("omicweave.cluster.mixture._SETTLED", -1)
    monkeypatch.setattr("omicweave.cluster.mixture._MOST_STEPS", 8)
    starts = one_hot(np.random.default_rng(0).integers(min(count, 6), size=(3, 90)), count)  # one is empty
    expected, total = starts, ridged_covariance(points)
    for _ in range(8):
        normalise(expected := Mixtures.fit(points, expected, total).log_odds(points))
    assert settle(sphered(points, total), starts) == pytest.approx(expected, abs=1e-4)
