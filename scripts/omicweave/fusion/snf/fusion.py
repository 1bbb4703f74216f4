"""Fuse the views' neighbourhood graphs by diffusion, and cluster the result spectrally."""

from collections.abc import Mapping

from omicweave.fusion.coverage import all_entities, partial_notes
from omicweave.fusion.graph_clusters import choose_clusters, fusion_of_graph
from omicweave.fusion.imputation import STAND_IN_NOTE
from omicweave.fusion.result import Fusion
from omicweave.fusion.snf.affinity import affinity_of_distances
from omicweave.fusion.snf.diffusion import fuse_affinities
from omicweave.geometry.from_view import geometry_of
from omicweave.views.kinds import View, ids_of
from omicweave.views.order import positions


def snf(
    views: Mapping[str, View],
    *,
    clusters: int | None,
    seed: int,
    neighbours: int,
    sigma: float,
    steps: int,
    scale: bool,
) -> Fusion:
    """Nothing here is random. `neighbours`, `sigma` and `steps` are SNFtool's K, σ and t."""
    ids = all_entities(views, clusters)
    notes = partial_notes(views, ids, STAND_IN_NOTE)
    if neighbours >= len(ids):
        neighbours = max(len(ids) // 2, 2)
        notes.append(f"With {len(ids)} entities, each has {neighbours} neighbours.")
    affinities = (
        affinity_of_distances(geometry_of(view, scale=scale).distances(), neighbours, sigma)
        for view in views.values()
    )
    places = [positions(ids, ids_of(view)) for view in views.values()]
    fused = fuse_affinities(affinities, places, neighbours, steps)
    clusters, evidence = choose_clusters(fused) if clusters is None else (clusters, None)
    fusion = fusion_of_graph("snf", fused, ids, clusters)
    fusion.evidence = evidence
    fusion.notes += notes
    fusion.options["neighbours"] = neighbours
    return fusion
