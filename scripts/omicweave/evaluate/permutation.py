"""P-values from shuffled cluster labels."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from omicweave.preprocess.ranking import false_discovery_rates
from omicweave.views.order import as_ids, natural

Draws = Callable[[np.random.Generator, int], np.ndarray]

PERMUTATIONS = 10_000
AMPLE = 20
"""With this many expected in every cell, the chi-squared distribution is accurate."""
# Shuffling stops once this many statistics reach the observed one: p is then known to about 7%.
_ENOUGH = 200
_BATCH_CELLS = 100_000


def labelled(clusters: pd.Series, ids: pd.Index) -> pd.Series:
    """The clusters of those `ids` that have one, in natural order of ID."""
    known = clusters.set_axis(as_ids(clusters.index, "The clustering")).dropna()
    return known.loc[natural(known.index.intersection(ids))]


def permutation_p_value(
    statistics: Callable[[np.ndarray], np.ndarray], codes: np.ndarray, permutations: int, seed: int
) -> float:
    """The share of shuffles of `codes` whose statistic reaches that of `codes` itself.

    `statistics` takes one labelling in each row.
    """

    def shuffles(random: np.random.Generator, count: int) -> np.ndarray:
        shuffled = np.tile(codes, (count, 1))
        return statistics(random.permuted(shuffled, axis=1, out=shuffled))

    return p_value_of_draws(statistics(codes[None])[0], shuffles, len(codes), permutations, seed)


def p_value_of_draws(observed: float, draws: Draws, cells: int, permutations: int, seed: int) -> float:
    """The share of statistics drawn by chance, each from this many numbers, that reach the observed one.

    Stopping early by Besag and Clifford's (1991) rule keeps the p-value exact; it is never below
    1 / (permutations + 1).
    """
    threshold = observed * (1 - 1e-9) - 1e-12
    random, batch = np.random.default_rng(seed), int(np.clip(_BATCH_CELLS // cells, 1, 500))
    reached = 0
    for done in range(0, permutations, batch):
        hits = np.flatnonzero(draws(random, min(batch, permutations - done)) >= threshold)
        if reached + len(hits) >= _ENOUGH:
            return _ENOUGH / float(done + hits[_ENOUGH - reached - 1] + 1)
        reached += len(hits)
    return (reached + 1) / (permutations + 1)


def is_at_floor(p_value: float, permutations: int) -> bool:
    """Whether no shuffle reached the statistic, so that the p-value is only an upper bound."""
    return p_value <= 1 / (permutations + 1)


def with_adjusted(tests: pd.DataFrame) -> pd.DataFrame:
    """Add Benjamini and Hochberg's p-values to a table of ``p_value`` and ``p_value_is_bound``."""
    p_values, is_bound = tests["p_value"].to_numpy(np.float64), tests["p_value_is_bound"].to_numpy(bool)
    return tests.drop(columns="p_value_is_bound").assign(
        adjusted_p_value=false_discovery_rates(p_values),
        p_value_is_bound=is_bound,
        adjusted_p_value_is_bound=is_bound,
    )


def sums_by_code(codes: np.ndarray, count: int, weights: np.ndarray | None = None) -> np.ndarray:
    """For each row of codes below `count`, the summed weights (or the count) of each code."""
    rows = len(codes)
    bins = (codes + count * np.arange(rows)[:, None]).ravel()
    repeated = None if weights is None else np.broadcast_to(weights, codes.shape).ravel()
    return np.bincount(bins, repeated, rows * count).reshape(rows, count)
