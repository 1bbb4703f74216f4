"""Comparison by kernel similarity and multiple kernel learning."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicweave.cluster.linkage import squared_distances_of_gram
from omicweave.comparison import umkl
from omicweave.comparison.consensus import Consensus
from omicweave.comparison.kernels import combined_kernel, kernel_similarity, scaled_kernel
from omicweave.comparison.result import Comparison
from omicweave.geometry.base import require_spread
from omicweave.geometry.from_view import geometry_of
from omicweave.views.kinds import View


class KernelComparison(Comparison):
    """Views grouped by the cosines between their kernels. Values follow mixKernel."""

    linkage_method = "complete"

    def __init__(
        self, views: Mapping[str, View], *, groups: int | str = "auto", kernel_weights: str = "full"
    ) -> None:
        super().__init__(views, groups)
        self._geometries = {name: geometry_of(view) for name, view in views.items()}
        require_spread(self._geometries)
        self._kernels = {name: scaled_kernel(geometry) for name, geometry in self._geometries.items()}
        self._cosines = kernel_similarity(list(self._kernels.values()))
        self._method = kernel_weights
        self._weights: dict[tuple[str, ...], np.ndarray] = {}
        if any(geometry.is_truncated for geometry in self._geometries.values()):
            self.notes.append(
                "At this size, views that are not Euclidean enter with their leading axes only."
            )

    @property
    def similarity(self) -> pd.DataFrame:
        """Views x views: the Frobenius cosines of the scaled kernels."""
        return pd.DataFrame(self._cosines, self._names, list(self._names))

    def weights(self, group: int | None = None) -> pd.Series:
        """View -> its weight in the combined kernel of a group, or of all views."""
        members = self.members(group)
        return pd.Series(self._weights_of(members), pd.Index(members, name="view"), name="weight")

    def _weights_of(self, members: list[str]) -> np.ndarray:
        if (key := tuple(members)) not in self._weights:
            self._weights[key] = umkl.kernel_weights([self._kernels[name] for name in members], self._method)
        return self._weights[key]

    def _view_distances(self) -> np.ndarray:
        return np.sqrt(squared_distances_of_gram(self._cosines))

    def _distances_among(self, rows: np.ndarray) -> np.ndarray:
        restricted = {name: geometry.restricted(rows) for name, geometry in self._geometries.items()}
        require_spread(restricted)
        cosines = kernel_similarity([scaled_kernel(geometry) for geometry in restricted.values()])
        return np.sqrt(squared_distances_of_gram(cosines))

    def _consensus(self, members: list[str]) -> Consensus:
        combined = combined_kernel([self._kernels[name] for name in members], self._weights_of(members))
        return Consensus(self.ids, combined, is_gram=True, method="complete")
