"""Many mixtures from different starts, and the partition on which the better ones agree."""

import numpy as np

from omicweave.cluster.linkage import cut, linkage_of_points
from omicweave.cluster.mixture import Mixtures, k_means, normalise, one_hot, ridged_covariance, settle

STARTS = 24


def draw(size: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """The positions of at most `most` of `size` items, in order."""
    return np.arange(size) if size <= most else np.sort(rng.choice(size, most, replace=False))


class Ensemble:
    """Ward's trees of random draws of the points, from which mixtures of up to `most` clusters start.

    Small draws give varied starts, and large ones find rare clusters. With `damp`, every other start
    sees the large axes damped: a split along small ones is otherwise seldom reached, however likely.
    """

    def __init__(
        self,
        points: np.ndarray,
        most: int,
        rng: np.random.Generator,
        starts: int = STARTS,
        largest: int = 1000,
        *,
        damp: bool = False,
    ) -> None:
        self._points = points - points.mean(axis=0)
        spreads = self._points.std(axis=0)
        self._damped = self._points / np.sqrt(np.where(spreads > 0, spreads, 1))
        largest = min(len(points), largest)
        sizes = np.geomspace(min(4 * most, largest), largest, starts).round().astype(int)
        self._draws = [draw(len(points), size, rng) for size in sizes]
        self._is_damped = damp & (np.arange(starts)[::-1] % 2 == 1)  # the largest draw stays plain
        self._trees = [
            linkage_of_points((self._damped if damped else points)[rows])
            for rows, damped in zip(self._draws, self._is_damped, strict=True)
        ]

    def mixtures(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The memberships (starts x clusters x points) and the gain that each start leads to."""
        labels = np.full((len(self._draws), len(self._points)), -1)
        for own, rows, tree in zip(labels, self._draws, self._trees, strict=True):
            own[rows] = cut(tree, count) - 1
        for points, own in ((self._points, ~self._is_damped), (self._damped, self._is_damped)):
            if own.any():
                labels[own] = k_means(points, labels[own], count)[0]
        memberships = one_hot(labels, count)
        return memberships, settle(self._points, memberships)

    def best_gain(self, count: int) -> float:
        """The highest log-likelihood per point, above that of one Gaussian."""
        return float(self.mixtures(count)[1].max())

    def plain_cut(self, count: int) -> np.ndarray:
        """Labels from 0 by the largest tree, which has all clusters even where mixtures would merge some."""
        labels = np.full((1, len(self._points)), -1)
        labels[0, self._draws[-1]] = cut(self._trees[-1], count) - 1
        return labels[0] if labels.min() >= 0 else k_means(self._points, labels, count)[0][0]


def consensus(points: np.ndarray, count: int, rng: np.random.Generator, exact: np.ndarray) -> np.ndarray:
    """Labels from 0, by k-means on the memberships of all mixtures, the likelier counting for more.

    `exact` marks the points that were measured, not estimated. An estimate can lie between two clusters
    and hide their gap, so as many mixtures again are fitted to the exact points, which also judge all.
    """
    ensemble = Ensemble(points, count, rng, damp=True)
    memberships, gains = ensemble.mixtures(count)
    if not exact.all():
        centred = points - points[exact].mean(axis=0)
        judges, total = centred[exact], ridged_covariance(centred[exact])
        fitted = Ensemble(judges, count, rng, damp=True).mixtures(count)[0]
        more = Mixtures.fit(judges, fitted, total).log_odds(centred)
        normalise(more)
        memberships = np.concatenate([memberships, more])
        gains = Mixtures.fit(judges, memberships[..., exact], total).gains(judges, total)
    size, axes = points.shape
    # Fitting the means to noise alone gains about this much, so smaller differences say little.
    by_chance = count * axes / size
    weights = np.exp((gains - gains.max()) / by_chance)
    votes = (memberships * np.sqrt(weights)[:, None, None]).reshape(-1, size).T
    labels, explained = k_means(votes, memberships.argmax(axis=1), count)
    best = labels[explained.astype(np.float32).argmax()]
    return best if len(np.unique(best)) == count else ensemble.plain_cut(count)
