"""The few operations that methods ask of a view, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from omicweave import limits
from omicweave.cluster.linkage import squared_distances_of_gram
from omicweave.errors import InputError
from omicweave.geometry.eigen import double_centre, leading_eigenpairs, positive_eigenpairs

_DENSE_EIGENVALUES_UP_TO = 80


class Geometry(ABC):
    """Entities as centred points, known through their matrix of inner products B.

    For a view of distances D, B is the positive part of -J D² J / 2, where J centres.
    """

    size: int

    @abstractmethod
    def times(self, vectors: np.ndarray) -> np.ndarray:
        """B times a matrix of column vectors."""

    @abstractmethod
    def add_to(self, total: np.ndarray, weight: float) -> None:
        """Add `weight` times B to a square matrix, give or take what double centring removes."""

    @abstractmethod
    def restricted(self, rows: np.ndarray) -> "Geometry":
        """The geometry of some of the points, centred anew."""

    @property
    def negative_share(self) -> float:
        """How far from Euclidean the view is: its negative eigenvalues' share of all, by absolute value."""
        return 0.0

    @property
    def rank(self) -> int:
        """The number of positive axes, or of those that are kept in a large view."""
        return len(self.eigenpairs()[0])

    @property
    def is_truncated(self) -> bool:
        """Whether the view is too large for all its axes, so that B holds only the leading ones."""
        return False

    def gram(self) -> np.ndarray:
        """B, as a new square matrix."""
        total = np.zeros((self.size, self.size))
        self.add_to(total, 1.0)
        return double_centre(total)

    def distances(self) -> np.ndarray:
        """The view's own distances, as a new square matrix."""
        squared = squared_distances_of_gram(gram := self.gram(), out=gram)
        return np.sqrt(squared, out=squared)

    def inertia_along(self, vectors: np.ndarray) -> np.ndarray:
        """v'Bv for each centred column v."""
        return np.einsum("ij,ij->j", vectors, self.times(vectors))

    @cached_property
    def top_eigenvalue(self) -> float:
        """The largest eigenvalue of B; zero if all points coincide."""
        if self.size <= _DENSE_EIGENVALUES_UP_TO:
            return float(np.linalg.eigvalsh(self.gram())[-1])
        start = self.times(np.random.default_rng(0).standard_normal((self.size, 1)))
        if not start.any():
            return 0.0
        operator = LinearOperator(
            (self.size,) * 2, lambda vector: self.times(vector.reshape(-1, 1)), dtype=float
        )
        return float(
            eigsh(operator, 1, which="LA", v0=start[:, 0], ncv=8, tol=1e-9, return_eigenvectors=False)[0]
        )

    def eigenpairs(self, axes: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """B's positive eigenvalues and unit vectors: `axes` of them, or all that the size allows."""
        if self.size <= limits.EXACT_UP_TO:
            return positive_eigenpairs(self.gram(), axes)
        return leading_eigenpairs(self.times, self.size, axes or limits.LEADING_AXES)

    def factor(self, axes: int | None = None) -> np.ndarray:
        """Classical multidimensional scaling: the points' coordinates on their principal axes."""
        values, vectors = self.eigenpairs(axes)
        return vectors * np.sqrt(values)


def require_spread(geometries: Mapping[str, Geometry]) -> None:
    """Refuse a view in which all entities coincide."""
    for name, geometry in geometries.items():
        if not geometry.top_eigenvalue > 0:
            raise InputError(
                f"View {name!r} puts all {geometry.size:,} samples of the analysis at the same point, "
                "so it says nothing about them. Leave it out."
            )
