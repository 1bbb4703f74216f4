"""SNF's cross-diffusion: each view's graph spreads the mean of the others along its nearest neighbours."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from omicweave.fusion.similarity_graph import imputation_weights, largest_in_rows
from omicweave.fusion.snf.products import WIDTH, first_product, second_product, zero_panels
from omicweave.threads import Spread, spreading

_PANELS_PER_TASK = 10

Mixing = tuple[np.ndarray, np.ndarray]
"""A matrix with few entries in a row: their columns and their weights."""


def fuse_affinities(
    affinities: Iterable[np.ndarray], places: Sequence[np.ndarray], neighbours: int, steps: int
) -> np.ndarray:
    """SNFtool's ``SNF`` of symmetric affinities, which are read one at a time.

    ``places[v]`` gives the row of the result for each entity of view v. An entity that a view lacks
    follows its stand-ins there, and is nobody's neighbour. One view is only normalised.
    """
    size = max(rows.max() for rows in places) + 1
    graphs = zero_panels(size, len(places))
    sources = iter(affinities)
    for graph, rows in zip(graphs, places, strict=True):
        _load(next(sources), rows, graph)
    if len(graphs) > 1:
        mixtures = [
            _mixtures(graphs, view, places) if len(rows) < size else None for view, rows in enumerate(places)
        ]
        graphs = _diffuse(graphs, mixtures, min(neighbours, size), steps)
    return _normalised_sum(graphs, size)


def _scales(off_diagonal_sums: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """The c for which (c_i + c_j) A_ij is A with rows scaled to sum to 1/2, then symmetrised."""
    isolated = off_diagonal_sums <= 1e-14 * diagonal
    return np.divide(0.25, off_diagonal_sums, np.zeros(len(diagonal)), where=~isolated)


def _load(affinity: np.ndarray, rows: np.ndarray, graph: np.ndarray) -> None:
    """Write a view's normalised affinity to its panels."""
    own = np.arange(len(rows))
    # Summed without the diagonal, which can be so large that subtracting it would leave only rounding.
    sums = np.empty(len(rows))
    for start in range(0, len(rows), WIDTH):
        block = affinity[start : start + WIDTH].copy()
        np.fill_diagonal(block[:, start:], 0)
        sums[start : start + WIDTH] = block.sum(axis=1)
    scales = _scales(sums, sums)
    in_order = np.array_equal(rows, own)
    for number, panel in enumerate(graph):
        held = own[rows // WIDTH == number]
        block = (affinity[held] * np.add.outer(scales[held], scales)).T
        if in_order:
            panel[: len(rows), : len(held)] = block
        else:
            panel[np.ix_(rows, rows[held] % WIDTH)] = block
        np.fill_diagonal(panel[number * WIDTH :], 0.5)


def _mixtures(graphs: np.ndarray, view: int, places: Sequence[np.ndarray]) -> Mixing:
    """L: each entity's stand-ins in the view."""
    found = imputation_weights(
        view, places, lambda of, rows, columns: graphs[of, columns // WIDTH, rows[:, None], columns % WIDTH]
    )
    counts = np.zeros(graphs.shape[2], int)
    counts[: found.shape[0]] = np.diff(found.indptr)
    used = np.arange(counts.max()) < counts[:, None]
    columns, weights = np.zeros(used.shape, np.int64), np.zeros(used.shape)
    columns[used], weights[used] = found.indices, found.data
    return columns, weights


def _nearest(graph: np.ndarray, neighbours: int) -> Mixing:
    """S: each entity's nearest neighbours."""
    by_panel = [largest_in_rows(np.ascontiguousarray(panel.T), neighbours) for panel in graph]
    columns, weights = zip(*by_panel, strict=True)
    return np.concatenate(columns), np.concatenate(weights)


def _diffuse(
    graphs: np.ndarray, mixtures: Sequence[Mixing | None], neighbours: int, steps: int
) -> np.ndarray:
    (half,) = zero_panels(graphs.shape[2], 1)
    with spreading() as spread:
        nearest = spread(lambda graph: _nearest(graph, neighbours), graphs)
        for graph, mixture in zip(graphs, mixtures, strict=True):
            if mixture is not None:
                _step(graph, mixture, half, spread)
        for _ in range(steps):
            graphs = _sums_of_the_others(graphs, spread)
            for graph, own, mixture in zip(graphs, nearest, mixtures, strict=True):
                _step(graph, own, half, spread, normalise=mixture is None)
                if mixture is not None:
                    _step(graph, mixture, half, spread)
    return graphs


def _sums_of_the_others(graphs: np.ndarray, spread: Spread) -> np.ndarray:
    """Replace each graph by the sum of the others; normalising makes that as good as their mean."""
    if len(graphs) == 2:
        return graphs[::-1]
    spread(lambda panels: np.subtract(panels.sum(axis=0), panels, out=panels).size, graphs.swapaxes(0, 1))
    return graphs


def _step(
    graph: np.ndarray, mixing: Mixing, half: np.ndarray, spread: Spread, *, normalise: bool = True
) -> None:
    """Replace the graph P by S P Sᵀ, where S is the mixing."""
    columns, weights = mixing
    tasks = list(pairwise([*range(0, len(graph), _PANELS_PER_TASK), len(graph)]))
    column_sums = np.bincount(columns.ravel(), weights.ravel(), len(columns))
    mixed_sums = np.empty((len(graph), WIDTH))
    spread(lambda task: first_product(*task, graph, columns, weights, column_sums, half, mixed_sums), tasks)
    # The row sums and the diagonal are known before the second product, which can then scale as it writes.
    panel, column = np.divmod(np.arange(len(columns))[:, None], WIDTH)
    diagonal = np.einsum("ik,ik->i", weights, half.take((panel * len(columns) + columns) * WIDTH + column))
    sums = np.einsum("ik,ik->i", weights, mixed_sums.take(columns))
    scales = _scales(sums - diagonal, diagonal) if normalise else np.full(len(sums), 0.5)
    spread(lambda task: second_product(*task, half, columns, weights, scales, graph), tasks)
    if not normalise:
        graph[panel[:, 0], np.arange(len(columns)), column[:, 0]] = diagonal


def _normalised_sum(graphs: np.ndarray, size: int) -> np.ndarray:
    fused = np.empty((size, size))
    blocks = [slice(start, start + WIDTH) for start in range(0, size, WIDTH)]
    for number, rows in enumerate(blocks):
        fused[rows] = graphs[:, number, :size, : len(fused[rows])].sum(axis=0).T
    np.fill_diagonal(fused, 0)
    sums = fused.sum(axis=1)
    scales = _scales(sums, sums)
    for rows in blocks:
        fused[rows] *= np.add.outer(scales[rows], scales)
    np.fill_diagonal(fused, 0.5)
    return fused
