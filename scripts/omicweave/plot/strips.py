"""Bars that show the class of each item in a row, beside a tree or a heat map."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from omicweave.plot.key import Key
from omicweave.plot.sheet import box, shifted
from omicweave.plot.style import INK, MUTED, SMALL
from omicweave.plot.text import shorten_all, widest, width, write

STRIP = 9.0  # points from one strip to the next
_FINEST = 1500  # blocks along a strip: about one for each pixel


def evenly(count: int, most: int) -> np.ndarray:
    """Return all positions below ``count``, or ``most`` of them evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def rectangles(
    ax: Axes, left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike, colours: ArrayLike
) -> PolyCollection:
    """Draw many rectangles as one artist, which is far quicker than a bar for each."""
    left, right, bottom, top = np.broadcast_arrays(left, right, bottom, top)
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)]).transpose(2, 0, 1)
    blocks = PolyCollection(list(corners), facecolors=colours, linewidths=0)
    ax.add_collection(blocks, autolim=False)
    return blocks


def strip_titles(keys: Sequence[Key]) -> list[str]:
    """Return the strips' titles as they are shown."""
    return shorten_all([key.title for key in keys], 70, SMALL)


def strip_indent(keys: Sequence[Key]) -> float:
    """Return the points that the titles need to the left of the axes."""
    return widest(strip_titles(keys), SMALL) + 4 if keys else 0.0


def _number_runs(ax: Axes, key: Key, codes: np.ndarray, edges: np.ndarray, place: int) -> None:
    inside = shifted(ax, ax.transAxes, up=1.3 - (place + 1) * STRIP)
    for code, (start, end) in zip(codes, pairwise(edges), strict=True):
        if code >= 0 and (end - start) * box(ax)[2] > width(key.names[code], SMALL) + 2:
            ink = INK if sum(to_rgb(key.colours[code])) > 1.4 else "white"
            write(ax, (start + end) / 2, 0, key.names[code], SMALL, transform=inside, ha="center", color=ink)


def strips(
    ax: Axes, items: Sequence[str], keys: Sequence[Key], *, side: str = "bottom", titled: bool = True
) -> None:
    """Draw one strip per key along the ``bottom``, ``left`` or ``right`` of the axes.

    The items fill that side evenly, from the left or from the top. The caller reserves the room.
    """
    shown = np.asarray(items, dtype=object)[evenly(len(items), _FINEST)]
    depth = box(ax)[3 if side == "bottom" else 2]
    for place, (key, title) in enumerate(zip(keys, strip_titles(keys), strict=True)):
        starts = np.flatnonzero(np.diff(key.codes_of(shown), prepend=-2))
        edges = np.append(starts, len(shown)) / len(shown)
        start, end = edges[:-1], edges[1:]
        near, far = (place * STRIP + 2) / depth, (place + 1) * STRIP / depth
        left, right, bottom, top = {
            "bottom": (start, end, -far, -near),
            "left": (-far, -near, 1 - end, 1 - start),
            "right": (1 + near, 1 + far, 1 - end, 1 - start),
        }[side]
        blocks = rectangles(ax, left, right, bottom, top, key.colours_of(shown[starts]))
        blocks.set(antialiased=False, transform=ax.transAxes, clip_on=False)
        if side == "bottom" and key.repeats:
            _number_runs(ax, key, key.codes_of(shown[starts]), edges, place)
        if side == "bottom" and titled:
            beside = shifted(ax, ax.transAxes, right=-3, up=1.3 - (place + 1) * STRIP)
            write(ax, 0, 0, title, SMALL, transform=beside, ha="right", color=MUTED)
