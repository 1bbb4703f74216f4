"""Work on a large matrix in pieces, so that temporary arrays stay small."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from omicweave.cluster.ensemble import draw
from omicweave.views.sparse_table import SparseTable

Matrix: TypeAlias = Any
"""Samples in rows: an array with NaN for gaps, or a sparse CSR array."""

MOST_SAMPLES = 20_000
"""A larger table's axes, and if it is sparse its whole recipe, are learnt from this many of its rows."""

# 4 MB of floats: large enough to hide NumPy's overhead, small enough to stay in cache.
_CELLS = 500_000


def blocks(count: int, across: int, cells: int = _CELLS) -> Iterator[slice]:
    """Slices that cover `count` rows (or columns) of `across` values each."""
    step = max(1, cells // max(across, 1))
    return (slice(start, start + step) for start in range(0, count, step))


def row_blocks(values: Matrix, rows: np.ndarray | None = None) -> Iterator[tuple[slice, Matrix]]:
    """A sparse matrix, or these rows of it, in pieces of about as many stored values as a dense block has."""
    for part in blocks(values.shape[0] if rows is None else len(rows), values.nnz // max(values.shape[0], 1)):
        if rows is not None:
            yield part, values[rows[part]]
            continue
        starts = values.indptr[part.start : part.stop + 1]
        stored = slice(starts[0], starts[-1])
        parts = values.data[stored], values.indices[stored], starts - starts[0]
        yield part, type(values)(parts, (len(starts) - 1, values.shape[1]))


def some_of(count: int) -> np.ndarray:
    """The positions of at most `MOST_SAMPLES` rows, always the same."""
    return draw(count, MOST_SAMPLES, np.random.default_rng(0))


def drawn(table: SparseTable) -> SparseTable:
    """The rows from which a table's recipe is learnt."""
    return table.take(rows) if len(rows := some_of(len(table))) < len(table) else table


def dense(values: Matrix) -> np.ndarray:
    """The matrix as an array."""
    return values if isinstance(values, np.ndarray) else values.toarray()
