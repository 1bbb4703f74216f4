"""What the default NGL-F prepares before training: the space to compete in, and where centroids start."""

import numpy as np

from omicweave.geometry.base import Geometry

AXES = 50
"""How many principal axes stand for a view."""

# The depth of the point of projection, as a share of the root mean square radius of the samples.
_DEPTH = 0.5


def points_on_sphere(geometry: Geometry) -> np.ndarray:
    """The view's leading principal coordinates, projected onto the unit sphere from below its centre.

    Directions then count for more than lengths, so that outliers do not each claim a centroid. The added
    coordinate keeps distinct points distinct, which views of one or two axes depend on.
    """
    points = geometry.factor(AXES)
    depth = _DEPTH * np.sqrt(np.square(points).sum(axis=1).mean()) or 1.0
    lifted = np.hstack([points, np.full((len(points), 1), depth)])
    lifted /= np.linalg.norm(lifted, axis=1, keepdims=True)
    return lifted - lifted.mean(axis=0)


def starting_mixtures(
    points: np.ndarray, centroids: int, restarts: int, random: np.random.Generator
) -> np.ndarray:
    """Restarts x centroids x samples: the means of the cells around seeds drawn as in k-means++."""
    size, norms = len(points), np.square(points).sum(axis=1)
    nearest, cells = np.full((restarts, size), np.inf), np.zeros((restarts, size), np.int64)
    odds = np.ones((restarts, size))
    for centroid in range(centroids):
        totals = odds.cumsum(axis=1)
        seeds = (totals < random.random((restarts, 1)) * totals[:, -1:]).sum(axis=1)
        squared = norms[seeds, None] - 2 * points[seeds] @ points.T + norms
        cells[squared < nearest - 1e-12] = centroid
        nearest = np.minimum(nearest, squared)
        odds = np.maximum(nearest, 1e-15)
    members = cells[:, None] == np.arange(centroids)[:, None]
    return members / np.maximum(members.sum(axis=2, keepdims=True), 1)
