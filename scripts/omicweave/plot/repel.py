"""Name points so that no name covers another, or a point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from omicweave.plot.sheet import box, on_page
from omicweave.plot.style import LINE, MUTED, SMALL
from omicweave.plot.text import shorten_all, width, write

# The places that a name may take: sixteen directions at each of several distances.
_ANGLE, _REACH = (
    part.ravel() for part in np.meshgrid(np.arange(16) * np.pi / 8, [0, 4, 9, 15, 22, 30, 40, 52])
)
_DIRECTION = np.column_stack([np.cos(_ANGLE), np.sin(_ANGLE)])
_SIDE = _DIRECTION / np.abs(_DIRECTION).max(axis=1, keepdims=True)
_SLANT = 1.5 * np.abs(_DIRECTION[:, 1]) + 2 * np.abs(_DIRECTION.prod(axis=1))  # level names read best
_ALONG = np.linspace(0.1, 0.95, 10)[:, None]
_CROSSING = 70.0  # the cost of a leader through a name, in points of distance
_AWKWARD = 18.0  # a place that costs more is worth another attempt
_CROWD = 20  # among more names, one is left out sooner than drawn through another
_MOST_EDGES = 300
_PLACINGS = 150  # names times attempts


def _hits(centres: np.ndarray, half: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Count, for a box at each centre, the boxes (x, y, half width, half height) that it meets."""
    apart = np.abs(centres[..., None, :] - boxes[:, :2])
    return (apart < half + boxes[:, 2:]).all(axis=-1).sum(axis=-1)


class _Field(NamedTuple):
    """What names are set among, in points. A box is its middle, half width and half height."""

    area: np.ndarray
    spots: np.ndarray
    radius: float
    lines: np.ndarray
    """Points along the lines that names had better not cover."""


class _Place(NamedTuple):
    """Where one name goes."""

    centre: np.ndarray
    leader_end: np.ndarray | None
    cost: float


def _places(
    field: _Field, halves: np.ndarray, order: Sequence[int], generator: np.random.Generator, whim: float
) -> dict[int, _Place]:
    """Give each name in turn a free place, whose cost is within ``whim`` of the best."""
    area, spots, radius, lines = field
    dots = np.unique(np.round(spots), axis=0)
    solid = np.column_stack([dots, np.full(dots.shape, radius)])
    placed, trails, places = np.empty((0, 4)), np.empty((0, 4)), {}
    for item in order:
        spot, half = spots[item], halves[item]
        centres = spot + _DIRECTION * _REACH[:, None] + _SIDE * (radius + 1 + half)
        centres = np.clip(centres, area[:2] - area[2:] + half + 1, area[:2] + area[2:] - half)
        near = solid[(np.abs(dots - spot) < 2 * half + _REACH[-1] + 3 * radius).all(axis=1)]
        (free,) = np.nonzero(_hits(centres, half, np.vstack([placed, near])) == 0)
        if not free.size:
            continue
        centres = centres[free]
        ends = np.clip(spot, centres - half, centres + half)
        reach = np.hypot(*(ends - spot).T) - radius
        reach[reach < 3] = 0  # near enough to need no leader
        paths = spot + _ALONG * (ends - spot)[:, None, :]
        crossed = _hits(paths, np.zeros(2), placed).sum(axis=1) + _hits(centres, half, trails)
        # A name that lies beside another point would be read as that point's.
        rivals = near[np.abs(near[:, :2] - spot).max(axis=1) > radius]
        costs = reach + _SLANT[free] + _CROSSING * (crossed > 0) + 10 * (_hits(centres, half + 3, rivals) > 0)
        costs += 15 * (_hits(paths, np.zeros(2), rivals).sum(axis=1) > 0)
        crossing = lines[(np.abs(lines - spot) < 2 * half + 4 * radius).all(axis=1)]
        costs += np.minimum(_hits(centres, half, np.pad(crossing, ((0, 0), (0, 2)))), 8)
        costs += 8 * (reach > 4) * bool(len(lines))  # among edges a leader is hard to follow
        best = (costs + whim * generator.random(len(costs))).argmin()
        if len(order) > _CROWD and costs[best] >= _CROSSING:
            continue
        places[item] = _Place(centres[best], ends[best] if reach[best] else None, costs[best])
        placed = np.vstack([placed, [*centres[best], *half]])
        if reach[best]:
            trails = np.vstack([trails, np.pad(paths[best], ((0, 0), (0, 2)))])
    return places


def _best_places(field: _Field, halves: np.ndarray) -> dict[int, _Place]:
    """Place the names, and try again with those that fared worst going first."""
    order, best, least = list(range(len(halves))), {}, np.inf
    generator = np.random.default_rng(0)
    for attempt in range(max(_PLACINGS // len(order), 1)):
        places = _places(field, halves, order, generator, whim=10 * (attempt > 2))
        costs = {item: places[item].cost if item in places else 3 * _CROSSING for item in order}
        if sum(costs.values()) < least:
            best, least = places, sum(costs.values())
        if max(costs.values()) < _AWKWARD:
            break
        generator.shuffle(order)
        order.sort(key=lambda item: costs[item] < _AWKWARD)
    return best


def name_points(
    ax: Axes,
    points: np.ndarray,
    names: Sequence[str],
    *,
    radius: float = 3.0,
    size: float = SMALL,
    edges: np.ndarray | None = None,
) -> None:
    """Name the first ``len(names)`` points, each in the nearest free place.

    A name set far from its point gets a leader line, and one with no free place is left out.
    Names keep off the ``edges`` (pairs of points' numbers) if they can, and get white behind them.
    Call this last: the axes' size and limits must be final.
    """
    corner, extent = np.reshape(box(ax), (2, 2))
    low, high = np.array([ax.get_xlim(), ax.get_ylim()]).T
    spots = corner + (points - low) / (high - low) * extent
    names = shorten_all(names, min(0.7 * extent[0], 115), size)
    halves = np.array([(width(name, size) / 2 + 1, size * LINE / 2) for name in names])
    ends = spots[edges[:_MOST_EDGES]] if edges is not None else np.empty((0, 2, 2))
    along = ends[:, :1] + np.linspace(0, 1, 30)[:, None] * (ends[:, 1:] - ends[:, :1])
    field = _Field(np.r_[corner + extent / 2, extent / 2], spots, radius, along.reshape(-1, 2))
    page, leaders, backed = on_page(ax), [], edges is not None
    places = _best_places(field, halves)
    crossed = any(place.cost >= _CROSSING for place in places.values())
    for item, place in places.items():
        x, y = place.centre
        text = write(ax, x, y - 0.36 * size, names[item], size, transform=page, ha="center", zorder=5)
        if backed or crossed:
            text.set_bbox({"facecolor": "white", "linewidth": 0, "alpha": 0.85, "pad": 0.4})
        if place.leader_end is not None:
            leaders.append([spots[item], place.leader_end])
    lines = LineCollection(leaders, colors=MUTED, linewidths=0.35, transform=page)
    if backed:  # dotted, so that a leader is not taken for an edge
        lines.set(linestyle=(0, (1, 1.5)), linewidth=0.5)
    ax.add_collection(lines, autolim=False)
