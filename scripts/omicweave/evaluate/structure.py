"""Whether the data hold clusters at all, against one Gaussian cloud with the same covariance."""

from collections.abc import Iterator

import numpy as np

from omicweave.cluster.ensemble import Ensemble, draw, rescalings
from omicweave.fusion.weave.joint_space import Reduction, rows_by_pattern

ROTATIONS = 39
_ENTITIES = 1000
_ROUNDING = 1e-5
_FEWEST_IN_PATTERN = 10


def structure_p_value(reduction: Reduction, clusters: int, seed: int = 0) -> float:
    """The share of random rotations that a mixture of `clusters` fits as well as it fits the data.

    A rotation mixes the entities while keeping every covariance, within and between views. It leaves
    the distribution of a Gaussian cloud as it is, and dissolves clusters.
    """
    # Evening out lengths would bend one elongated cloud into two ends.
    points = reduction.join(2, even=False)[1]
    rng = np.random.default_rng(seed)
    rows = draw(len(points), _ENTITIES, rng)
    points, patterns = points[rows], rows_by_pattern(reduction.scores.present[rows])
    # Entities that lack a view spread less, so they are mixed among themselves.
    groups = [own for own in patterns if len(own) >= _FEWEST_IN_PATTERN]
    if rare := [own for own in patterns if len(own) < _FEWEST_IN_PATTERN]:
        groups.append(np.concatenate(rare))

    def gain(cloud: np.ndarray) -> float:
        return Ensemble(cloud, rescalings(cloud), rng, largest=max(200, clusters)).best_gain(clusters)

    observed, reached, rotated = gain(points), 0, _rotations(points, groups, rng)
    for rotations in range(1, ROTATIONS + 1):
        reached += gain(next(rotated)) >= observed - _ROUNDING
        if reached == 3:  # Besag and Clifford's early stop: the p-value can no longer be small
            return reached / rotations
    return (reached + 1) / (ROTATIONS + 1)


def _rotations(
    points: np.ndarray, groups: list[np.ndarray], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    shapes = []
    for rows in groups:
        centre = points[rows].mean(axis=0)
        _, sizes, axes = np.linalg.svd(points[rows] - centre, full_matrices=False)
        shapes.append((rows, centre, (sizes[:, None] * axes)[: len(rows) - 1]))
    while True:
        rotated = points.copy()
        for rows, centre, axes in shapes:
            noise = rng.standard_normal((len(rows), len(axes)))
            rotated[rows] = centre + np.linalg.qr(noise - noise.mean(axis=0))[0] @ axes
        yield rotated
