"""Graphs of the views' nearest neighbours, and the maps in which short walks on them join entities."""

import numpy as np
from scipy import sparse

from omicweave.cluster.ensemble import whitened
from omicweave.cluster.mixture import one_hot
from omicweave.fusion.weave.joint_space import EVENED_ABOVE, Scores
from omicweave.geometry.eigen import positive_eigenpairs

AXES = (5, 10, 20)
NEIGHBOURS = (5, 10)
"""No one scale suits all data, so there is a graph for each number of a view's axes and of neighbours."""

_MAP_AXES = 20
_STEPS = 2
_DENSE_PER_AXIS = 12
_DEGREES, _SPARE_AXES, _RESIDUAL = (6, *[14] * 9), 12, 1e-3
_HIGHEST_EDGE = 0.99  # a graph in many pieces has an edge of 1, at which nothing would be damped
_ROWS_AT_ONCE = 128


def neighbour_graphs(scores: Scores, weights: np.ndarray) -> list[sparse.csr_array]:
    """At each scale, the weighted sum of the views' graphs, each of the entities that it holds."""
    used = [
        view
        for view in zip(scores.by_view, scores.rows, weights, strict=True)
        if len(view[1]) > 1 and view[2]
    ]
    graphs = []
    for axes in AXES:
        nearest = [_nearest(_tempered(own[:, :axes]), max(NEIGHBOURS)) for own, _, _ in used]
        for most in NEIGHBOURS:
            links = [(np.empty(0), np.empty(0, int), np.empty(0, int))]
            for found, (_, rows, weight) in zip(nearest, used, strict=True):
                count = min(most, max(len(rows) // 5, 2), found.shape[1])
                ends = np.repeat(rows, count), rows[found[:, :count].ravel()]
                links.append((np.full(len(ends[0]), weight / count), *ends))
            values, first, second = map(np.concatenate, zip(*links, strict=True))
            graph = sparse.csr_array((values, (first, second)), (scores.size, scores.size))
            graphs.append(graph + graph.T)
    return graphs


def diffusion_map(graph: sparse.csr_array, clusters: int) -> np.ndarray:
    """The slowest modes of a random walk, enough for this many clusters, with rows of unit length."""
    degrees, size = graph.sum(axis=1), graph.shape[0]
    scales, walk = 1 / np.sqrt(np.where(degrees > 0, degrees, 1)), graph.copy()
    walk.data *= np.repeat(scales, np.diff(walk.indptr)) * scales[walk.indices]
    axes = min(max(_MAP_AXES, clusters), max(size // 2, 1))
    is_small = size <= _DENSE_PER_AXIS * axes
    values, vectors = positive_eigenpairs(walk.toarray(), axes) if is_small else _slow_modes(walk, axes)
    return _unit_rows(vectors * values**_STEPS)


def _slow_modes(walk: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """By Chebyshev's polynomials, which damp all modes from -1 up to the fastest of those found so far.

    That is exact enough to start k-means, and a small part of the cost of block Lanczos.
    """
    from omicweave.cluster.steps import chebyshev

    basis, edge = np.random.default_rng(0).random((walk.shape[0], count + _SPARE_AXES)) - 0.5, 0.0
    links = walk.indptr.astype(np.uint32), walk.indices.astype(np.uint32), walk.data
    for degree in _DEGREES:
        basis = np.ascontiguousarray(np.linalg.qr(chebyshev(*links, basis, edge, degree))[0])
        image = walk @ basis
        found, mixtures = positive_eigenpairs(basis.T @ image)
        values, mixtures, edge = found[:count], mixtures[:, :count], found.min(initial=_HIGHEST_EDGE)
        vectors = basis @ mixtures
        if np.linalg.norm(image @ mixtures - vectors * values, axis=0).max(initial=0) < _RESIDUAL:
            break
    return values, vectors


def modularity(graph: sparse.csr_array, labels: np.ndarray) -> float:
    """The share of the graph's weight that lies within clusters, less what chance would put there."""
    members = one_hot(labels, labels.max() + 1)
    shares = members @ (graph @ members.T) / (graph.sum() or 1)
    return float(np.trace(shares) - (shares.sum(axis=0) ** 2).sum())


def _tempered(scores: np.ndarray) -> np.ndarray:
    """Each axis over the root of its spread, so that the first does not drown the rest."""
    points = whitened(scores, 0.5)
    return _unit_rows(points) if points.shape[1] > EVENED_ABOVE else points


def _unit_rows(points: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.where(lengths > 0, lengths, 1)


def _nearest(points: np.ndarray, most: int) -> np.ndarray:
    """Each point's nearest others, the nearest first."""
    from omicweave.cluster.steps import nearest_others

    halves, columns = (points**2).sum(axis=1) / 2, np.ascontiguousarray(points.T)
    found = np.empty((len(points), min(most, len(points) - 1)), np.int64)
    for start in range(0, len(points), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        nearest_others(points[rows] @ columns, halves, start, found[rows])
    return found
