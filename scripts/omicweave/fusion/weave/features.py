"""How much each feature of a table counts, and which features are discrete."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import blas

from omicweave.cluster.linkage import matrix_free_ward
from omicweave.views.encoding import Encoding
from omicweave.views.sex_genes import are_sex_genes

WIDE = 50
"""A table of this many numeric columns is taken for one assay, whose features share a unit."""
FEATURE_WEIGHTS = (0.25, 3.0)
"""There a feature counts by its standard deviation over the median one, within these bounds,"""
LEVEL_WEIGHT = 0.3
"""and a sample's overall level, which mostly shows its amount or quality, counts this much."""

_MOST_DISCRETE_VALUES = 10
_LUMPY = 0.75
# Every subsample asks again about the same names.
_are_sex_genes = lru_cache(maxsize=8)(are_sex_genes)


@dataclass(frozen=True)
class Emphasis:
    """A linear map of standardised rows: the columns are weighted, and then multiplied by I - vv'."""

    weights: np.ndarray
    level: np.ndarray
    """v, which is zero where the overall level is left as it is."""

    @classmethod
    def of(cls, encoding: Encoding, values: np.ndarray, *, scale: bool, keeps_spreads: bool) -> "Emphasis":
        """The emphasis for a table's encoded, centred values."""
        weights, level = np.ones(values.shape[1]), np.zeros(values.shape[1])
        numeric = np.flatnonzero(encoding.factors[: len(encoding.numeric)])
        if not scale or len(numeric) < WIDE:
            return cls(weights, level)
        weights[: len(encoding.numeric)] = ~_are_sex_genes(tuple(encoding.numeric.tolist()))
        if not keeps_spreads:
            spreads = 1 / encoding.factors[numeric]
            weights[numeric] *= np.clip(spreads / np.median(spreads), *FEATURE_WEIGHTS)
            level[numeric] = weights[numeric]
            is_kept = _falls_into_groups(values[:: -(-len(values) // 500)] @ (weights * level))
            level *= 0 if is_kept else np.sqrt((1 - LEVEL_WEIGHT) / (level @ level))
        return cls(weights, level)

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Map the rows in place, as the table may be large."""
        values *= self.weights
        if values.flags.f_contiguous:
            return blas.dger(-1, values @ self.level, self.level, a=values, overwrite_a=True)
        return blas.dger(-1, self.level, values @ self.level, a=values.T, overwrite_a=True).T

    def loadings(self, directions: np.ndarray) -> np.ndarray:
        """What gives, from standardised rows, the scores of the mapped rows along these directions."""
        return self.weights[:, None] * (directions - np.outer(self.level, self.level @ directions))


def _falls_into_groups(levels: np.ndarray) -> bool:
    """Whether two to four groups are much tighter than the k slices of a uniform, which leave 1/k² of it."""
    within = np.cumsum(matrix_free_ward(levels[:, None])[:, 2] ** 2)[::-1][:4]
    return bool((within * np.arange(1, len(within) + 1) ** 2 <= _LUMPY * within[0]).any())


def discrete_steps(values: np.ndarray) -> np.ndarray:
    """The widest jump between neighbouring values of each column that takes only a few; 0 for the others."""
    steps, columns = np.zeros(values.shape[1]), np.arange(values.shape[1])
    for most_rows in (50, 2000):  # a few rows already rule out most columns
        jumps = np.diff(np.sort(values[:: -(-len(values) // most_rows), columns], axis=0), axis=0)
        few = np.count_nonzero(jumps, axis=0) < min(_MOST_DISCRETE_VALUES, len(values) / 4)
        columns = columns[few]
    steps[columns] = jumps[:, few].max(axis=0, initial=0)
    return steps
