"""weave: neighbour graphs propose partitions, Gaussian mixtures refine them, and the results vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from omicweave.cluster.ensemble import Ensemble, draw, rescalings
from omicweave.errors import some
from omicweave.fusion.fit import Fit
from omicweave.fusion.result import MOST_BY_DEFAULT, Fusion, leading_count, partial_notes, solution_table
from omicweave.fusion.weave.choice import evidence_for, unasked_votes
from omicweave.fusion.weave.classifier import Classifier
from omicweave.fusion.weave.graphs import diffusion_map, neighbour_graphs
from omicweave.fusion.weave.joint_space import JointSpace, Reduction
from omicweave.geometry.points import on_axes
from omicweave.threads import blas_for
from omicweave.views.align import all_entities
from omicweave.views.kinds import View

MIXTURE_ENTITIES = 3000
"""The clusters of a larger study are fitted to this many entities."""


@dataclass(frozen=True)
class _Groundwork:
    """What all numbers of clusters share."""

    sharp: Reduction
    space: JointSpace
    placed: int
    """How many entities a view of some weight holds."""
    is_drawn: bool
    points: np.ndarray
    """Those to which the clusters are fitted."""
    graphs: list[sparse.csr_array]
    ensemble: Ensemble

    @classmethod
    def of(
        cls, views: Mapping[str, View], clusters: Sequence[int] | None, seed: int, scale: bool
    ) -> "_Groundwork":
        rng, sharp = np.random.default_rng(seed), Reduction.of(views, scale=scale)
        reduction, room = sharp.blurred(), max([MOST_BY_DEFAULT, *(clusters or ())])
        space, points = reduction.join(room)
        # Entities that only views of weight 0 hold all lie at the centre, where they would form a cluster.
        placed = np.flatnonzero(reduction.scores.present @ space.weights)
        pool = placed if len(placed) >= max(clusters or [2]) else np.arange(len(points))
        rows = pool[draw(len(pool), MIXTURE_ENTITIES, rng)]
        graphs = neighbour_graphs(reduction.scores.of(rows), space.weights)
        maps = [diffusion_map(graph, room) for graph in graphs]
        ensemble = Ensemble(points[rows], [*maps, *rescalings(points[rows])], rng)
        return cls(sharp, space, len(placed), len(rows) < len(pool), points[rows], graphs, ensemble)

    @cached_property
    def projections(self) -> np.ndarray:
        return self.space.projections(self.sharp.scores)

    def assign(self, labels: np.ndarray) -> tuple[Classifier, np.ndarray, np.ndarray]:
        """The classifier of a partition of `points`, and by it every entity's cluster and confidence."""
        classifier = Classifier.fit(self.points, labels)
        return classifier, *classifier.assign(self.space, self.projections, self.sharp.scores.present)


def weave_solutions(
    views: Mapping[str, View], *, clusters: Sequence[int], seed: int, scale: bool
) -> pd.DataFrame:
    """Those of `weave`, without the evidence, embedding and fit."""
    shared = _Groundwork.of(views, clusters, seed, scale)
    return solution_table(
        {count: shared.assign(shared.ensemble.labels(count))[1] for count in clusters}, shared.sharp.ids
    )


def weave(views: Mapping[str, View], *, clusters: Sequence[int] | None, seed: int, scale: bool) -> Fusion:
    """Reduce and weigh the views, and partition the entities for each number of clusters."""
    with blas_for(len(all_entities(views))):
        shared = _Groundwork.of(views, clusters, seed, scale)
    reduction, space, ids = shared.sharp, shared.space, shared.sharp.ids
    with threadpool_limits(1):  # more are slower on such small matrices, and might round differently
        votes = (
            {count: shared.ensemble.vote(count) for count in clusters}
            if clusters
            else unasked_votes(shared.ensemble, len(shared.points))
        )
    lead, evidence = leading_count(clusters, lambda: evidence_for(votes, shared.graphs))
    assigned = {count: shared.assign(vote.labels) for count, vote in votes.items()}
    solutions = solution_table({count: labels for count, (_, labels, _) in assigned.items()}, ids)
    classifier, labels, confidence = assigned[lead]

    weights = pd.Series(space.weights, list(reduction.views), name="weight").reindex(views, fill_value=0.0)
    notes = partial_notes(views, "Each is placed by the views that hold it.")
    if len(ignored := weights.index[weights == 0]):
        notes.append(
            f"The weight of {some(ignored)} is 0: no other view agrees, "
            "and the features look like noise or are too few to tell."
        )
    if blind := len(ids) - shared.placed:
        notes.append(f"{blind:,} entities are only in views of weight 0, so their clusters are guesses.")
    if shared.is_drawn:
        notes.append(
            f"The clusters were fitted to {len(shared.points):,} of the entities, and all were then assigned."
        )
    return Fusion(
        "weave",
        solutions,
        lead,
        embedding=on_axes(space.expected_points(shared.projections, reduction.scores.present), ids),
        confidence=pd.Series(confidence, ids, name="confidence"),
        view_weights=weights.rename_axis("view"),
        evidence=evidence,
        notes=notes,
        learnt=Fit("weave", reduction.axes, space, _renumbered(classifier, labels)),
    )


def _renumbered(classifier: Classifier, labels: np.ndarray) -> Classifier:
    """Number the clusters from 1 as they appear, and forget any that no entity joined."""
    order = np.searchsorted(classifier.clusters, pd.unique(labels))
    return Classifier(classifier.means[order], classifier.within, np.arange(len(order)) + 1)
