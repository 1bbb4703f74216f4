"""The figure of how well a comparison's trees recover the labels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicweave.plot.axis import Scale
from omicweave.plot.curves import curves
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.sheet import grid, heading
from omicweave.plot.style import FOUND, GIVEN, INK
from omicweave.report.figures.consensus import titles_of
from omicweave.report.figures.figure import StudyFigure
from omicweave.report.figures.views import group_key
from omicweave.report.results import Results
from omicweave.report.wording import MOST_LABELLINGS, group_number, listed, quoted, view_name
from omicweave.views.order import natural

_MOST_SINGLE_VIEWS = 9


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield the scores of the study's first route, if it has labels."""
    for route in results.routes[:1]:
        if len(results.table(f"compare/{route}/ari_over_cuts.tsv")):
            yield agreement_over_cuts(results, route)


def cut_scores(results: Results, route: str, *, groups: bool = True) -> tuple[dict[str, pd.DataFrame], Key]:
    """Return each labelling's table of cuts by trees, and the trees' colours."""
    scores = results.table(f"compare/{route}/ari_over_cuts.tsv")
    names = {"all": "All views"}
    colours = [INK]
    for name in list(titles_of(results, route))[1:] if groups else ():
        names[name] = name.replace("group_", "Group ")
        colours.append(group_key(results, route).colours[group_number(name) - 1])
    views = natural(tree for tree in scores["tree"].unique() if tree.startswith("view:"))
    if len(views) + len(names) <= _MOST_SINGLE_VIEWS:
        names |= {view: view_name(view) for view in views}
        colours += (GIVEN[1:] if groups else FOUND[2:])[: len(views)]
    tables = {
        str(labels): rows.pivot(index="clusters", columns="tree", values="ari").reindex(columns=list(names))
        for labels, rows in scores.groupby("labels", sort=False)
    }
    return tables, Key("", list(names.values()), colours, pd.Series(range(len(names)), index=list(names)))


def cut_curves(ax: Axes, table: pd.DataFrame, key: Key, top: float = 1.0) -> None:
    """Draw the agreement of each tree with one labelling, cut by cut."""
    low = min(np.nanmin(table.to_numpy(dtype=float), initial=0), 0) - 0.03 * top
    curves(ax, table, key, "Number of clusters", Scale("Adjusted Rand index", low, 1.04 * top), peaks=True)


def agreement_over_cuts(results: Results, route: str) -> StudyFigure:
    """The agreement of the consensus trees with each labelling, cut by cut."""
    tables, key = cut_scores(results, route)
    shown = list(tables)[:MOST_LABELLINGS]

    def draw() -> Figure:
        # Far enough to show every good tree's peak, and no farther.
        peaks = [table.loc[:, table.max() > 0.2].idxmax().max() for table in tables.values()]
        most = np.nanmax([20, *(1.5 * np.array(peaks, dtype=float))])
        rows = grid(len(shown), 2 if len(shown) == 4 else 3, 160)
        figure, cells = keyed_sheet([key], *rows, width=300 if len(shown) == 1 else 518)
        for ax, labels in zip(cells, shown, strict=False):
            heading(ax, labels)
            cut_curves(ax, tables[labels].loc[:most], key)
        return figure

    caption = (
        "Each tree is cut into more and more clusters, which are compared with "
        f"{listed(map(quoted, shown))}. The adjusted Rand index is 1 for the same classes and 0 for chance; "
        "a dot marks each tree's best cut."
    )
    return StudyFigure("ari_over_cuts", "views", "Agreement of the trees with the labels", caption, draw)
