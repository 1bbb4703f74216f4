"""A table as dots, whose colour and size each show a number."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from omicweave.plot.axis import Scale, name_columns, name_rows
from omicweave.plot.heatmap import colour_bar
from omicweave.plot.sheet import box, on_page, reserve
from omicweave.plot.style import DIVERGING, FAINT, INK, MUTED, SMALL
from omicweave.plot.text import width, write

DOT_PITCH = 11.0
DOT_FOOT = 46.0  # the points below the dots, for the columns' names and the keys
_SMALLEST_FDR = 1e-4


def _areas(rates: np.ndarray) -> np.ndarray:
    return 7 + 80 * np.log(rates.clip(_SMALLEST_FDR, 1)) / np.log(_SMALLEST_FDR)


def dot_plot(ax: Axes, scores: pd.DataFrame, rates: pd.DataFrame, label: str, level: float) -> None:
    """Colour each dot by its score and size it by its false discovery rate; those below `level` get a rim."""
    (left, bottom, _, _), page = box(ax), on_page(ax)
    write(ax, left, bottom + 3, "FDR", transform=page, color=MUTED)
    x = left + width("FDR") + 10
    for rate, text in ((0.5, "0.5"), (0.01, "0.01"), (_SMALLEST_FDR, f"≤ {_SMALLEST_FDR:g}")):
        dot = ax.scatter(x, bottom + 5.5, _areas(np.array(rate)), FAINT, transform=page, clip_on=False)
        dot.set(edgecolor=INK if rate < level else "none", linewidth=0.5)
        write(ax, x + 7, bottom + 3.3, text, SMALL, transform=page)
        x += width(text, SMALL) + 20
    reserve(ax, bottom=13)
    reach = max(float(np.ceil(np.nanmax(np.abs(scores.to_numpy())))), 2)
    colour_bar(ax, Scale(label, -reach, reach), DIVERGING)
    reserve(ax, bottom=13)
    name_rows(ax, scores.index, share=1 - DOT_PITCH * 1.3 * scores.shape[1] / box(ax)[2], size=SMALL)
    rows, columns = np.nonzero(scores.notna().to_numpy())
    shown = rates.to_numpy()[rows, columns]
    ax.hlines(range(len(scores)), -0.5, scores.shape[1] - 0.5, color=FAINT, linewidth=0.4, zorder=0)
    ax.scatter(
        columns,
        rows,
        _areas(shown),
        DIVERGING(Normalize(-reach, reach)(scores.to_numpy()[rows, columns])),
        edgecolors=np.where(shown < level, INK, "none").tolist(),
        linewidths=0.5,
    )
    ax.set(xlim=(-0.5, scores.shape[1] - 0.5), ylim=(len(scores) - 0.5, -0.5))
    name_columns(ax, [str(name) for name in scores.columns], 12)
    left, bottom, _, _ = box(ax)
    write(ax, left - 3, bottom - 9, str(scores.columns.name), transform=page, ha="right", color=MUTED)
