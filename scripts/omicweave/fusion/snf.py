"""Similarity network fusion (Wang et al., 2014), as SNFtool 2.3.1 computes it."""

from collections.abc import Mapping

from omicweave.fusion.coverage import all_entities, partial_notes
from omicweave.fusion.graph_result import choose_clusters, fusion_of_graph
from omicweave.fusion.options import require_count, require_positive
from omicweave.fusion.result import Fusion
from omicweave.fusion.snf_affinity import affinity_of_distances
from omicweave.fusion.snf_diffusion import fuse_affinities
from omicweave.fusion.stand_ins import STAND_IN_NOTE
from omicweave.geometry.from_view import geometry_of
from omicweave.views.kinds import View, ids_of
from omicweave.views.order import positions


def snf(
    views: Mapping[str, View],
    *,
    clusters: int | None,
    seed: int,
    neighbours: int = 20,
    sigma: float = 0.5,
    steps: int = 20,
    scale: bool = True,
) -> Fusion:
    """Fuse the views' neighbourhood graphs by diffusion, and cluster the result spectrally.

    Parameters
    ----------
    views
        Views of any kind, which may cover different entities.
    clusters
        How many to find; ``None`` takes the number with the largest eigengap.
    seed
        Has no effect, since nothing here is random.
    neighbours, sigma, steps
        SNFtool's K, σ and t.
    scale
        Whether to standardise the columns of tables.
    """
    require_count("snf", "neighbours", neighbours, 2)
    require_count("snf", "steps", steps, 0)
    require_positive("snf", "sigma", sigma)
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
    return fusion
