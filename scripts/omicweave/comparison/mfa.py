"""Comparison by multidimensional scaling and multiple factor analysis (Hulot et al. 2021)."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from omicweave import limits
from omicweave.cluster.linkage import squared_distances
from omicweave.comparison.consensus import Consensus, PointConsensus
from omicweave.comparison.result import Comparison
from omicweave.errors import InputError, some
from omicweave.geometry.base import Geometry, require_spread
from omicweave.geometry.eigen import as_cosines
from omicweave.geometry.from_view import geometry_of
from omicweave.geometry.points import Blend, Points, on_axes
from omicweave.preprocess.defaults import normalised
from omicweave.views.align import all_entities
from omicweave.views.kinds import View, ids_of, subset

# Eigenvalues this close, relative to the largest, share one space in which any axes would do.
_TIED = 1e-13
_RANDOM_PROBES = 128
_PRODUCTS_AT_ONCE = 20_000_000


class Mfa:
    """The principal components of all views, each divided by its first singular value, as one eigenproblem.

    Values follow FactoMineR: entities weigh 1/n. Everything is computed when first asked for.
    """

    def __init__(self, geometries: Mapping[str, Geometry], axes: int | None = None) -> None:
        require_spread(geometries)
        self._geometries = list(geometries.values())
        self._blend = Blend(self._geometries, [1 / part.top_eigenvalue for part in self._geometries])
        self._axes = axes
        self.size = self._blend.size
        self.is_truncated = self.size > limits.EXACT_UP_TO
        """Whether the study is too large for all axes, so that the leading ones stand for them."""

    @cached_property
    def eigenpairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The inertia of each axis, between 0 and the number of views, and the axes as unit columns."""
        return self._blend.eigenpairs(self._axes)

    @cached_property
    def individual_coordinates(self) -> np.ndarray:
        """Entities x axes."""
        values, vectors = self.eigenpairs
        return vectors * np.sqrt(self.size * values)

    @cached_property
    def group_coordinates(self) -> np.ndarray:
        """Views x axes: each view's inertia along each axis, between 0 and 1."""
        return np.array([self.coordinates_of(geometry) for geometry in self._geometries])

    def coordinates_of(self, geometry: Geometry) -> np.ndarray:
        """The group coordinates of a view, whether or not it took part in the analysis."""
        values, vectors = self.eigenpairs
        inertia = geometry.inertia_along(vectors) / geometry.top_eigenvalue
        # Within a tie only the sum is determined, so it is shared evenly.
        space = np.concatenate([[0], np.cumsum(-np.diff(values) > _TIED * values[0])])
        return (np.bincount(space, inertia) / np.bincount(space))[space]

    @cached_property
    def traces(self) -> tuple[float, np.ndarray]:
        """The sum of all eigenvalues, kept or not, and the inner products of the weighted views (Lg)."""
        probes, views = self._probes(), len(self._geometries)
        total, products = 0.0, np.zeros((views, views))
        width = max(_PRODUCTS_AT_ONCE // (views * self.size), 1)
        for first in range(0, probes.shape[1], width):
            block = np.ascontiguousarray(probes[:, first : first + width])
            images = np.array([part.times(block).ravel() / part.top_eigenvalue for part in self._geometries])
            total += float((images @ block.ravel()).sum())
            products += images @ images.T
        return total, products

    def _probes(self) -> np.ndarray:
        """Columns P with PP' = I: exactly, or in a large study on the leading axes and else on average."""
        if not self.is_truncated:
            return np.eye(self.size)
        leading = self.eigenpairs[1]
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (self.size, _RANDOM_PROBES))
        rest = signs / np.sqrt(_RANDOM_PROBES)
        return np.hstack([leading, rest - leading @ (leading.T @ rest)])

    def consensus(self, ids: pd.Index) -> PointConsensus:
        """Ward's tree of the individual coordinates, and its clusters."""
        if self._axes is not None or self.is_truncated:
            return PointConsensus(ids, self.individual_coordinates, is_gram=False, method="ward")
        # All axes together keep the blend's distances, so none need be found.
        return PointConsensus(ids, self.size * self._blend.gram(), is_gram=True, method="ward")


class MfaComparison(Comparison):
    """A comparison whose views are combined by multiple factor analysis. Values follow FactoMineR.

    Examples
    --------
    >>> import numpy as np, pandas as pd, omicweave as ow
    >>> mrna, noise = map(pd.DataFrame, np.random.default_rng(0).normal(size=(2, 30, 5)))
    >>> ow.compare({"mrna": mrna, "noise": noise}, mfa_axes=2).individual_coordinates.shape
    (30, 2)
    """

    linkage_method = "ward"

    def __init__(
        self,
        views: Mapping[str, View],
        *,
        mds_axes: int | None = None,
        mfa_axes: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(views, **options)
        self._mds_axes, self._mfa_axes = mds_axes, mfa_axes
        if self._scale and mds_axes is None:
            self._refuse_spheres()
        if self.are_phylogenies:
            return
        if len(self.ids) > limits.EXACT_UP_TO:
            self.notes.append(
                f"With more than {limits.EXACT_UP_TO:,} entities the leading axes stand for all, in the "
                "analysis and in each view that is not Euclidean. This blurs the lowest levels of "
                "consensus trees, and makes RV coefficients estimates."
            )
        if len(self.ids) > limits.TREE_UP_TO:
            self.notes.append(
                f"Consensus trees are built on {limits.TREE_SAMPLE:,} of the entities, and every other "
                "entity joins the nearest of those."
            )

    def _projected(self, view: View) -> Geometry:
        """A view as the analysis takes it: a table as it is, any other kind on its MDS axes."""
        geometry = geometry_of(view, self._standardises(view))
        if isinstance(view, pd.DataFrame) or (self._mds_axes is None and not self._scale):
            return geometry
        values, vectors = geometry.eigenpairs(self._mds_axes)
        return Points(vectors * np.sqrt(geometry.size if self._scale else values), geometry.negative_share)

    @cached_property
    def _own_geometries(self) -> dict[str, Geometry]:
        return {name: self._projected(view) for name, view in self.views.items()}

    @cached_property
    def _geometries(self) -> dict[str, Geometry]:
        return self._on_all_entities(self._own_geometries)

    @cached_property
    def _mfa(self) -> Mfa:
        return Mfa(self._geometries, self._mfa_axes)

    def _refuse_spheres(self) -> None:
        """All n - 1 axes at unit variance put every pair equally far apart, whatever the view was."""
        mapped = (name for name, view in self.views.items() if not isinstance(view, pd.DataFrame))
        if flattened := [
            name for name in mapped if self._own_geometries[name].rank == len(ids_of(self.views[name])) - 1
        ]:
            raise InputError(
                f"Scaling every MDS axis of {some(flattened)} would put all samples equally far apart. "
                "Keep the leading axes only, with mds_axes: 10 for example, or leave scale off."
            )

    @property
    def eigenvalues(self) -> pd.DataFrame:
        """Each axis's ``eigenvalue``, and its ``percent`` of the inertia of all positive axes."""
        (values, _), (total_inertia, _) = self._mfa.eigenpairs, self._mfa.traces
        return pd.DataFrame(
            {"eigenvalue": values, "percent": 100 * values / total_inertia},
            pd.RangeIndex(1, len(values) + 1, name="axis"),
        )

    @property
    def group_coordinates(self) -> pd.DataFrame:
        """Views x axes: how strongly each axis shows in each view, from 0 to 1."""
        return on_axes(self._mfa.group_coordinates, self._names)

    @property
    def contributions(self) -> pd.DataFrame:
        """Views x axes: each view's percentage of each axis."""
        return 100 * self.group_coordinates / self._mfa.eigenpairs[0]

    @property
    def cos2(self) -> pd.DataFrame:
        """Views x axes: the share of each view that each axis represents."""
        _, lg = self._mfa.traces
        return (self.group_coordinates**2).div(np.diag(lg), axis=0)

    @property
    def individual_coordinates(self) -> pd.DataFrame:
        """Entities x axes."""
        return self.order.restore(on_axes(self._mfa.individual_coordinates, self.ids))

    def partial_coordinates(self, axes: int = 5) -> pd.DataFrame:
        """(View, entity) x axes: where each view alone would put each entity. Their mean is the whole."""
        values, vectors = self._mfa.eigenpairs
        scaled = vectors[:, :axes] * len(self.views) * np.sqrt(len(self.ids) / values[:axes])
        by_view = {
            name: self.order.restore(on_axes(part.times(scaled) / part.top_eigenvalue, self.ids))
            for name, part in self._geometries.items()
        }
        return pd.concat(by_view, names=["view"])

    def partial_axes(self, axes: int = 5) -> pd.DataFrame:
        """(View, its own axis) x axes: correlations between each view's axes and the common ones."""
        common, by_view = self._mfa.eigenpairs[1][:, :axes], {}
        for name, part in self._geometries.items():
            correlations = part.eigenpairs(axes)[1].T @ common
            by_view[name] = on_axes(correlations, pd.RangeIndex(1, len(correlations) + 1))
        return pd.concat(by_view, names=["view", "own_axis"])

    @property
    def rv(self) -> pd.DataFrame:
        """RV coefficients between the views and, last, the whole analysis (``MFA``)."""
        _, lg = self._mfa.traces
        names = [*self._names, "MFA"]
        with_whole = np.vstack([np.eye(len(self.views)), np.ones(len(self.views))])
        cosines = as_cosines(with_whole @ lg @ with_whole.T)
        return pd.DataFrame(cosines, pd.Index(names, name="view"), names)

    @property
    def view_summary(self) -> pd.DataFrame:
        """Each view's ``weight`` (n over its first eigenvalue), positive ``axes`` and ``negative_share``."""
        return pd.DataFrame(
            [
                (part.size / part.top_eigenvalue, part.rank, part.negative_share)
                for part in self._geometries.values()
            ],
            self._names,
            ["weight", "axes", "negative_share"],
        )

    def supplementary(self, views: Mapping[str, object]) -> pd.DataFrame:
        """The group coordinates of further views of the same entities, which do not shape the axes."""
        aligned = (subset(normalised(name, view), self.ids) for name, view in views.items())
        rows = [self._mfa.coordinates_of(self._projected(view)) for view in aligned]
        return on_axes(np.array(rows), pd.Index(views, name="view"))

    def _published_similarity(self) -> np.ndarray:
        return as_cosines(self._mfa.traces[1])

    def _published_distances(self, rows: np.ndarray | None = None) -> np.ndarray:
        analysis = self._mfa
        if rows is not None:
            analysis = Mfa(
                {name: part.restricted(rows) for name, part in self._geometries.items()}, self._mfa_axes
            )
        return np.sqrt(squared_distances(analysis.group_coordinates))

    def _inner_products(self, rows: np.ndarray) -> Iterable[np.ndarray]:
        parts = self._geometries.values()
        return ((part if len(rows) == part.size else part.restricted(rows)).gram() for part in parts)

    def _blended(self, members: list[str]) -> Consensus:
        if len(members) == len(self.views):
            return self._mfa.consensus(self.ids)
        geometries = self._on_all_entities({name: self._own_geometries[name] for name in members})
        ids = all_entities({name: self.views[name] for name in members})
        return Mfa(geometries, self._mfa_axes).consensus(ids)
