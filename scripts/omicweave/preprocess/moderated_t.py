"""limma's moderated t (Smyth 2004) for each group against the others."""

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.preprocess.blocks import Matrix, blocks, row_blocks
from omicweave.preprocess.ranking import false_discovery_rates, highest

MARKER_COLUMNS = ["group", "rank", "feature", "t", "difference", "p_value", "fdr"]
SPARSE_ROUNDING = 1e-9
"""Sums of squares about zero, less those of the mean, are exact to this share of the latter."""

Moments = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Counts, means and sums of squared deviations, each as groups by features."""


def group_moments(values: Matrix, codes: np.ndarray) -> Moments:
    """The moments of the values that each group has; code -1 is in no group. Sparse values stay sparse."""
    counts, means, squares = np.zeros((3, codes.max(initial=-1) + 1, values.shape[1]))
    for code in range(len(counts)):
        rows = np.flatnonzero(codes == code)
        if isinstance(values, np.ndarray):
            for part in blocks(values.shape[1], len(rows)):
                block = values[rows, part].astype(np.float64, copy=False)
                present = ~np.isnan(block)
                counts[code, part] = present.sum(axis=0)
                means[code, part] = block.sum(axis=0, where=present) / counts[code, part].clip(1)
                squares[code, part] = np.square(block - means[code, part]).sum(axis=0, where=present)
        else:
            counts[code] = len(rows)
            for _, block in row_blocks(values, rows):
                block.data, ones = block.data.astype(np.float64), np.ones(block.shape[0])
                means[code] += ones @ block
                block.data **= 2
                squares[code] += ones @ block
            means[code] /= len(rows)
            squares[code] -= (of_mean := len(rows) * means[code] ** 2)
            squares[code, squares[code] <= SPARSE_ROUNDING * of_mean] = 0
    return counts, means, squares


def top_markers(
    moments: Moments, features: pd.Index, groups: pd.Index, count: int, contrast: str = "mean"
) -> pd.DataFrame:
    """Each group's `count` features with the largest |t|, in `MARKER_COLUMNS`."""
    rows = []
    for group, t, difference, p in zip(groups, *moderated_t(moments, contrast), strict=True):
        rates = false_discovery_rates(p)
        for rank, at in enumerate(highest(np.abs(t), features, count), start=1):
            rows.append((group, rank, features[at], t[at], difference[at], p[at], rates[at]))
    return pd.DataFrame(rows, columns=MARKER_COLUMNS)


def moderated_t(moments: Moments, contrast: str = "mean") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """t, the difference and its p-value, as groups by features; NaN where a group has no values.

    `contrast` says whether a group's mean is set against the "mean" or the "sum" of the others' means.
    """
    from scipy.special import stdtr

    counts, means, squares = moments
    seen = counts > 0
    freedom = counts.sum(axis=0) - seen.sum(axis=0)
    if len(counts) < 2 or not (freedom > 0).any():
        raise InputError(
            f"Markers need at least two groups and more samples than groups, but there are {len(counts)} "
            f"group(s) and {counts.sum(axis=0).max():.0f} sample(s) in them. Check the column of groups."
        )
    variances, total_freedom = moderated_variances(squares.sum(axis=0) / freedom.clip(1), freedom)

    others = seen.sum(axis=0) - 1
    weight = {"mean": 1 / others.clip(1), "sum": np.ones(len(others))}[contrast]
    shares = seen / counts.clip(1)
    difference = np.where(seen & (others > 0), means - weight * (means.sum(axis=0) - means), np.nan)
    errors = np.sqrt((shares + weight**2 * (shares.sum(axis=0) - shares)) * variances)
    t = difference / np.where(errors > 0, errors, np.nan)
    return t, difference, 2 * stdtr(total_freedom, -np.abs(t))


def moderated_variances(variances: np.ndarray, freedom: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Variances shrunk towards a prior fitted to the moments of their logs, and their degrees of freedom."""
    from scipy.special import digamma, polygamma

    known, halves = variances[freedom > 0], freedom[freedom > 0] / 2
    # The floor keeps the logarithm, and with it t, finite for a feature that never varies within groups.
    known = known.clip(1e-5 * (np.median(known) or 1))
    if len(known) == 1:
        return np.where(freedom > 0, known, np.nan), freedom
    logs = np.log(known) - digamma(halves) + np.log(halves)
    excess = logs.var(ddof=1) - polygamma(1, halves).mean()
    if excess <= 1e-9:
        return np.full_like(variances, known.mean()), np.full_like(freedom, freedom.sum())
    half = 0.5 + 1 / excess
    for _ in range(30):  # Newton's method on 1 / trigamma, which is nearly linear
        trigamma = polygamma(1, half)
        half += trigamma * (1 - trigamma / excess) / polygamma(2, half)
    prior = np.exp(logs.mean() + digamma(half) - np.log(half))
    shrunk = (2 * half * prior + freedom * variances) / (2 * half + freedom)
    return shrunk, np.minimum(2 * half + freedom, freedom.sum())
