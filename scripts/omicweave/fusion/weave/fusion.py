"""weave: neighbour graphs propose partitions, Gaussian mixtures refine them, and the results vote."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from omicweave.cluster.ensemble import Ensemble, Vote, draw, rescalings
from omicweave.cluster.silhouette import silhouettes
from omicweave.errors import some
from omicweave.fusion.fit import Fit
from omicweave.fusion.result import MOST_BY_DEFAULT, Fusion, best_count, partial_notes, solution_table
from omicweave.fusion.weave.classifier import Classifier
from omicweave.fusion.weave.joint_space import Reduction
from omicweave.fusion.weave.neighbour_maps import neighbour_maps
from omicweave.geometry.points import on_axes
from omicweave.views.kinds import View

MIXTURE_ENTITIES = 3000
"""The clusters of a larger study are fitted to this many entities."""

# Separations, in standard deviations. The slices of one cloud lie 2.7 (Gaussian) to 3.5 (uniform) apart.
_MORE_THAN_SLICES, _CLEARLY_APART = 4, 6
_UNANIMOUS = 0.8
_FEWEST_MEMBERS = 4
_MOST_UNASKED = 30


def weave(views: Mapping[str, View], *, clusters: Sequence[int] | None, seed: int, scale: bool) -> Fusion:
    """Reduce and weigh the views, and partition the entities for each number of clusters."""
    rng, sharp = np.random.default_rng(seed), Reduction.of(views, scale=scale)
    ids, reduction = sharp.ids, sharp.blurred(rng)
    room = max([MOST_BY_DEFAULT, *(clusters or ())])
    space, points = reduction.join(room)
    # Entities that only views of weight 0 hold all lie at the centre, where they would form a cluster.
    placed = np.flatnonzero(reduction.scores.present @ space.weights)
    pool = placed if len(placed) >= max(clusters or [2]) else np.arange(len(ids))
    rows = pool[draw(len(pool), MIXTURE_ENTITIES, rng)]
    maps = neighbour_maps(reduction.scores.of(rows), space.weights, room)
    ensemble = Ensemble(points[rows], [*maps, *rescalings(points[rows])], rng)
    votes = {count: ensemble.vote(count) for count in clusters} if clusters else _unasked(ensemble, len(rows))
    evidence = None if len(clusters or ()) == 1 else _evidence(votes, np.hstack(maps))
    lead = next(iter(votes)) if evidence is None else best_count(evidence)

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


def _unasked(ensemble: Ensemble, entities: int) -> dict[int, Vote]:
    """The usual numbers of clusters, and higher ones for as long as all clusters stay clearly apart."""
    votes: dict[int, Vote] = {}
    for count in range(2, min(max(entities // _FEWEST_MEMBERS, 2), _MOST_UNASKED) + 1):
        vote = ensemble.vote(count)
        if count > MOST_BY_DEFAULT and vote.separation < _CLEARLY_APART:
            break
        votes[count] = vote
    return votes


def _evidence(votes: Mapping[int, Vote], neighbour_map: np.ndarray) -> pd.DataFrame:
    """Each number's ``score``: its silhouette in the neighbour maps, or -1 if a clear solution rules it out.

    Silhouettes favour even sizes, and would slice a large cluster rather than keep a rare one. So a solution
    whose clusters are all clearly apart yields only to a finer one that is more than slices.
    """
    rows = draw(len(neighbour_map), 1000, np.random.default_rng(0))
    table = pd.DataFrame(
        {
            "silhouette": silhouettes(neighbour_map[rows], [vote.labels[rows] for vote in votes.values()]).mean(axis=1),
            "separation": [vote.separation for vote in votes.values()],
            "agreement": [vote.agreement for vote in votes.values()],
        },
        pd.Index(votes, name="clusters"),
    )
    smallest = np.array([np.bincount(vote.labels).min() for vote in votes.values()])
    is_clear = (table["separation"] > _CLEARLY_APART) & (table["agreement"] > _UNANIMOUS) & (smallest >= _FEWEST_MEMBERS)
    table.insert(0, "score", table["silhouette"].round(9))
    if is_clear.any():
        competes = (table.index >= table.index[is_clear].max()) & (table["separation"] > _MORE_THAN_SLICES)
        table.loc[~competes, "score"] = -1
    return table.reset_index()


def _renumbered(classifier: Classifier, labels: np.ndarray) -> Classifier:
    """Number the clusters from 1 as they appear, and forget any that no entity joined."""
    order = np.searchsorted(classifier.clusters, pd.unique(labels))
    return Classifier(classifier.means[order], classifier.within, np.arange(len(order)) + 1)
