"""Whether a fusion's clusters hold: whether subsamples find them again, and whether gaps part them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from omicweave.cluster.agreement import adjusted_rand
from omicweave.cluster.ensemble import draw
from omicweave.cluster.mixture import one_hot
from omicweave.errors import InputError
from omicweave.evaluate.gaps import Repeat, gaps_between
from omicweave.evaluate.silhouette import silhouettes
from omicweave.evaluate.structure import structure_p_value
from omicweave.fusion.registry import method_named
from omicweave.fusion.result import Fusion, Origin
from omicweave.fusion.threads import in_turn, spreading
from omicweave.fusion.weave.classifier import Classifier
from omicweave.fusion.weave.joint_space import Reduction
from omicweave.fusion.weave.view_axes import FEW_ENTITIES
from omicweave.schema import check
from omicweave.views.checks import MIN_ENTITIES
from omicweave.views.kinds import View, ids_of, subset
from omicweave.views.order import positions
from omicweave.views.repeats import originals
from omicweave.views.tree import Tree

FOLDS = 5
LARGEST_SUBSAMPLE = 2000
REPRODUCIBLE = 0.75
"""A solution is reproducible if its mean ARI with subsamples, and each cluster's Jaccard, reach this."""

_SIGNIFICANT = 0.05
_AMBIGUOUS = (0.1, 0.9)
_MOST_THREADS = 4  # each holds a subsample
_CONSENSUS_ENTITIES, _MOST_JUDGES = 1000, 5000


@dataclass(frozen=True, repr=False, eq=False)
class Stability:
    """How well each solution of a fusion holds. Fields without a number of clusters are of the leading one.

    Examples
    --------
    >>> import numpy as np, pandas as pd, omicweave as ow
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal([[0], [4]] * 20, size=(40, 5)))
    >>> found = ow.stability(ow.fuse({"mrna": mrna}, clusters=[2, 3]))
    >>> found.by_clusters["verdict"].eq("stable").to_dict(), found.clusters.to_dict()
    ({2: True, 3: False}, {1: 1.0, 2: 1.0})
    """

    verdict: str
    """"stable", "continuum", "unstable", "no structure" or "untested"."""
    ari: float
    """The mean adjusted Rand index with the clusters of a subsample."""
    clusters: pd.Series
    """Cluster -> its mean Jaccard index with the most similar cluster of a subsample."""
    entities: pd.Series
    """Entity -> how often it stayed with its cluster; NaN if it was never drawn."""
    silhouettes: pd.Series
    """Entity -> its silhouette in the joint space of the views."""
    by_clusters: pd.DataFrame
    """By number of clusters: ``verdict``, ``ari``, ``pac``, ``silhouette``, ``gaps`` among ``pairs``."""
    gaps: pd.DataFrame
    """For each number of ``clusters`` and each pair of neighbouring ones, whether a gap parts them."""
    positions: pd.DataFrame
    """Where left-out entities lie between the ``first`` (at 0) and ``second`` (at 1) of each such pair."""
    consensus: dict[int, pd.DataFrame]
    """Number of clusters -> how often two entities were clustered together, for at most 1,000 of them."""
    subsamples: int
    structure_p_value: float
    """Against the hypothesis that the entities form one Gaussian cloud; NaN if that cannot be tested."""

    def __repr__(self) -> str:
        return f"Stability({len(self.clusters)} clusters: {self.verdict}, ARI {self.ari:.2f})"


def stability(fusion: Fusion, subsamples: int = 20, seed: int = 0) -> Stability:
    """Run the fusion's method afresh on subsamples of 80% of the entities, or of 2,000 if that is fewer.

    The result has the fusion's own index.

    Examples
    --------
    >>> import numpy as np, pandas as pd, omicweave as ow
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal([[0], [4]] * 20, size=(40, 5)))
    >>> ow.stability(ow.fuse({"mrna": mrna}, clusters=2), subsamples=5).verdict
    'stable'
    """
    check(subsamples, {"type": "integer", "minimum": 1}, "subsamples", source="the call")
    origin, rng = fusion.require_origin(), np.random.default_rng(seed)
    # A sample that is there twice would confirm itself, so each is judged through its first copy.
    first_copy = originals(origin.views).reindex(origin.solutions.index)
    first_copy = first_copy.where(first_copy.isin(first_copy.index), first_copy.index)
    ids = first_copy.index[first_copy == first_copy.index]
    callers = pd.Series(fusion.labels.index.to_flat_index(), map(str, fusion.labels.index))
    study = _Study.of(origin, ids, rng)
    runs = _runs(fusion.method, origin, ids, subsamples, rng)
    solutions = {
        count: _Solution.of(labels[ids], [(rows, again[count]) for rows, again in runs], study)
        for count, labels in origin.solutions.items()
    }
    lead = solutions[fusion.lead]
    p_value = study.structure_p_value(len(lead.names), seed)
    widths = silhouettes(study.points, [solution.codes for solution in solutions.values()])
    shown = callers[ids[study.shown]].to_numpy()
    consensus = {count: pd.DataFrame(own.consensus(), shown, shown) for count, own in solutions.items()}
    by_clusters = pd.DataFrame(
        [own.summary(p_value) | {"pac": _pac(consensus[count])} for count, own in solutions.items()],
        pd.Index(solutions, name="clusters"),
    ).assign(silhouette=widths.mean(axis=1))
    # A method that could not form so many clusters has given no such solution.
    by_clusters.loc[
        [count for count, own in solutions.items() if len(own.names) < count != fusion.lead], "verdict"
    ] = "unstable"
    if by_clusters["verdict"].eq("stable").any():
        by_clusters["verdict"] = by_clusters["verdict"].replace("no structure", "unstable")

    def by_entity(values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values[positions(ids, first_copy[callers.index])], fusion.labels.index, name=name)

    return Stability(
        verdict=by_clusters["verdict"][fusion.lead],
        ari=lead.ari,
        clusters=lead.jaccard(),
        entities=by_entity(lead.loyalty(), "stability"),
        silhouettes=by_entity(widths[list(solutions).index(fusion.lead)], "silhouette"),
        by_clusters=by_clusters[["verdict", "ari", "pac", "silhouette", "gaps", "pairs", "smallest"]],
        gaps=pd.concat(
            {count: own.gaps for count, own in solutions.items() if len(own.gaps) or own is lead},
            names=["clusters"],
        )
        .droplevel(1)
        .reset_index(),
        positions=lead.positions.drop(columns="row").set_index(
            pd.Index(callers[ids[lead.positions["row"]]], name="id")
        ),
        consensus=consensus,
        subsamples=subsamples,
        structure_p_value=p_value,
    )


def is_large(entities: int) -> bool:
    """Whether a subsample is capped, so that most entities may never be drawn."""
    return entities * (FOLDS - 1) / FOLDS > LARGEST_SUBSAMPLE


def _runs(
    method: str, origin: Origin, ids: pd.Index, count: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, dict[int, np.ndarray]]]:
    """Each subsample's rows, and its labels for each number of clusters."""
    draws = list(_subsamples(len(ids), count, origin.solutions.columns.max(), rng))
    jobs = zip(draws, rng.integers(2**31, size=count).tolist(), strict=True)

    def run(job: tuple[np.ndarray, int]) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        return job[0], _cluster_afresh(method, origin, ids[job[0]], job[1])

    if method_named(method).can_use_gpu:  # it sets the threads, or has the card, for itself
        return in_turn(run, jobs)
    with spreading(most=_MOST_THREADS) as spread, threadpool_limits(1):
        return spread(run, jobs)


def _subsamples(entities: int, count: int, clusters: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The rows of each. Five in a row leave each entity out once, so that all get to judge the gaps."""
    for number in range(count):
        if is_large(entities):
            yield draw(entities, LARGEST_SUBSAMPLE, rng)
            continue
        if number % FOLDS == 0:
            folds = np.array_split(rng.permutation(entities), FOLDS)
        spare = max(entities - max(MIN_ENTITIES, clusters + 1), 0)
        yield np.setdiff1d(np.arange(entities), folds[number % FOLDS][:spare])


def _among(views: Mapping[str, View], ids: pd.Index) -> dict[str, View]:
    held = {name: ids[ids_of(view).get_indexer(ids) >= 0] for name, view in views.items()}
    return {name: subset(views[name], own) for name, own in held.items() if len(own) >= MIN_ENTITIES}


def _cluster_afresh(method: str, origin: Origin, ids: pd.Index, seed: int) -> dict[int, np.ndarray]:
    """The method's labels for these entities alone, from 0, for each number of clusters."""
    counts = origin.solutions.columns
    try:
        possible = counts[counts <= len(ids) - (len(counts) > 1)].tolist() or [1]
        found = (
            method_named(method)
            .run(_among(origin.views, ids), clusters=possible, seed=seed, **origin.options)
            .solutions
        )
    except InputError:  # nothing varies in this subsample, so it has no clusters
        found = pd.DataFrame()
    found = found.reindex(index=ids, columns=counts, fill_value=0)
    return {count: pd.factorize(labels)[0] for count, labels in found.items()}


def _pac(consensus: pd.DataFrame) -> float:
    """The proportion of ambiguously clustered pairs (Senbabaoglu et al., 2014)."""
    shares = consensus.to_numpy()[~np.tri(len(consensus), dtype=bool)]
    return float(
        ((shares > _AMBIGUOUS[0]) & (shares < _AMBIGUOUS[1])).sum() / max(np.isfinite(shares).sum(), 1)
    )


@dataclass(frozen=True)
class _Study:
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
    def of(cls, origin: Origin, ids: pd.Index, rng: np.random.Generator) -> "_Study":
        def placed(views: Mapping[str, View]) -> tuple[Reduction, np.ndarray, np.ndarray]:
            reduction = Reduction.of(views, scale=origin.options.get("scale", True)).blurred()
            # Evening out lengths would bend one elongated cloud into two ends.
            space, points = reduction.join(origin.solutions.columns.max(), even=False)
            rows = reduction.ids.get_indexer(ids)
            is_placed = (rows >= 0) & (reduction.scores.present @ space.weights > 0)[rows]
            return reduction, points[rows] * is_placed[:, None], np.flatnonzero(is_placed)

        views = _among(origin.views, ids) or origin.views
        reduction, points, judges = placed(views)
        others = {name: views[name] for name in reduction.views if not isinstance(views[name], Tree)}
        evidence, evidence_points = reduction if others else None, points
        if has_trees := len(others) < len(reduction.views):
            evidence, evidence_points, judges = placed(others) if others else (None, points, judges[:0])
        judges, shown = judges[draw(len(judges), _MOST_JUDGES, rng)], draw(len(ids), _CONSENSUS_ENTITIES, rng)
        return cls(points, evidence, evidence_points, judges, shown, has_trees or len(ids) <= FEW_ENTITIES)

    def structure_p_value(self, clusters: int, seed: int) -> float:
        if self.evidence is None:
            return np.nan
        p_value = structure_p_value(self.evidence, min(max(clusters, 2), len(self.evidence.ids)), seed)
        return np.nan if self.is_blind and p_value >= _SIGNIFICANT else p_value


@dataclass(frozen=True)
class _Solution:
    """The clusters for one number, beside those of the subsamples."""

    codes: np.ndarray
    names: pd.Index
    repeats: list[Repeat]
    study: _Study
    ari: float
    gaps: pd.DataFrame
    positions: pd.DataFrame

    @classmethod
    def of(cls, labels: pd.Series, runs: list[tuple[np.ndarray, np.ndarray]], study: _Study) -> "_Solution":
        codes, names = pd.factorize(labels, sort=True)
        repeats = []
        for rows, again in runs:
            shared = one_hot(codes[rows], len(names)) @ one_hot(again, again.max() + 1).T
            union = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
            repeats.append(Repeat(rows, again, shared / np.maximum(union, 1)))
        ari = float(np.mean([adjusted_rand(codes[rows], again) for rows, again in runs]))
        gaps, along = gaps_between(study.evidence_points, codes, repeats, study.judges)
        if study.is_blind:
            gaps.loc[gaps["parted"] != "gap", "parted"] = "untested"
        for table in (gaps, along):
            table[["first", "second"]] = names.to_numpy()[table[["first", "second"]].to_numpy(dtype=int)]
        return cls(codes, names, repeats, study, ari, gaps, along)

    def summary(self, structure_p_value: float) -> dict[str, object]:
        parted = self.gaps["parted"]
        # Real clusters keep the ARI high even if one of them is split at random.
        is_reproducible = min(self.ari, self.jaccard().min()) >= REPRODUCIBLE
        if parted.empty or (not is_reproducible and structure_p_value >= _SIGNIFICANT):
            verdict = "no structure"
        elif not is_reproducible:
            verdict = "unstable"
        else:
            verdict = (
                "stable"
                if (parted == "gap").all()
                else "continuum"
                if (parted == "no gap").any()
                else "untested"
            )
        counts = {
            "gaps": (parted == "gap").sum(),
            "pairs": len(parted),
            "smallest": np.bincount(self.codes).min(),
        }
        return {"verdict": verdict, "ari": self.ari} | counts

    def jaccard(self) -> pd.Series:
        best = pd.DataFrame([repeat.jaccard.max(axis=1) for repeat in self.repeats], columns=self.names)
        return best[best > 0].mean().rename("stability").rename_axis("cluster")

    def loyalty(self) -> np.ndarray:
        """How often each entity stayed with its cluster."""
        stayed, judged = np.zeros((2, len(self.codes)))
        for repeat in self.repeats:
            rows, again = self._extended(repeat, np.arange(len(self.codes)))
            stayed[rows] += repeat.jaccard.argmax(axis=1)[self.codes[rows]] == again
            judged[rows] += 1
        return stayed / np.where(judged > 0, judged, np.nan)

    def consensus(self) -> np.ndarray:
        """For each two entities, the share of the subsamples with both that put them together."""
        members = []
        for repeat in self.repeats:
            rows, again = self._extended(repeat, self.study.shown)
            members.append(np.zeros((len(self.study.shown), repeat.labels.max() + 1), np.float32))
            members[-1][rows, again] = 1
        together, drawn = np.hstack(members), np.stack([own.sum(axis=1) for own in members], axis=1)
        with np.errstate(invalid="ignore"):
            return together @ together.T / (drawn @ drawn.T)

    def _extended(self, repeat: Repeat, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places in `wanted` that a subsample labels, and their labels. A large study has all."""
        if is_large(len(self.codes)):
            classifier = Classifier.imitating(self.study.points[repeat.rows], repeat.labels)
            return np.arange(len(wanted)), classifier.likeliest(self.study.points[wanted])
        _, places, own = np.intersect1d(wanted, repeat.rows, assume_unique=True, return_indices=True)
        return places, repeat.labels[own]
