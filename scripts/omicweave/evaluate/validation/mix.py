"""The shares of the study's clusters in a cohort, and whether the cohort can do without each.

Only differences between samples survive standardising. So a mix is judged by whether the samples lie as far
apart, and in such groups, as it predicts along the directions that tell the clusters apart.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.linalg import block_diag, orth
from scipy.special import ndtr

from omicweave.cluster.mixture import normalise
from omicweave.evaluate.validation.transfer import Model, Transfer
from omicweave.fusion.weave.joint_space import Scores, rows_by_pattern

GAINS = (0.4, 1.0)
"""How far apart a cohort's clusters may lie, and"""
SPREADS = (0.2, 1.2)
"""how wide they may be, beside the study's. Noise and new samples blunt both."""
# Student's t, so that a few odd samples make no cluster.
_DEGREES = 5
_ROUNDS, _STEPS = 3, 8


@dataclass(frozen=True)
class Mix:
    """Shares of the clusters, and how well they explain each sample."""

    shares: np.ndarray
    gain: float
    log_likelihoods: np.ndarray
    memberships: np.ndarray
    """Clusters x samples."""

    def p_value(self, rival: "Mix") -> float:
        """Vuong's test that this is the better mix. Unlike a chi-square, it needs neither to be exact."""
        gains = self.log_likelihoods - rival.log_likelihoods
        return float(ndtr(-gains.sum() / np.sqrt(len(gains) * gains.var() + 1)))


@dataclass(frozen=True)
class _Group:
    """The samples that have the same views, along the directions that tell the clusters apart."""

    rows: np.ndarray
    axes: np.ndarray
    directions: np.ndarray
    points: np.ndarray


class Mixes:
    """Fits mixes to the samples of a cohort, each of which is in at least one of its views."""

    def __init__(self, model: Model, views: Mapping[str, Transfer], ids: pd.Index) -> None:
        self._views, self._size, self._study = list(views.values()), len(ids), model.shares
        axes = np.concatenate([model.columns[name] for name in views])
        self._means, self._within = model.means[:, axes], model.within[np.ix_(axes, axes)]
        self._noise = block_diag(*(view.noise for view in self._views))
        scores = Scores(
            [view.scores for view in self._views],
            [ids.get_indexer(view.ids) for view in self._views],
            len(ids),
        )
        joined = scores.side_by_side(np.zeros(len(views)))
        means, within = self._expected(model.shares)
        self._groups = []
        for rows in rows_by_pattern(scores.present):
            own = np.flatnonzero(~np.isnan(joined[rows[0]]))
            inverse = np.linalg.pinv(within[np.ix_(own, own)], 1e-8, hermitian=True)
            directions = orth(inverse @ means[:, own].T, 1e-6)
            self._groups.append(_Group(rows, own, directions, joined[np.ix_(rows, own)] @ directions))

    def search(self) -> list[Mix]:
        """Mixes of all the clusters, of one, of two and of all but one; the best first."""
        count = len(self._study)
        sets = {own for size in (1, 2, count - 1, count) for own in combinations(range(count), size) if own}
        found = [self.fit(np.isin(range(count), own) * np.sqrt(self._study)) for own in sorted(sets)]
        best = max(found, key=_total)
        near = best.shares + 0.02
        found += [self.fit(near * (np.arange(count) != absent)) for absent in range(-1, count)]
        return sorted(found, key=_total, reverse=True)

    def fit(self, shares: np.ndarray, *, fixed: bool = False) -> Mix:
        """Expectation-maximisation from these shares. One that starts at 0 stays there."""
        shares, gain, spread = shares / shares.sum(), 1.0, 1.0
        for _ in range(_ROUNDS):
            whitened = list(self._whitened(shares))
            for _ in range(_STEPS):
                used, odds, sums = shares, np.empty((len(shares), self._size)), np.zeros(4)
                likelihoods = np.empty(self._size)
                for rows, points, means, log_volume in whitened:
                    means, axes = means - shares @ means, points.shape[1]
                    terms = (points**2).sum(axis=1), means @ points.T, (means**2).sum(axis=1)[:, None]
                    squares = (terms[0] - 2 * gain * terms[1] + gain**2 * terms[2]) / spread**2
                    own = -(_DEGREES + axes) / 2 * np.log1p(squares / _DEGREES)
                    own += np.log(shares.clip(1e-300))[:, None]
                    likelihoods[rows] = normalise(own) - log_volume - axes * np.log(spread)
                    odds[:, rows] = own
                    own *= (_DEGREES + axes) / (_DEGREES + squares)
                    sums += [*((own * term).sum() for term in terms), points.size]
                gain = float(np.clip(sums[1] / max(sums[2], 1e-9), *GAINS))
                variance = (sums[0] - 2 * gain * sums[1] + gain**2 * sums[2]) / max(sums[3], 1)
                spread = float(np.clip(np.sqrt(max(variance, 0)), *SPREADS))
                shares = shares if fixed else odds.mean(axis=1) * (shares > 0)
        return Mix(used, gain, likelihoods, odds)

    def _expected(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means of the clusters and the covariance within them, once such a mix is standardised."""
        distortion = block_diag(*(view.distortion(shares) for view in self._views))
        return self._means @ distortion, distortion.T @ self._within @ distortion + self._noise

    def _whitened(self, shares: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, float]]:
        means, within = self._expected(shares)
        for group in self._groups:
            variances, turn = np.linalg.eigh(
                group.directions.T @ within[np.ix_(group.axes, group.axes)] @ group.directions
            )
            turn /= np.sqrt(variances)
            yield (
                group.rows,
                group.points @ turn,
                means[:, group.axes] @ group.directions @ turn,
                np.log(variances).sum() / 2,
            )


def _total(mix: Mix) -> float:
    return float(mix.log_likelihoods.sum())
