"""Whether a gap parts two neighbouring clusters, judged on entities that did not choose the direction.

Any clustering of one cloud looks parted along the direction that it chose. So each subsample's clusters give
the direction, and only the entities that it left out are placed along it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr

from omicweave.cluster.mixture import Mixtures, one_hot, ridged_covariance

COLUMNS = ["first", "second", "entities", "valley", "p_value", "parted"]
DEEP_VALLEY = 1 / 3
"""At a gap, the density falls below this share of the lower peak. A curve seen from the side dips to half."""

_LEVEL = 0.05
# With the clusters' centres at 0 and 1. A valley lies nearer to the smaller or tighter cluster.
_VALLEYS = np.array([(0.2, 0.8), (0.35, 0.65), (0.2, 0.5), (0.5, 0.8)])
_PEAK_WIDTH = 0.4
# The valleys overlap and both peaks must stand out, so doubling pays for trying four (see the tests).
_TRIES = 2
_FEWEST_TO_DENY = 10
_MOST_NEIGHBOURS = 10
_SAME_CLUSTER = 0.5


@dataclass(frozen=True)
class Split:
    """A subsample of the points, with what its clusterings for all numbers of clusters share."""

    rows: np.ndarray
    left_out: np.ndarray
    """The places of the judges that are not in it."""
    centre: np.ndarray
    covariance: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, rows: np.ndarray, judges: np.ndarray) -> "Split":
        centred = points[rows] - (centre := points[rows].mean(axis=0))
        covariance = ridged_covariance(centred) + np.finfo(float).tiny ** 0.25 * np.eye(len(centre))
        return cls(rows, np.flatnonzero(~np.isin(judges, rows)), centre, covariance)

    def model(self, points: np.ndarray, labels: np.ndarray) -> Mixtures:
        """The Gaussians of its clusters, about its centre."""
        memberships = one_hot(labels[None], labels.max() + 1)
        return Mixtures.fit(points[self.rows] - self.centre, memberships, self.covariance)


@dataclass(frozen=True)
class Rerun:
    """A clustering of some of the points, made without the others."""

    split: Split
    labels: np.ndarray
    jaccard: np.ndarray
    """The original clusters x its own."""


def gaps_between(
    points: np.ndarray, labels: np.ndarray, reruns: Iterable[Rerun], judges: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row of `COLUMNS` for each pair of neighbouring clusters, and the positions behind each row.

    Labels count from 0. `judges` are the rows that may be placed. ``parted`` is "gap", "no gap", or
    "untested" if the entities are too few to show either.
    """
    whole = Split.of(points, np.arange(len(points)), judges)
    pairs = _neighbouring_pairs(whole.model(points, labels).squared_distances()[0])
    sums, placed, asked = np.zeros((3, len(pairs), len(judges)))
    for rerun in reruns:
        model, left_out = rerun.split.model(points, rerun.labels), rerun.split.left_out
        odds = model.log_odds(points[judges[left_out]] - rerun.split.centre)[0]
        first, second = rerun.jaccard.argmax(axis=1)[pairs.T]
        squares = model.squared_distances()[0, first, second]
        found = (squares > 0) & (rerun.jaccard.max(axis=1)[pairs].min(axis=1) >= _SAME_CLUSTER)
        first, second, nearest = first[found], second[found], odds.argmax(axis=0)
        within, cells = (nearest == first[:, None]) | (nearest == second[:, None]), np.ix_(found, left_out)
        sums[cells] += within * (0.5 + (odds[second] - odds[first]) / squares[found, None])
        placed[cells] += within
        asked[cells] += 1

    sizes, rows = np.bincount(labels), []
    pair_of, judge = np.nonzero((placed > 0) & (2 * placed >= asked))
    positions = sums[pair_of, judge] / placed[pair_of, judge]
    for pair, ends in enumerate(pairs):
        valley, p_value = valley_test(own := positions[pair_of == pair])
        if valley < DEEP_VALLEY and p_value < _LEVEL:
            parted = "gap"
        else:
            is_filled = valley >= DEEP_VALLEY and min(*sizes[ends], len(own) / 2) >= _FEWEST_TO_DENY
            parted = "no gap" if is_filled else "untested"
        rows.append((*ends, len(own), valley, p_value, parted))
    along = {
        "first": pairs[pair_of, 0],
        "second": pairs[pair_of, 1],
        "row": judges[judge],
        "position": positions,
    }
    return pd.DataFrame(rows, columns=COLUMNS), pd.DataFrame(along)


def valley_test(positions: np.ndarray) -> tuple[float, float]:
    """The density between two clusters that meet at 0.5, as a share of the lower peak, and its p-value.

    Under any density with one mode, the middle is at least as dense as one of the sides, however skewed or
    flat it is. So each side is set against the middle by a binomial test, and the weaker result counts.
    """
    sides = positions[positions < 0.5], positions[positions >= 0.5]
    if not all(map(len, sides)):
        return np.nan, np.nan
    low, high = map(np.median, sides)
    scaled = (positions - low) / (high - low)
    peak = min((np.abs(scaled - centre) <= _PEAK_WIDTH / 2).sum() for centre in (0, 1))
    inside = ((scaled > _VALLEYS[:, :1]) & (scaled < _VALLEYS[:, 1:])).sum(axis=1)
    widths = np.diff(_VALLEYS)[:, 0]
    p_values = bdtr(inside, inside + peak, widths / (widths + _PEAK_WIDTH))
    best = p_values.argmin()
    return float(inside[best] / widths[best] / (max(peak, 1) / _PEAK_WIDTH)), float(
        min(_TRIES * p_values[best], 1)
    )


def _neighbouring_pairs(squares: np.ndarray) -> np.ndarray:
    """The pairs of clusters with no third one nearer to their midpoint (Gabriel's graph)."""
    nearest = squares.argsort(axis=1, kind="stable")[:, : _MOST_NEIGHBOURS + 1]
    pairs = np.unique(np.sort([(one, other) for one, own in enumerate(nearest) for other in own]), axis=0)
    first, second = pairs.T
    is_direct = (squares[first] + squares[second]).min(axis=1) >= squares[first, second] * (1 - 1e-9)
    return pairs[is_direct & (first < second)]
