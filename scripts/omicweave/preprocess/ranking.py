"""Rankings of features that do not depend on rounding or on the order of the input."""

import numpy as np
import pandas as pd


def highest(scores: np.ndarray, names: pd.Index, count: int) -> np.ndarray:
    """The positions of the highest scores, best first; scores equal to ten digits go by name."""
    mantissas, exponents = np.frexp(np.nan_to_num(scores, nan=-1e300, posinf=1e300, neginf=-1e300))
    rounded = np.ldexp(mantissas.round(10), exponents)
    least = np.sort(rounded)[-min(count, len(rounded))]
    rivals = np.flatnonzero(rounded >= least)
    return rivals[np.lexsort((names[rivals].to_numpy(dtype=str), -rounded[rivals]))[:count]]


def false_discovery_rates(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values; NaN stays NaN and is not counted as a test."""
    rates, tested = np.full(len(p_values), np.nan), np.flatnonzero(~np.isnan(p_values))
    falling = tested[np.argsort(-p_values[tested])]  # SciPy has this too, in a module that is slow to import
    rates[falling] = np.minimum.accumulate(p_values[falling] * (len(tested) / np.arange(len(tested), 0, -1)))
    return rates
