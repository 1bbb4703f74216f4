"""Figures about what sets the lead method's clusters apart: views, features and survival."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omicweave.plot.axis import NAME_PITCH, Scale
from omicweave.plot.bars import named_bars
from omicweave.plot.curves import AT_RISK_ROWS, kaplan_meier
from omicweave.plot.heatmap import marker_heatmap, table_heatmap
from omicweave.plot.key import Key, keyed_sheet, legend
from omicweave.plot.sheet import WIDTH, heading, sheet
from omicweave.plot.strips import STRIP
from omicweave.plot.style import MUTED
from omicweave.report.figures.clusters import cluster_key
from omicweave.report.figures.figure import StudyFigure, label_keys
from omicweave.report.figures.views import MOST_NAMED_VIEWS, tree_height
from omicweave.report.results import Results
from omicweave.report.wording import method_name, p_value

_MOST_MARKERS = 56


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield those of these figures that the study's results allow."""
    if not results.methods:
        return
    if len(results.views) > 1 and len(results.of_lead("evaluation/view_separation.tsv")):
        yield cluster_views(results)
    if len(results.table("evaluation/marker_values.tsv")):
        yield markers(results)
    if len(results.of_lead("evaluation/survival_curves.tsv")):
        yield survival(results)


def cluster_views(results: Results) -> StudyFigure:
    """The views behind each cluster, and their weights."""
    weights = results.table(f"fusion/{results.lead}/view_weights.tsv", "view")

    def draw() -> Figure:
        rows = results.of_lead("evaluation/view_separation.tsv")
        table = rows.pivot(index="view", columns="cluster", values="separation").reindex(results.views.index)
        if len(table) > MOST_NAMED_VIEWS:
            rank = weights["weight"] if len(weights) else table.mean(axis=1)
            table = table.loc[rank.sort_values(ascending=False, kind="stable").index]
        height = 14 + tree_height(results, min(60 + 16 * len(table), 220))
        figure, cells = sheet(
            (height, [1.4, 1] if len(weights) else [1]), width=WIDTH if len(weights) else 340
        )
        heading(cells[0], "Views (rows) behind each cluster (columns)", "A" * bool(len(weights)))
        top = max(np.ceil(10 * table.max(axis=None)) / 10, 0.1)
        table_heatmap(cells[0], table.rename(columns=str), Scale("Separation", 0, top))
        if len(weights):
            heading(cells[1], "Weight of each view", "B")
            values = weights["weight"].reindex(table.index)
            named_bars(
                cells[1],
                values,
                Scale("Weight", 0, 1.02 * values.max()),
                colours=MUTED,
                reference=1 / len(values),
            )
        return figure

    caption = (
        "How strongly each view sets each cluster apart from the rest: 1 if that split is the view's main "
        "pattern, and near 0 if the view does not see it."
    )
    if len(weights):
        caption = (
            f"(A) {caption} (B) The weight that {method_name(results.lead)} gave each view; the dashed line "
            "is an equal share."
        )
    if len(results.views) > MOST_NAMED_VIEWS:
        caption += " The views are too many to name, and are sorted from the strongest."
    return StudyFigure("cluster_views", "clusters", "The views behind the clusters", caption, draw)


def markers(results: Results) -> StudyFigure:
    """The features that set each cluster apart."""

    def draw() -> Figure:
        table = results.table("evaluation/marker_values.tsv")
        about, values = table.iloc[:, :3], table.iloc[:, 3:]
        # Each view's best marker of each cluster comes before any second best, and no feature twice.
        rank = about.groupby(["view", "cluster"]).cumcount()
        about = about.loc[rank.sort_values(kind="stable").index].drop_duplicates(["view", "feature"])
        about = about.iloc[:_MOST_MARKERS].sort_index().sort_values("cluster", kind="stable")
        names = about["feature"] + (" · " + about["view"] if about["view"].nunique() > 1 else "")
        names += names.groupby(names).cumcount().map(lambda repeat: " " * repeat)  # keeps the index unique
        bars = [cluster_key(results, results.lead), *label_keys(results)[:2]]
        clusters = results.clusters(results.lead).reindex(values.columns).dropna()
        order = np.lexsort([*(bar.codes_of(clusters.index) for bar in bars[:0:-1]), clusters])
        figure, (ax,) = keyed_sheet(
            bars, (22 + STRIP * len(bars) + max((NAME_PITCH + 0.2) * len(about), 60), [1])
        )
        values = values.loc[about.index, clusters.index[order]].set_axis(names)
        marker_heatmap(ax, values, Key.found(about["cluster"].set_axis(names), ""), bars)
        return figure

    caption = (
        "Rows are the features that best set each cluster apart, and the bar on the left names that "
        "cluster; columns are entities, sorted by cluster. Red is above a feature's mean and blue below. "
        "The features were picked by these very clusters, so blocks appear even in noise: they describe, "
        "and do not confirm."
    )
    return StudyFigure("markers", "clusters", "Features that mark the clusters", caption, draw)


def survival(results: Results) -> StudyFigure:
    """The Kaplan-Meier curve of each cluster."""
    table = results.of_lead("evaluation/survival_curves.tsv")

    def draw() -> Figure:
        numbers = table["cluster"].unique()
        key = Key.found(pd.Series(numbers, numbers.astype(str)), "Cluster")
        figure, (ax,) = sheet((225 + 9 * len(numbers) * (len(numbers) <= AT_RISK_ROWS), [1]), width=340)
        p = results.of_lead("evaluation/log_rank.tsv")["p_value"].dropna()
        heading(ax, f"Log-rank test: p = {p_value(p.iloc[0])}" if len(p) else "Too few events to test")
        legend(ax, [key])
        kaplan_meier(ax, table, key)
        return figure

    caption = (
        "Kaplan-Meier curves: the share of each cluster that has had no event by each time, in the units "
        "of the survival file. Ticks mark censored entities, and up to three curves get their 95% "
        "confidence bands. A curve is unreliable where few are left at risk. The p-value comes from "
        "permutations."
    )
    return StudyFigure("survival", "outcome", "Survival by cluster", caption, draw)
