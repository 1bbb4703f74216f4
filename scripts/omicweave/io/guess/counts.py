"""What a table holds, judged by its values alone: samples in rows, dense with NaN for gaps or sparse."""

from typing import Any

import numpy as np

FEWEST_FEATURES = 20
_MANY_FEATURES = 100
_MOST_CELLS, _FEWEST_ROWS = 1_000_000, 50
# Mutations, genotypes, copy-number calls, scores and logarithms all end at or below this.
_LARGEST_CODE = 20
# Rounding to a few digits makes larger values whole, whatever they measure.
_SMALL = 100
_MOSTLY = 0.7


def guess_assay(values: Any) -> str | None:
    """The assay that the values suggest; None if they could be anything, as logarithms can."""
    rows = some_rows(values)
    if are_counts(values):
        return "counts"
    if rows.shape[1] < FEWEST_FEATURES or not (known := rows[np.isfinite(rows)]).any():
        return None
    low, high, whole = known.min(), known.max(), not (known % 1).any()
    if whole and low >= -2 and high <= 2:
        return "copy_number" if low < 0 else "genotypes" if high == 2 else "mutations"
    if low < 0:
        return None
    if whole and high > _LARGEST_CODE and np.mean(known == 0) > _MOSTLY:  # shallow cells, or taxa
        return "counts"
    if are_shares(rows):
        return "composition"
    if high <= 1:
        return "methylation" if known.std() > 0.2 and np.mean(known == 0) < 0.2 else None
    if high <= max(_SMALL, 20 * np.median(known[known > 0])):
        return None
    # Only an instrument's gaps lie where the values are low.
    levels = np.fmax.reduce(rows)
    faint, bright = (
        np.isnan(rows[:, side(levels, np.nanmedian(levels))]).sum() for side in (np.less, np.greater)
    )
    is_bright = faint == bright == 0 and known[known > 0].min() > _SMALL
    return "intensities" if is_bright or faint > 1.5 * bright + 10 else "expression"


def are_counts(values: Any) -> bool:
    """Whether the values are counts that no one has normalised."""
    rows = some_rows(values)
    rows = rows[:, (rows > 0).any(axis=0) & (np.isfinite(rows).sum(axis=0) > 1)]
    if rows.shape[1] < FEWEST_FEATURES or np.nanmin(rows) < 0 or np.isinf(rows).any():
        return False
    if (peaks := np.nanmax(rows, axis=0)).max() <= _LARGEST_CODE or _fractional(rows):
        return False
    # Pixels and percentages end at a ceiling that many features reach.
    if np.count_nonzero(peaks == peaks.max()) > max(2, len(peaks) / 100):
        return False
    return _vary_as_counts(rows)


def are_abundances(values: Any) -> bool:
    """Whether the values are unlogged amounts of many molecules, such as TPM, beyond reasonable doubt."""
    rows = some_rows(values)
    if rows.shape[1] < _MANY_FEATURES or (rows < 0).any() or np.isinf(rows).any():
        return False
    rows = rows[:, (rows > 0).sum(axis=0) > max(len(rows) / 2, 2)]
    if rows.shape[1] < _MANY_FEATURES:
        return False
    means, spreads = np.nanmean(rows, axis=0), np.nanstd(rows, axis=0)
    typical, high = np.quantile(means, [0.5, 0.99])
    if high < max(_SMALL, 10 * typical) or np.median(spreads / means) < 0.2:
        return False
    # They vary by factors: the spread follows the mean, and most features have their long tail above.
    follows = np.corrcoef(np.log(means), np.log(spreads + means / 100))[0, 1]
    return bool(follows > 0.8 and np.mean(means > np.nanmedian(rows, axis=0)) > 0.75)


def are_shares(rows: np.ndarray) -> bool:
    """Whether each row sums to 1, or each to 100."""
    totals = np.nansum(rows, axis=1)
    return any(np.allclose(totals, total, rtol=0.01) for total in (1, 100))


def are_sparse(counts: Any) -> bool:
    """Whether counts have so many zeros that depth must be measured by totals, not by ratios."""
    rows = some_rows(counts)
    never_zero = np.count_nonzero((rows > 0).all(axis=0))
    return bool((rows == 0).mean() > _MOSTLY or never_zero < FEWEST_FEATURES)


def _fractional(rows: np.ndarray) -> bool:
    """RSEM and Salmon share out ambiguous reads, and leave the other counts whole."""
    positive = rows[rows > 0]
    small = positive[positive < _SMALL * (1 if positive.min() < _SMALL else 10)]
    return bool(np.count_nonzero(small % 1 == 0) <= len(small) / 3)


def _vary_as_counts(rows: np.ndarray) -> bool:
    """Whether variances are no less than the means, and either grow with them or come from depth."""
    means = np.nanmean(rows, axis=0)
    deviations = np.nan_to_num(rows - means)
    squares = np.einsum("ij,ij->j", deviations, deviations)
    variances = squares / (np.isfinite(rows).sum(axis=0) - 1)
    if np.mean(variances <= means * max(1 - 2 * np.sqrt(2 / len(rows)), 0)) > 0.1:
        return False
    upper = (means >= np.median(means)) & (variances > 0)
    (spread, growth), _ = np.cov(np.log(means[upper]), np.log(variances[upper]))
    totals = deviations.sum(axis=1)
    follows_depth = totals @ deviations > 0.5 * np.sqrt(squares * (totals @ totals))
    return bool(growth > 0.75 * spread or follows_depth.mean() > 0.5)


def some_rows(values: Any) -> np.ndarray:
    """Evenly spaced rows, as an array."""
    wanted = max(_MOST_CELLS // max(values.shape[1], 1), _FEWEST_ROWS)
    rows = values[:: max(values.shape[0] // wanted, 1)]
    return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows, dtype=np.float64)
