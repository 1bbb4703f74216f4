"""Mixtures that start from several maps of the same points, and the partition for which they vote."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from omicweave.cluster.linkage import cut, matrix_free_ward
from omicweave.cluster.mixture import (
    Mixtures,
    k_means,
    one_hot,
    ridged_covariance,
    settle,
    sphered,
    weighted_means,
)

CLEARLY_APART = 6.0
"""A separation. The slices of one cloud lie 2.7 (Gaussian) to 3.5 (uniform) standard deviations apart."""
FEWEST_MEMBERS = 4
_UNANIMOUS = 0.8
# Below this rate of errors, a wider gap between two clusters is no further merit.
NEGLIGIBLE_ERROR = 0.001


def draw(size: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """The positions of at most `most` of `size` items, in order."""
    return np.arange(size) if size <= most else np.sort(rng.choice(size, most, replace=False))


def whitened(points: np.ndarray, power: float) -> np.ndarray:
    """Each axis over this power of its spread."""
    spreads = points.std(axis=0)
    return points / np.where(spreads > 0, spreads, 1) ** power


def rescalings(points: np.ndarray) -> list[np.ndarray]:
    """The points as they are, half whitened and whitened: a rare cluster lies along a small axis."""
    return [whitened(points, power) for power in (0, 0.5, 1)]


@dataclass(frozen=True)
class Vote:
    """The partition on which the mixtures agree."""

    labels: np.ndarray
    """From 0."""
    separation: float
    """The distance between its two closest clusters, in standard deviations within clusters."""
    is_clear: bool
    """Whether the clusters are beyond doubt: far apart, agreed on, and more than a few outliers."""
    backing: np.ndarray
    """How far each map's own partition agrees with it."""


class Ensemble:
    """Ward's tree of each map of the points, on a draw of at most `largest`. Each starts one mixture."""

    def __init__(
        self, points: np.ndarray, maps: Sequence[np.ndarray], rng: np.random.Generator, largest: int = 1000
    ) -> None:
        self._points = points - points.mean(axis=0)
        self._total = ridged_covariance(self._points)
        self._sphered = sphered(self._points, self._total)
        self._maps = [own - own.mean(axis=0) for own in maps]
        self._draws = [draw(len(points), largest, rng) for _ in maps]
        self._trees = np.array(
            [matrix_free_ward(own[rows]) for own, rows in zip(maps, self._draws, strict=True)]
        )

    def best_gain(self, count: int) -> float:
        """The highest log-likelihood per point, above that of one Gaussian."""
        memberships = settle(self._sphered, one_hot(self._starts(count), count))
        mixtures = Mixtures.fit(self._points, memberships, self._total)
        return float(mixtures.gains(self._points, self._total).max())

    def labels(self, count: int) -> np.ndarray:
        """Those of `vote`, without the evidence for them."""
        return self._ballot(count)[0]

    def vote(self, count: int) -> Vote:
        """The partition on which the mixtures agree, and how clear it is."""
        labels, starts, memberships, weights = self._ballot(count)
        chosen, smallest = one_hot(labels[None], count), np.bincount(labels, minlength=count).min()
        separation = float(self._separations(chosen)[0]) if smallest else 0.0
        is_clear = (
            separation > CLEARLY_APART
            and smallest >= FEWEST_MEMBERS
            and np.average(_explained(memberships, chosen), weights=weights) > _UNANIMOUS
            and self._own_separation(labels, chosen) > CLEARLY_APART
        )
        return Vote(labels, separation, bool(is_clear), _explained(one_hot(starts, count), chosen))

    def _ballot(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The labels that win, and each mixture's start, memberships and weight.

        K-means runs on the memberships of all mixtures, each counting by the inverse of the rate of errors
        between its two closest clusters. So one mixture that finds real gaps outvotes many that slice a large
        cluster, and where none does, the majority decides.
        """
        starts = self._starts(count)
        memberships = settle(self._sphered, one_hot(starts, count))
        weights = 1 / (ndtr(-self._separations(memberships) / 2) + NEGLIGIBLE_ERROR)
        votes = (memberships * np.sqrt(weights)[:, None, None]).reshape(-1, len(self._points)).T
        partitions, explained = k_means(votes - votes.mean(axis=0), memberships.argmax(axis=1), count)
        labels = partitions[explained.astype(np.float32).argmax()]
        if len(np.unique(labels)) < count:  # mixtures merge clusters that they cannot tell apart
            labels = max(starts, key=lambda start: len(np.unique(start)))
        return labels, starts, memberships, weights

    def _starts(self, count: int) -> np.ndarray:
        """Maps x points: the cut of each tree, improved by k-means in its map."""
        labels = np.full((len(self._maps), len(self._points)), -1)
        np.put_along_axis(labels, np.array(self._draws), cut(self._trees, count) - 1, axis=1)
        for start, own in zip(labels, self._maps, strict=True):
            start[:] = k_means(own, start[None], count)[0][0]
        return labels

    def _own_separation(self, labels: np.ndarray, memberships: np.ndarray) -> float:
        """By the clusters' own spreads: a tight one shrinks the pooled spread, and slices then look apart."""
        model = Mixtures.fit(self._points, memberships, self._total)
        odds, squares = model.log_odds(self._points)[0], model.squared_distances()[0]
        # Along the line to each other cluster, in units in which the pooled variance is `squares`.
        own = np.array(
            [(odds[:, labels == one] - odds[one, labels == one]).var(axis=1) for one in range(len(odds))]
        )
        pairs = np.triu_indices(len(odds), 1)
        variances = np.maximum(squares, np.maximum(own, own.T))[pairs]
        return float((squares[pairs] / np.sqrt(np.where(variances > 0, variances, 1))).min())

    def _separations(self, memberships: np.ndarray) -> np.ndarray:
        squares = Mixtures.fit(self._points, memberships, self._total).squared_distances()
        first, second = np.triu_indices(memberships.shape[1], 1)
        return np.sqrt(squares[:, first, second].min(axis=1)) if len(first) else np.zeros(len(squares))


def _explained(memberships: np.ndarray, partition: np.ndarray) -> np.ndarray:
    """For each clustering (the first axis), the share of the variance in its memberships between parts."""
    centred = (memberships - memberships.mean(axis=2, keepdims=True)).reshape(-1, memberships.shape[2]).T
    (means,), (sizes,) = weighted_means(centred, partition)
    between, total = (
        own.reshape(len(memberships), -1).sum(axis=1) for own in (sizes @ means**2, (centred**2).sum(axis=0))
    )
    return between / np.where(total > 0, total, 1)
