"""An undirected network whose nodes are entities."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.errors import InputError
from omicweave.views.order import as_ids, positions

if TYPE_CHECKING:
    import networkx


class Network:
    """An undirected network. The distance between two nodes is the length of the shortest path.

    Parameters
    ----------
    lengths
        A square matrix, dense or sparse, of edge lengths; zero means no edge. An edge given in
        one direction counts in both, at the shorter length. Loops are ignored.
    ids
        The IDs of the first nodes. Any further nodes are not entities, but paths may cross them.

    Examples
    --------
    >>> import omicweave as ow
    >>> ow.Network([[0, 2, 0], [0, 0, 5], [0, 0, 0]], ["a", "b", "c"]).edges().to_numpy().tolist()
    [['a', 'b', 2.0], ['b', 'c', 5.0]]
    """

    def __init__(self, lengths: Any, ids: Iterable[object]) -> None:
        self.ids = as_ids(ids, "The network")
        edges = sparse.coo_array(lengths, dtype=np.float64)
        if edges.shape[0] != edges.shape[1] or edges.shape[0] < len(self.ids):
            raise InputError(
                f"A network of {len(self.ids)} nodes needs a square matrix of that size, not {edges.shape}."
            )
        if not (np.isfinite(edges.data) & (edges.data >= 0)).all():
            raise InputError(
                "The network has a negative or missing edge weight, and weights are the lengths of paths. "
                "Turn them into positive lengths, or leave them out."
            )
        real = (edges.row != edges.col) & (edges.data > 0)
        self.lengths = _symmetric(edges.row[real], edges.col[real], edges.data[real], edges.shape[0])

    @classmethod
    def from_edges(
        cls, sources: Sequence[str], targets: Sequence[str], ids: Iterable[object], lengths: Any = 1.0
    ) -> "Network":
        """The network of these edges among `ids`. Of repeated edges the shortest counts."""
        nodes = as_ids(ids, "The network")
        ends = positions(nodes, sources), positions(nodes, targets)
        values = np.broadcast_to(np.asarray(lengths, dtype=np.float64), len(ends[0]))
        return cls(sparse.coo_array((values, ends), shape=(len(nodes), len(nodes))), nodes)

    @classmethod
    def from_networkx(cls, graph: "networkx.Graph") -> "Network":
        """A NetworkX graph, with the attribute ``weight`` as length (1 where it is absent)."""
        edges = list(graph.edges(data="weight", default=1.0))
        sources, targets = ([str(edge[end]) for edge in edges] for end in (0, 1))
        return cls.from_edges(sources, targets, graph.nodes, [edge[2] for edge in edges])

    @property
    def adjacency(self) -> sparse.csr_array:
        """The edge lengths among the entities alone."""
        return self.lengths[: len(self.ids), : len(self.ids)]

    def edges(self) -> pd.DataFrame:
        """Each edge once, as ``source``, ``target`` and ``length``."""
        upper = sparse.triu(self.adjacency, format="csr").tocoo()
        return pd.DataFrame(
            {"source": self.ids[upper.row], "target": self.ids[upper.col], "length": upper.data}
        )

    def to_networkx(self) -> "networkx.Graph":
        """A NetworkX graph, with lengths as the attribute ``weight``."""
        import networkx

        graph = networkx.Graph()
        graph.add_nodes_from(self.ids)
        graph.add_weighted_edges_from(self.edges().itertuples(index=False))
        return graph

    def subset(self, ids: Iterable[str]) -> "Network":
        """The network with only these nodes as entities, in this order, at unchanged distances."""
        chosen = positions(self.ids, ids)
        order = np.concatenate([chosen, np.setdiff1d(np.arange(self.lengths.shape[0]), chosen)])
        return Network(self.lengths[order][:, order], self.ids[chosen])

    def renamed(self, ids: Iterable[object]) -> "Network":
        """The same network with new IDs, given in the order of the old."""
        return Network(self.lengths, ids)

    def __repr__(self) -> str:
        return f"Network({len(self.ids)} nodes, {self.adjacency.nnz // 2} edges)"


def _symmetric(rows: np.ndarray, columns: np.ndarray, lengths: np.ndarray, size: int) -> sparse.csr_array:
    """The matrix with each edge in both directions, at the least length given for it."""
    cells = np.concatenate([rows, columns]).astype(np.int64) * size + np.concatenate([columns, rows])
    distinct, which = np.unique(cells, return_inverse=True)
    least = np.full(len(distinct), np.inf)
    np.minimum.at(least, which, np.tile(lengths, 2))
    ends = tuple(end.astype(np.int32) for end in np.divmod(distinct, size))
    return sparse.csr_array((least, ends), shape=(size, size))
