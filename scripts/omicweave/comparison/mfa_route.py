"""Comparison by multidimensional scaling and multiple factor analysis (Hulot et al. 2021)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicweave import limits
from omicweave.cluster.linkage import squared_distances
from omicweave.comparison.consensus import Consensus
from omicweave.comparison.mfa import Mfa
from omicweave.comparison.result import Comparison
from omicweave.errors import InputError, some
from omicweave.geometry.base import Geometry
from omicweave.geometry.from_view import geometry_of
from omicweave.geometry.points import Points, on_axes
from omicweave.views.kinds import View, as_view, subset


def projected(view: View, mds_axes: int | None, scale: bool) -> Geometry:
    """A view as the analysis takes it: a table as it is, any other kind on its MDS axes."""
    geometry = geometry_of(view, scale)
    if isinstance(view, pd.DataFrame) or (mds_axes is None and not scale):
        return geometry
    values, vectors = geometry.eigenpairs(mds_axes)
    return Points(vectors * np.sqrt(geometry.size if scale else values), geometry.negative_share)


class MfaComparison(Comparison):
    """Views grouped by their coordinates in a multiple factor analysis. Values follow FactoMineR."""

    linkage_method = "ward"

    def __init__(
        self,
        views: Mapping[str, View],
        *,
        groups: int | str = "auto",
        mds_axes: int | None = None,
        mfa_axes: int | None = None,
        scale: bool = False,
    ) -> None:
        super().__init__(views, groups)
        self._mds_axes, self._mfa_axes, self._scale = mds_axes, mfa_axes, scale
        self._geometries = {name: projected(view, mds_axes, scale) for name, view in views.items()}
        self._mfa = Mfa(self._geometries, mfa_axes)
        if scale and mds_axes is None:
            self._refuse_spheres()
        if self._mfa.is_truncated:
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

    def _refuse_spheres(self) -> None:
        """All n - 1 axes at unit variance put every pair equally far apart, whatever the view was."""
        mapped = (name for name, view in self.views.items() if not isinstance(view, pd.DataFrame))
        if flattened := [name for name in mapped if self._geometries[name].rank == len(self.ids) - 1]:
            raise InputError(
                f"Scaling every MDS axis of {some(flattened)} would put all entities equally far apart. "
                "Keep the leading axes only, with mds_axes: 10 for example, or leave scale off."
            )

    @property
    def eigenvalues(self) -> pd.DataFrame:
        """Each axis's ``eigenvalue``, and its ``percent`` of the inertia of all positive axes."""
        values = self._mfa.eigenvalues
        return pd.DataFrame(
            {"eigenvalue": values, "percent": 100 * values / self._mfa.total_inertia},
            pd.RangeIndex(1, len(values) + 1, name="axis"),
        )

    @property
    def group_coordinates(self) -> pd.DataFrame:
        """Views x axes: how strongly each axis shows in each view, from 0 to 1."""
        return on_axes(self._mfa.group_coordinates, self._names)

    @property
    def contributions(self) -> pd.DataFrame:
        """Views x axes: each view's percentage of each axis."""
        return 100 * self.group_coordinates / self._mfa.eigenvalues

    @property
    def cos2(self) -> pd.DataFrame:
        """Views x axes: the share of each view that each axis represents."""
        return (self.group_coordinates**2).div(np.diag(self._mfa.lg), axis=0)

    @property
    def individual_coordinates(self) -> pd.DataFrame:
        """Entities x axes."""
        return on_axes(self._mfa.individual_coordinates, self.ids)

    def partial_coordinates(self, axes: int = 5) -> pd.DataFrame:
        """(View, entity) x axes: where each view alone would put each entity."""
        index = pd.MultiIndex.from_product([self._names, self.ids], names=["view", "id"])
        return on_axes(self._mfa.partial_coordinates(axes).reshape(len(index), -1), index)

    def partial_axes(self, axes: int = 5) -> pd.DataFrame:
        """(View, its own axis) x axes: correlations between each view's axes and the common ones."""
        blocks = self._mfa.partial_axes(axes, axes)
        rows = [
            (name, own + 1)
            for name, block in zip(self._names, blocks, strict=True)
            for own in range(len(block))
        ]
        return on_axes(np.vstack(blocks), pd.MultiIndex.from_tuples(rows, names=["view", "own_axis"]))

    @property
    def rv(self) -> pd.DataFrame:
        """RV coefficients between the views and, last, the whole analysis (``MFA``)."""
        names = [*self._names, "MFA"]
        return pd.DataFrame(self._mfa.rv, pd.Index(names, name="view"), names)

    @property
    def similarity(self) -> pd.DataFrame:
        """Views x views: RV coefficients."""
        return self.rv.iloc[:-1, :-1]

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
        aligned = (subset(as_view(name, view), self.ids) for name, view in views.items())
        rows = [self._mfa.coordinates_of(projected(view, self._mds_axes, self._scale)) for view in aligned]
        return on_axes(np.array(rows), pd.Index(views, name="view"))

    def _view_distances(self) -> np.ndarray:
        return np.sqrt(squared_distances(self._mfa.group_coordinates))

    def _distances_among(self, rows: np.ndarray) -> np.ndarray:
        restricted = {name: geometry.restricted(rows) for name, geometry in self._geometries.items()}
        return np.sqrt(squared_distances(Mfa(restricted, self._mfa_axes).group_coordinates))

    def _consensus(self, members: list[str]) -> Consensus:
        if len(members) == len(self.views):
            return self._mfa.consensus(self.ids)
        return Mfa({name: self._geometries[name] for name in members}, self._mfa_axes).consensus(self.ids)
