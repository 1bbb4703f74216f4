"""weave: neighbour graphs propose partitions, Gaussian mixtures refine them, and the results vote."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from omicweave.cluster.ensemble import Ensemble, draw, rescalings
from omicweave.errors import some
from omicweave.fusion.fit import Fit
from omicweave.fusion.result import MOST_BY_DEFAULT, Fusion, leading_count, partial_notes, solution_table
from omicweave.fusion.weave.choice import evidence_for, unasked_votes
from omicweave.fusion.weave.classifier import Classifier
from omicweave.fusion.weave.graphs import diffusion_map, neighbour_graphs
from omicweave.fusion.weave.joint_space import Reduction
from omicweave.geometry.points import on_axes
from omicweave.views.kinds import View

MIXTURE_ENTITIES = 3000
"""The clusters of a larger study are fitted to this many entities."""


def weave(views: Mapping[str, View], *, clusters: Sequence[int] | None, seed: int, scale: bool) -> Fusion:
    """Reduce and weigh the views, and partition the entities for each number of clusters."""
    rng, sharp = np.random.default_rng(seed), Reduction.of(views, scale=scale)
    ids, reduction = sharp.ids, sharp.blurred()
    room = max([MOST_BY_DEFAULT, *(clusters or ())])
    space, points = reduction.join(room)
    # Entities that only views of weight 0 hold all lie at the centre, where they would form a cluster.
    placed = np.flatnonzero(reduction.scores.present @ space.weights)
    pool = placed if len(placed) >= max(clusters or [2]) else np.arange(len(ids))
    rows = pool[draw(len(pool), MIXTURE_ENTITIES, rng)]
    graphs = neighbour_graphs(reduction.scores.of(rows), space.weights)
    maps = [diffusion_map(graph, room) for graph in graphs]
    ensemble = Ensemble(points[rows], [*maps, *rescalings(points[rows])], rng)
    votes = (
        {count: ensemble.vote(count) for count in clusters}
        if clusters
        else unasked_votes(ensemble, len(rows))
    )
    lead, evidence = leading_count(clusters, lambda: evidence_for(votes, graphs))

    projections, present = space.projections(sharp.scores), sharp.scores.present
    classifiers = {count: Classifier.fit(points[rows], vote.labels) for count, vote in votes.items()}
    assigned = {count: own.assign(space, projections, present) for count, own in classifiers.items()}
    solutions = solution_table({count: labels for count, (labels, _) in assigned.items()}, ids)

    weights = pd.Series(space.weights, list(reduction.views), name="weight").reindex(views, fill_value=0.0)
    notes = partial_notes(views, "Each is placed by the views that hold it.")
    if len(ignored := weights.index[weights == 0]):
        notes.append(
            f"The weight of {some(ignored)} is 0: no other view agrees, "
            "and the features look like noise or are too few to tell."
        )
    if blind := len(ids) - len(placed):
        notes.append(f"{blind:,} entities are only in views of weight 0, so their clusters are guesses.")
    if len(rows) < len(pool):
        notes.append(
            f"The clusters were fitted to {len(rows):,} of the entities, and all were then assigned."
        )
    return Fusion(
        "weave",
        solutions,
        lead,
        embedding=on_axes(space.expected_points(projections, present), ids),
        confidence=pd.Series(assigned[lead][1], ids, name="confidence"),
        view_weights=weights.rename_axis("view"),
        evidence=evidence,
        notes=notes,
        learnt=Fit("weave", reduction.axes, space, _renumbered(classifiers[lead], assigned[lead][0])),
    )


def _renumbered(classifier: Classifier, labels: np.ndarray) -> Classifier:
    """Number the clusters from 1 as they appear, and forget any that no entity joined."""
    order = np.searchsorted(classifier.clusters, pd.unique(labels))
    return Classifier(classifier.means[order], classifier.within, np.arange(len(order)) + 1)
