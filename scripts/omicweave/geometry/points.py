"""The geometry of explicit coordinates, and that of several geometries side by side."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from omicweave import limits
from omicweave.geometry.base import Geometry
from omicweave.geometry.eigen import positive_count, positive_eigenpairs, with_fixed_signs


class Points(Geometry):
    """Entities as the rows of a centred matrix X, so that B = XX'."""

    def __init__(self, points: np.ndarray, negative_share: float = 0.0) -> None:
        self.size, self._negative_share = len(points), negative_share
        # A wide table is smaller, and quicker in every later step, as its inner products.
        self._is_wide = points.shape[1] > self.size
        self._held = points @ points.T if self._is_wide else points

    @property
    def coordinates(self) -> np.ndarray | None:
        """X, unless it has more columns than rows."""
        return None if self._is_wide else self._held

    @property
    def negative_share(self) -> float:
        return self._negative_share

    @property
    def rank(self) -> int:
        products = self._held if self._is_wide else self._held.T @ self._held
        return positive_count(np.linalg.eigvalsh(products))

    def times(self, vectors: np.ndarray) -> np.ndarray:
        return self._held @ (vectors if self._is_wide else self._held.T @ vectors)

    def gram(self) -> np.ndarray:
        return self._held.copy() if self._is_wide else self._held @ self._held.T

    def add_to(self, total: np.ndarray, weight: float) -> None:
        gram = self.gram()
        gram *= weight
        total += gram

    def inertia_along(self, vectors: np.ndarray) -> np.ndarray:
        if self._is_wide:
            return super().inertia_along(vectors)
        loadings = self._held.T @ vectors
        return np.einsum("ij,ij->j", loadings, loadings)

    def restricted(self, rows: np.ndarray) -> Geometry:
        if self._is_wide:
            values, vectors = positive_eigenpairs(self._held[np.ix_(rows, rows)])
            points = vectors * np.sqrt(values)
        else:
            points = self._held[rows]
        return Points(points - points.mean(axis=0))

    def eigenpairs(self, axes: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        if self._is_wide or self._held.shape[1] > limits.EXACT_UP_TO:
            return super().eigenpairs(axes)
        most = axes or (None if self.size <= limits.EXACT_UP_TO else limits.LEADING_AXES)
        values, loadings = positive_eigenpairs(self._held.T @ self._held, most)
        return values, with_fixed_signs(self._held @ (loadings / np.sqrt(values)))


class Blend(Geometry):
    """The points that result from setting weighted views side by side: B = sum of w_q B_q."""

    def __init__(self, parts: Sequence[Geometry], weights: Sequence[float]) -> None:
        self.size = parts[0].size
        self._parts, self._weights = parts, weights

    def times(self, vectors: np.ndarray) -> np.ndarray:
        total = np.zeros(vectors.shape)
        for part, weight in zip(self._parts, self._weights, strict=True):
            total += weight * part.times(vectors)
        return total

    def add_to(self, total: np.ndarray, weight: float) -> None:
        for part, own in zip(self._parts, self._weights, strict=True):
            part.add_to(total, weight * own)

    @cached_property
    def _gram(self) -> np.ndarray:
        return super().gram()

    def gram(self) -> np.ndarray:
        return self._gram.copy()

    def restricted(self, rows: np.ndarray) -> Geometry:
        return Blend([part.restricted(rows) for part in self._parts], self._weights)

    def eigenpairs(self, axes: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        tables = [
            part.coordinates
            for part in self._parts
            if isinstance(part, Points) and part.coordinates is not None
        ]
        widths = [table.shape[1] for table in tables]
        if len(tables) < len(self._parts) or sum(widths) > min(self.size, limits.EXACT_UP_TO):
            return super().eigenpairs(axes)
        # With fewer columns than entities, the smaller eigenproblem is that of the columns.
        joined = np.hstack(tables)
        joined *= np.repeat(np.sqrt(self._weights), widths)
        return Points(joined).eigenpairs(axes)


def on_axes(points: np.ndarray, index: pd.Index) -> pd.DataFrame:
    """Coordinates as a table with a column for each axis."""
    return pd.DataFrame(points, index, [f"axis_{axis + 1}" for axis in range(points.shape[1])])
