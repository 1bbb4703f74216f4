"""Trees, cuts and scores against SciPy and scikit-learn."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from sklearn import metrics

from omicweave.cluster.agreement import adjusted_rand, agreement_scores, ari_over_cuts
from omicweave.cluster.linkage import METHODS, cut, linkage_of_points


def ward_of_points(points):
    with mock.patch("omicweave.cluster.linkage.needs_matrix", return_value=False):
        return linkage_of_points(points)


seeds, sizes = st.integers(0, 10_000), st.integers(2, 80)


@given(seeds, sizes, st.sampled_from(METHODS))
def test_linkage_and_cuts_equal_scipy(seed, size, method):
    points = np.random.default_rng(seed).normal(size=(size, 4)) + 1000
    linkage = linkage_of_points(points, method)
    assert_allclose(linkage, hierarchy.linkage(points, method), rtol=1e-8)
    for clusters in {1, 2, size // 2, size}:
        assert adjusted_rand(cut(linkage, clusters), hierarchy.fcluster(linkage, clusters, "maxclust")) == 1


@given(seeds, sizes)
def test_ward_without_a_matrix_equals_scipy(seed, size):
    points = np.random.default_rng(seed).normal(size=(size, 4))
    assert_allclose(ward_of_points(points), hierarchy.linkage(points, "ward"), rtol=1e-8)


@pytest.mark.parametrize("ward", [ward_of_points, linkage_of_points])
def test_ward_survives_ties(ward):
    points = np.random.default_rng(0).integers(3, size=(500, 3)).astype(float)
    linkage = ward(points)
    assert hierarchy.is_valid_linkage(linkage)
    assert (linkage[:, 2] ** 2).sum() / 2 == pytest.approx(((points - points.mean(axis=0)) ** 2).sum())


@pytest.mark.parametrize("method", METHODS)
def test_rounding_does_not_decide_ties(method):
    points = np.random.default_rng(0).integers(2, size=(300, 10)).astype(float)
    assert_array_equal(linkage_of_points(points, method), linkage_of_points(points[:, ::-1], method))


@pytest.mark.parametrize("ward", [ward_of_points, linkage_of_points])
def test_equal_heights_are_exactly_equal(ward):
    assert len(set(ward(np.eye(30) / 3)[:, 2])) == 1


@given(seeds, st.integers(8, 60))
def test_scores_equal_scikit_learn_and_skip_the_unlabelled(seed, size):
    generator = np.random.default_rng(seed)
    linkage = linkage_of_points(generator.normal(size=(size, 2)))
    classes = np.concatenate([[np.nan, np.nan], generator.integers(3, size=size - 2)])
    expected = [metrics.adjusted_rand_score(classes[2:], cut(linkage, k)[2:]) for k in range(1, size + 1)]
    assert_allclose(ari_over_cuts(linkage, classes), expected, atol=1e-12)
    labels = cut(linkage, 3)
    assert adjusted_rand(labels, classes) == pytest.approx(expected[2])
    assert agreement_scores(labels, classes)["nmi"] == pytest.approx(
        metrics.normalized_mutual_info_score(classes[2:], labels[2:]), abs=1e-9
    )


def test_purity():
    assert agreement_scores([1, 1, 1, 2, 2], list("aabbb"))["purity"] == 0.8
