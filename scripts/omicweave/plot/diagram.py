"""Box-and-arrow diagrams: a workflow's rule graph, and the layers of NGL-F's networks."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from omicweave.plot.sheet import box
from omicweave.plot.style import BODY, FOUND, HEADING, INK, MUTED, OTHER, SMALL
from omicweave.plot.text import shorten, write

_RULE_HEIGHT, _STAGE_HEIGHT, _WIDEST_RULE = 14.0, 23.0, 100.0

Edge = tuple[str, str]
Node = str | tuple[str, str, int]  # a rule, or the lane in which an arrow passes a row


def _in_points(ax: Axes) -> tuple[float, float]:
    _, _, wide, tall = box(ax)
    ax.set(xlim=(0, wide), ylim=(0, tall))
    return wide, tall


def _rounded_box(ax: Axes, x: float, y: float, wide: float, tall: float, colour: str) -> None:
    """Draw a tinted box around a middle."""
    shape = FancyBboxPatch((x - wide / 2, y - tall / 2), wide, tall, "round, pad=0, rounding_size=3")
    tint = 0.87 + 0.13 * np.array(to_rgb(colour))
    ax.add_artist(shape).set(facecolor=tint, edgecolor=colour, linewidth=0.7, zorder=2, clip_on=False)


def _arrow(ax: Axes, *corners: tuple[float, float]) -> None:
    arrow = FancyArrowPatch(path=Path(corners), arrowstyle="-|>", mutation_scale=6)
    ax.add_artist(arrow).set(color=OTHER, linewidth=0.7)


def _arranged(
    edges: Iterable[Edge], kept: Iterable[Edge]
) -> tuple[dict[Node, tuple[float, int]], list[list[Node]]]:
    """Return each node's column (from the middle) and row (from the foot), and the route of each arrow.

    A rule stands as low as it can. Nodes keep the order of those above them, and a source goes to the right.
    """
    import networkx as nx

    whole = nx.DiGraph(list(edges))
    graph = nx.transitive_reduction(whole)
    graph.add_edges_from(whole.edges & set(kept))
    generations = enumerate(nx.topological_generations(graph.reverse()))
    row_of = {rule: row for row, rules in generations for rule in rules}
    routes: list[list[Node]] = [
        [before, *((before, after, row) for row in range(row_of[before] - 1, row_of[after], -1)), after]
        for before, after in sorted(graph.edges)
    ]
    upward = nx.DiGraph((lower, upper) for route in routes for upper, lower in pairwise(route))
    places: dict[Node, tuple[float, int]] = {}
    for row, nodes in reversed(list(enumerate(nx.topological_generations(upward)))):
        above = {node: [places[upper][0] for upper in upward[node]] for node in nodes}
        nodes.sort(key=lambda node: (np.mean(above[node] or np.inf), str(node)))
        centred = sum(map(bool, above.values())) or len(nodes)
        places |= {node: (column - (centred - 1) / 2, row) for column, node in enumerate(nodes)}
    return places, routes


def rule_graph(
    ax: Axes, edges: Iterable[Edge], stages: Mapping[str, str] = {}, kept: Iterable[Edge] = ()
) -> None:
    """Draw a workflow from top to bottom, given the pairs (rule, rule that reads its output).

    An arrow that a longer path implies is left out, unless it is `kept`. `stages` gives a title to the
    rules that stand out.
    """
    places, routes = _arranged(edges, kept)
    (wide, tall), (columns, rows) = _in_points(ax), np.array(list(places.values())).T
    pitch = min(wide / (np.ptp(columns) + 1), _WIDEST_RULE + 12)
    x = dict(zip(places, wide / 2 + pitch * (columns - (columns.min() + columns.max()) / 2), strict=True))
    y = dict(zip(places, tall * (rows + 0.5) / (rows.max() + 1), strict=True))
    half = {node: (_STAGE_HEIGHT if node in stages else _RULE_HEIGHT) / 2 for node in places}
    for route in routes:
        corners = []
        for upper, lower in pairwise(route):
            lean = np.clip(x[lower] - x[upper], -pitch / 4, pitch / 4)  # so that arrows do not share an end
            corners += [(x[upper] + lean, y[upper] - half[upper]), (x[lower] - lean, y[lower] + half[lower])]
        _arrow(ax, *corners)
    for rule in (node for node in places if isinstance(node, str)):
        _rounded_box(ax, x[rule], y[rule], pitch - 12, 2 * half[rule], FOUND[0] if rule in stages else OTHER)
        if rule in stages:
            write(ax, x[rule], y[rule] + 1, shorten(stages[rule], pitch - 14, HEADING), HEADING, ha="center")
        name = shorten(rule, pitch - 14, SMALL)
        write(ax, x[rule], y[rule] - half[rule] + 4.8, name, SMALL, ha="center")


def layer_chain(ax: Axes, layers: Sequence[tuple[str, str, str]], colour: str) -> None:
    """Draw layers from left to right, each given as its name, output shape and weights' shape."""
    wide, tall = _in_points(ax)
    pitch, y = (wide + 14) / len(layers), tall / 2 + 5
    for place, (name, shape, weights) in enumerate(layers):
        left, x = place * pitch, (place + 0.5) * pitch - 7
        _rounded_box(ax, x, y, pitch - 14, 28, colour if place else OTHER)
        if place:
            _arrow(ax, (left - 14, y), (left, y))
        lines = (name, 2.5, BODY, INK), (shape, -8, SMALL, INK), (weights, -23, SMALL, MUTED)
        for text, rise, size, ink in lines:
            write(ax, x, y + rise, shorten(text, pitch - 17, size), size, ha="center", color=ink)
