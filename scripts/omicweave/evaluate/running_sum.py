"""GSEA's enrichment score (Subramanian et al. 2005), and how often a random set of genes reaches it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

DRAWS = 2000
"""Random sets of each size."""
_TAIL = 100  # the highest scores of random sets, whose decay gives the p-values beyond them
_STEP = 1.5  # from one size of random set to the next
_LEAST_WEIGHT = 1e-12  # so that a set of genes that all score 0 weighs them equally


class Scores(NamedTuple):
    """One value for each set."""

    es: np.ndarray
    edges: list[np.ndarray]
    """The places in the ranking of the genes that lead up to the peak, the most extreme first."""


def enrichment_scores(statistics: np.ndarray, members: sparse.csr_array) -> Scores:
    """From the genes' statistics in falling order, and sets x genes in that order. No set is empty."""
    members = members.sorted_indices()
    places, starts, sizes = members.indices, members.indptr[:-1], np.diff(members.indptr)
    weights = np.abs(statistics).clip(_LEAST_WEIGHT)[places]
    steps = weights / np.repeat(np.add.reduceat(weights, starts), sizes)
    hits = np.cumsum(steps)
    hits -= np.repeat(hits[starts] - steps[starts], sizes)
    misses = places - np.arange(len(places)) + np.repeat(starts, sizes)
    after = hits - misses / np.repeat(len(statistics) - sizes, sizes)
    before = after - steps
    highest, lowest = np.maximum.reduceat(after, starts), np.minimum.reduceat(before, starts)
    is_up = highest >= -lowest
    es = np.where(is_up, highest, lowest)
    at_peak = np.flatnonzero(np.where(np.repeat(is_up, sizes), after, before) == np.repeat(es, sizes))
    peaks = at_peak[np.searchsorted(at_peak, starts)]
    bounds = zip(is_up.tolist(), starts.tolist(), peaks.tolist(), (starts + sizes).tolist(), strict=True)
    edges = [places[start : peak + 1] if up else places[peak:end][::-1] for up, start, peak, end in bounds]
    return Scores(es, edges)


class RandomSets:
    """Random sets among so many genes, in a ladder of sizes. Other sizes are interpolated.

    A rung depends only on the seed and the number of genes, so no set's p-value depends on the others.
    """

    def __init__(self, genes: int, sizes: np.ndarray, seed: int) -> None:
        ladder = np.unique(np.ceil(_STEP ** np.arange(60)).clip(max=genes // 2)).astype(int)
        shares = np.array([np.interp(np.log(sizes), np.log(ladder), rung) for rung in np.eye(len(ladder))])
        used = shares.any(axis=1)
        self._shares = shares[used]
        self._places = [_drawn(genes, size, np.random.default_rng([seed, size])) for size in ladder[used]]

    def judge(self, statistics: np.ndarray, es: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The normalised scores and the two-sided p-values of the sets whose sizes were given."""
        weights = np.abs(statistics).clip(_LEAST_WEIGHT).astype(np.float32)
        reaches = np.array([_reaches(weights, places) for places in self._places])  # rungs x sides x draws
        leads = reaches >= reaches[:, ::-1]
        # Where the statistics are so lopsided that no random set has this sign, the nearest stands in.
        typical = reaches.sum(axis=2, where=leads) / leads.sum(axis=2).clip(1)
        typical = np.where(leads.any(axis=2), typical, reaches.max(axis=2))
        reaches, scores = _stretched(reaches, len(weights)), _stretched(es, len(weights))
        sides, means = (es < 0).astype(int), reaches.mean(axis=2)

        def of_each_set(by_rung: np.ndarray) -> np.ndarray:
            return np.exp((self._shares * np.log(by_rung)[:, sides]).sum(axis=0))

        relative, logs = scores / of_each_set(means), np.zeros(len(es))
        for rung, side in np.ndindex(means.shape):
            own = (sides == side) & (self._shares[rung] > 0)
            tail = _log_tail(np.sort(reaches[rung, side]), relative[own] * means[rung, side])
            logs[own] += self._shares[rung, own] * tail
        return es / of_each_set(typical), np.minimum(2 * np.exp(logs), 1)


def _drawn(genes: int, size: int, random: np.random.Generator) -> np.ndarray:
    """Members x draws: distinct places in the ranking, in rising order."""
    places = random.integers(genes, size=(DRAWS, size), dtype=np.int32)
    open_rows = np.arange(DRAWS)
    while len(open_rows):
        rows = np.sort(places[open_rows])
        repeats = rows[:, 1:] == rows[:, :-1]
        rows[:, 1:][repeats] = random.integers(genes, size=repeats.sum())
        places[open_rows], open_rows = rows, open_rows[repeats.any(axis=1)]
    return np.ascontiguousarray(places.T, dtype=np.intp)


def _reaches(weights: np.ndarray, places: np.ndarray) -> np.ndarray:
    """How far each draw's running sum rises, and how far it falls."""
    steps = weights[places]
    steps /= steps.sum(axis=0)
    gaps = np.diff(places, axis=0, prepend=-1).astype(np.float32)
    walk = steps - (gaps - 1) / np.float32(len(weights) - len(places))
    for row in range(1, len(walk)):  # several times quicker than cumsum down the columns
        walk[row] += walk[row - 1]
    return np.array([walk.max(axis=0), (steps - walk).max(axis=0)], dtype=float).clip(1e-6)


def _stretched(es: np.ndarray, genes: int) -> np.ndarray:
    """Scores on a scale where their tail is nearly exponential: Gaussian while small, a power near 1."""
    return -np.log1p(-np.square(es) * (1 - 1 / genes))


def _log_tail(drawn: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The log of the share of the sorted `drawn` that reach each score; among the highest, extrapolated."""
    start = drawn[-_TAIL - 1]
    reached = len(drawn) - np.searchsorted(drawn, scores * (1 - 1e-5))
    decay = max((drawn[-_TAIL:] - start).mean(), 1e-9)
    fitted = np.log(_TAIL + 1) - (scores - start).clip(0) / decay
    counted = np.log(np.where(scores > start, reached, reached + 1).clip(1e-300))
    return np.maximum(counted, fitted) - np.log(len(drawn) + 1)
