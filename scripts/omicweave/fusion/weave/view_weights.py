"""How much each view counts, from whether any other view bears it out."""

import numpy as np

# A view that no other bears out, but that is not noise, may still hold something of its own.
UNCONFIRMED = 0.1
# Weights grow a little faster than agreement, so that the best-supported views decide close calls.
SHARPNESS = 1.5
# Agreement counts only if it lies this many standard deviations above that of unrelated views.
_DEVIATIONS = 6


def view_weights(
    scores: np.ndarray, present: np.ndarray, widths: np.ndarray, signals: np.ndarray
) -> np.ndarray:
    """A weight for each view, summing to 1.

    Parameters
    ----------
    scores
        The views' centred scores side by side, with zeros where a view lacks an entity.
    present
        Entities x views.
    widths
        How many columns each view has.
    signals
        How far each view stands out from noise, from 0 to 1; NaN if it is too narrow to tell.
    """
    agreement = _agreement(scores, present, widths).sum(axis=1)
    # A mixture would split on a lone column such as sex at any weight, so it is a last resort.
    signals = np.nan_to_num(signals, nan=0.0 if agreement.any() or (signals > 0).any() else 1.0)
    weights = np.maximum((agreement / (agreement.max() or 1)) ** SHARPNESS, UNCONFIRMED * signals)
    return weights / weights.sum() if weights.any() else np.full(len(widths), 1 / len(widths))


def _agreement(scores: np.ndarray, present: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Views x views: the RV coefficient on shared entities, less its value by chance."""
    starts = np.cumsum(widths) - widths
    products = scores.T @ scores
    squares = np.add.reduceat(np.add.reduceat(products**2, starts), starts, axis=1)
    shared = present.T.astype(float) @ present
    sizes, pairs = np.diag(shared), np.maximum(shared, 1)
    # Per entity: each view's variance, and the norm of its covariance.
    variances, norms = np.add.reduceat(np.diag(products), starts) / sizes, np.sqrt(np.diag(squares)) / sizes
    by_chance = np.outer(variances, variances) / np.maximum(shared - 1, 1)
    excess = (squares / pairs**2 - by_chance) / np.outer(norms, norms)
    np.fill_diagonal(excess, 0)
    return np.where(excess > _DEVIATIONS * np.sqrt(2) / pairs, excess, 0)
