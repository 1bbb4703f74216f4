"""A tree whose leaves are entities."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.views.order import as_ids, positions

# Files round their branch lengths, so leaves count as level within this share of the tree's height.
_LEVEL_TOLERANCE, _CLOCK_TOLERANCE = 1e-9, 0.01


class Tree:
    """A rooted tree, binary or not: a dendrogram or a phylogeny.

    The distance between two leaves is the length of the path that joins them. A dendrogram's
    branches are half the differences in height, so that this is its cophenetic distance.

    Parameters
    ----------
    parents
        The parent of each node. Leaves come first, in the order of `labels`; every node comes
        before its parent; the root is last, with parent -1.
    lengths
        The length of the branch above each node.
    labels
        The leaves' IDs.
    support
        A value for the branch above each node, NaN where it has none.
    is_dendrogram
        Whether the tree is known to come from hierarchical clustering.

    Examples
    --------
    >>> import omicweave as ow
    >>> tree = ow.Tree.from_linkage([[0, 1, 2.0, 2], [2, 3, 6.0, 3]], ["a", "b", "c"])
    >>> tree.distances()[0].tolist()
    [0.0, 2.0, 6.0]
    """

    def __init__(
        self,
        parents: np.ndarray,
        lengths: np.ndarray,
        labels: Iterable[object],
        support: np.ndarray | None = None,
        *,
        is_dendrogram: bool = False,
    ) -> None:
        self.ids = as_ids(labels, "The tree")
        self.support, self.is_dendrogram = support, is_dendrogram
        self.parents = np.array(parents, dtype=np.int64)
        self.lengths = np.array(lengths, dtype=np.float64)
        self.lengths[-1] = 0.0
        if not (np.isfinite(self.lengths) & (self.lengths >= 0)).all():
            raise InputError("The tree has a negative or missing branch length. Set such branches to zero.")
        above = self.parents[:-1]
        inner = np.arange(len(self.ids), len(self.parents))
        if (above <= np.arange(len(above))).any() or not np.array_equal(
            np.bincount(above).nonzero()[0], inner
        ):
            raise InputError(
                "The tree's nodes are out of order: list leaves first, and each node before its parent."
            )

    @classmethod
    def from_linkage(cls, linkage: np.ndarray, labels: Iterable[object]) -> "Tree":
        """The dendrogram of a SciPy linkage matrix, with one label for each leaf."""
        linkage, labels = np.array(linkage, dtype=np.float64), list(labels)
        size = len(labels)
        if linkage.shape != (size - 1, 4):
            raise InputError(
                f"A linkage matrix for {size} labels has shape {(size - 1, 4)}, not {linkage.shape}. "
                "Pass the result of scipy.cluster.hierarchy.linkage, and one label for each leaf."
            )
        parents = np.full(2 * size - 1, -1)
        parents[linkage[:, :2].astype(np.int64)] = np.arange(size, 2 * size - 1)[:, None]
        heights = np.concatenate([np.zeros(size), linkage[:, 2]])
        lengths = (heights[parents] - heights) / 2
        if (lengths < -_LEVEL_TOLERANCE * heights.max()).any():
            raise InputError(
                "The linkage matrix has a merge that is lower than one inside it, as centroid and median "
                "linkage can give. Use ward, average, complete or single linkage."
            )
        tree = cls(parents, np.maximum(lengths, 0), labels, is_dendrogram=True)
        tree.__dict__["linkage"] = linkage
        return tree

    @property
    def labels(self) -> list[str]:
        """The leaves' IDs, in the order that `linkage` numbers them."""
        return list(self.ids)

    @cached_property
    def depths(self) -> np.ndarray:
        """Each node's distance from the root."""
        return self._summed(self.lengths)

    def _summed(self, lengths: np.ndarray) -> np.ndarray:
        depths, above = lengths.astype(np.float64), self.parents.copy()
        root = above[-1] = len(above) - 1
        depths[root] = 0
        while (above != root).any():  # each round doubles the stretch of path that is summed
            depths += depths[above]
            above = above[above]
        return depths

    @property
    def has_lengths(self) -> bool:
        """Whether the lengths say anything; a tree that was saved without any has 1 for each."""
        return bool((self.lengths[:-1] != 1).any())

    @cached_property
    def is_ultrametric(self) -> bool:
        """Whether all leaves are equally far from the root, as in a dendrogram."""
        return self._is_level(_LEVEL_TOLERANCE)

    @cached_property
    def is_clocklike(self) -> bool:
        """Whether they nearly are, as in a dendrogram or a time tree that was saved with few decimals."""
        return self._is_level(_CLOCK_TOLERANCE)

    def _is_level(self, tolerance: float) -> bool:
        depths = self.depths[: len(self.ids)]
        return bool(np.ptp(depths) <= tolerance * depths.max())

    @cached_property
    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """For each node, its first leaf's place from left to right, and its number of leaves."""
        parents = self.parents.tolist()
        sizes = [1] * len(self.ids) + [0] * (len(parents) - len(self.ids))
        starts = [0] * len(parents)
        for node, parent in enumerate(parents[:-1]):
            starts[node] = sizes[parent]
            sizes[parent] += sizes[node]
        for node in range(len(parents) - 2, -1, -1):
            starts[node] += starts[parents[node]]
        return np.array(starts), np.array(sizes)

    @cached_property
    def linkage(self) -> np.ndarray:
        """SciPy's linkage matrix. A node with several children becomes several merges at one height.

        In a tree that is not ultrametric, a node's height is twice the way to its farthest leaf.
        """
        size, parents, lengths = len(self.ids), self.parents.tolist(), self.lengths.tolist()
        heights = [0.0] * len(parents)
        children: list[list[int]] = [[] for _ in parents]
        for node, parent in enumerate(parents[:-1]):
            heights[parent] = max(heights[parent], heights[node] + 2 * lengths[node])
            children[parent].append(node)
        cluster_of, counts = list(range(len(parents))), [1] * size
        merges = []
        for node in sorted(range(size, len(parents)), key=heights.__getitem__):
            merged, *others = (cluster_of[child] for child in children[node])
            for other in others:
                counts.append(counts[merged] + counts[other])
                merges.append((min(merged, other), max(merged, other), heights[node], counts[-1]))
                merged = len(counts) - 1
            cluster_of[node] = merged
        return np.array(merges, dtype=np.float64).reshape(-1, 4)

    def distances(self, lengths: np.ndarray | None = None) -> np.ndarray:
        """The square matrix of path lengths between leaves, along the tree's own or other `lengths`."""
        from omicweave.views.tree_walks import add_fork_values

        depths = self.depths if lengths is None else self._summed(lengths)
        distances = np.add.outer(depths[: len(self.ids)], depths[: len(self.ids)])
        add_fork_values(distances, -2 * depths, self.parents, *self.spans)
        np.fill_diagonal(distances, 0)
        return np.maximum(distances, 0, out=distances)

    def subset(self, ids: Iterable[str]) -> "Tree":
        """The tree of these leaves, in this order, at unchanged distances."""
        return self.of_leaves(positions(self.ids, ids := as_ids(ids, "The tree")), ids)

    def of_leaves(self, leaves: np.ndarray, ids: pd.Index) -> "Tree":
        """The same, for a caller who knows the leaves' positions as well as their `ids`."""
        if len(leaves) == len(self.ids):
            return self._of_nodes(
                np.append(leaves, np.arange(len(leaves), len(self.parents))), self.parents, ids
            )
        starts, sizes = self.spans
        wanted_before = np.zeros(len(self.ids) + 1, dtype=np.int64)
        wanted_before[starts[leaves] + 1] = 1
        wanted_before = wanted_before.cumsum()
        has_wanted_leaf = wanted_before[starts + sizes] > wanted_before[starts]
        kept = np.concatenate([leaves, len(self.ids) + np.flatnonzero(has_wanted_leaf[len(self.ids) :])])
        return self._of_nodes(kept, self.parents, ids)

    def collapsed(self, nodes: np.ndarray) -> "Tree":
        """The tree without the inner branches above these nodes (a mask), whose children move up."""
        parents, gone = self.parents.copy(), nodes.copy()
        gone[: len(self.ids)] = gone[-1] = False
        while (moving := gone[parents]).any():
            parents[moving] = parents[parents[moving]]
        return self._of_nodes(np.flatnonzero(~gone), parents, self.ids)

    def _of_nodes(self, kept: np.ndarray, parents: np.ndarray, ids: Iterable[str]) -> "Tree":
        number = np.full(len(parents) + 1, -1)  # the extra last entry keeps the root's parent at -1
        number[kept] = np.arange(len(kept))
        support = None if self.support is None else self.support[kept]
        return Tree(number[parents[kept]], self.lengths[kept], ids, support, is_dendrogram=self.is_dendrogram)

    def renamed(self, ids: Iterable[object]) -> "Tree":
        """The same tree with new IDs, given in the order of the old."""
        return Tree(self.parents, self.lengths, ids, self.support, is_dendrogram=self.is_dendrogram)

    def __repr__(self) -> str:
        return f"Tree({len(self.ids)} leaves)"
