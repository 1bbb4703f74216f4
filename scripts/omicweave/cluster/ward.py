"""Ward's tree of many points without a matrix of their distances, by chains of nearest neighbours.

On 100 axes, which a large consensus has, this takes half the time of fastcluster's ``linkage_vector``.
"""

import numba
import numpy as np

from omicweave.cluster.steps import padded


def ward_linkage(points: np.ndarray) -> np.ndarray:
    """SciPy's linkage matrix of the rows."""
    merges = _merge_centroids(padded(points - points.mean(axis=0, dtype=np.float64)))
    order, size = np.argsort(merges[:, 2], kind="stable"), len(points)
    number = np.concatenate([np.arange(size), size + np.argsort(order)])
    linkage = merges[order]
    linkage[:, :2] = np.sort(number[linkage[:, :2].astype(np.int64)], axis=1)
    return linkage


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _merge_centroids(centroids: np.ndarray) -> np.ndarray:
    """The merges, in the order found, of points as columns. Live clusters overwrite the first columns."""
    axes, size = centroids.shape
    merges = np.zeros((size - 1, 4))
    counts, heights, costs = np.ones(size), np.zeros(size), np.zeros(size + 1)
    names, chain = np.arange(size), np.zeros(size + 1, dtype=np.int64)
    links = 0
    for live in range(size, 1, -1):
        if links == 0:
            chain[0], links = 0, 1
        while True:
            tip = chain[links - 1]
            for other in range(live):
                costs[other] = 0.0
            for axis in range(0, axes, 4):  # four at a time, so that few sums are stored
                a, b, c, d = centroids[axis], centroids[axis + 1], centroids[axis + 2], centroids[axis + 3]
                p, q, r, s = a[tip], b[tip], c[tip], d[tip]
                for other in range(live):
                    half = (a[other] - p) ** 2 + (b[other] - q) ** 2
                    costs[other] += half + ((c[other] - r) ** 2 + (d[other] - s) ** 2)
            count = counts[tip]
            for other in range(live):
                costs[other] *= 2 * count * counts[other] / (count + counts[other])
            costs[tip] = np.inf
            # Preferring the previous link on a tie is what ends every chain.
            nearest = chain[links - 2] if links > 1 else tip
            costs[live], at = -1.0, np.uint64(0)  # the first ends the search
            while True:
                bar = costs[nearest] * (1 - 1e-10)
                while costs[at] >= bar:
                    at += np.uint64(1)
                if at == live:
                    break
                nearest = np.int64(at)
                at += np.uint64(1)
            if links > 1 and nearest == chain[links - 2]:
                break
            chain[links] = nearest
            links += 1
        links -= 2
        kept, freed, last = min(tip, nearest), max(tip, nearest), live - 1
        total, step = counts[kept] + counts[freed], size - live
        heights[kept] = max(np.sqrt(costs[nearest]), heights[kept], heights[freed])
        merges[step, 0], merges[step, 1] = names[kept], names[freed]
        merges[step, 2], merges[step, 3] = heights[kept], total
        for axis in range(axes):
            row = centroids[axis]
            row[kept] += (row[freed] - row[kept]) * counts[freed] / total
            row[freed] = row[last]
        counts[kept], names[kept] = total, size + step
        counts[freed], names[freed], heights[freed] = counts[last], names[last], heights[last]
        for link in range(links):
            if chain[link] == last:
                chain[link] = freed
    return merges
