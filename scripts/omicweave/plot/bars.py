"""Bar charts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from omicweave.plot.axis import NAME_PITCH, Scale, frame, name_rows
from omicweave.plot.key import Key
from omicweave.plot.sheet import box, reserve, shifted
from omicweave.plot.strips import evenly, rectangles
from omicweave.plot.style import BODY, FOUND, INK, LINE, MUTED, SMALL
from omicweave.plot.text import widest, width, write

_MOST_AXES = 12
_MOST_BARS = 1500


def scree(ax: Axes, percent: np.ndarray) -> None:
    """Draw the share of variance on each of the first axes."""
    percent = percent[:_MOST_AXES]
    axes = np.arange(1, len(percent) + 1)
    frame(ax, Scale("Axis", 0.4, len(axes) + 0.6, whole=True), Scale("Per cent", 0, 1.05 * percent.max()))
    rectangles(ax, axes - 0.38, axes + 0.38, 0, percent, MUTED)


def named_bars(
    ax: Axes,
    values: pd.Series,
    scale: Scale,
    *,
    colours: ArrayLike = FOUND[0],
    texts: Sequence[str] | None = None,
    named: bool = True,
    reference: float | None = None,
) -> None:
    """Draw one level bar per item, with its name before it and its value after it where they fit.

    ``texts`` replaces the values' two decimals; a missing value gets a dash.
    A dashed line marks ``reference``.
    """
    pitch = (box(ax)[3] - 24) / len(values)
    legible = pitch >= NAME_PITCH
    if texts is None:
        digits = 2 if scale.high > 0.2 else 3
        texts = [f"{round(value, digits) + 0:.{digits}f}".replace("-", "−") for value in values]
    if legible and named:
        name_rows(ax, values.index, share=0.45, size=BODY if pitch >= BODY * LINE else SMALL)
    reserve(ax, left=0 if legible and named else 4, right=widest(texts, SMALL) if legible else 0)
    frame(ax, x=scale)
    ax.set_ylim(len(values) - 0.4, -0.6)
    lengths, rows = values.to_numpy(dtype=float), np.arange(len(values))
    half = min(0.36, 6 / pitch) if legible else 0.5
    rectangles(ax, 0, np.nan_to_num(lengths), rows - half, rows + half, colours)
    if reference is not None:
        ax.axvline(reference, color=INK, linewidth=0.5, dashes=(4, 3))
    if legible:
        unit = (scale.high - scale.low) / box(ax)[2]
        after = shifted(ax, ax.transData, right=2, up=-0.36 * SMALL)
        for row, (length, text) in enumerate(zip(lengths, texts, strict=True)):
            known = np.isfinite(length)
            end = np.clip(length, 0, scale.high) if known else 0
            if reference is not None and end < reference < end + unit * (width(text, SMALL) + 3):
                end = reference
            write(ax, end, row, text if known else "–", SMALL, transform=after, color=MUTED)


def stacked_histogram(ax: Axes, values: pd.Series, key: Key, label: str, counted: str = "Samples") -> None:
    """Draw values that lie about 0 and 1, stacked in the colours of their items."""
    step = 0.1 if len(values) < 400 else 0.05
    low, high = np.clip([values.min(), values.max()], (-1.5, 1.2), (-0.2, 2.5))
    edges, codes = (
        step * np.arange(np.floor(low / step), np.ceil(high / step) + 1),
        key.codes_of(values.index),
    )
    tallest = max(np.histogram(values, edges)[0].max(), 1)
    frame(ax, Scale(label, edges[0], edges[-1]), Scale(counted, 0, 1.05 * tallest, whole=True))
    below = np.zeros(len(edges) - 1)
    for code in np.unique(codes):
        above = below + np.histogram(values[codes == code], edges)[0]
        rectangles(ax, edges[:-1] + step / 20, edges[1:] - step / 20, below, above, key.colours[code])
        below = above


def skyline(ax: Axes, values: pd.Series, clusters: Key, x_label: str, y: Scale) -> None:
    """Draw one thin bar per item, cluster by cluster and from the highest to the lowest."""
    values = values.dropna()
    order = np.lexsort((-values.to_numpy(), clusters.codes_of(values.index)))
    shown = values.iloc[order[evenly(len(order), _MOST_BARS)]]
    frame(ax, Scale(x_label, 0, len(values), whole=True), y)
    edges = np.linspace(0, len(values), len(shown) + 1)
    blocks = rectangles(ax, edges[:-1], edges[1:], 0, shown.to_numpy(), clusters.colours_of(shown.index))
    blocks.set(antialiased=False, rasterized=len(shown) > 300)
