"""The tables of a study's page, each cut to a size that can be read."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from omicweave.report.answer_views import best_cuts, tree_name
from omicweave.report.results import Results
from omicweave.report.wording import clipped, listed, method_name, p_value, quoted, score

MOST_ROWS = 30
_LONGEST_CELL = 400
_HEADINGS = {
    "ari": "ARI",
    "nmi": "NMI",
    "tpr": "TPR",
    "fpr": "FPR",
    "tdr": "TDR",
    "id": "ID",
    "sha256": "SHA-256",
    "p_value": "p",
    "adjusted_p_value": "Adjusted p",
    "survival_p_value": "Survival p",
}
_COUNTS = {
    *("cluster", "clusters", "group", "kernel_group", "size", "count", "bytes"),
    *("entities", "features", "samples", "views"),
}


@dataclass(frozen=True)
class Table:
    """Rows of text for the page."""

    section: str
    title: str
    note: str
    file: str
    """Where the whole table is, within the study's folder."""
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    total: int


def _cell(name: str, value: object) -> str:
    if pd.isna(value):
        return "–"
    if name == "method":
        return method_name(str(value))
    if isinstance(value, int | float) and name in _COUNTS:
        return f"{value:,.0f}"
    if isinstance(value, int | float):
        return (
            p_value(value)
            if name.endswith("p_value")
            else f"{value:.3f}"
            if name == "weight"
            else score(value)
        )
    return clipped(value, _LONGEST_CELL)


def table(section: str, title: str, note: str, file: str, frame: pd.DataFrame) -> Table:
    """Format the first rows of a frame, without the columns that are empty."""
    frame = frame.dropna(axis=1, how="all")
    names = list(frame.columns)
    rows = [list(map(_cell, names, row)) for row in frame.head(MOST_ROWS).itertuples(index=False)]
    headings = [_HEADINGS.get(name, name.replace("_", " ").capitalize()) for name in names]
    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]
    return Table(section, title, note, file, headings, numeric, rows, len(frame))


def tables(results: Results) -> list[Table]:
    """Return every table of the page that has rows."""
    parts = [*(_fusion(results) if results.methods else ()), *_comparison(results), *_data(results)]
    return [part for part in parts if part.rows]


def _fusion(results: Results) -> Iterator[Table]:
    sizes = results.table(f"fusion/{results.lead}/clusters.tsv", "cluster").drop(columns="tiny")
    if len(markers := results.of_lead("evaluation/markers.tsv")):
        top = (
            markers.loc[markers["t"].abs().sort_values(ascending=False, kind="stable").index]
            .groupby("cluster")
            .head(5)
        )
        named = top["feature"].map(clipped) + top["t"].map(lambda t: " ↑" if t > 0 else " ↓")
        if markers["view"].nunique() > 1:
            named += " (" + top["view"].map(clipped) + ")"
        sizes["top_markers"] = named.groupby(top["cluster"]).agg(", ".join)
    note = "Stability is the mean Jaccard index over subsamples. " * ("stability" in sizes)
    note += "An arrow says whether a marker is higher or lower than in the other clusters. " * (
        len(markers) > 0
    )
    yield table(
        "clusters",
        "The clusters one by one",
        f"{note}Each entity's cluster:",
        "clusters.tsv",
        sizes.reset_index(),
    )
    if "predict" in results.settings and len(assigned := results.of_lead("predictions.tsv")):
        note = "The least confident first. Novelty passes 1 for a sample unlike any that were fitted."
        assigned = assigned.drop(columns="method").sort_values("confidence", kind="stable")
        yield table("clusters", "New samples", note, "predictions.tsv", assigned)
    if len(tests := results.of_lead("evaluation/clinical.tsv")):
        tests = tests[["variable", "test", "samples", "effect", "p_value", "adjusted_p_value"]]
        note = "Tests of each variable against the clusters; the effect runs from 0 to 1."
        yield table(
            "outcome",
            "Clinical variables",
            note,
            "evaluation/clinical.tsv",
            tests.sort_values("p_value", kind="stable"),
        )
    note = f"Agreement is the adjusted Rand index (ARI) with {method_name(results.lead)}"
    note += f", and ARI that with {listed(map(quoted, results.labels.columns[:1]))}" * (
        len(results.labels.columns) > 0
    )
    note += ". Picking a method by its score here makes that score optimistic."
    yield table("methods", "All methods", note, "methods.tsv", results.table("methods.tsv"))
    note = "Adjusted Rand index, normalised mutual information and purity; each is 1 at best."
    yield table("methods", "Agreement with the labels", note, "ari.tsv", results.table("ari.tsv"))


def _comparison(results: Results) -> Iterator[Table]:
    for route in results.routes[:1]:
        folder, groups = f"compare/{route}", results.table("view_groups.tsv")
        if len(groups) > MOST_ROWS:
            by_group = groups.groupby("group")
            groups = by_group.agg(
                views=("view", "size"), stability=("stability", "mean"), members=("view", listed)
            )
            groups = groups.reset_index()
        elif len(weights := results.table("compare/kernel/weights.tsv")) and "kernel" in results.routes:
            groups = groups.merge(weights.query("consensus == 'all'")[["view", "weight"]], on="view")
        note = "Stability is the mean Jaccard index of a view's group over subsamples of the entities."
        note += " The weight is the view's in the combined kernel." * ("weight" in groups)
        if len(results.views) > 2:
            yield table("views", "Groups of views", note, "view_groups.tsv", groups)
        elif "weight" in groups:
            note, name = "Each view's weight in the combined kernel.", "compare/kernel/weights.tsv"
            yield table("views", "Weights of the views", note, name, groups[["view", "weight"]])
        if len(scores := results.table(f"{folder}/ari_over_cuts.tsv")):
            best = (
                best_cuts(scores).sort_values("ari", ascending=False, kind="stable").groupby("labels").head(6)
            )
            best = best.sort_values("labels", kind="stable")[["labels", "tree", "clusters", "ari"]]
            best["tree"] = [
                tree_name(tree, results.groups(route)).removeprefix("the ") for tree in best["tree"]
            ]
            note = "The trees that match each labelling best, each at its best cut."
            yield table("views", "Trees and labels", note, f"{folder}/ari_over_cuts.tsv", best)
        if len(rates := results.table(f"{folder}/edge_rates.tsv")):
            own = "group_" + rates["view"].map(results.groups(route)).astype(str)
            rates = rates[rates["consensus"] == own].replace({"consensus": "_"}, " ", regex=True)
            note = (
                "Each group's consensus against its own networks: the share of a network's edges that it has "
                "(TPR), of the absent ones that it has (FPR), and of its edges that the network has (TDR)."
            )
            yield table("views", "Consensus edges", note, f"{folder}/edge_rates.tsv", rates)


def dropped(results: Results) -> pd.DataFrame:
    """Sum up ``dropped.tsv``: one row for each reason, with the first items that it concerns."""
    rows = results.table("dropped.tsv").fillna("")
    if rows.empty:
        return rows
    few_views = rows["view"].nunique() <= MOST_ROWS / 2
    keys = ["view"] * few_views + ["what", "action", "reason"]
    columns = {
        "count": ("item", "size"),
        "examples": ("item", lambda items: listed(map(clipped, items.unique()[:3]))),
    }
    if not few_views:
        columns = {"views": ("view", "nunique")} | columns
    return rows.groupby(keys, sort=False).agg(**columns).reset_index()


def _data(results: Results) -> Iterator[Table]:
    views = results.views.reset_index()[["view", "kind", "entities", "features"]]
    views["features"] = views["features"].where(views["features"] > 0)
    yield table("data", "Views", "As they were analysed, after preprocessing.", "views.tsv", views)
    if len(groups := results.table(name := "prepared/details/groups.tsv")):
        groups = groups[["view", "group", "samples", "used"]].astype({"group": str})
        groups["used"] = groups["used"].map({True: "yes", False: "no"})
        yield table("data", "Groups of samples", "Each group that is used gives one view.", name, groups)
    if "source" in results.settings:
        facts = results.table(name := "data/facts.tsv").map(lambda fact: str(fact).removesuffix(".0"))
        yield table("data", "The source", "What was found in the downloaded files.", name, facts)
    yield table(
        "data", "What was dropped or changed", "Every item is listed in", "dropped.tsv", dropped(results)
    )
    inputs = results.table("prepared/inputs.tsv")
    yield table("record", "Input files", "", "prepared/inputs.tsv", inputs)
