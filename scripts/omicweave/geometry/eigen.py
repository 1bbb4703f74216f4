"""Matrices of inner products, and their positive eigenpairs, largest first and with a fixed sign."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from omicweave.cluster.eigen import leading_eigenpairs as lanczos

Product = Callable[[np.ndarray], np.ndarray]

# An eigenvalue below this share of the largest is rounding, not an axis.
RANK_TOLERANCE = 1e-11
_RESIDUAL = 1e-6


def double_centre(matrix: np.ndarray) -> np.ndarray:
    """Remove the row and column means of a symmetric matrix, in place."""
    means = matrix.mean(axis=1)
    means -= means.mean() / 2
    matrix -= means
    matrix -= means[:, None]
    return matrix


def as_cosines(products: np.ndarray) -> np.ndarray:
    """A matrix of inner products, scaled to a unit diagonal."""
    norms = np.sqrt(np.diag(products))
    return products / np.outer(norms, norms)


def positive_eigenpairs(matrix: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The positive eigenvalues of a matrix, or the `most` largest, with their vectors as columns."""
    size = len(matrix)
    if most is not None and 8 * most < size:
        values, vectors = linalg.eigh(matrix.T, subset_by_index=(size - most, size - 1), check_finite=False)
    else:
        values, vectors = np.linalg.eigh(matrix)
    return _positive(values, vectors, most)


def leading_eigenpairs(
    times: Product, size: int, most: int, tolerance: float = _RESIDUAL
) -> tuple[np.ndarray, np.ndarray]:
    """The same for a large matrix that is known only by its products."""
    probe = times(np.random.default_rng(0).standard_normal((size, 1)))
    if not probe.any():
        return np.empty(0), np.empty((size, 0))
    norm = np.linalg.norm(times(probe)) / np.linalg.norm(probe)
    values, vectors = lanczos(lambda block: times(block) / norm, size, min(most, size), tolerance)
    return _positive(norm * values[::-1], vectors[:, ::-1], most)


def with_fixed_signs(vectors: np.ndarray) -> np.ndarray:
    """Turn each column, in place, so that its largest entry is positive; the first wins a tie."""
    sizes = np.abs(vectors)
    leaders = (sizes >= sizes.max(axis=0, initial=0) * (1 - 1e-6)).argmax(axis=0)
    vectors *= np.where(vectors[leaders, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)
    return vectors


def positive_count(values: np.ndarray) -> int:
    """How many eigenvalues are positive beyond rounding."""
    return int((values > RANK_TOLERANCE * np.abs(values).max(initial=0)).sum())


def _positive(values: np.ndarray, vectors: np.ndarray, most: int | None) -> tuple[np.ndarray, np.ndarray]:
    rank = positive_count(values)
    kept = rank if most is None else min(rank, most)
    return values[::-1][:kept], with_fixed_signs(np.array(vectors[:, ::-1][:, :kept], order="C"))
