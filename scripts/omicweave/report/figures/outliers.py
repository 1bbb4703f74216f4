"""The figure of the views, and of the entities in a view, that do not fit."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicweave.plot.axis import NAME_PITCH, Scale
from omicweave.plot.bars import named_bars
from omicweave.plot.heatmap import table_heatmap
from omicweave.plot.sheet import WIDTH, heading, sheet
from omicweave.plot.style import ACCENT, OTHER, SMALL
from omicweave.plot.text import widest
from omicweave.report.figures.figure import Captioned, study_figure
from omicweave.report.nouns import capitalised
from omicweave.report.results import Results

_MOST_BARS, _MOST_ROWS, _MOST_COLUMNS = 25, 40, 36


def _lone_views(ax: Axes, results: Results, route: str) -> None:
    best = results.between_views(route).max(axis=1).fillna(0)
    alone = results.groups(route)[best.index] == 0
    shown = pd.DataFrame({"best": best, "alone": ~alone}).sort_values(["alone", "best"]).index[:_MOST_BARS]
    scale = Scale("Highest similarity to another view", min(best.min(), 0), 1)
    named_bars(ax, best[shown], scale, colours=np.where(alone[shown], ACCENT, OTHER))


def _scores(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the scores as views x entities, for those of the clearest outliers."""
    views, entities = pairs["view"].unique()[:_MOST_ROWS], pairs["entity"].unique()[:_MOST_COLUMNS]
    shown = pairs[pairs["view"].isin(views) & pairs["entity"].isin(entities)]
    table = shown.pivot(index="view", columns="entity", values="score")
    return table.loc[shown["view"].unique(), shown["entity"].unique()].fillna(0)


@study_figure("views", "Outliers")
def outliers(results: Results, route: str) -> Captioned:
    """The views that agree with nothing, over the entities that are out of place in a view."""
    alone, pairs = results.outliers(route)
    table = _scores(pairs)
    rows = [(44 + 10.0 * min(len(results.views), _MOST_BARS), [1.0])] * bool(len(alone))
    room = min(widest(table.columns), 110) + 50
    rows += [(room + max(NAME_PITCH + 2, min(16, 240 / max(len(table), 1))) * len(table), [1.0])] * bool(
        len(pairs)
    )
    wide = min(widest(table.index, SMALL), 170) + 40 + 34 * table.shape[1]
    figure, cells = sheet(*rows, width=float(np.clip(wide, 330, WIDTH)))
    letters, sentences = iter("AB" if len(cells) > 1 else [""]), []
    if len(alone):
        heading(cells[0], "Views that agree with no other", letter := next(letters))
        _lone_views(cells[0], results, route)
        sentences.append(
            f"({letter}) "
            * bool(letter)
            + "Orange views are no more like any other than chance allows, or only "
            "faintly so. Grey ones, for comparison, are the least typical of the rest."
        )
    if len(pairs):
        heading(
            cells[-1], f"{capitalised(results.entities)} out of place in one view", letter := next(letters)
        )
        top = np.clip(np.ceil(pairs["score"].max()), 2, 4)
        table_heatmap(cells[-1], table, Scale("Score, in cut-offs", 0, top), write_zeros=False)
        sentences.append(
            f"({letter}) "
            * bool(letter)
            + f"A shaded cell means that the view (row) puts the {results.entity} "
            "(column) far from where the other views of its group do. The score is a multiple of the cut-off."
        )
        if (shown := np.count_nonzero(table)) < len(pairs):
            sentences.append(f"Of {len(pairs):,} such pairs {shown:,} are drawn; outliers.tsv lists all.")
    return figure, " ".join(sentences)
