"""An alluvial diagram: how entities move between the clusters of several partitions."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from omicweave.plot.axis import NAME_PITCH
from omicweave.plot.key import Key
from omicweave.plot.sheet import box
from omicweave.plot.strips import rectangles
from omicweave.plot.style import INK, SMALL
from omicweave.plot.text import write

_SPACE = 0.02  # between two clusters, as a share of the entities
_HALF_BAR = 5.0


def flows(ax: Axes, partitions: pd.DataFrame, key: Key) -> None:
    """Draw each column as a stack of clusters at x = 0, 1, ..., joined by bands that ``key`` colours."""
    codes, size = key.codes_of(partitions.index), len(partitions)
    height = size * (1 + _SPACE * partitions.nunique().max())
    half = _HALF_BAR * partitions.shape[1] / box(ax)[2]
    ax.set(xlim=(-0.5, partitions.shape[1] - 0.5), ylim=(height, 0))
    tops, place = [], codes.astype(float)
    for x, labels in enumerate(partitions.to_numpy().T):
        # Each cluster stands where its members stood before, so that few bands cross.
        stack = pd.Series(place).groupby(labels).agg(["mean", "size"]).sort_values("mean", kind="stable")
        sizes = stack["size"] + _SPACE * size
        top = sizes.cumsum() - sizes + (height - sizes.sum() + _SPACE * size) / 2
        tops.append(top[labels].to_numpy())
        place = (top + stack["size"] / 2)[labels].to_numpy()
        rectangles(ax, x - half, x + half, top, top + stack["size"], INK)
        for cluster, members in stack["size"][
            stack["size"] / height * box(ax)[3] >= 0.8 * NAME_PITCH
        ].items():
            middle = top[cluster] + members / 2 + 0.36 * SMALL * height / box(ax)[3]
            write(ax, x, middle, str(cluster), SMALL, ha="center", color="white")

    steps, outlines, colours = np.linspace(0, 1, 16), [], []
    for x, (left, right) in enumerate(pairwise(tops)):
        bands = (
            pd.DataFrame({"left": left, "right": right, "code": codes})
            .value_counts()
            .sort_index()
            .reset_index()
        )
        before = {
            side: bands.groupby(side)["count"].cumsum() - bands["count"] + bands[side]
            for side in ("left", "right")
        }
        xs = x + half + steps * (1 - 2 * half)
        for start, end, count, code in zip(*before.values(), bands["count"], bands["code"], strict=True):
            ys = start + (end - start) * steps**2 * (3 - 2 * steps)
            outlines.append(np.column_stack([np.r_[xs, xs[::-1]], np.r_[ys, ys[::-1] + count]]))
            colours.append(key.colours[code])
    ax.add_collection(PolyCollection(outlines, facecolors=colours, linewidths=0, alpha=0.75), autolim=False)
