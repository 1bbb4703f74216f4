"""Whether a grid is a matrix of pairs, and whether it holds distances, a kernel or a network."""

import numpy as np

from omicweave.errors import AmbiguityError, InputError, some
from omicweave.io.guess.distances import shows_distances
from omicweave.io.tables.columns import refuse_infinite
from omicweave.io.tables.grid import Grid
from omicweave.limits import require_room
from omicweave.views.ids import loose

CORNERS = {"distance": "distance_by_id", "kernel": "kernel_by_id"}
"""The first cell of a matrix that states its kind."""


def square_values(grid: Grid, *, fill: bool = True) -> np.ndarray | None:
    """The values with columns in the order of the rows, or None unless both name the same entities.

    R changes the spelling of column names but not of row names, so spelling may differ. With `fill`,
    an empty triangle is filled in from the other.
    """
    if len(grid.rows) != len(grid.columns):
        return None
    for spelling in (str, loose):
        rows, columns = grid.rows.map(spelling), grid.columns.map(spelling)
        if rows.is_unique and columns.is_unique and (order := columns.get_indexer(rows)).min() >= 0:
            require_room(4 * grid.numbers.nbytes, grid.file, "Keep fewer samples.")
            values = grid.numbers.take(order, axis=1)
            gaps = np.isnan(values)
            return np.where(gaps, values.T, values) if fill and gaps.any() else values
    return None


def matrix_kind(grid: Grid) -> str | None:
    """What a matrix with the same IDs on both sides is, or None for any other grid."""
    values = square_values(grid)
    if values is None:
        shared = grid.rows[grid.rows.isin(grid.columns)]
        if len(shared) >= 0.75 * max(grid.numbers.shape) and not shared.str.isdigit().all():
            raise not_square(grid, "If it is a table, set kind: table. A matrix")
        return None
    if stated := next((kind for kind, corner in CORNERS.items() if corner == grid.corner), None):
        return stated
    refuse_infinite(grid)
    diagonal, positive = np.diag(values), np.count_nonzero(values > 0)
    hollow, binary = not np.nan_to_num(diagonal).any(), np.count_nonzero(values == 1) == positive
    signed = (values < 0).any()
    symmetric = np.allclose(values, values.T, rtol=1e-3, equal_nan=True)
    if binary and not signed and (hollow or symmetric):
        return "network"
    # Sparse weights could be a network, and a few zeros are only identical entities.
    if hollow and not signed and positive >= 0.9 * (values.size - len(values)):
        if shows_distances(values, grid.rows.argsort()):
            return "distance"
        raise AmbiguityError(
            f"{grid.file} may hold distances or similarities. Set kind: distance if large is far, or "
            "kind: network and weights: strength if large is close."
        )
    if symmetric and (np.abs(values) <= np.sqrt(np.abs(np.outer(diagonal, diagonal))) * 1.001).all():
        return "kernel"
    if not (hollow or symmetric) and grid.rows.str.isdigit().all():
        return None  # a square table whose rows and columns are merely numbered
    raise AmbiguityError(
        f"{grid.file} has the same IDs in its rows and columns, and its values do not show what it is. "
        "Set kind to distance, kernel, network or table."
    )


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
