"""Figures about the views: who is in them, how alike they are, and their groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicweave.plot.axis import NAME_PITCH, Scale
from omicweave.plot.bars import scree
from omicweave.plot.dendrogram import leaf_order, sideways_dendrogram
from omicweave.plot.heatmap import presence, table_heatmap
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.maps import has_shapes, point_map
from omicweave.plot.sheet import WIDTH, heading, sheet, split
from omicweave.plot.text import widest
from omicweave.report.answer_views import chance_level
from omicweave.report.figures.figure import Plate
from omicweave.report.results import Outputs

MOST_NAMED_VIEWS = 60
_SIMILARITY = {"mfa": "RV coefficient", "kernel": "Kernel similarity"}


def plates(outputs: Outputs) -> Iterator[Plate]:
    """Yield the figures about the views that the study's results allow."""
    if "mfa" in outputs.routes:
        yield view_groups(outputs)
        yield view_similarity(outputs)
    if "kernel" in outputs.routes:
        yield kernel_groups(outputs)
    if not outputs.membership.all(axis=None):
        yield membership(outputs)


def group_key(outputs: Outputs, route: str) -> Key:
    """Return the colours of a route's groups of views."""
    return Key.found(outputs.groups(route), "Group of views")


def tree_height(outputs: Outputs, least: float) -> float:
    """Return the height of a cell that can name every view, if they are few enough to name."""
    count = len(outputs.views)
    return max(least, 44 + NAME_PITCH * count if count <= MOST_NAMED_VIEWS else 300)


def _name_room(outputs: Outputs) -> float:
    """Return the points that the views' names need."""
    return min(widest(outputs.views.index), 130) if len(outputs.views) <= MOST_NAMED_VIEWS else 0.0


def view_tree(ax: Axes, outputs: Outputs, route: str, letter: str) -> None:
    """Draw the tree of the views, coloured by group."""
    tree = outputs.tree(f"compare/{route}/view_tree.nwk")
    heading(ax, "Tree of the views", letter)
    sideways_dendrogram(ax, tree.linkage, tree.labels, group_key(outputs, route))


def axis_pair(outputs: Outputs, table: str, index: str, first: int) -> pd.DataFrame | None:
    """Return coordinates on an MFA axis and the next, titled with their variance, if both exist."""
    coordinates = outputs.table(f"compare/mfa/{table}.tsv", index)
    if f"axis_{first + 1}" not in coordinates:
        return None
    percent = outputs.table("compare/mfa/eigenvalues.tsv")["percent"]
    titles = {f"axis_{axis}": f"Axis {axis} ({percent[axis - 1]:.1f}%)" for axis in (first, first + 1)}
    return coordinates[list(titles)].rename(columns=titles)


def _on_their_number(outputs: Outputs) -> str:
    if len(outputs.views) == 2:
        return " Two views are too few to group, so their colours mean nothing."
    many = len(outputs.views) > MOST_NAMED_VIEWS
    return " The views are too many to name here; view_groups.tsv lists them." if many else ""


def view_groups(outputs: Outputs, last_axis: int = 2) -> Plate:
    """The tree of the views beside their maps up to ``last_axis``; one map leaves room for the scree."""
    pairs = (axis_pair(outputs, "group_coordinates", "view", first) for first in range(1, last_axis))
    maps = [pair for pair in pairs if pair is not None]
    single = len(maps) <= 1

    def draw() -> Figure:
        key = group_key(outputs, "mfa")
        left = _name_room(outputs) + (160 if single else 110)
        row = (tree_height(outputs, 270 if single else 300), (left, WIDTH - left))
        figure, (tree, right) = keyed_sheet([key], row, shapes=has_shapes(len(outputs.views)))
        view_tree(tree, outputs, "mfa", "A")
        if maps:
            heading(right, "Views on the axes of the MFA", "B")
        rows = [(2.2, [1])] * len(maps) + [(1.0, [1])] if single else [(1.0, [1, 1])] * 2
        cells = split(right, *rows)
        for ax, pair in zip(cells, maps, strict=False):
            point_map(ax, pair, key, name_outliers=True)
        if single:
            heading(cells[-1], "Variance on each axis", "BC"[len(maps)])
            scree(cells[-1], outputs.table("compare/mfa/eigenvalues.tsv")["percent"].to_numpy())
        return figure

    caption = (
        "(A) Views that tell the same story join low in the tree, which is Ward's on their coordinates in "
        "the multiple factor analysis (MFA). Colours are the groups cut from it."
    )
    if maps:
        caption += (
            " (B) A view's coordinate, from 0 to 1, says how strongly it carries an axis: views close "
            "together share their main structure, and those near the origin have little to do with these "
            "axes."
        )
    if single:
        caption += f" ({'BC'[len(maps)]}) The share of all variance on each axis."
    return Plate("view_groups", "views", "Groups of views", caption + _on_their_number(outputs), draw)


def _similarity(ax: Axes, outputs: Outputs, route: str) -> None:
    tree = outputs.tree(f"compare/{route}/view_tree.nwk")
    names = tree.ids[leaf_order(tree.linkage)]
    table = outputs.similarity(route).loc[names, names]
    between = table.to_numpy()[~np.eye(len(names), dtype=bool)]
    # Among many alike views the differences matter, and a scale from 0 would hide them.
    low = np.floor(10 * np.quantile(between, 0.02)) / 10 if len(names) > 14 or between.min() > 0.5 else 0.0
    scale = Scale(_SIMILARITY[route], min(low, 0.9), 1)
    table_heatmap(ax, table, scale, groups=group_key(outputs, route), square=True)


def view_similarity(outputs: Outputs) -> Plate:
    """The RV coefficients between the views."""

    def draw() -> Figure:
        side = float(np.clip(50 + _name_room(outputs) + 20 * len(outputs.views), 200, 500))
        figure, (ax,) = keyed_sheet([group_key(outputs, "mfa")], (side + 10, [1]), width=side + 12)
        _similarity(ax, outputs, "mfa")
        return figure

    caption = (
        "The RV coefficient of two views is 1 when they place the entities alike, and falls as they "
        f"differ. {chance_level(outputs)} Views are in the order of their tree, so a real group is a dark "
        "block on the diagonal; without such blocks the groups mean little."
    )
    return Plate(
        "view_similarity", "views", "Similarity of the views", caption + _on_their_number(outputs), draw
    )


def kernel_groups(outputs: Outputs) -> Plate:
    """The kernel route's tree of the views beside the similarities that it is built on."""

    def draw() -> Figure:
        row = (
            tree_height(
                outputs, float(np.clip(80 + _name_room(outputs) + 18 * len(outputs.views), 190, 330))
            ),
            (1, 1.5),
        )
        figure, (left, right) = keyed_sheet([group_key(outputs, "kernel")], row)
        view_tree(left, outputs, "kernel", "A")
        heading(right, "Similarity of their kernels", "B")
        _similarity(right, outputs, "kernel")
        return figure

    caption = (
        "(A) The complete-linkage tree of the views, built on the similarities in (B) and coloured by the "
        "groups cut from it. (B) The cosine between two views' kernels, in the order of the tree: a real "
        f"group is a dark block on the diagonal. {chance_level(outputs)}"
    )
    return Plate(
        "kernel_groups", "views", "Groups of views by kernels", caption + _on_their_number(outputs), draw
    )


def membership(outputs: Outputs) -> Plate:
    """Which entities each view has."""

    present = outputs.membership.T
    sizes = present.sum(axis=1)
    if len(present) > MOST_NAMED_VIEWS:
        present = present.loc[sizes[sizes < present.shape[1]].nsmallest(MOST_NAMED_VIEWS).index]

    def draw() -> Figure:
        figure, (ax,) = sheet((26 + max(NAME_PITCH * len(present), min(16 * len(present), 180)), [1]))
        presence(ax, present)
        return figure

    caption = (
        "Each row is a view and each column an entity, dark where the view has it. Entities are sorted by "
        "the views that they are in, so each step marks a set that one more view lacks."
    )
    if len(present) < len(sizes):
        caption += f" Of the {len(sizes):,} views, only those that lack the most entities are drawn."
    return Plate("membership", "data", "Who is in which view", caption, draw)
