"""A table that is mostly zeros, and too large to write out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.limits import free_memory, require_memory
from omicweave.views.order import as_ids, positions

DENSE_UP_TO = 20_000_000
"""Up to this many values, how a matrix was stored makes no difference to its results."""
SMALL_COUNTS = np.uint16
"""Counts may be stored so, which saves a quarter of a table's memory."""
_STORED_IN_A_BLOCK = 2_000_000


def stays_sparse(matrix: Any) -> bool:
    """Whether a matrix is large, mostly zeros and without gaps, which would have to be filled in."""
    size = matrix.shape[0] * matrix.shape[1]
    return (
        sparse.issparse(matrix)
        and size > max(DENSE_UP_TO, 2 * matrix.nnz)
        and not np.isnan(matrix.data.min(initial=0))
    )


def written_out(matrix: Any) -> np.ndarray:
    """A matrix as an array of doubles, if that fits in memory."""
    rows, columns = matrix.shape
    remedy = "Keep only its variable features, or use split_by, which keeps it sparse."
    needed = matrix.size * matrix.dtype.itemsize + 9 * rows * columns
    require_memory(needed, f"A table of {rows:,} x {columns:,}", remedy, free_memory())
    matrix = matrix.astype(np.float64, copy=False)
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def stacked_rows(blocks: Iterable[sparse.csr_array]) -> sparse.csr_array:
    """One or more blocks of rows as one matrix, which grows in place: SciPy would hold all of them twice."""
    data, indices, lengths = np.empty(0, np.uint8), np.empty(0, np.int32), []
    for block in blocks:
        data, end = data.astype(np.promote_types(data.dtype, block.dtype), copy=False), len(data)
        for whole, part in ((data, block.data), (indices, block.indices)):
            whole.resize(end + len(part), refcheck=False)
            whole[end:] = part
        lengths.append(np.diff(block.indptr))
    starts = np.concatenate([[0], *lengths]).cumsum(dtype=sparse.get_index_dtype(maxval=len(data)))
    return sparse.csr_array((data, indices, starts), (len(starts) - 1, block.shape[1]))


def as_floats(matrix: Any) -> Any:
    """A sparse matrix of `SMALL_COUNTS` in single precision, sharing its indices; any other as it is."""
    if not sparse.issparse(matrix) or matrix.dtype != SMALL_COUNTS:
        return matrix
    return type(matrix)((matrix.data.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


class Removed(NamedTuple):
    """What batches and covariates add to a table: ``basis @ effects``. Taking it out would leave no zeros."""

    basis: np.ndarray
    effects: np.ndarray


@dataclass(frozen=True, eq=False)
class SparseTable:
    """Entities x features, until preprocessing reduces it to its leading axes."""

    stored: sparse.csr_array
    """In canonical form, without stored zeros. The memory may be the caller's, so it is never changed."""
    index: pd.Index
    columns: pd.Index
    attrs: dict[str, str] = field(default_factory=dict)
    rows: np.ndarray | None = None
    """Where the entities stand in `stored`, if not all and in order. Sorting and dropping so copy nothing."""
    removed: Removed | None = None
    """What must still be subtracted from `values`."""

    @classmethod
    def of(cls, matrix: Any, ids: Iterable[object], features: Iterable[object]) -> "SparseTable":
        """The table of any sparse matrix. Whole numbers take single precision where that is exact."""
        values = sparse.csr_array(matrix)
        if not (values.has_canonical_format and values.data.all()):
            values = values.copy()
            values.sum_duplicates()
            values.eliminate_zeros()
        if values.dtype not in (np.float32, np.float64, SMALL_COUNTS):
            exact = np.float32 if np.abs(values.data).max(initial=0) <= 2**24 else np.float64
            values = sparse.csr_array(
                (values.data.astype(exact), values.indices, values.indptr), values.shape
            )
        return cls(values, as_ids(ids, "The table"), pd.Index(map(str, features), dtype=object))

    @property
    def values(self) -> sparse.csr_array:
        """The whole matrix, which may be a new copy each time. `blocks` takes less memory."""
        return as_floats(self.stored if self.rows is None else self.stored[self.rows])

    @property
    def ids(self) -> pd.Index:
        """The entities."""
        return self.index

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of entities and features."""
        return len(self.index), len(self.columns)

    def __len__(self) -> int:
        return len(self.index)

    def subset(self, ids: Iterable[str]) -> "SparseTable":
        """The rows of these entities, in this order."""
        return self.take(positions(self.index, ids))

    def take(self, places: np.ndarray) -> "SparseTable":
        """The rows at these positions."""
        rows = places if self.rows is None else self.rows[places]
        removed = self.removed and self.removed._replace(basis=self.removed.basis[places])
        return replace(self, index=self.index[places], rows=rows, removed=removed)

    def blocks(self) -> Iterator["SparseTable"]:
        """The table in one or more runs of rows."""
        count = max(len(self) * self.stored.nnz // max(self.stored.shape[0], 1) // _STORED_IN_A_BLOCK, 1)
        return map(self.take, np.array_split(np.arange(len(self)), min(count, max(len(self), 1))))

    def with_columns(self, places: np.ndarray) -> "SparseTable":
        """The columns at these positions."""
        removed = self.removed and self.removed._replace(effects=self.removed.effects[:, places])
        return replace(self, stored=self.stored[:, places], columns=self.columns[places], removed=removed)

    def renamed(self, ids: Iterable[object]) -> "SparseTable":
        """The same table with new IDs, given in the order of the old."""
        return replace(self, index=as_ids(ids, "The table"))

    def to_array(self) -> np.ndarray:
        """The values with their zeros written out, less what is `removed`."""
        values = written_out(self.values)
        if self.removed:
            values -= self.removed.basis @ self.removed.effects
        return values

    def to_frame(self) -> pd.DataFrame:
        """The same with its names."""
        table = pd.DataFrame(self.to_array(), self.index, self.columns, copy=False)
        table.attrs = self.attrs
        return table
