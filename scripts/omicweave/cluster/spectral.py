"""Spectral clustering of a graph and estimates of its number of clusters, as SNFtool defines them.

An affinity is a dense symmetric matrix without negative entries.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from omicweave.cluster.eigen import TIE, leading_eigenpairs

# An eigenvalue's error is about the square of its residual.
_EIGENVALUE_RESIDUAL = 1e-6
_MOST_ROTATIONS = 20
# Values that differ by rounding alone must tie, or the thread count would pick the winner.
_DECIMALS = 9


def spectral_embeddings(affinity: np.ndarray, counts: Sequence[int]) -> list[np.ndarray]:
    """For each count, that many leading eigenvectors of the normalised affinity, with rows of unit length.

    A graph in `count` or more pieces gets an axis for each of the largest, the last of which takes
    the rest. An affinity of rank below `count` gets fewer axes, since more would be arbitrary.
    """
    values, vectors = leading_eigenpairs(_normalised(affinity, loops=True), len(affinity), max(counts))
    pieces = _pieces_by_size(affinity) if values[min(counts) - 1] > 1 - TIE else np.zeros(1, dtype=int)

    def embedding(count: int) -> np.ndarray:
        if pieces.max() + 1 >= count and values[count - 1] > 1 - TIE:
            return np.eye(count)[np.minimum(pieces, count - 1)]
        leading = vectors[:, : max(len(np.trim_zeros(np.abs(values[:count]) > TIE, "b")), 1)]
        lengths = np.linalg.norm(leading, axis=1, keepdims=True)
        return np.divide(leading, lengths, np.zeros_like(leading), where=lengths > TIE)

    return [embedding(count) for count in counts]


def weigh_cluster_counts(affinity: np.ndarray, counts: Sequence[int]) -> pd.DataFrame:
    """For each number of ``clusters``, the eigengap (``score``, best high) and ``rotation_cost`` (best low).

    Every count must be below the number of nodes.
    """
    size, clusters = len(affinity), np.asarray(counts)
    operator = _normalised(affinity, loops=False)
    values, _ = leading_eigenpairs(operator, size, clusters.max() + 1, _EIGENVALUE_RESIDUAL)
    last, following = values[clusters - 1], values[clusters]
    cost = np.divide(size * following, last, np.full(len(last), np.nan), where=np.abs(last) > TIE)
    return pd.DataFrame({"clusters": clusters, "score": (last - following).round(9), "rotation_cost": cost})


def labels_by_rotation(vectors: np.ndarray) -> np.ndarray:
    """Rotate the rows towards the axes and label each with its nearest axis, from 0 (Yu and Shi, 2003)."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = vectors / np.where(lengths > 0, lengths, 1)
    count = rows.shape[1]
    rotation = _nearly_orthogonal_rows(rows)
    labels = np.full(len(rows), -1)
    for _ in range(_MOST_ROTATIONS):
        previous, labels = labels, _nearest_axes(rows, rotation)
        if np.array_equal(labels, previous):
            break
        left, _, right = np.linalg.svd(np.eye(count)[labels].T @ rows)
        rotation = right.T @ left.T
    return labels


def _nearly_orthogonal_rows(rows: np.ndarray) -> np.ndarray:
    chosen = [max(round(len(rows) / 2) - 1, 0)]
    overlap = np.zeros(len(rows))
    for _ in range(rows.shape[1] - 1):
        overlap += np.abs(rows @ rows[chosen[-1]])
        chosen.append(int(np.argmin(overlap.round(_DECIMALS))))
    return rows[chosen].T


def _nearest_axes(rows: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """Assign rows to axes; an axis that wins no row takes over the rows that fit worst."""
    fits = (rows @ rotation).round(_DECIMALS)
    labels = fits.argmax(axis=1)
    for empty in np.setdiff1d(np.arange(rows.shape[1]), labels):
        own_fit = fits[np.arange(len(rows)), labels]
        for worst in np.argsort(own_fit, kind="stable"):
            siblings = labels == labels[worst]
            copies = (rows @ rows[worst]).round(_DECIMALS) == 1
            if (siblings & ~copies).any():
                labels[siblings & copies] = empty
                break
    return labels


def _normalised(affinity: np.ndarray, *, loops: bool) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplication by D^(-1/2) W D^(-1/2), with or without the diagonal of W."""
    ignored = np.zeros((len(affinity), 1)) if loops else np.diag(affinity)[:, None].copy()
    degrees = affinity.sum(axis=1, keepdims=True) - ignored
    scales = np.divide(1, np.sqrt(degrees), np.zeros_like(degrees), where=degrees > 0)

    def times(block: np.ndarray) -> np.ndarray:
        scaled = scales * block
        return scales * (affinity @ scaled - ignored * scaled)

    return times


def _pieces_by_size(affinity: np.ndarray) -> np.ndarray:
    """Each node's connected component, numbered from 0 for the largest."""
    from scipy.sparse import csgraph, csr_array

    pieces = csgraph.connected_components(csr_array(affinity > 0), directed=False)[1]
    return np.argsort(np.argsort(-np.bincount(pieces), kind="stable"))[pieces]
