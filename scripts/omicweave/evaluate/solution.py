"""The clusters for one number, judged against those of subsamples."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicweave.cluster.agreement import rand_of_counts
from omicweave.cluster.ensemble import draw
from omicweave.cluster.mixture import one_hot
from omicweave.evaluate.effort import is_large
from omicweave.evaluate.gaps import Rerun, Split, gaps_between
from omicweave.evaluate.structure import structure_p_value
from omicweave.evaluate.subsamples import among
from omicweave.fusion.result import Origin
from omicweave.fusion.weave.classifier import Classifier
from omicweave.fusion.weave.joint_space import Reduction
from omicweave.fusion.weave.view_axes import FEW_ENTITIES
from omicweave.views.kinds import View
from omicweave.views.tree import Tree

REPRODUCIBLE = 0.75
"""A solution is reproducible if its mean ARI with subsamples, and each cluster's Jaccard, reach this."""

_SIGNIFICANT = 0.05
_CONSENSUS_ENTITIES, _MOST_JUDGES = 1000, 5000


@dataclass(frozen=True)
class Cloud:
    """The entities as points, on which the solutions of any method are judged alike."""

    points: np.ndarray
    evidence: Reduction | None
    """The views other than trees, since even a tree of noise is made of clusters."""
    evidence_points: np.ndarray
    judges: np.ndarray
    """The rows that those views place."""
    shown: np.ndarray
    """The rows of the consensus matrices."""
    is_blind: bool
    """Whether finding nothing would say nothing: trees may hold the clusters, or the entities are too few."""

    @classmethod
    def of(cls, origin: Origin, ids: pd.Index, rng: np.random.Generator) -> "Cloud":
        def placed(views: Mapping[str, View]) -> tuple[Reduction, np.ndarray, np.ndarray]:
            reduction = Reduction.of(views, scale=origin.options.get("scale", True)).blurred()
            # Evening out lengths would bend one elongated cloud into two ends.
            space, points = reduction.join(origin.solutions.columns.max(), even=False)
            rows = reduction.ids.get_indexer(ids)
            is_placed = (rows >= 0) & (reduction.scores.present @ space.weights > 0)[rows]
            return reduction, points[rows] * is_placed[:, None], np.flatnonzero(is_placed)

        views = among(origin.views, ids) or origin.views
        reduction, points, judges = placed(views)
        others = {name: views[name] for name in reduction.views if not isinstance(views[name], Tree)}
        evidence, evidence_points = reduction if others else None, points
        if has_trees := len(others) < len(reduction.views):
            evidence, evidence_points, judges = placed(others) if others else (None, points, judges[:0])
        judges, shown = judges[draw(len(judges), _MOST_JUDGES, rng)], draw(len(ids), _CONSENSUS_ENTITIES, rng)
        return cls(points, evidence, evidence_points, judges, shown, has_trees or len(ids) <= FEW_ENTITIES)

    def structure_p_value(self, clusters: int, seed: int) -> float:
        """Against one Gaussian; NaN where that says nothing."""
        if self.evidence is None:
            return np.nan
        p_value = structure_p_value(self.evidence, min(max(clusters, 2), len(self.evidence.ids)), seed)
        return np.nan if self.is_blind and p_value >= _SIGNIFICANT else p_value


@dataclass(frozen=True)
class Solution:
    """The clusters for one number, beside those of the subsamples."""

    codes: np.ndarray
    names: pd.Index
    reruns: list[Rerun]
    cloud: Cloud
    ari: float
    gaps: pd.DataFrame
    positions: pd.DataFrame

    @classmethod
    def of(cls, labels: pd.Series, splits: list[Split], runs: list[np.ndarray], cloud: Cloud) -> "Solution":
        codes, names = pd.factorize(labels, sort=True)
        reruns, indices = [], []
        for split, again in zip(splits, runs, strict=True):
            shared = one_hot(codes[split.rows], len(names)) @ one_hot(again, again.max() + 1).T
            union = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
            reruns.append(Rerun(split, again, shared / np.maximum(union, 1)))
            indices.append(rand_of_counts(shared))
        gaps, along = gaps_between(cloud.evidence_points, codes, reruns, cloud.judges)
        if cloud.is_blind:
            gaps.loc[gaps["parted"] != "gap", "parted"] = "untested"
        for table in (gaps, along):
            table[["first", "second"]] = names.to_numpy()[table[["first", "second"]].to_numpy(dtype=int)]
        return cls(codes, names, reruns, cloud, float(np.mean(indices)), gaps, along)

    def summary(self, structure_p_value: float) -> dict[str, object]:
        """The verdict, and the numbers behind it."""
        parted = self.gaps["parted"]
        # Real clusters keep the ARI high even if one of them is split at random.
        is_reproducible = min(self.ari, self.jaccard().min()) >= REPRODUCIBLE
        if parted.empty or (not is_reproducible and structure_p_value >= _SIGNIFICANT):
            verdict = "no structure"
        elif not is_reproducible:
            verdict = "unstable"
        elif (parted == "gap").all():
            verdict = "stable"
        else:
            verdict = "continuum" if (parted == "no gap").any() else "untested"
        counts = {
            "gaps": (parted == "gap").sum(),
            "pairs": len(parted),
            "smallest": np.bincount(self.codes).min(),
        }
        return {"verdict": verdict, "ari": self.ari} | counts

    def jaccard(self) -> pd.Series:
        """Each cluster's mean Jaccard index with its best match, in the subsamples that hold some of it."""
        best = pd.DataFrame([rerun.jaccard.max(axis=1) for rerun in self.reruns], columns=self.names)
        return best[best > 0].mean().rename("stability").rename_axis("cluster")

    def loyalty(self) -> np.ndarray:
        """How often each entity stayed with its cluster."""
        stayed, judged = np.zeros((2, len(self.codes)))
        for rerun in self.reruns:
            rows, again = self._extended(rerun, np.arange(len(self.codes)))
            stayed[rows] += rerun.jaccard.argmax(axis=1)[self.codes[rows]] == again
            judged[rows] += 1
        return stayed / np.where(judged > 0, judged, np.nan)

    def consensus(self) -> np.ndarray:
        """For each two entities, the share of the subsamples with both that put them together."""
        members = []
        for rerun in self.reruns:
            rows, again = self._extended(rerun, self.cloud.shown)
            members.append(np.zeros((len(self.cloud.shown), rerun.labels.max() + 1), np.float32))
            members[-1][rows, again] = 1
        together, drawn = np.hstack(members), np.stack([own.sum(axis=1) for own in members], axis=1)
        with np.errstate(invalid="ignore"):
            return together @ together.T / (drawn @ drawn.T)

    def _extended(self, rerun: Rerun, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places in `wanted` that a subsample labels, and their labels. A large study has all."""
        if is_large(len(self.codes)):
            classifier = Classifier.imitating(self.cloud.points[rerun.split.rows], rerun.labels)
            return np.arange(len(wanted)), classifier.likeliest(self.cloud.points[wanted])
        _, places, own = np.intersect1d(wanted, rerun.split.rows, assume_unique=True, return_indices=True)
        return places, rerun.labels[own]
