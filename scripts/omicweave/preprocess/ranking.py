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
    from scipy.stats import false_discovery_control

    rates, tested = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    rates[tested] = false_discovery_control(p_values[tested])
    return rates
