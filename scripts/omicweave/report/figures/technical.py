"""The figure of the technical factors that explain the clusters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicweave.io.factors import load_factors
from omicweave.plot.axis import NAME_PITCH, Scale, frame, name_rows
from omicweave.plot.key import Key, largest_classes
from omicweave.plot.sheet import WIDTH, box
from omicweave.plot.strips import evenly, rectangles
from omicweave.report.answer_technical import explaining, named
from omicweave.report.figures.clusters import cluster_key
from omicweave.report.figures.figure import Captioned, panels, study_figure
from omicweave.report.nouns import capitalised
from omicweave.report.results import Results
from omicweave.views.factors import Factor

_KEYS = ["factor", "view", "variable"]
_MOST_PANELS, _MOST_LEVELS, _MOST_POINTS = 2, 24, 3000
_OF_AMOUNT = (
    "Each point is one {one}, in the row of its cluster. Rows that hardly overlap show clusters that follow "
    "the factor."
)
_OF_LEVELS = (
    f"Each bar is one of the factor's levels (the {_MOST_LEVELS} largest at most), and its colours are the "
    "clusters of its {several}. If the factor played no part, all bars would have the same mix."
)


@study_figure("clusters", "Technical factors behind the clusters")
def technical_factors(results: Results) -> Captioned:
    """The clusters within each level of a factor, or along an amount."""
    checks, key = explaining(results)[:_MOST_PANELS], cluster_key(results, results.lead)
    factors = load_factors(results.path("prepared/technical.npz"))
    shown = [factors[Factor(*("" if pd.isna(part) else part for part in check[_KEYS]))] for check in checks]
    shown = [values[values.index.isin(key.codes.index)] for values in shown]
    are_amounts = [pd.api.types.is_numeric_dtype(values) for values in shown]
    rows = max(
        len(key.names) if is_amount else values.nunique()
        for values, is_amount in zip(shown, are_amounts, strict=True)
    )
    titles = [capitalised(named(check)) for check in checks]
    height = max(120, 60 + 1.2 * NAME_PITCH * min(rows, _MOST_LEVELS))
    figure, cells = panels(titles, len(titles), height, [key], width=WIDTH if len(titles) > 1 else 300)
    for ax, check, values, is_amount in zip(cells, checks, shown, are_amounts, strict=True):
        if is_amount:
            _along_amount(ax, values, key, check["factor"])
        else:
            _within_levels(ax, values, key, capitalised(results.entities))
    caption = " ".join(dict.fromkeys(_OF_AMOUNT if is_amount else _OF_LEVELS for is_amount in are_amounts))
    return figure, caption.format(one=results.entity, several=results.entities)


def _along_amount(ax: Axes, values: pd.Series, key: Key, kind: str) -> None:
    values = values.iloc[evenly(len(values), _MOST_POINTS)]
    label = {
        "depth": "Total counts (log10)",
        "missing": "Share of values missing",
        "zeros": "Share of zeros",
    }.get(kind, "Value")
    places = np.log10(values.clip(1)) if kind == "depth" else values
    if box(ax)[3] - 24 >= NAME_PITCH * len(key.names):
        name_rows(ax, [f"Cluster {name}" for name in key.names])
    frame(ax, x=Scale.around(label, places))
    rows = key.codes_of(values.index) + np.random.default_rng(0).uniform(-0.3, 0.3, len(values))
    ax.scatter(places, rows, s=5, c=key.colours_of(values.index), linewidths=0)
    ax.set_ylim(len(key.names) - 0.4, -0.6)


def _within_levels(ax: Axes, values: pd.Series, key: Key, entities: str) -> None:
    counts = pd.crosstab(values, key.codes_of(values.index)).loc[largest_classes(values, _MOST_LEVELS)]
    counts = counts.iloc[np.argsort(counts.to_numpy().argmax(axis=1), kind="stable")]
    ends, rows = counts.cumsum(axis=1), np.arange(len(counts))
    name_rows(ax, counts.index)
    frame(ax, x=Scale(entities, 0, ends.to_numpy().max(), whole=True))
    for code in counts:
        rectangles(ax, ends[code] - counts[code], ends[code], rows - 0.38, rows + 0.38, key.colours[code])
    ax.set_ylim(len(counts) - 0.4, -0.6)
