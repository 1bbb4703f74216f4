"""Fuse the views' neighbourhood graphs by diffusion, and cluster the result spectrally."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from omicweave.fusion.result import Fusion, partial_notes
from omicweave.fusion.similarity_graph import IMPUTATION_NOTE, fusion_of_graph, graph_nodes
from omicweave.fusion.snf.diffusion import fuse_affinities
from omicweave.geometry.from_view import geometry_of
from omicweave.views.kinds import View

# Few enough rows that the temporaries stay in cache.
_ROWS_AT_ONCE = 32


def snf(
    views: Mapping[str, View],
    clusters: Sequence[int] | None,
    neighbours: int,
    sigma: float,
    steps: int,
    scale: bool,
) -> Fusion:
    """`neighbours`, `sigma` and `steps` are SNFtool's K, σ and t."""
    ids, places = graph_nodes(views, clusters)
    notes = partial_notes(views, IMPUTATION_NOTE)
    if neighbours >= len(ids):
        neighbours = max(len(ids) // 2, 2)
        notes.append(f"With {len(ids)} entities, each has {neighbours} neighbours.")
    affinities = (
        affinity_of_distances(geometry_of(view, scale=scale).distances(), neighbours, sigma)
        for view in views.values()
    )
    fused = fuse_affinities(affinities, places, neighbours, steps)
    fusion = fusion_of_graph("snf", fused, ids, clusters)
    fusion.similarity = pd.DataFrame(fused, ids, ids, copy=False)
    fusion.notes, fusion.options = notes, {"neighbours": neighbours}
    return fusion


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
