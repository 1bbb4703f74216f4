"""Figures of what each cluster is."""

from collections.abc import Iterator

import numpy as np

from omicweave.plot.axis import NAME_PITCH
from omicweave.plot.heatmap import COLOUR_BAR, marker_heatmap
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.strips import STRIP
from omicweave.report.figures.clusters import cluster_key
from omicweave.report.figures.figure import Captioned, StudyFigure, label_keys, study_figure
from omicweave.report.results import Results
from omicweave.report.wording import listed, quoted
from omicweave.views.assays import ASSAYS

_MOST_MARKERS = 56


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield those that the results allow."""
    if len(results.table("evaluation/marker_values.tsv")):
        yield markers(results)


@study_figure("features", "Features that mark the clusters")
def markers(results: Results) -> Captioned:
    """A heat map of the best markers of each cluster."""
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
    order = np.lexsort([bar.codes_of(clusters.index) for bar in reversed(bars)])
    assays = results.choices("assay")[results.choices("colours").index]
    units = [ASSAYS[assays[view]].colours if view in assays else None for view in about["view"]]
    height = 2 + COLOUR_BAR * len(set(units)) + STRIP * len(bars) + max((NAME_PITCH + 0.2) * len(about), 60)
    figure, (ax,) = keyed_sheet(bars, (height, [1]))
    values = values.loc[about.index, clusters.index[order]].set_axis(names)
    marker_heatmap(ax, values, Key.found(about["cluster"].set_axis(names), ""), bars, units)
    shades = ["Red is above a feature's mean and blue below."] * (None in units)
    if own := listed(map(quoted, about["view"][about["view"].isin(assays.index)].unique())):
        shades.append(f"The features of {own} are shown in their own units.")
    return figure, (
        "Rows are features that are higher, or lower, in one cluster than in every other, and the bar on the "
        "left names that cluster; one without such features has no rows. Columns are entities, sorted by "
        f"cluster. {' '.join(shades)} The features were picked by these very "
        "clusters, so blocks can appear even in noise: they describe, and do not confirm."
    )
