"""From a view of any kind to its geometry."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import pandas as pd

from omicweave import limits
from omicweave.cluster.linkage import squared_distances_of_gram
from omicweave.geometry.base import Geometry
from omicweave.geometry.eigen import Product, double_centre, leading_eigenpairs, positive_eigenpairs
from omicweave.geometry.points import Points
from omicweave.views.assays import keeps_spreads
from omicweave.views.encoding import Encoding
from omicweave.views.kinds import View
from omicweave.views.matrices import Kernel
from omicweave.views.network import Network
from omicweave.views.tree import Tree

# Of the first eigenvalue. The last of the leading axes are noise, which it would take long to put in order.
_LOOSE = 1e-2


def geometry_of(view: View, scale: bool = False) -> Geometry:
    """The geometry of a view; `scale` gives a table's columns unit variance, unless it `keeps_spreads`."""
    if isinstance(view, pd.DataFrame):
        return Points(Encoding.fit(view, scale=scale and not keeps_spreads(view)).apply(view))
    size = len(view.ids)
    # The compiled modules are slow to import, and a study of tables needs neither.
    if isinstance(view, Tree):
        from omicweave.geometry.trees import Dendrogram, halved_squares_times

        if view.is_ultrametric:
            return Dendrogram(view)
        return PositivePart(size, view.distances, times=partial(halved_squares_times, view))
    if isinstance(view, Network):
        from omicweave.geometry.shortest_paths import path_lengths

        return PositivePart(size, partial(path_lengths, view))
    if isinstance(view, Kernel):
        values = view.values
        return PositivePart(
            size, lambda: np.sqrt(squared_distances_of_gram(values)), inner_products=values.copy
        )
    return PositivePart(size, view.values.copy)


def _in_single_precision(matrix: np.ndarray, unit: float, vectors: np.ndarray) -> np.ndarray:
    return np.multiply(matrix @ vectors.astype(np.float32), unit, dtype=np.float64)


class PositivePart(Geometry):
    """The positive axes of -J D² J / 2, found when first needed, for a view that may not be Euclidean.

    Parameters
    ----------
    distances
        Makes the view's square matrix of distances, which is not kept.
    inner_products
        Makes the matrix to centre, if that is not -D²/2.
    times
        Multiplies centred vectors by -D²/2, for a view that can do so without the matrix.
    """

    def __init__(
        self,
        size: int,
        distances: Callable[[], np.ndarray],
        *,
        inner_products: Callable[[], np.ndarray] | None = None,
        times: Product | None = None,
    ) -> None:
        self.size = size
        self._distances = distances
        self._inner_products = inner_products or self._halved_squares
        self._times = times

    def _halved_squares(self) -> np.ndarray:
        matrix = self._distances()
        matrix *= matrix
        matrix *= -0.5
        return matrix

    @cached_property
    def _axes(self) -> tuple[np.ndarray, Points, float]:
        """The positive eigenvalues, the coordinates on their axes, and the negative share."""
        if self.is_truncated:
            loosely = () if self._times else (_LOOSE,)
            values, vectors = leading_eigenpairs(
                self._centred_product(), self.size, limits.LEADING_AXES, *loosely
            )
            share = float("nan")
        else:
            matrix = double_centre(self._inner_products())
            values, vectors = positive_eigenpairs(matrix)
            negative = max(values.sum() - np.trace(matrix), 0.0)
            share = round(negative / (negative + values.sum()), 9) if len(values) else 0.0
        vectors *= np.sqrt(values)
        return values, Points(vectors), share

    def _centred_product(self) -> Product:
        if (times := self._times) is None:
            matrix = double_centre(self._inner_products())
            unit = np.abs(matrix.diagonal()).max() or 1.0
            times = partial(
                _in_single_precision, np.divide(matrix, unit, out=np.empty(matrix.shape, "f4")), unit
            )

        def centred(vectors: np.ndarray) -> np.ndarray:
            product = times(vectors - vectors.mean(axis=0))
            return product - product.mean(axis=0)

        return centred

    @property
    def is_truncated(self) -> bool:
        return self.size > limits.EXACT_UP_TO

    @property
    def negative_share(self) -> float:
        return self._axes[2]

    @cached_property
    def top_eigenvalue(self) -> float:
        return float(self._axes[0].max(initial=0))

    def eigenpairs(self, axes: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        values, points, _ = self._axes
        assert points.coordinates is not None
        return values[:axes], points.coordinates[:, :axes] / np.sqrt(values[:axes])

    def times(self, vectors: np.ndarray) -> np.ndarray:
        return self._axes[1].times(vectors)

    def inertia_along(self, vectors: np.ndarray) -> np.ndarray:
        return self._axes[1].inertia_along(vectors)

    def add_to(self, total: np.ndarray, weight: float) -> None:
        self._axes[1].add_to(total, weight)

    def restricted(self, rows: np.ndarray) -> Geometry:
        return self._axes[1].restricted(rows)

    def distances(self) -> np.ndarray:
        return self._distances()
