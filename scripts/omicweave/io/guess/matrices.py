"""Whether a grid is a matrix of pairs, and whether it holds distances, a kernel or a network."""

import re

import numpy as np

from omicweave.errors import InputError, some
from omicweave.io.files import without_gz
from omicweave.io.tables.columns import refuse_infinite
from omicweave.io.tables.grid import Grid
from omicweave.limits import require_room
from omicweave.views.ids import loose

_NAMES_DISTANCES = re.compile("dist(?!r)|diss")
_NAMES_TIES = re.compile(
    "adjacenc|similarit|affinit|connectivit|wgcna|(?<![a-z])(?:adj|tom|network)(?![a-z])"
)
_TRIANGLE_ENTITIES = 80
_MOST_BROKEN_TRIANGLES = 0.002


def square_values(grid: Grid) -> np.ndarray | None:
    """The values with columns in the order of the rows, or None unless both name the same entities.

    R changes the spelling of column names but not of row names, so spelling may differ. An empty
    triangle is filled in from the other.
    """
    if len(grid.rows) != len(grid.columns):
        return None
    for spelling in (str, loose):
        rows, columns = grid.rows.map(spelling), grid.columns.map(spelling)
        if rows.is_unique and columns.is_unique and (order := columns.get_indexer(rows)).min() >= 0:
            require_room(4 * grid.numbers.nbytes, grid.file, "Keep fewer entities.")
            values = grid.numbers.take(order, axis=1)
            gaps = np.isnan(values)
            return np.where(gaps, values.T, values) if gaps.any() else values
    return None


def matrix_kind(grid: Grid) -> str | None:
    """What a matrix with the same IDs on both sides is, or None for any other grid."""
    values = square_values(grid)
    if values is None:
        shared = grid.rows[grid.rows.isin(grid.columns)]
        if len(shared) >= 0.75 * max(grid.numbers.shape) and not shared.str.isdigit().all():
            raise not_square(grid, "If it is a table, set kind: table. A matrix")
        return None
    refuse_infinite(grid)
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
        f"{grid.file} has the same IDs in its rows and columns, and its values do not show what it is. "
        "Set kind to distance, kernel, network or table."
    )


def _is_nearly_complete(values: np.ndarray) -> bool:
    links = np.count_nonzero(values > 0) - np.count_nonzero(np.diag(values) > 0)
    return bool(links >= 0.9 * (values.size - len(values)))


def refuse_unclear_weights(grid: Grid, values: np.ndarray) -> None:
    """Stop if an adjacency matrix has weights that should not simply be taken as lengths."""
    weights = values[np.nan_to_num(values) != 0]
    if len(weights) == 0 or np.ptp(weights) == 0:
        return
    if (np.diag(values) > 0).all():
        raise InputError(
            f"{grid.file} has weights on its diagonal, as similarities do. Set weights: strength if larger "
            "values mean closer nodes, or kind: kernel."
        )
    if _is_nearly_complete(values):
        raise InputError(
            f"{grid.file} has a weight for nearly every pair, so their meaning decides the result. Set "
            "weights: strength if larger values mean closer nodes, or length if they mean farther apart."
        )


def _refuse_ties(grid: Grid, values: np.ndarray) -> None:
    """Stop if a matrix that has the form of distances may hold the strengths of ties, their opposite."""
    stem = without_gz(grid.file.path).stem.casefold()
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
        f"{grid.file} has a zero diagonal, as distances do, but {doubt}. If larger values mean closer "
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


def not_square(grid: Grid, matrix: str) -> InputError:
    """The error for a grid whose rows and columns differ; `matrix` is the subject of its remedy."""
    strays = [
        *grid.rows.symmetric_difference(grid.columns),
        *grid.columns[grid.columns.duplicated()],
        *grid.rows[grid.rows.duplicated()],
    ]
    return InputError(
        f"{grid.file} has {len(grid.rows):,} rows and {len(grid.columns):,} columns, which differ in "
        f"{some(strays)}. {matrix} needs the same IDs in its header and its first column, each once."
    )
