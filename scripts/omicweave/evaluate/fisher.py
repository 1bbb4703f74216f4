"""Fisher's exact test of many two-by-two tables."""

import numpy as np


def fisher_p_values(hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Two-sided p-values, as R's and SciPy's, from the hits and sizes of two groups, each as 2 x tables.

    SciPy takes a millisecond for each table. Here, tables of the same margins share their distribution.
    """
    from scipy.special import gammaln

    hits, sizes = np.rint(hits).astype(int), np.rint(sizes).astype(int)
    margins, kinds = np.unique(np.array([*sizes, hits.sum(axis=0)]), axis=1, return_inverse=True)
    factorials, p_values = gammaln(np.arange(sizes.max(initial=0) + 1) + 1), np.empty(len(kinds))
    tables = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
    for (first, second, total), own in zip(margins.T, tables, strict=False):
        possible = np.arange(max(total - second, 0), min(total, first) + 1)
        cells = [possible, first - possible, total - possible, second - total + possible]
        logs = -factorials[cells].sum(axis=0)
        chances = np.exp(logs - logs.max())
        rising = np.sort(chances)
        as_rare = np.searchsorted(rising, chances[hits[0, own] - possible[0]] * (1 + 1e-7), side="right")
        sums = np.cumsum(rising)
        p_values[own] = sums[as_rare - 1] / sums[-1]
    return p_values
