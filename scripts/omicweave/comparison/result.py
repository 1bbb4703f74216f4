"""What both routes of a comparison give: groups of views, and the consensus of each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from omicweave.cluster.dynamic_cut import dynamic_cut
from omicweave.cluster.linkage import cut, linkage_of_distances
from omicweave.comparison.consensus import Consensus, edge_support
from omicweave.errors import InputError
from omicweave.views.align import OriginalOrder
from omicweave.views.kinds import View, ids_of
from omicweave.views.network import Network
from omicweave.views.tree import Tree

# Views are at most a few units apart, and this close only when they are the same.
_SAME_VIEW = 1e-6


class Comparison(ABC):
    """Groups of views that tell the same story, and a consensus of each.

    Attributes
    ----------
    views
        The views, aligned on the entities that all of them have.
    ids
        Those entities, as text and in natural order, which is how trees and networks hold them.
    order
        Gives tables by entity the order and the index values in which the entities were given.
    notes
        Sentences for the reader: approximations, and who was left out.

    Examples
    --------
    >>> import networkx as nx, omicweave as ow
    >>> found = ow.compare({"path": nx.path_graph(9), "ring": nx.cycle_graph(9), "star": nx.star_graph(8)})
    >>> found.members(1), len(found.consensus_network(1).edges())
    (['path', 'ring'], 8)
    """

    linkage_method: str

    def __init__(self, views: Mapping[str, View], groups: int | str) -> None:
        self.views = dict(views)
        self.ids = ids_of(next(iter(views.values())))
        self.notes: list[str] = []
        self._names = pd.Index(views, name="view")
        self._groups = groups
        self.order = OriginalOrder(np.arange(len(self.ids)), self.ids)

    @property
    @abstractmethod
    def similarity(self) -> pd.DataFrame:
        """Views x views, from 0 for unrelated to 1 for equal."""

    @abstractmethod
    def _view_distances(self) -> np.ndarray: ...

    @abstractmethod
    def _consensus(self, members: list[str]) -> Consensus: ...

    @abstractmethod
    def _distances_among(self, rows: np.ndarray) -> np.ndarray:
        """The distances between the views when only these entities are seen."""

    def _grouping(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        linkage = linkage_of_distances(distances, self.linkage_method)
        return linkage, _group_views(linkage, distances, self._groups)

    @cached_property
    def _own_grouping(self) -> tuple[np.ndarray, np.ndarray]:
        return self._grouping(self._view_distances())

    @property
    def groups(self) -> pd.Series:
        """View -> group, numbered from 1."""
        return pd.Series(self._own_grouping[1], index=self._names, name="group")

    @property
    def view_tree(self) -> Tree:
        """The tree of the views, from which the groups are cut."""
        return Tree.from_linkage(self._own_grouping[0], self._names)

    def members(self, group: int | None = None) -> list[str]:
        """The views of a group, or all views."""
        if group is None:
            return list(self.views)
        labels = self._own_grouping[1]
        if group not in labels:
            raise InputError(
                f"There is no group {group!r}. The groups are numbered from 1 to {labels.max()}."
            )
        return list(self._names[labels == group])

    def networks(self, group: int | None = None) -> dict[str, Network]:
        """The networks among the views of a group, or among all views."""
        return {name: view for name in self.members(group) if isinstance(view := self.views[name], Network)}

    def consensus(self, group: int | None = None) -> Consensus:
        """The consensus ``tree`` of a group or of all views, with the ``clusters`` of its dynamic cut."""
        return replace(self._consensus(self.members(group)), order=self.order)

    def consensus_tree(self, group: int | None = None) -> Tree:
        """One tree of the entities from the views of a group, or from all views."""
        return self.consensus(group).tree

    def consensus_network(self, group: int | None = None) -> Network:
        """The edges that more than half of a group's networks have, or of all networks."""
        networks = self.networks(group)
        if not networks:
            raise InputError("None of these views is a network. Ask for consensus_tree instead.")
        return Network(edge_support(list(networks.values())) > 0, self.ids)

    def stability(self, subsamples: int = 20, seed: int = 0) -> pd.Series:
        """View -> the mean Jaccard index between its group and its group in a subsample of the entities.

        A subsample holds 80% of the entities, and at most 400. A view near 1 keeps its company.
        """
        generator, size = np.random.default_rng(seed), len(self.ids)
        own = self._own_grouping[1]
        together, scores = own[:, None] == own, []
        for _ in range(subsamples):
            rows = np.sort(generator.choice(size, min(int(np.ceil(0.8 * size)), 400), replace=False))
            try:
                labels = self._grouping(self._distances_among(rows))[1]
            except InputError:  # the subsample missed all that varies in a view, and so says nothing
                continue
            again = labels[:, None] == labels
            scores.append((together & again).sum(axis=1) / (together | again).sum(axis=1))
        return pd.DataFrame(scores, columns=self._names, dtype=float).mean().rename("stability")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.views)} views of {len(self.ids)} entities)"


def _group_views(linkage: np.ndarray, distances: np.ndarray, groups: int | str) -> np.ndarray:
    """Each view's group, numbered from 1. Identical views are never parted.

    With "auto" the dynamic tree cut gives the number of groups, at least 2, and the tree is cut
    into that many. With "dynamic" its own labels are the groups. A number is used as it is.
    """
    views = len(distances)
    distinct = 1 + int((linkage[:, 2] > _SAME_VIEW).sum())
    if groups not in ("auto", "dynamic"):
        if not isinstance(groups, int | np.integer) or not 1 <= groups <= distinct:
            raise InputError(
                f"The views cannot form {groups!r} groups, since {distinct} of the {views} are distinct. "
                f"Set groups to auto, dynamic or a number from 1 to {distinct}."
            )
        return cut(linkage, int(groups))
    if distinct <= 2:
        return cut(linkage, distinct)
    labels = np.array(dynamic_cut(linkage, distances, 1))
    if groups == "auto":
        return cut(linkage, min(max(int(labels.max()), 2), distinct))
    unassigned = labels == 0
    labels[unassigned] = (
        labels.max() + np.unique(cut(linkage, distinct)[unassigned], return_inverse=True)[1] + 1
    )
    return labels
