"""One variable, cluster by cluster: boxes for a number, and stacked shares for a category."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicweave.plot.axis import Scale, frame
from omicweave.plot.key import Key, legend
from omicweave.plot.strips import rectangles
from omicweave.plot.style import INK, MUTED


def boxes(ax: Axes, quantiles: pd.DataFrame, clusters: Key) -> None:
    """Draw a box for each row: the lower whisker, the three quartiles and the upper whisker."""
    places = _cluster_axis(ax, quantiles.index, Scale.around("", quantiles))
    low, first, median, third, high = quantiles.to_numpy(dtype=float).T
    ax.vlines(np.tile(places, 2), [*low, *third], [*first, *high], color=MUTED, linewidth=0.6)
    blocks = rectangles(ax, places - 0.3, places + 0.3, first, third, clusters.colours_of(quantiles.index))
    blocks.set_alpha(0.65)  # the median then shows on the darkest colour
    ax.hlines(median, places - 0.36, places + 0.36, color=INK, linewidth=1.1)


def shares(ax: Axes, table: pd.DataFrame, levels: Key) -> None:
    """Draw a stacked bar for each row of clusters x levels, over the key of the levels."""
    legend(ax, [levels])
    places = _cluster_axis(ax, table.index, Scale("Per cent", 0, 100))
    parts = 100 * table.fillna(0).to_numpy(dtype=float).T
    for part, top, colour in zip(parts, parts.cumsum(axis=0), levels.colours, strict=True):
        rectangles(ax, places - 0.38, places + 0.38, top - part, top, colour)


def _cluster_axis(ax: Axes, names: pd.Index, y: Scale) -> np.ndarray:
    places, stride = np.arange(len(names)), -(-len(names) // 12)
    frame(ax, Scale("Cluster", -0.6, len(names) - 0.4), y)
    ax.set_xticks(places[::stride], list(names[::stride]))
    return places
