"""What several views agree on: a tree of the entities with its clusters, or a matrix."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from omicweave import limits
from omicweave.cluster.dynamic_cut import dynamic_cut
from omicweave.cluster.ensemble import draw
from omicweave.cluster.linkage import (
    linkage_of_distances,
    linkage_of_gram,
    linkage_of_points,
    squared_distances_of_gram,
)
from omicweave.comparison.pair_values import own_distances
from omicweave.comparison.pooling import bridge, scaled_mean
from omicweave.views.align import OriginalOrder, all_entities
from omicweave.views.kinds import View, ids_of
from omicweave.views.matrices import Distances, Kernel
from omicweave.views.tree import Tree

_ROWS_AT_ONCE = 500
_MATRIX_BYTES = 48


@dataclass
class Consensus(ABC):
    """The `tree` of the entities on which several views agree, and its `clusters`.

    Examples
    --------
    >>> import pandas as pd, omicweave as ow
    >>> mrna = pd.DataFrame({"ESR1": [9, 8, 9, 1, 2]}, index=[50, 40, 30, 20, 10])
    >>> ow.compare({"mrna": mrna}).consensus().clusters.to_dict()
    {50: 1, 40: 1, 30: 1, 20: 2, 10: 2}
    """

    ids: pd.Index
    order: OriginalOrder | None = field(default=None, kw_only=True)

    @property
    @abstractmethod
    def tree(self) -> Tree:
        """The consensus tree."""

    @abstractmethod
    def _cut(self) -> np.ndarray: ...

    @cached_property
    def clusters(self) -> pd.Series:
        """Entity -> its cluster by the dynamic tree cut, largest first; 0 is unassigned."""
        clusters = pd.Series(self._cut(), self.ids, name="cluster")
        return clusters if self.order is None else self.order.restore(clusters)


@dataclass
class PointConsensus(Consensus):
    """A consensus as points. The rows of `matrix` are coordinates or, with `is_gram`, inner products."""

    matrix: np.ndarray
    is_gram: bool
    method: str

    @cached_property
    def _sample(self) -> tuple["Consensus", np.ndarray] | None:
        """For a very large study, the consensus of a fixed draw, and each entity's nearest member of it."""
        size = len(self.ids)
        if self.is_gram or size <= limits.TREE_UP_TO:
            return None
        rows = draw(size, limits.TREE_SAMPLE, np.random.default_rng(0))
        drawn = self.matrix[rows]
        halved_norms = (drawn**2).sum(axis=1) / 2
        blocks = np.array_split(self.matrix, size // _ROWS_AT_ONCE + 1)
        nearest = np.concatenate([(block @ drawn.T - halved_norms).argmax(axis=1) for block in blocks])
        nearest[rows] = np.arange(len(rows))
        return PointConsensus(self.ids[rows], drawn, is_gram=False, method=self.method), nearest

    @cached_property
    def tree(self) -> Tree:
        if self._sample:
            sample, nearest = self._sample
            # Each leaf of the sample's tree becomes the parent, at no distance, of its entities.
            size, upper = len(self.ids), sample.tree
            parents = np.concatenate([size + nearest, size + upper.parents[:-1], [-1]])
            return Tree(parents, np.concatenate([np.zeros(size), upper.lengths]), self.ids)
        linkage = linkage_of_gram if self.is_gram else linkage_of_points
        return Tree.from_linkage(linkage(self.matrix, self.method), self.ids)

    def _cut(self) -> np.ndarray:
        if self._sample:
            sample, nearest = self._sample
            return sample.clusters.to_numpy()[nearest]
        if self.is_gram:
            return dynamic_cut(self.tree.linkage, np.sqrt(squared_distances_of_gram(self.matrix)))
        return dynamic_cut(self.tree.linkage, points=self.matrix)


@dataclass
class TreeConsensus(Consensus):
    """A consensus that was made as a tree."""

    made: Tree

    @property
    def tree(self) -> Tree:
        return self.made

    def _cut(self) -> np.ndarray:
        return dynamic_cut(self.made.linkage, self.made.distances())


def mean_dendrogram(trees: Sequence[Tree], ids: pd.Index) -> Tree:
    """Average linkage on the mean cophenetic distances, which gives copies of one tree back."""
    mean = scaled_mean(lambda tree: trees[tree].distances(), [tree.ids for tree in trees], ids)
    return Tree.from_linkage(linkage_of_distances(bridge(mean, np.maximum), "average"), ids)


def mean_matrix(views: Mapping[str, View], scale: bool) -> Distances | Kernel:
    """The mean of kernels, or of any views' distances. A pair that no view holds goes through a third."""
    ids, members = all_entities(views), list(views.values())
    limits.require_memory(
        _MATRIX_BYTES * len(ids) ** 2,
        f"A consensus matrix of {len(ids):,} samples",
        "Ask for consensus_tree.",
    )
    id_lists = list(map(ids_of, members))
    if len(kernels := [view for view in members if isinstance(view, Kernel)]) == len(members):
        mean = scaled_mean(lambda kernel: kernels[kernel].values, id_lists, ids)
        if not np.isnan(mean).any():
            return Kernel(mean, ids)
    mean = scaled_mean(lambda view: own_distances(members[view], scale=scale), id_lists, ids)
    return Distances(bridge(mean, np.add), ids)
