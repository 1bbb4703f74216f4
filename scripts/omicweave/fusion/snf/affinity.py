"""SNF's affinity between entities, from their distances."""

import numpy as np

# Few enough rows that the temporaries stay in cache.
_ROWS_AT_ONCE = 32


def affinity_of_distances(distances: np.ndarray, neighbours: int, sigma: float) -> np.ndarray:
    """SNFtool's ``affinityMatrix``: a normal density whose width follows both entities' neighbourhoods."""
    size = len(distances)
    blocks = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, size, _ROWS_AT_ONCE)]
    nearest = min(neighbours, size - 1)
    # An entity's own zero is among the nearest + 1 smallest distances and adds nothing to their sum.
    reach = np.concatenate(
        [np.partition(distances[rows], nearest, axis=1)[:, : nearest + 1].sum(axis=1) for rows in blocks]
    ) / max(nearest, 1)
    # Keeps the width between duplicates above zero, whatever the unit of the distances.
    reach += np.finfo(float).eps * (distances.max() or 1)
    affinity = np.empty((size, size))
    for rows in blocks:
        precision = (3 / sigma) / (np.add.outer(reach[rows], reach) + distances[rows])
        affinity[rows] = np.exp(-0.5 * (distances[rows] * precision) ** 2) * precision / np.sqrt(2 * np.pi)
    return affinity
