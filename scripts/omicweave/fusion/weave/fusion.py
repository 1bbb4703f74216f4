"""weave: a consensus of Gaussian mixtures in the joint space of the weighted views."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicweave.cluster.ensemble import Ensemble, consensus, draw
from omicweave.cluster.linkage import number_by_appearance
from omicweave.errors import some
from omicweave.fusion.fit import Fit
from omicweave.fusion.result import Fusion, partial_notes
from omicweave.fusion.weave.classifier import Classifier
from omicweave.fusion.weave.joint_space import Reduction
from omicweave.geometry.points import on_axes
from omicweave.views.kinds import View

MOST_WEIGHED = 15
"""The largest number of clusters that is weighed when none is given."""
MIXTURE_ENTITIES = 5000
"""The mixtures of a larger study are fitted to this many entities."""

_STARTS_PER_COUNT = 12
_DEVIATIONS = 3.5
_SLOPES = 3
_HIGHEST_PRICE = 0.25


def weave(views: Mapping[str, View], *, clusters: int | None, seed: int, scale: bool) -> Fusion:
    """Reduce each view, weigh it by its agreement with the others, and cluster in their joint space."""
    reduction = Reduction.of(views, scale=scale)
    ids = reduction.ids
    space, points = reduction.join(clusters or 1)
    # Entities that only views of weight 0 hold all lie at the centre, where they would form a cluster.
    placed = np.flatnonzero(reduction.scores.present @ space.weights)
    pool = placed if len(placed) >= (clusters or 2) else np.arange(len(ids))
    rows = pool[draw(len(pool), MIXTURE_ENTITIES, np.random.default_rng(seed))]
    evidence = None
    if clusters is None:
        evidence = _weigh_counts(points[rows], np.random.default_rng(seed))
        clusters = int(evidence["clusters"][evidence["score"].idxmax()])
    exact = _representative(points[rows], reduction.scores.present[rows][:, space.weights > 0], clusters)
    classifier = Classifier.fit(
        points[rows], consensus(points[rows], clusters, np.random.default_rng(seed), exact)
    )
    labels, confidence = classifier.assign(
        space, space.projections(reduction.scores), reduction.scores.present
    )
    classifier, labels = _renumbered(classifier, labels)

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
        labels=pd.Series(labels, ids, name="cluster"),
        embedding=on_axes(points, ids),
        confidence=pd.Series(confidence, ids, name="confidence"),
        view_weights=weights.rename_axis("view"),
        evidence=evidence,
        notes=notes,
        learnt=Fit("weave", reduction.axes, space, classifier),
    )


def _representative(points: np.ndarray, present: np.ndarray, clusters: int) -> np.ndarray:
    """Marks the entities that have every view, if they can stand for all; otherwise all."""
    complete, everyone = np.asarray(present.all(axis=1)), np.ones(len(points), dtype=bool)
    if complete.all() or complete.sum() < max(len(points) / 2, 4 * clusters):
        return everyone
    # A cluster without complete members would pull the mean of the others aside on some axis.
    apart = points[~complete].mean(axis=0) - points[complete].mean(axis=0)
    by_chance = points.std(axis=0) / np.sqrt(len(points) * complete.var())
    alike = (np.abs(apart) < _DEVIATIONS * by_chance).all()
    return complete if alike else everyone


def _weigh_counts(points: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """The gain in likelihood of each number of clusters, less a price per cluster.

    Real clusters are never quite Gaussian, so the gain goes on rising past the true number. The
    price is a multiple of that late rise (the slope heuristic), and is capped because the rise is
    real when there are many clusters.
    """
    counts = np.arange(2, min(MOST_WEIGHED, max(len(points) // 4, 2)) + 1)
    ensemble = Ensemble(points, counts[-1], rng, _STARTS_PER_COUNT)
    gains = np.array([ensemble.best_gain(count) for count in counts.tolist()])
    late = slice(len(counts) // 2, None)
    slope = np.polyfit(counts[late], gains[late], 1)[0] if len(counts) > 2 else np.inf
    price = min(max(_SLOPES * slope, points.shape[1] / len(points)), _HIGHEST_PRICE)
    return pd.DataFrame({"clusters": counts, "score": gains - price * (counts - 1), "gain": gains})


def _renumbered(classifier: Classifier, labels: np.ndarray) -> tuple[Classifier, np.ndarray]:
    """Number the clusters from 1 as they appear, and forget any that no entity joined."""
    order = np.searchsorted(classifier.clusters, pd.unique(labels))
    renumbered = Classifier(classifier.means[order], classifier.within, np.arange(len(order)) + 1)
    return renumbered, number_by_appearance(labels)
