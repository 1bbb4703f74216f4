"""The rule that assigns an entity to a cluster from whichever views it has."""

from dataclasses import dataclass

import numpy as np

from omicweave.cluster.ensemble import draw
from omicweave.cluster.linkage import cut, matrix_free_ward
from omicweave.cluster.mixture import Mixtures, k_means, normalise, one_hot, ridged_covariance
from omicweave.fusion.weave.joint_space import JointSpace

_PARTS = (3, 9)
_ENTITIES_PER_PART = 10
# More parts always fit the known entities better, so they must win back this share of them.
_WORTH_PARTS = 0.05


@dataclass(frozen=True)
class Classifier:
    """Gaussians in the joint space that share one covariance, each belonging to a cluster."""

    means: np.ndarray
    within: np.ndarray
    clusters: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, labels: np.ndarray, parts: np.ndarray | None = None) -> "Classifier":
        """One Gaussian for each cluster, or for each of the `parts` into which they are split."""
        _, first, codes = np.unique(
            labels if parts is None else parts, return_index=True, return_inverse=True
        )
        mixtures = Mixtures.fit(points, one_hot(codes[None], len(first)), ridged_covariance(points))
        return cls(mixtures.means[0], mixtures.within[0], labels[first])

    @classmethod
    def imitating(cls, points: np.ndarray, labels: np.ndarray) -> "Classifier":
        """The simplest classifier that reproduces clusters of any shape."""
        candidates, scores = [], []
        for most in (1, *_PARTS):
            candidates.append(cls.fit(points, labels, _split(points, labels, most)))
            scores.append(np.mean(candidates[-1].likeliest(points) == labels))
            if scores[0] >= 1 - _WORTH_PARTS:
                break
        return candidates[int(np.argmax(np.array(scores) >= max(scores) - _WORTH_PARTS))]

    def likeliest(self, points: np.ndarray) -> np.ndarray:
        """The cluster of the Gaussian that best explains each point."""
        return self.clusters[self._log_odds(points, self.means, self.within).argmax(axis=0)]

    def assign(
        self, space: JointSpace, projections: np.ndarray, present: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each entity's likeliest cluster, and the probability of that cluster."""
        odds = np.empty((len(self.means), len(projections)))
        for rows, seen, noise in space.patterns(present):
            odds[:, rows] = self._log_odds(projections[rows], self.means @ seen, self.within @ seen + noise)
        normalise(odds)
        names, codes = np.unique(self.clusters, return_inverse=True)
        probabilities = one_hot(codes, len(names)) @ odds
        return names[probabilities.astype(np.float32).argmax(axis=0)], probabilities.max(axis=0).clip(0, 1)

    def _log_odds(self, projections: np.ndarray, seen_means: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Projections have mean G m and covariance G `spread`; G cancels, so it may be singular."""
        directions = np.linalg.solve(spread, self.means.T).T
        return directions @ projections.T - (directions * seen_means).sum(axis=1, keepdims=True) / 2


def _split(points: np.ndarray, labels: np.ndarray, most: int) -> np.ndarray:
    """Each cluster cut into at most `most` parts, numbered apart from those of other clusters."""
    parts = labels * most
    for label in np.unique(labels):
        own = points[labels == label]
        if (count := min(most, len(own) // _ENTITIES_PER_PART)) > 1:
            rows, start = draw(len(own), 500, np.random.default_rng(0)), np.full((1, len(own)), -1)
            start[0, rows] = cut(matrix_free_ward(own[rows]), count) - 1
            parts[labels == label] += k_means(own - own.mean(axis=0), start, count)[0][0]
    return parts
