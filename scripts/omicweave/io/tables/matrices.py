"""Distances, kernels and adjacency matrices, from grids."""

import re

import numpy as np
from scipy import sparse

from omicweave.errors import InputError, some
from omicweave.io.files import without_gz
from omicweave.io.guess.numbers import MISSING_AMONG_NUMBERS
from omicweave.io.networks.edge_weights import make_network
from omicweave.io.options import Options
from omicweave.io.tables.columns import refuse_infinite, refuse_repeated_ids, refuse_word
from omicweave.io.tables.grid import Grid
from omicweave.ledger import Ledger
from omicweave.views.ids import loose
from omicweave.views.matrices import Distances, Kernel
from omicweave.views.network import Network

_NAMES_DISTANCES = re.compile("dist(?!r)|diss")
_NAMES_TIES = re.compile(
    "adjacenc|similarit|affinit|connectivit|wgcna|(?<![a-z])(?:adj|tom|network)(?![a-z])"
)
_TRIANGLE_ENTITIES = 80
_MOST_BROKEN_TRIANGLES = 0.002


def column_order(grid: Grid) -> np.ndarray | None:
    """The column of each row's ID, or None unless rows and columns name the same entities.

    R changes the spelling of column names but not of row names, so spelling may differ.
    """
    if len(grid.rows) != len(grid.columns):
        return None
    for spelling in (str, loose):
        rows, columns = grid.rows.map(spelling), grid.columns.map(spelling)
        if rows.is_unique and columns.is_unique and (order := columns.get_indexer(rows)).min() >= 0:
            return order
    return None


def pair_kind(grid: Grid) -> str | None:
    """What a matrix with the same IDs on both sides is, or None for any other grid."""
    order = column_order(grid)
    if order is None:
        shared = grid.rows[grid.rows.isin(grid.columns)]
        if len(shared) >= 0.75 * max(grid.numbers.shape) and not shared.str.isdigit().all():
            raise _not_square(grid, "If it is a table, set kind: table. A matrix")
        return None
    refuse_infinite(grid)
    values = _mirrored(grid.numbers.take(order, axis=1))
    diagonal, positive = np.diag(values), np.count_nonzero(values > 0)
    hollow, binary = not np.nan_to_num(diagonal).any(), np.count_nonzero(values == 1) == positive
    signed = (values < 0).any()
    # Sparse weights could be a network, and a few zeros are only identical entities.
    if hollow and not signed and (binary or _is_nearly_complete(values)):
        if not binary:
            _refuse_ties(grid, values)
        return "network" if binary else "distance"
    symmetric = np.allclose(values, values.T, rtol=1e-3, equal_nan=True)
    if symmetric and binary and not signed:
        return "network"
    if symmetric and (np.abs(values) <= np.sqrt(np.abs(np.outer(diagonal, diagonal))) * 1.001).all():
        return "kernel"
    if not (hollow or symmetric) and grid.rows.str.isdigit().all():
        return None  # a square table whose rows and columns are merely numbered
    raise InputError(
        f"{grid.path} has the same IDs in its rows and columns, and its values do not show what it is. "
        "Set kind to distance, kernel, network or table."
    )


def _is_nearly_complete(values: np.ndarray) -> bool:
    links = np.count_nonzero(values > 0) - np.count_nonzero(np.diag(values) > 0)
    return bool(links >= 0.9 * (values.size - len(values)))


def _refuse_ties(grid: Grid, values: np.ndarray) -> None:
    """Stop if a matrix that has the form of distances may hold the strengths of ties, their opposite."""
    stem = without_gz(grid.path).stem.casefold()
    if _NAMES_DISTANCES.search(stem):
        return
    sample = grid.rows.argsort()[:: -(-len(values) // _TRIANGLE_ENTITIES)]
    if _NAMES_TIES.search(stem):
        doubt = "its name suggests a network"
    elif _broken_triangles(values[np.ix_(sample, sample)]) > _MOST_BROKEN_TRIANGLES:
        doubt = "its values break the triangle inequality grossly"
    else:
        return
    raise InputError(
        f"{grid.path} has a zero diagonal, as distances do, but {doubt}. If larger values mean closer "
        "entities, set kind: network and weights: strength. If they mean farther apart, set kind: distance."
    )


def _broken_triangles(values: np.ndarray) -> float:
    """The share of triples in which even the square roots of the values make no triangle.

    Squared Euclidean distances, 1 - correlation and Bray-Curtis break the plain inequality, but not this.
    """
    roots = np.sqrt(np.maximum(values, values.T))
    if len(roots) < 3 or not (roots > 0).any():
        return 0.0
    # The margin, and passing over short sides, allow for rounding.
    sides = np.where(roots >= np.median(roots[roots > 0]), roots, 0) / 1.05
    broken = sum(np.count_nonzero(sides > via[:, None] + via) for via in roots)
    return 3 * broken / (len(roots) * (len(roots) - 1) * (len(roots) - 2))


def _not_square(grid: Grid, matrix: str) -> InputError:
    strays = [
        *grid.rows.symmetric_difference(grid.columns),
        *grid.columns[grid.columns.duplicated()],
        *grid.rows[grid.rows.duplicated()],
    ]
    return InputError(
        f"{grid.path} has {len(grid.rows):,} rows and {len(grid.columns):,} columns, which differ in "
        f"{some(strays)}. {matrix} needs the same IDs in its header and its first column, each once."
    )


def _mirrored(values: np.ndarray) -> np.ndarray:
    """A matrix with an empty triangle filled in from the other."""
    gaps = np.isnan(values)
    return np.where(gaps, values.T, values) if gaps.any() else values


def to_pairs(
    grid: Grid, kind: str, options: Options, name: str, ledger: Ledger
) -> Distances | Kernel | Network:
    """The grid as a matrix of this kind, with its columns matched to its rows by ID."""
    refuse_repeated_ids(grid)
    refuse_infinite(grid)
    words = grid.words[~grid.words["text"].str.casefold().isin(MISSING_AMONG_NUMBERS)]
    if len(words):
        refuse_word(grid, words, options=False)
    order = column_order(grid)
    if order is None:
        raise _not_square(grid, f"A {kind} matrix")
    values = _mirrored(grid.numbers.take(order, axis=1))
    if kind == "network":
        edges = sparse.coo_array(np.nan_to_num(values))
        unexplained = options.weights is None and edges.nnz and np.ptp(edges.data) > 0
        if unexplained and (np.diag(values) > 0).all():
            raise InputError(
                f"{grid.path} has weights on its diagonal, as similarities do. Set weights: strength if "
                "larger values mean closer nodes, or kind: kernel."
            )
        if unexplained and _is_nearly_complete(values):
            raise InputError(
                f"{grid.path} has a weight for nearly every pair, so their meaning decides the result. Set "
                "weights: strength if larger values mean closer nodes, or length if they mean farther apart."
            )
        ends = np.column_stack([edges.row, edges.col])
        return make_network(
            grid.rows, ends, edges.data, "weight", options.weights, str(grid.path), name, ledger
        )
    if kind == "distance":
        np.fill_diagonal(values, np.nan_to_num(np.diag(values)))
    try:
        return (Distances if kind == "distance" else Kernel)(values, grid.rows)
    except InputError as error:
        raise InputError(f"{grid.path}: {error}") from None
