"""What each cluster is: its features, mutations and pathways."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from omicweave.evaluate.markers import FEWEST_TO_TEST, MARKER_FDR
from omicweave.evaluate.mutations import FEWEST_MUTATED, LEAST_SHARE
from omicweave.evaluate.pathways import MAX_SIZE, MIN_SIZE
from omicweave.evaluate.running_sum import DRAWS
from omicweave.report.results import Results
from omicweave.report.table import Table
from omicweave.report.wording import Finding, clipped, count, listed, named_clusters, quoted

FEATURES, MUTATIONS, PATHWAYS = (f"evaluation/{name}.tsv" for name in ("features", "mutations", "pathways"))
UNTESTED = "evaluation/pathways_untested.tsv"
LEVEL = 0.05
_SELECTIONS = ("top_variance", "variable_fdr", "listed_features")
_MOST_DESCRIBED = 6
_HEAVY_BURDEN = 2  # times the mutations of the rest
_DESCRIBES = "The clusters were drawn from these same data, so these tests describe and do not confirm."


def findings(results: Results) -> Iterator[Finding]:
    """Yield a sentence on each cluster, and what the gene sets can say."""
    if not results.methods:
        return
    if len(portraits := _portraits(results)):
        sentences = [f"Cluster {cluster} has {text}." for cluster, text in portraits.items()]
        if len(rest := portraits.index[_MOST_DESCRIBED:]) > 1:
            sentences[_MOST_DESCRIBED:] = [f"A table below does the same for {named_clusters(rest)}."]
        caveat = f"High and low are relative to the other clusters. {_DESCRIBES}"
        whose = (
            "Each cluster has"
            if len(portraits) == results.clusters(results.lead).nunique()
            else "Some clusters have"
        )
        yield Finding(f"{whose} distinctive features", [*sentences, *_burden(results), caveat])
    if len(sets := results.of_lead(PATHWAYS)) and not (sets["fdr"] < LEVEL).any():
        number = count(sets["gene_set"].nunique(), "set")
        tested = f"Of {number} tested, none has a false discovery rate below {LEVEL}."
        yield Finding("No gene set stands out in any cluster", [tested, *_universe(results)])
    if len(untested := _untested(results)):
        total = len(untested) + sets["gene_set"].nunique()
        reasons = [
            f"With {reason}: {listed(map(quoted, own))}."
            for reason, own in untested["gene_set"].groupby(untested["reason"], sort=False)
        ]
        verb = "was" if len(untested) == 1 else "were"
        yield Finding(
            f"Of {count(total, 'gene set')}, {len(untested):,} {verb} not tested",
            [*reasons, "Nothing is known of whether these are high or low in any cluster."],
        )


def _untested(results: Results) -> pd.DataFrame:
    """The sets that no view could test, each in the view that has most of its genes."""
    if not len(table := results.table(UNTESTED)):
        return table
    table = table[~table["gene_set"].astype(str).isin(results.table(PATHWAYS)["gene_set"].astype(str))]
    return table.sort_values("size", ascending=False, kind="stable").drop_duplicates("gene_set")


def calls_word(results: Results, view: object) -> str:
    """What a 1 means in a view of 0 and 1."""
    return "mutated" if results.choices("assay").get(view) == "mutations" else "present"


def _passed(results: Results, name: str) -> pd.DataFrame:
    table = results.of_lead(name)
    return table[table["fdr"] < LEVEL] if len(table) else pd.DataFrame(columns=["view", "cluster", "fdr"])


def _portraits(results: Results) -> pd.Series:
    """Cluster -> its strongest gene sets, markers and mutations, in words."""
    parts: dict[int, list[str]] = {}
    for cluster, own in _passed(results, PATHWAYS).groupby("cluster"):
        parts.setdefault(cluster, []).append(_extremes(own, "gene_set", "nes", 2, "gene set"))
    markers, mutations = _passed(results, "evaluation/markers.tsv"), _passed(results, MUTATIONS)
    for cluster, own in markers[~markers["view"].isin(mutations["view"])].groupby("cluster"):
        parts.setdefault(cluster, []).append(_extremes(own, "feature", "t", 3, "marker"))
    for cluster, own in mutations.groupby("cluster"):
        if raised := [
            f"{clipped(row.feature)} {calls_word(results, row.view)} in {row.share:.0%} "
            f"({row.share_rest:.0%} elsewhere)"
            for row in own[own["share"] > own["share_rest"]].nsmallest(2, "p_value").itertuples()
        ]:
            parts.setdefault(cluster, []).append(listed(raised))
    return pd.Series({cluster: "; ".join(parts[cluster]) for cluster in sorted(parts)}, dtype=object)


def _extremes(rows: pd.DataFrame, name: str, by: str, most: int, noun: str) -> str:
    """``high A and low B (markers in “mrna”), high C (marker in “protein”)``."""
    best = rows.sort_values(by, key=abs, ascending=False, kind="stable").drop_duplicates(name).head(most)
    best = best.sort_values(by, key=lambda scores: scores < 0, kind="stable")
    words = best[by].lt(0).map({True: "low ", False: "high "}) + best[name].map(clipped)
    return ", ".join(
        f"{listed(own)} ({noun}{'s' * (len(own) > 1)} in {quoted(view)})"
        for view, own in words.groupby(best["view"], sort=False)
    )


def _burden(results: Results) -> Iterator[str]:
    if not len(tests := results.of_lead(MUTATIONS)):
        return
    genes = tests[[calls_word(results, view) == "mutated" for view in tests["view"]]]
    # The median gene, since a few drivers are no burden.
    typical = genes.groupby("cluster")[["share", "share_rest"]].median()
    is_heavy = typical["share"] > _HEAVY_BURDEN * typical["share_rest"]
    if len(heavy := typical.index[is_heavy & typical.index.isin(_passed(results, MUTATIONS)["cluster"])]):
        yield (
            f"Most genes are mutated more often in {named_clusters(heavy)}, so a single one may only reflect "
            "that burden."
        )


def _universe(results: Results) -> Iterator[str]:
    """Say what limits the meaning of a view's gene sets."""
    views, steps = results.of_lead(PATHWAYS)["view"].unique(), results.table("prepared/details/applied.tsv")
    selected = set(steps.loc[steps["step"].isin(_SELECTIONS), "view"])
    if cut := [quoted(view) for view in views if view in selected]:
        yield (
            f"Only the features that preprocessing kept in {listed(cut)} were ranked: a set is compared with "
            "those, not with the genome, and its other genes do not count."
        )
    if copies := [quoted(view) for view in views if results.choices("assay").get(view) == "copy_number"]:
        yield f"In {listed(copies)}, a set may stand out only because its genes lie together on a chromosome."


def tables(results: Results) -> Iterator[Table]:
    """Yield the page's tables."""
    if not results.methods:
        return
    if len(portraits := _portraits(results)) > _MOST_DESCRIBED + 1:
        frame = portraits.rename_axis("cluster").reset_index(name="has")
        yield Table(
            "features", "What sets each cluster apart", "The markers:", "evaluation/markers.tsv", frame
        )
    if len(sets := _passed(results, PATHWAYS)):
        note = (
            f"Those with a false discovery rate (FDR) below {LEVEL}. A positive normalised enrichment score "
            "(NES) means higher than in the other clusters."
        )
        edges = sets["leading_edge"].astype(str).map(lambda genes: listed(genes.split(";"), 5))
        sets = sets.assign(leading_genes=edges).sort_values("nes", key=abs, ascending=False, kind="stable")
        frame = _in_turns(sets)[["cluster", "view", "gene_set", "nes", "fdr", "size", "leading_genes"]]
        yield Table(
            "features", "Gene sets", " ".join([note, *_universe(results), _DESCRIBES]), PATHWAYS, frame
        )
    if len(untested := results.table(UNTESTED)):
        note = (
            "A view has too few or too many of their genes. That says nothing of whether they are enriched."
        )
        headings = ["View", "Gene set", "Genes", "Measured", "Reason"]
        yield Table("features", "Gene sets that were not tested", note, UNTESTED, untested, headings=headings)
    if len(tests := results.of_lead(MUTATIONS)):
        frame = _in_turns(tests.sort_values("p_value", kind="stable"))
        frame = frame.assign(
            in_the_cluster=_fractions(frame["mutated"], frame["samples"]),
            in_the_rest=_fractions(frame["mutated_rest"], frame["samples_rest"]),
            odds_ratio=[f"{odds:.3g}".replace("inf", "∞") for odds in frame["odds_ratio"]],
        )[["cluster", "view", "feature", "in_the_cluster", "in_the_rest", "odds_ratio", "p_value", "fdr"]]
        words = {calls_word(results, view) for view in tests["view"].unique()}
        title = "Mutations" if words == {"mutated"} else "Features that are present or absent"
        note = f"Fisher's exact test of each cluster against the rest. {_DESCRIBES}"
        yield Table("features", title, note, MUTATIONS, frame)
    if len(features := results.of_lead(FEATURES)):
        frame = _in_turns(features.sort_values("t", key=abs, ascending=False, kind="stable"))
        note = f"Each cluster against the rest, by moderated t, in the preprocessed units. {_DESCRIBES}"
        columns = ["cluster", "view", "feature", "mean", "mean_rest", "t", "fdr"]
        headings = ["Cluster", "View", "Feature", "Mean", "Mean of the rest", "t", "FDR"]
        yield Table("features", "All features", note, FEATURES, frame[columns], most=15, headings=headings)


def _in_turns(table: pd.DataFrame) -> pd.DataFrame:
    """Each cluster's first row, then each one's second, so that the top of a table shows them all."""
    return table.assign(turn=table.groupby("cluster").cumcount()).sort_values(["turn", "cluster"])


def _fractions(parts: pd.Series, wholes: pd.Series) -> list[str]:
    return [f"{part / whole:.0%} ({part:,} of {whole:,})" for part, whole in zip(parts, wholes, strict=True)]


def methods_sentences(results: Results) -> Iterator[str]:
    """Yield what the Methods paragraph says."""
    if not results.views["kind"].eq("table").any():
        return
    yield (
        "A marker had to differ in one direction from every other cluster: we took the largest p-value "
        "of its pairwise moderated t tests (and Fisher's exact tests, for a binary feature), at a false "
        f"discovery rate of {MARKER_FDR}. Against clusters of fewer than {FEWEST_TO_TEST} the direction "
        "sufficed."
    )
    if results.has(FEATURES):
        yield (
            "Every feature was also tested in each cluster against the rest (moderated t; Smyth 2004), and "
            "correlated with the joint axes."
        )
    if len(results.table(MUTATIONS)):
        yield (
            f"Binary features seen in at least {LEAST_SHARE:.0%} of the {results.entities}, and in at least "
            f"{FEWEST_MUTATED}, were tested by Fisher's exact test."
        )
    if len(results.table(PATHWAYS)):
        files = listed(quoted(Path(path).name) for path in results.settings["gene_sets"])
        yield (
            f"Gene sets from {files} with {MIN_SIZE} to {MAX_SIZE} measured genes were scored on the ranking "
            "by moderated t (GSEA; Subramanian et al. 2005). A set's p-value was the larger of two: that of "
            f"its score among {DRAWS:,} random sets of the view's genes, with an extrapolated tail, and that "
            f"of a t test of its mean z-score over the {results.entities}, which allows for correlation "
            "between genes."
        )
        yield from _universe(results)
    if results.has(FEATURES):
        yield (
            "False discovery rates are Benjamini and Hochberg's, within each view and cluster. Tests on the "
            "clustered features describe the clusters and do not confirm them."
        )
