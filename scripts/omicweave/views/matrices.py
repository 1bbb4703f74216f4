"""Views that are given as a value for every pair of entities."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.views.order import as_ids, positions

# The two halves of a matrix may differ by rounding, up to this share of its largest value.
_ROUNDING = 1e-4


class PairMatrix:
    """A symmetric matrix with an ID for each row.

    Parameters
    ----------
    values
        A square DataFrame, whose columns are matched to its rows by name, or a square array.
    ids
        The IDs of an array's rows.
    """

    noun = "matrix"

    def __init__(self, values: Any, ids: Iterable[object] | None = None) -> None:
        if isinstance(values, pd.DataFrame):
            ids, values = values.index, self._columns_in_row_order(values)
        if ids is None:
            raise InputError(f"The {self.noun} has no IDs. Pass a DataFrame, or an array and its IDs.")
        self.ids = as_ids(ids, f"The {self.noun}")
        values = np.asarray(values, dtype=np.float64)
        if values.shape != (len(self.ids),) * 2:
            raise InputError(
                f"A {self.noun} of {len(self.ids)} IDs must be square, not of shape {values.shape}."
            )
        self._refuse(~np.isfinite(values), values, "is not a finite number. Give a value for every pair")
        self._refuse(
            np.abs(values - values.T) > _ROUNDING * np.abs(values).max(initial=0),
            values,
            "differs from the value in the other direction. Make the matrix symmetric, "
            "for example by averaging it with its transpose",
        )
        self.values = (values + values.T) / 2

    def _columns_in_row_order(self, frame: pd.DataFrame) -> np.ndarray:
        rows, columns = (as_ids(labels, f"The {self.noun}") for labels in frame.axes)
        if len(strays := rows.symmetric_difference(columns)):
            raise InputError(
                f"The {self.noun} has {some(strays)} among only its rows or only its columns. "
                "Name both with the same IDs."
            )
        return frame.to_numpy()[:, columns.get_indexer(rows)]

    def _refuse(self, faulty: np.ndarray, values: np.ndarray, fault: str) -> None:
        if faulty.any():
            row, column = np.unravel_index(faulty.argmax(), faulty.shape)
            raise InputError(
                f"In the {self.noun}, the value {values[row, column]:g} from {self.ids[row]!r} "
                f"to {self.ids[column]!r} {fault}."
            )

    def to_frame(self) -> pd.DataFrame:
        """The matrix with its IDs."""
        return pd.DataFrame(self.values, index=self.ids, columns=self.ids.rename(None))

    def subset(self, ids: Iterable[str]) -> Self:
        """The matrix of these entities, in this order."""
        chosen = positions(self.ids, ids)
        return type(self)(self.values[np.ix_(chosen, chosen)], self.ids[chosen])

    def renamed(self, ids: Iterable[object]) -> Self:
        """The same matrix with new IDs, given in the order of the old."""
        return type(self)(self.values, ids)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.ids)} entities)"


class Distances(PairMatrix):
    """Distances or dissimilarities, which need not be Euclidean.

    Examples
    --------
    >>> import omicweave as ow
    >>> ow.Distances([[0, 3], [3, 0]], ["a", "b"]).to_frame()["a"].to_dict()
    {'a': 0.0, 'b': 3.0}
    """

    noun = "distance matrix"

    def __init__(self, values: Any, ids: Iterable[object] | None = None) -> None:
        super().__init__(values, ids)
        rounding = _ROUNDING * np.abs(self.values).max(initial=0)
        advice = "If these are similarities, read them as a kernel"
        self._refuse(self.values < -rounding, self.values, f"is negative. {advice}")
        self._refuse(np.diag(np.diag(self.values) > rounding), self.values, f"is not zero. {advice}")
        np.fill_diagonal(np.maximum(self.values, 0, out=self.values), 0)


class Kernel(PairMatrix):
    """Similarities, of which the positive part is used.

    Examples
    --------
    >>> import omicweave as ow
    >>> ow.Kernel([[1, 0.5], [0.5, 1]], ["a", "b"])
    Kernel(2 entities)
    """

    noun = "kernel"


def u_centre(matrix: np.ndarray) -> np.ndarray:
    """Remove in place the diagonal, and all that is a sum of a row's and a column's term (Székely, Rizzo)."""
    size = len(matrix)
    np.fill_diagonal(matrix, 0)
    sums = matrix.sum(axis=1)
    terms = (sums - sums.sum() / (2 * size - 2)) / max(size - 2, 1)
    matrix -= terms
    matrix -= terms[:, None]
    np.fill_diagonal(matrix, 0)
    return matrix
