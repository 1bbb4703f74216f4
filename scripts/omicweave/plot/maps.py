"""Maps of views or entities on two axes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from omicweave.plot.axis import Scale, frame
from omicweave.plot.key import Key, marker_of
from omicweave.plot.repel import name_points
from omicweave.plot.sheet import box
from omicweave.plot.style import FAINT, HEADING, SMALL
from omicweave.plot.text import widest

MOST_POINTS = 20_000  # more only darken the same pixels
_MOST_SHAPED = 400  # smaller marks than these have no shape to speak of
_MOST_NAMED = 40
_NAMED_OUTLIERS = 6
_EASILY_TOLD_APART = 6  # colours


def has_shapes(count: int) -> bool:
    """Say whether so many points are drawn with a shape for each class."""
    return count <= _MOST_SHAPED


def dots(ax: Axes, points: np.ndarray, ids: Sequence[str], key: Key) -> float:
    """Draw points in their classes' colours; return their radius in points."""
    diameter = float(np.clip(44 / np.sqrt(len(points)), 1.2, 5.2))
    if has_shapes(len(points)):
        codes = key.codes_of(ids)
        for code in np.unique(codes):
            style = marker_of(code, key.colours[code] if code >= 0 else FAINT, diameter)
            ax.add_artist(Line2D(*points[codes == code].T, zorder=3, clip_on=False, **style))
    else:
        # In a random order, so that no class lies on top of the others.
        shown = np.random.default_rng(0).permutation(len(points))[:MOST_POINTS]
        x, y = points[shown].T
        cloud = ax.scatter(x, y, s=(diameter + 0.4) ** 2, c=key.colours_of(ids)[shown], zorder=3)
        cloud.set(linewidth=0, alpha=0.85, rasterized=True)
    return diameter / 2 + 0.5


def fit_points(ax: Axes, points: np.ndarray, margin: float) -> None:
    """Centre the points in the axes, at one scale both ways."""
    extent = np.array(box(ax)[2:])
    unit = (np.ptp(points, axis=0) / (extent - 2 * margin)).max() or 1.0
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    xlim, ylim = np.column_stack([middle - unit * extent / 2, middle + unit * extent / 2])
    ax.set(xlim=xlim, ylim=ylim)


def sample_map(ax: Axes, points: np.ndarray, ids: Sequence[str], key: Key, *, numbered: bool = False) -> None:
    """Draw points whose axes mean nothing. A few are named; ``numbered`` names classes that are many."""
    few = len(points) <= _MOST_NAMED
    fit_points(ax, points, 16 if few else 5)
    radius = dots(ax, points, ids, key)
    if few:
        name_points(ax, points, ids, radius=radius)
    elif numbered and len(key.names) > _EASILY_TOLD_APART:
        middles = pd.DataFrame(points).groupby(key.codes_of(ids)).median().loc[0 : _MOST_NAMED - 1]
        names = [key.names[code] for code in middles.index]
        name_points(ax, middles.to_numpy(), names, radius=0, size=HEADING, edges=np.empty((0, 2), dtype=int))


def point_map(ax: Axes, coordinates: pd.DataFrame, key: Key, *, name_outliers: bool = False) -> None:
    """Draw rows on the first two columns, whose names title the axes.

    A few points are all named. Of many, ``name_outliers`` names those farthest from the middle.
    """
    points, ids = coordinates.iloc[:, :2].to_numpy(dtype=float), list(coordinates.index)
    few = len(points) <= _MOST_NAMED
    margin = np.clip(0.6 * widest(ids[:_MOST_NAMED], SMALL) / box(ax)[2], 0.14, 0.25)  # room for long names
    x, y = (
        Scale.around(str(title), values, margin if few else 0.05)
        for title, values in zip(coordinates.columns, points.T, strict=False)
    )
    frame(ax, x, y)
    radius = dots(ax, points, ids, key)
    if few or name_outliers:
        offsets = (points - np.median(points, axis=0)) / [x.high - x.low, y.high - y.low]
        order = np.argsort(-np.hypot(*offsets.T), kind="stable")
        named = order if few else order[:_NAMED_OUTLIERS]
        name_points(ax, points[order], [ids[place] for place in named], radius=radius)
