"""K-means, and Gaussian mixtures whose clusters share one covariance, from many starts at once.

The shared covariance is what sets the mixtures apart from k-means: a direction in which every cluster
varies widely, such as tumour purity, counts for little however large its variance.
"""

from dataclasses import dataclass

import numpy as np

RIDGE = 1.0
"""Every variance is raised by this many times the mean variance, times axes over points."""
_MOST_K_MEANS_STEPS = 20
_MOST_STEPS = 50
_SETTLED = 1e-4


def one_hot(labels: np.ndarray, count: int) -> np.ndarray:
    """Labels from 0 (... x points) as memberships (... x clusters x points); -1 belongs nowhere."""
    return (labels[..., None, :] == np.arange(count)[:, None]).astype(np.float64)


def weighted_means(points: np.ndarray, memberships: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means (starts x clusters x axes) and sizes of clusters; an empty one lies at the origin."""
    sizes = np.maximum(memberships.sum(axis=2), 1e-9)
    sums = (memberships.reshape(-1, len(points)) @ points).reshape(*sizes.shape, -1)
    return sums / sizes[..., None], sizes


def k_means(points: np.ndarray, labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Improve each row of `labels`, and give the sum of squares that each result explains."""
    from omicweave.cluster.steps import lloyd, padded

    columns, labels = padded(points), np.array(labels, np.int64, order="C")
    return labels, np.array([lloyd(columns, start, int(count), _MOST_K_MEANS_STEPS) for start in labels])


@dataclass(frozen=True)
class Mixtures:
    """Mixtures of the same centred points; the first axis of every field counts the mixtures."""

    means: np.ndarray
    within: np.ndarray
    shares: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, memberships: np.ndarray, total: np.ndarray) -> "Mixtures":
        """The mixtures that have these memberships (mixtures x clusters x points)."""
        means, sizes = weighted_means(points, memberships)
        shares = sizes / len(points)
        return cls(means, total - (means.mT * shares[:, None]) @ means, shares)

    def log_odds(self, points: np.ndarray) -> np.ndarray:
        """Mixtures x clusters x points: log densities, less the part that all clusters share."""
        directions = np.linalg.solve(self.within, self.means.mT).mT
        odds = directions @ points.T
        odds -= (directions * self.means).sum(axis=2, keepdims=True) / 2
        return odds

    def squared_distances(self) -> np.ndarray:
        """Mixtures x clusters x clusters: between the means, in units of the covariance within clusters."""
        products = self.means @ np.linalg.solve(self.within, self.means.mT)
        norms = np.einsum("ijj->ij", products)
        return np.maximum(norms[:, :, None] + norms[:, None] - 2 * products, 0)

    def gains(self, points: np.ndarray, total: np.ndarray) -> np.ndarray:
        """Each mixture's log-likelihood per point, above that of one Gaussian."""
        ratios = np.linalg.solve(self.within, total[None])
        spread = np.linalg.slogdet(ratios)[1] - np.trace(ratios, axis1=1, axis2=2) + len(total)
        return normalise(self.log_odds(points) + np.log(self.shares)[..., None]).mean(axis=1) + spread / 2


def ridged_covariance(points: np.ndarray) -> np.ndarray:
    """The covariance of centred points, with a ridge that keeps chance from making any direction decisive."""
    covariance = points.T @ points / len(points)
    return covariance + RIDGE * np.trace(covariance) / len(points) * np.eye(len(covariance))


def normalise(log_odds: np.ndarray) -> np.ndarray:
    """Turn log odds (... x clusters x points) into probabilities in place; return their log sums."""
    largest = log_odds.max(axis=-2, keepdims=True)
    log_odds -= largest
    np.exp(log_odds, out=log_odds)
    sums = log_odds.sum(axis=-2, keepdims=True)
    log_odds /= sums
    return (np.log(sums) + largest)[..., 0, :]


def sphered(points: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Centred points as `settle` takes them: with `total` turned into the identity, and a column of ones."""
    turned = points @ np.linalg.inv(np.linalg.cholesky(total)).T
    spare = np.zeros((len(points), -(points.shape[1] + 1) % 8))  # whole vectors are quicker
    return np.column_stack([turned, spare, np.ones(len(points))]).astype(np.float32)


def settle(points: np.ndarray, memberships: np.ndarray) -> np.ndarray:
    """The memberships of `sphered` points, improved by expectation-maximisation.

    All clusters are taken as equally likely beforehand, lest one shrink onto a few outliers.
    """
    from omicweave.cluster.steps import to_discriminants, to_memberships

    settled, moving = np.empty(memberships.shape), np.arange(len(memberships))
    current, columns = memberships.astype(np.float32), np.ascontiguousarray(points.T)
    for _ in range(_MOST_STEPS):
        sums = current.reshape(-1, len(points)) @ points
        to_discriminants(sums.reshape(*current.shape[:2], -1), len(points))
        before, current = current, (sums @ columns).reshape(current.shape)
        if not (goes_on := to_memberships(current, before) > _SETTLED).all():
            settled[moving[~goes_on]] = current[~goes_on]
            moving, current = moving[goes_on], current[goes_on]
            if not len(moving):
                break
    settled[moving] = current
    return settled
