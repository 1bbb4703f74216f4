"""Shortest paths in a network."""

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy.sparse import csgraph

from omicweave.views.network import Network


def path_lengths(network: Network) -> np.ndarray:
    """The square matrix of shortest paths between the entities.

    A pair that no path joins lies one median edge beyond the farthest pair that one does: farther
    than all others, but not so far as to drown them.
    """
    graph, size = network.lengths, len(network.ids)
    edge = float(np.median(graph.data)) if graph.nnz else 1.0
    if (graph.data == edge).all():
        distances = np.full((size, size), np.inf)
        _count_steps(graph.indptr.astype(np.int64), graph.indices.astype(np.uint32), distances)
        distances *= edge
    else:
        distances = np.ascontiguousarray(csgraph.dijkstra(graph, indices=np.arange(size))[:, :size])
    apart = np.isinf(distances)
    if apart.any():
        distances[apart] = 0
        distances[apart] = distances.max() + edge
    return distances


@numba.njit(cache=True, nogil=True)
def _count_steps(offsets: np.ndarray, neighbours: np.ndarray, steps: np.ndarray) -> None:
    """Breadth-first search from 64 sources at a time, each a bit in a word."""
    nodes, size, one = len(offsets) - 1, len(steps), np.uint64(1)
    frontier, touched = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    for first in range(0, size, 64):
        seen, fresh, arriving = (
            np.zeros(nodes, np.uint64),
            np.zeros(nodes, np.uint64),
            np.zeros(nodes, np.uint64),
        )
        reached = min(64, size - first)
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
                    steps[node, first + np.int64(trailing_zeros(bits))] = step
                    bits &= bits - one
            reached = 0
            for node in frontier[:active]:
                for neighbour in neighbours[offsets[node] : offsets[node + 1]]:
                    if not arriving[neighbour]:
                        touched[reached] = neighbour
                        reached += 1
                    arriving[neighbour] |= fresh[node]
            step += 1
