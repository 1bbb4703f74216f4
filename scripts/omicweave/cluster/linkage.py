"""Hierarchical clustering, and cuts of its trees."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

METHODS = ("ward", "average", "complete", "single")

# For many points on few axes, Ward's tree is found without a matrix of distances.
_MATRIX_FREE_FROM, MATRIX_FREE_AXES = 10_001, 128
_NOISY_BITS = 18
_ROWS_AT_ONCE = 32


def squared_distances_of_gram(gram: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """The squared distances that a matrix of inner products implies; `out` may be that matrix."""
    norms = np.diag(gram)
    # Shrinking the norms by their rounding error puts equal points at exactly zero.
    norms = norms - 2e-14 * np.abs(norms)
    squared = np.empty(gram.shape) if out is None else out
    for first in range(0, len(gram), _ROWS_AT_ONCE):  # a band stays in cache through all steps
        band = slice(first, first + _ROWS_AT_ONCE)
        part = np.multiply(gram[band], -2, out=squared[band])
        part += norms[band, None] + norms
        np.maximum(part, 0, out=part)
    return squared


def squared_distances(points: np.ndarray) -> np.ndarray:
    """The square matrix of squared Euclidean distances between rows."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    gram = centred @ centred.T
    return squared_distances_of_gram(gram, out=gram)


def needs_matrix(points: int, axes: int, method: str) -> bool:
    """Whether clustering this many points holds a square matrix of their distances."""
    return method != "ward" or points < _MATRIX_FREE_FROM or axes > MATRIX_FREE_AXES


def linkage_of_points(points: np.ndarray, method: str = "ward") -> np.ndarray:
    """SciPy's linkage matrix of the rows, at Euclidean distances; "ward" is R's ``ward.D2``."""
    if needs_matrix(len(points), points.shape[1], method):
        return _linkage_of_squares(squared_distances(points), method)
    return matrix_free_ward(points)


def matrix_free_ward(points: np.ndarray) -> np.ndarray:
    """Ward's linkage matrix by compiled code, which is quicker than a matrix for all who have it loaded."""
    from omicweave.cluster.ward import ward_linkage

    linkage = ward_linkage(points)
    _drop_noise(linkage[:, 2])
    return linkage


def linkage_of_gram(gram: np.ndarray, method: str = "ward") -> np.ndarray:
    """The linkage matrix of the points that have these inner products."""
    return _linkage_of_squares(squared_distances_of_gram(gram), method)


def linkage_of_distances(distances: np.ndarray, method: str = "ward") -> np.ndarray:
    """The linkage matrix of a square matrix of distances."""
    return _linkage_of_squares(np.square(distances, dtype=np.float64), method)


def _linkage_of_squares(squared: np.ndarray, method: str) -> np.ndarray:
    """Cluster on squared distances, which are overwritten."""
    import fastcluster

    if len(squared) < 2:
        return np.empty((0, 4))
    # The upper triangle moves to the front of the matrix, where SciPy's `squareform` would take a copy.
    flat, end = squared.reshape(-1), 0
    for row, values in enumerate(squared, start=1):
        start, end = end, end + len(values) - row
        flat[start:end] = values[row:]
    condensed = _drop_noise(flat[:end])
    linkage = fastcluster.linkage(np.sqrt(condensed, out=condensed), method, preserve_input=False)
    _drop_noise(linkage[:, 2])
    return linkage


def _drop_noise(values: np.ndarray) -> np.ndarray:
    """Round off the last bits, in place, lest the order of columns or the number of threads decide ties."""
    bits = values.view(np.int64)
    bits += 1 << (_NOISY_BITS - 1)
    bits &= -1 << _NOISY_BITS
    return values


def cut(linkage: np.ndarray, clusters: int) -> np.ndarray:
    """Each leaf's cluster when the last merges are undone, numbered from 1 as R's ``cutree`` does.

    A stack of linkage matrices gives a row for each.
    """
    stack, size = linkage.shape[:-2], linkage.shape[-2] + 1
    merges, trees = size - clusters, linkage if stack else linkage[None]
    nodes = np.arange(len(trees) * (size + merges)).reshape(len(trees), -1)
    top = nodes.flatten()
    top[trees[:, :merges, :2].astype(np.int64) + nodes[:, :1, None]] = nodes[:, size:, None]
    while not np.array_equal(higher := top[top], top):
        top = higher
    labels = number_by_appearance(top[nodes[:, :size]].ravel()).reshape(*stack, size)
    return labels - labels[..., :1] + 1


def number_by_appearance(labels: ArrayLike) -> np.ndarray:
    """The same partition, numbered from 1 in the order in which its classes first appear."""
    return pd.factorize(np.asarray(labels))[0] + 1
