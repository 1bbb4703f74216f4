"""Shortest paths in a network."""

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy import sparse
from scipy.sparse import csgraph

from omicweave.threads import spreading
from omicweave.views.network import Network

_WORD = 64


def path_lengths(network: Network) -> np.ndarray:
    """The square matrix of shortest paths between the entities.

    A pair that no path joins lies one median edge beyond the farthest pair that one does: farther
    than all others, but not so far as to drown them.
    """
    graph, size = network.lengths, len(network.ids)
    edge = float(np.median(graph.data)) if graph.nnz else 1.0
    if (graph.data == edge).all():
        return _unweighted(graph, size, edge)
    distances = np.ascontiguousarray(csgraph.dijkstra(graph, indices=np.arange(size))[:, :size])
    apart = np.isinf(distances)
    if apart.any():
        distances[apart] = 0
        distances[apart] = distances.max() + edge
    return distances


def _unweighted(graph: sparse.csr_array, size: int, edge: float) -> np.ndarray:
    offsets, neighbours = graph.indptr.astype(np.int64), graph.indices.astype(np.uint32)
    distances, firsts = np.empty((size, size)), range(0, size, _WORD)

    def search(first: int) -> tuple[int, bool]:
        steps = np.full((size, min(_WORD, size - first)), -1, np.int32)
        _count_steps(offsets, neighbours, first, steps)
        np.multiply(steps, edge, out=distances[:, first : first + _WORD])
        return steps.max(), steps.min() < 0

    with spreading() as spread:
        farthest, are_apart = np.max(spread(search, firsts), axis=0)
    if are_apart:
        distances[distances < 0] = farthest * edge + edge
    return distances


@numba.njit(cache=True, nogil=True)
def _count_steps(offsets: np.ndarray, neighbours: np.ndarray, first: int, steps: np.ndarray) -> None:
    """Breadth-first search from the `first` source and the next few at once, each a bit in a word."""
    nodes, size, one = len(offsets) - 1, len(steps), np.uint64(1)
    frontier, touched = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    seen, fresh = np.zeros(nodes, np.uint64), np.zeros(nodes, np.uint64)
    arriving = np.zeros(nodes, np.uint64)
    reached = steps.shape[1]
    for bit in range(reached):
        touched[bit] = first + bit
        arriving[first + bit] = one << np.uint64(bit)
    step = 0
    while reached:
        active = 0
        for node in touched[:reached]:
            bits = arriving[node] & ~seen[node]
            arriving[node] = 0
            if bits:
                seen[node] |= bits
                fresh[node], frontier[active] = bits, node
                active += 1
            while bits and node < size:
                steps[node, trailing_zeros(bits)] = step
                bits &= bits - one
        reached = 0
        for node in frontier[:active]:
            for neighbour in neighbours[offsets[node] : offsets[node + 1]]:
                if not arriving[neighbour]:
                    touched[reached] = neighbour
                    reached += 1
                arriving[neighbour] |= fresh[node]
        step += 1
