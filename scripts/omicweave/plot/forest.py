"""Forest plots: ratios with their intervals, on a log scale."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicweave.plot.axis import Scale, frame, number
from omicweave.plot.sheet import box, reserve, shifted
from omicweave.plot.style import BODY, INK, MUTED, SMALL
from omicweave.plot.text import shorten, widest, write

DRAWN = ["name", "is_level", "colour", "hazard_ratio", "lower", "upper"]
PITCH, FOOT = 11.0, 24.0  # points for each row, and for the axis
_WIDEST = 100  # an interval that passes this ratio, or its inverse, ends in an arrow
_GAP = 10.0


def forest(ax: Axes, rows: pd.DataFrame, label: str, span: pd.DataFrame) -> None:
    """Draw a ratio in each row, with its name before it and columns of text after it.

    ``rows`` has `DRAWN` and then those columns. A level is indented, and a ratio without an interval is
    a reference. The axis and the columns make room for all of ``span``, so that panels line up.
    """
    indent, texts = min(widest(span["name"]), 0.32 * box(ax)[2]) + 2 * _GAP, rows.drop(columns=DRAWN)
    names = pd.Series([shorten(name, indent - 1.9 * _GAP) for name in rows["name"]], rows.index)
    widths = [max(widest([title], SMALL), widest(span[title])) + _GAP for title in texts]
    reserve(ax, left=indent, right=sum(widths), top=PITCH)
    ends = np.log(np.clip([0.5, 2, *span["lower"].dropna(), *span["upper"].dropna()], 1 / _WIDEST, _WIDEST))
    low, high = ends.min() - 0.1, ends.max() + 0.1
    frame(ax, Scale(label, low, high))
    ticks = np.outer([0.01, 0.1, 1, 10, 100], [1, 2, 5] if box(ax)[2] > 30 * (high - low) else [1]).ravel()
    ticks = ticks[(low <= np.log(ticks)) & (np.log(ticks) <= high)]
    ax.set_xticks(np.log(ticks), list(map(number, ticks)))
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.axvline(0, color=MUTED, linewidth=0.5, dashes=(4, 3))
    logs = np.log(rows[["lower", "hazard_ratio", "upper"]].to_numpy(dtype=float))
    for row, (colour, (lower, ratio, upper)) in enumerate(zip(rows["colour"], logs, strict=True)):
        colour = INK if pd.isna(colour) else colour
        ax.plot(np.clip([lower, upper], low, high), [row, row], color=colour, linewidth=0.9)
        face = "white" if np.isnan(lower) else colour
        ax.plot(ratio, row, "s", color=colour, markerfacecolor=face, markersize=4, markeredgewidth=0.7)
        for end, shape, is_cut in ((low, "<", lower < low), (high, ">", upper > high)):
            if is_cut:
                ax.plot(end, row, shape, color=colour, markersize=3, clip_on=False)

    def column(edge: int, right: float, title: str, cells: list[str], align: str) -> None:
        beside = shifted(ax, ax.get_yaxis_transform(), right=right, up=-0.36 * BODY)
        for row, text in enumerate([title, *cells], -1):
            size, colour = (SMALL, MUTED) if row < 0 else (BODY, INK)
            if text:
                write(ax, edge, row, text, size, transform=beside, ha=align, color=colour)

    column(0, -indent, "", list(names.where(rows["is_level"].isna(), "")), "left")
    column(0, _GAP - indent, "", list(names.where(rows["is_level"].notna(), "")), "left")
    for (title, own), right in zip(texts.items(), np.cumsum(widths), strict=True):
        column(1, right, title, list(own), "right")
