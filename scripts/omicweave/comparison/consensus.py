"""What several views agree on: a tree of the entities with its clusters, or a network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave import limits
from omicweave.cluster.dynamic_cut import dynamic_cut
from omicweave.cluster.ensemble import draw
from omicweave.cluster.linkage import linkage_of_gram, linkage_of_points, squared_distances_of_gram
from omicweave.views.align import OriginalOrder
from omicweave.views.network import Network
from omicweave.views.tree import Tree

_ROWS_AT_ONCE = 500


@dataclass
class Consensus:
    """The `tree` of the entities on which several views agree, and its `clusters`.

    The rows of `matrix` are the entities' coordinates or, with `is_gram`, their inner products.

    Examples
    --------
    >>> import pandas as pd, omicweave as ow
    >>> mrna = pd.DataFrame({"ESR1": [9, 8, 9, 1, 2]}, index=[50, 40, 30, 20, 10])
    >>> ow.compare({"mrna": mrna}).consensus().clusters.to_dict()
    {50: 1, 40: 1, 30: 1, 20: 2, 10: 2}
    """

    ids: pd.Index
    matrix: np.ndarray
    is_gram: bool
    method: str
    order: OriginalOrder | None = None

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
        return Consensus(self.ids[rows], drawn, is_gram=False, method=self.method), nearest

    @cached_property
    def tree(self) -> Tree:
        """The consensus tree."""
        if self._sample:
            sample, nearest = self._sample
            # Each leaf of the sample's tree becomes the parent, at no distance, of its entities.
            size, upper = len(self.ids), sample.tree
            parents = np.concatenate([size + nearest, size + upper.parents[:-1], [-1]])
            return Tree(parents, np.concatenate([np.zeros(size), upper.lengths]), self.ids)
        linkage = linkage_of_gram if self.is_gram else linkage_of_points
        return Tree.from_linkage(linkage(self.matrix, self.method), self.ids)

    @cached_property
    def clusters(self) -> pd.Series:
        """Entity -> its cluster by the dynamic tree cut, largest first; 0 is unassigned."""
        if self._sample:
            sample, nearest = self._sample
            labels = sample.clusters.to_numpy()[nearest]
        elif self.is_gram:
            labels = dynamic_cut(self.tree.linkage, np.sqrt(squared_distances_of_gram(self.matrix)))
        else:
            labels = dynamic_cut(self.tree.linkage, points=self.matrix)
        clusters = pd.Series(labels, self.ids, name="cluster")
        return clusters if self.order is None else self.order.restore(clusters)


def edge_support(networks: Sequence[Network]) -> sparse.csr_array:
    """For each edge that more than half of the networks have, the share that do. All have the same IDs."""
    size = len(networks[0].ids)
    pairs, counts = np.unique(np.concatenate([_pairs(network) for network in networks]), return_counts=True)
    kept = 2 * counts > len(networks)
    return sparse.csr_array((counts[kept] / len(networks), np.divmod(pairs[kept], size)), shape=(size, size))


def edge_rates(estimate: Network, truths: Mapping[str, Network]) -> pd.DataFrame:
    """The true positive, false positive and true discovery rates of an estimate, against each network.

    They are the shares of the network's edges that the estimate has, of the network's gaps that it
    fills, and of its own edges that are in the network.
    """
    found, possible = _pairs(estimate), len(estimate.ids) * (len(estimate.ids) - 1) // 2
    true = [_pairs(truth) for truth in truths.values()]
    names = pd.Index(truths, name="view")
    hits = pd.Series([np.isin(found, pairs, assume_unique=True).sum() for pairs in true], index=names)
    edges = pd.Series([len(pairs) for pairs in true], index=names)
    return pd.DataFrame(
        {"tpr": hits / edges, "fpr": (len(found) - hits) / (possible - edges), "tdr": hits / len(found)}
    )


def _pairs(network: Network) -> np.ndarray:
    """A number for each edge."""
    rows, columns = network.adjacency.nonzero()
    return (rows.astype(np.int64) * len(network.ids) + columns)[rows < columns]
