"""The tables of a study's page, each cut to a size that can be read."""

from collections.abc import Iterator

import pandas as pd

from omicweave.ledger import COUNTED
from omicweave.report import answer_batches, answer_features, answer_outcomes, answer_validation
from omicweave.report.answer_technical import CHECKS, CHECKS_NOTE, checks_shown
from omicweave.report.answer_views import tree_name
from omicweave.report.results import Results
from omicweave.report.table import MOST_ROWS, Table
from omicweave.report.wording import clipped, listed, method_name, quoted

_MOST_PAIRS = 2000


def tables(results: Results) -> list[Table]:
    """Return every table of the page that has rows."""
    parts = [*_fusion(results)] if results.methods else []
    for topic in (answer_batches, answer_features, answer_outcomes, answer_validation):
        parts += topic.tables(results)
    parts += _comparison(results, results.routes[0]) if results.routes else []
    return [part for part in (*parts, *_data(results)) if part.rows]


def _clusters(results: Results) -> Table:
    sizes = results.table(f"fusion/{results.lead}/clusters.tsv", "cluster").drop(columns="tiny")
    note = "Stability is the mean Jaccard index over subsamples. " if "stability" in sizes else ""
    if len(markers := results.of_lead("evaluation/markers.tsv")):
        top = markers.sort_values("t", key=abs, ascending=False, kind="stable").groupby("cluster").head(5)
        named = top["feature"].map(clipped) + top["t"].map(lambda t: " ↑" if t > 0 else " ↓")
        if markers["view"].nunique() > 1:
            named += " (" + top["view"].map(clipped) + ")"
        sizes["top_markers"] = named.groupby(top["cluster"]).agg(", ".join)
        sizes["top_markers"] = sizes["top_markers"].fillna("none of its own")
        note += "An arrow says whether a marker is higher or lower than in every other cluster. "
    note += f"The cluster of each {results.entity}:"
    return Table("clusters", "The clusters one by one", note, "clusters.tsv", sizes.reset_index())


def _fusion(results: Results) -> Iterator[Table]:
    yield _clusters(results)
    if len(judged := results.by_clusters) > 1:
        note = (
            "ARI is the agreement with the clusters of subsamples, PAC the share of ambiguous pairs of "
            f"{results.entities}, and gaps how many pairs of neighbouring clusters have one. The "
            f"clusters of each {results.entity}:"
        )
        judged = judged.assign(gaps=judged["gaps"].astype(str) + " of " + judged["pairs"].astype(str))
        name = f"fusion/{results.lead}/solutions.tsv"
        yield Table(
            "support", "Every number of clusters", note, name, judged.drop(columns="pairs").reset_index()
        )
    if len(pairs := results.gaps):
        note = "The valley is the density between the two, over the lower peak. A gap needs under a third."
        name = f"fusion/{results.lead}/gaps.tsv"
        yield Table("support", "Neighbouring clusters", note, name, pairs.drop(columns="clusters"))
    if len(checks := results.of_lead(CHECKS)):
        yield Table("support", "Technical checks", CHECKS_NOTE, CHECKS, checks_shown(checks))
    if len(assigned := results.of_lead(name := "predictions.tsv")):
        note = "The least confident first. Novelty passes 1 for a sample unlike any that were fitted."
        assigned = assigned.drop(columns="method").sort_values("confidence", kind="stable")
        yield Table("clusters", "New samples", note, name, assigned)
    note = f"Agreement is the adjusted Rand index (ARI) with {method_name(results.lead)}"
    if len(results.labels.columns):
        note += f", and ARI that with {quoted(results.labels.columns[0])}"
    note += ". Picking a method by its score here makes that score optimistic."
    yield Table("methods", "All methods", note, "methods.tsv", results.table("methods.tsv"))
    note = "Adjusted Rand index, normalised mutual information and purity; each is 1 at best."
    yield Table("methods", "Agreement with the labels", note, "ari.tsv", results.table("ari.tsv"))


def _comparison(results: Results, route: str) -> Iterator[Table]:
    groups, weights_file = results.table("view_groups.tsv"), "compare/kernel/weights.tsv"
    note = f"Stability is the mean Jaccard index of a view's group over subsamples of the {results.entities}."
    note += " Group 0 holds the views that agree with no other." * int(not groups["group"].all())
    groups = groups if results.is_published else groups.drop(columns="kernel_group", errors="ignore")
    if len(groups) > MOST_ROWS:
        groups = groups.groupby("group", as_index=False).agg(
            views=("view", "size"), stability=("stability", "mean"), members=("view", listed)
        )
    elif "kernel" in results.routes:
        weights = results.table(weights_file).query("consensus == 'all'")
        groups = groups.merge(weights[["view", "weight"]], on="view")
        note += " The weight is the view's in the combined kernel."
    if len(results.views) > 2:
        yield Table("views", "Groups of views", note, "view_groups.tsv", groups)
    elif "weight" in groups:
        note = "Each view's weight in the combined kernel."
        yield Table("views", "Weights of the views", note, weights_file, groups[["view", "weight"]])
    yield from _agreement(results, route)
    if not results.is_subtyping and len(cuts := results.best_cuts(route)):
        best = cuts.sort_values("ari", ascending=False, kind="stable").groupby("labels").head(6)
        best = best.sort_values("labels", key=results.labels.columns.get_indexer, kind="stable")[
            ["labels", "tree", "clusters", "ari"]
        ]
        best["tree"] = [tree_name(tree, results.groups(route)) for tree in best["tree"]]
        note = "The trees that match each labelling best, each at its best cut."
        yield Table("views", "Trees and labels", note, f"compare/{route}/ari_over_cuts.tsv", best)
    if len(rates := results.table(name := f"compare/{route}/edge_rates.tsv")):
        own = "group_" + rates["view"].map(results.groups(route)).astype(str)
        rates = rates[rates["consensus"] == own].replace({"consensus": "_"}, " ", regex=True)
        note = (
            "Each group's consensus against its own networks: the share of a network's edges that it has "
            "(TPR), of the absent ones that it has (FPR), and of its edges that the network has (TDR)."
        )
        yield Table("views", "Consensus edges", note, name, rates)


def _agreement(results: Results, route: str) -> Iterator[Table]:
    if 0 < len(pairs := results.table(name := f"compare/{route}/pairs.tsv")) <= _MOST_PAIRS:
        note = "The most similar first. Chance is the mean over permutations, and what 5% of them exceed."
        yield Table(
            "views",
            "Pairs of views",
            note,
            name,
            pairs.sort_values("similarity", ascending=False, kind="stable"),
        )
    if results.are_phylogenies:
        splits = results.table(name := f"compare/{route}/consensus/all_splits.tsv")
        note = "In the consensus of all trees, the weakest first. Trees counts those that could show it."
        yield Table(
            "views",
            "Contested splits",
            note,
            name,
            splits.query("support <= 0.5").iloc[::-1].drop(columns="length"),
        )
    if len(edges := results.table(name := f"compare/{route}/particular_edges.tsv")):
        edges = edges.sort_values("strength", key=abs, ascending=False, kind="stable")
        is_first = edges.groupby("group").cumcount() < max(MOST_ROWS // edges["group"].nunique(), 1)
        edges = pd.concat([edges[is_first].sort_values("group", kind="stable"), edges[~is_first]])
        note = "The strongest, with the share of networks that have them, in the group and at most elsewhere."
        yield Table("views", "Edges specific to a group", note, name, edges)
    note = (
        f"A whole view scores 1 less its highest similarity; one {results.entity}, a multiple of the cut-off."
    )
    if results.groups(route).any():
        yield Table("views", "Outliers", note, name := f"compare/{route}/outliers.tsv", results.table(name))


def _dropped(results: Results) -> pd.DataFrame:
    """Sum up ``dropped.tsv``: one row for each reason, with the first items that it concerns."""
    rows = results.table("dropped.tsv").fillna("")
    if rows.empty:
        return rows
    few_views = rows["view"].nunique() <= MOST_ROWS / 2
    keys = ["view"] * few_views + ["what", "action", "reason"]
    columns = {
        "count": ("number", "sum"),
        "examples": ("item", lambda items: listed(map(clipped, items.unique()[:3]))),
    }
    if not few_views:
        columns = {"views": ("view", "nunique")} | columns
    counted = rows["action"] == COUNTED
    rows = rows.assign(
        number=rows["item"].where(counted, "1").astype(int), item=rows["item"].mask(counted, "–")
    )
    summed = rows.groupby(keys, sort=False).agg(**columns).reset_index()
    return summed.assign(
        what=summed["what"].replace("entity", results.entity), reason=summed["reason"].map(results.worded)
    )


def _data(results: Results) -> Iterator[Table]:
    views = results.views.reset_index()[["view", "kind", "entities", "features"]]
    views["features"] = views["features"].where(views["features"] > 0)
    yield Table("data", "Views", "As they were analysed, after preprocessing.", "views.tsv", views)
    if len(groups := results.table(name := "prepared/details/groups.tsv")):
        groups = groups[["view", "group", "samples", "used"]].astype({"group": str})
        groups["used"] = groups["used"].map({True: "yes", False: "no"})
        yield Table("data", "Groups of samples", "Each group that is used gives one view.", name, groups)
    facts = results.table(name := "data/facts.tsv").map(lambda fact: str(fact).removesuffix(".0"))
    yield Table("data", "The source", "What was found in the downloaded files.", name, facts)
    note = "Every item, but for those that are only counted, is listed in"
    yield Table("data", "What was dropped or changed", note, "dropped.tsv", _dropped(results))
    yield Table("record", "Input files", "", "prepared/inputs.tsv", results.table("prepared/inputs.tsv"))
