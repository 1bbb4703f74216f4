"""How the clusters stand to labels, other methods, markers and new samples."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from omicweave.cluster.agreement import adjusted_rand
from omicweave.fusion.registry import SINGLE_VIEWS
from omicweave.report.record import unless_circular
from omicweave.report.results import Results
from omicweave.report.wording import (
    MOST_LABELLINGS,
    Finding,
    agreement,
    count,
    listed,
    method_name,
    named_clusters,
    quoted,
    score,
    single_view,
)

_CLOSE, _FEWEST_MATCHED = 0.85, 5  # the share of a cluster, and of a class, that the two must have in common
_REAL_GAIN = 0.02  # of the adjusted Rand index; less is within what a seed changes


def findings(results: Results) -> Iterator[Finding]:
    """Yield how the lead method's clusters stand against everything else."""
    if not results.methods:
        return
    if len(results.of_lead("ari.tsv").dropna()):
        yield unless_circular(results, "labels", _labels(results))
    elif len(results.table("methods.tsv")) > 1 and len(results.views) > 1:
        yield _others(results)
    if results.views["kind"].eq("table").any():
        yield from _unmarked(results)
    if len(assigned := results.of_lead("predictions.tsv")):
        yield _predictions(assigned)


def _scored(scores: pd.Series) -> str:
    return listed(f"{name} {score(value)}" for name, value in scores.items())


class _Contest(NamedTuple):
    """The lead method against one view, on the entities that both clustered."""

    view: str
    clusters: int
    alone: float
    fused: float
    shared: str | None
    """How many those entities are, unless they are all that either has."""

    @property
    def verdict(self) -> str:
        if agreement(max(self.alone, self.fused)) == "hardly":
            return "made no difference"
        gain = self.fused - self.alone
        return "did about as well" if abs(gain) < _REAL_GAIN else "helped" if gain > 0 else "did worse"

    def __str__(self) -> str:
        shared = f" on {self.shared}, where the fusion has {score(self.fused)}" if self.shared else ""
        return (
            f"best single view, {quoted(self.view)}, reaches {score(self.alone)} with "
            f"{count(self.clusters, 'cluster')}{shared}, so fusing {self.verdict}"
        )


def _hardest_contest(results: Results, labels: str, scores: pd.DataFrame) -> _Contest | None:
    """Against the view that leaves the fusion the least gain; `scores` are the labelling's, by method."""
    fused, contests = results.clusters(results.lead), []
    for method, row in scores.iterrows():
        if not (view := single_view(str(method))) or len(results.views) < 2:
            continue
        contest = _Contest(view, row["clusters"], row["ari"], scores.loc[results.lead, "ari"], None)
        if not len(fused) == results.membership[view].sum() == len(results.membership):
            alone = results.table(f"fusion/{SINGLE_VIEWS}/labels.tsv", "id")
            columns = alone.loc[alone["view"] == view, "cluster"], fused, results.labels[labels]
            shared = pd.concat(columns, axis=1, keys=["alone", "fused", "labels"]).dropna()
            if shared["labels"].nunique() < 2:
                continue
            if not len(shared) == row["entities"] == scores.loc[results.lead, "entities"]:
                own, lead = (adjusted_rand(shared[name], shared["labels"]) for name in ("alone", "fused"))
                contest = contest._replace(
                    alone=own, fused=lead, shared=f"{len(shared):,} shared {results.entities}"
                )
        contests.append(contest)
    return min(contests, key=lambda contest: contest.fused - contest.alone, default=None)


def _labels(results: Results) -> Finding:
    """Judge every labelling alike, in the user's order."""
    table = results.table("ari.tsv", "method").dropna(subset="ari")
    scores = {name: rows for name, rows in table.groupby("labels", sort=False) if results.lead in rows.index}
    own = {name: rows.loc[results.lead, "ari"] for name, rows in scores.items()}
    contests = {name: _hardest_contest(results, name, rows) for name, rows in scores.items()}
    first, *others = scores
    sentences = [
        f"The adjusted Rand index is {score(own[first])}, where 1 is the same classes and 0 is chance.",
        *_close_matches(results.clusters(results.lead), results.labels.get(first, pd.Series())),
    ]
    if contests[first]:
        sentences.append(f"The {contests[first]}.")
    if len(fusions := scores[first]["ari"].reindex(results.methods[1:]).dropna()):
        sentences.append(f"Other fusions: {_scored(fusions.rename(method_name))}.")
    for name in others[: MOST_LABELLINGS - 1]:
        against = f"; the {contests[name]}" if contests[name] else ""
        sentences.append(f"For {quoted(name)} the index is {score(own[name])}{against}.")
    verdicts = Counter(contest.verdict for contest in contests.values() if contest)
    if len(scores) > MOST_LABELLINGS and verdicts:
        tally = listed(f"{verdict} for {number}" for verdict, number in verdicts.items())
        sentences.append(f"Over all {verdicts.total()} labellings, fusing {tally}.")
    return Finding(f"The clusters {agreement(own[first])} match {quoted(first)}", sentences)


def _close_matches(clusters: pd.Series, classes: pd.Series) -> Iterator[str]:
    """Name the clusters that are nearly one class, which a middling index hides."""
    both = pd.crosstab(clusters, classes.reindex(clusters.index))
    sizes, totals = both.sum(axis=1), both.sum()
    matches = [
        f"cluster {cluster} is exactly {quoted(name)}"
        if size == shared == totals[name]
        else f"cluster {cluster} is nearly {quoted(name)} ({shared:,} of that class's {totals[name]:,}, "
        f"and {count(size - shared, 'other')})"
        for (cluster, name), shared in both.stack().items()
        if shared >= max(_FEWEST_MATCHED, _CLOSE * max(size := sizes[cluster], totals[name]))
    ]
    if matches:
        yield f"C{listed(matches, 3)[1:]}."


def _others(results: Results) -> Finding:
    """Without labels, say which methods and single views find the same clusters."""
    alike = results.table("methods.tsv", "method")["agreement"].drop(results.lead).dropna()
    alike = alike.sort_values(ascending=False, kind="stable").rename(method_name)
    sentences = [
        f"By the adjusted Rand index (1 is the same, 0 chance) the nearest are {_scored(alike[:4])}."
    ]
    if len(alike) > 4:
        sentences.append(f"The farthest is {_scored(alike[-1:])}.")
    if agreement(alike.iloc[0]) in ("weakly", "hardly"):
        return Finding("No other method or single view finds these clusters", sentences)
    return Finding(f"The clusters are most like those of {alike.index[0]}", sentences)


def _unmarked(results: Results) -> Iterator[Finding]:
    """Say which clusters have no marker, and which could not be compared with in a view that has some."""
    markers = results.of_lead("evaluation/markers.tsv").reindex(columns=["view", "cluster"])
    sizes = results.of_lead("evaluation/view_separation.tsv")
    unseen = sizes[(sizes["samples"] == 0) & sizes["view"].isin(markers["view"])].groupby("view")["cluster"]
    gaps = listed(f"{quoted(view)} has no member of {named_clusters(numbers)}" for view, numbers in unseen)
    sentences = [f"A view's markers hold only among the clusters in it: {gaps}."] if gaps else []
    if bare := sorted(set(sizes["cluster"]) - set(markers["cluster"])):
        reason = "No feature is clearly higher there, or clearly lower, than in every other cluster."
        yield Finding(f"No marker is found for {named_clusters(bare)}", [reason, *sentences])
    elif sentences:
        yield Finding("Some markers could not be checked against every cluster", sentences)


def _predictions(assigned: pd.DataFrame) -> Finding:
    sizes = assigned["cluster"].dropna().astype(int).value_counts().sort_index()
    warned = assigned.loc[assigned["warning"].notna() & assigned["cluster"].notna(), "id"]
    empty = assigned.loc[assigned["cluster"].isna(), "id"]
    sentences = [
        f"By cluster: {listed(f'{size:,} in cluster {cluster}' for cluster, size in sizes.items())}.",
        f"The median confidence is {score(assigned['confidence'].median())}.",
    ]
    if len(warned):
        sentences.append(f"There is a warning on {len(warned):,} of them: {listed(warned)}.")
    if len(empty):
        sentences.append(f"Too little was measured to assign {listed(empty)}.")
    headline = f"{count(sizes.sum(), 'new sample')} assigned to the clusters"
    return Finding(headline, sentences, caution=len(warned) + len(empty) > 0)
