"""Figures about the views: who is in them, how alike they are, and their groups."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicweave.plot.axis import NAME_PITCH, Scale
from omicweave.plot.bars import scree
from omicweave.plot.dendrogram import leaf_order, sideways_dendrogram
from omicweave.plot.heatmap import presence, table_heatmap
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.maps import has_shapes, point_map
from omicweave.plot.sheet import WIDTH, heading, sheet, split
from omicweave.plot.text import widest
from omicweave.report.answer_views import chance_level
from omicweave.report.figures.figure import Captioned, study_figure
from omicweave.report.results import Results

MOST_NAMED_VIEWS = 60
_SIMILARITY = {"mfa": "RV coefficient", "kernel": "Kernel similarity"}


def group_key(results: Results, route: str) -> Key:
    """Return the colours of a route's groups of views."""
    return Key.found(results.groups(route), "Group of views")


def tree_height(results: Results, least: float) -> float:
    """Return the height of a cell that can name every view, if they are few enough to name."""
    count = len(results.views)
    return max(least, 44 + NAME_PITCH * count if count <= MOST_NAMED_VIEWS else 300)


def _name_room(results: Results) -> float:
    """Return the points that the views' names need."""
    return min(widest(results.views.index), 130) if len(results.views) <= MOST_NAMED_VIEWS else 0.0


def view_tree(ax: Axes, results: Results, route: str) -> None:
    """Draw the tree of the views, coloured by group, as panel A."""
    tree = results.tree(f"compare/{route}/view_tree.nwk")
    heading(ax, "Tree of the views", "A")
    sideways_dendrogram(ax, tree.linkage, tree.labels, group_key(results, route))


def axis_pairs(results: Results, coordinates: pd.DataFrame, firsts: Iterable[int]) -> list[pd.DataFrame]:
    """Return each of these MFA axes with the next, titled with their variance, as far as they exist."""
    percent = results.table("compare/mfa/eigenvalues.tsv", "axis")["percent"]
    titles = {f"axis_{axis}": f"Axis {axis} ({share:.1f}%)" for axis, share in percent.items()}
    pairs = ([f"axis_{first}", f"axis_{first + 1}"] for first in firsts)
    return [coordinates[pair].rename(columns=titles) for pair in pairs if pair[1] in coordinates]


def _on_their_number(results: Results) -> str:
    if len(results.views) == 2:
        return " Two views are too few to group, so their colours mean nothing."
    many = len(results.views) > MOST_NAMED_VIEWS
    return " The views are too many to name here; view_groups.tsv lists them." if many else ""


@study_figure("views", "Groups of views")
def view_groups(results: Results, last_axis: int = 2) -> Captioned:
    """The tree of the views beside their maps up to ``last_axis``; one map leaves room for the scree."""
    coordinates = results.table("compare/mfa/group_coordinates.tsv", "view")
    maps, key = axis_pairs(results, coordinates, range(1, last_axis)), group_key(results, "mfa")
    single = len(maps) <= 1
    left = _name_room(results) + (160 if single else 110)
    row = (tree_height(results, 270 if single else 300), (left, WIDTH - left))
    figure, (tree, right) = keyed_sheet([key], row, shapes=has_shapes(len(results.views)))
    view_tree(tree, results, "mfa")
    caption = (
        "(A) Views that tell the same story join low in the tree, which is Ward's on their coordinates in "
        "the multiple factor analysis (MFA). Colours are the groups cut from it."
    )
    if maps:
        heading(right, "Views on the axes of the MFA", "B")
        caption += (
            " (B) A view's coordinate, from 0 to 1, says how strongly it carries an axis: views close "
            "together share their main structure, and those near the origin have little to do with these "
            "axes."
        )
    rows = [(2.2, [1])] * len(maps) + [(1.0, [1])] if single else [(1.0, [1, 1])] * 2
    cells = split(right, *rows)
    for ax, pair in zip(cells, maps, strict=False):
        point_map(ax, pair, key, name_outliers=True)
    if single:
        heading(cells[-1], "Variance on each axis", letter := "C" if maps else "B")
        scree(cells[-1], results.table("compare/mfa/eigenvalues.tsv")["percent"].to_numpy())
        caption += f" ({letter}) The share of all variance on each axis."
    return figure, caption + _on_their_number(results)


def _similarity(ax: Axes, results: Results, route: str) -> None:
    tree = results.tree(f"compare/{route}/view_tree.nwk")
    names = tree.ids[leaf_order(tree.linkage)]
    table = results.similarity(route).loc[names, names]
    between = table.to_numpy()[~np.eye(len(names), dtype=bool)]
    # Among many alike views the differences matter, and a scale from 0 would hide them.
    low = np.floor(10 * np.quantile(between, 0.02)) / 10 if len(names) > 14 or between.min() > 0.5 else 0.0
    scale = Scale(_SIMILARITY[route], min(low, 0.9), 1)
    table_heatmap(ax, table, scale, groups=group_key(results, route), square=True)


@study_figure("views", "Similarity of the views")
def view_similarity(results: Results) -> Captioned:
    """The RV coefficients between the views."""
    side = np.clip(50 + _name_room(results) + 20 * len(results.views), 200, 500)
    figure, (ax,) = keyed_sheet([group_key(results, "mfa")], (side + 10, [1]), width=side + 12)
    _similarity(ax, results, "mfa")
    return figure, (
        "The RV coefficient of two views is 1 when they place the entities alike, and falls as they "
        f"differ. {chance_level(results)} Views are in the order of their tree, so a real group is a dark "
        f"block on the diagonal; without such blocks the groups mean little.{_on_their_number(results)}"
    )


@study_figure("views", "Groups of views by kernels")
def kernel_groups(results: Results) -> Captioned:
    """The kernel route's tree of the views beside the similarities that it is built on."""
    height = tree_height(results, np.clip(80 + _name_room(results) + 18 * len(results.views), 190, 330))
    figure, (left, right) = keyed_sheet([group_key(results, "kernel")], (height, (1, 1.5)))
    view_tree(left, results, "kernel")
    heading(right, "Similarity of their kernels", "B")
    _similarity(right, results, "kernel")
    return figure, (
        "(A) The complete-linkage tree of the views, built on the similarities in (B) and coloured by the "
        "groups cut from it. (B) The cosine between two views' kernels, in the order of the tree: a real "
        f"group is a dark block on the diagonal. {chance_level(results)}{_on_their_number(results)}"
    )


@study_figure("data", "Who is in which view")
def membership(results: Results) -> Captioned:
    """Which entities each view has."""
    present = results.membership.T
    sizes = present.sum(axis=1)
    caption = (
        "Each row is a view and each column an entity, dark where the view has it. Entities are sorted by "
        "the views that they are in, so each step marks a set that one more view lacks."
    )
    if len(present) > MOST_NAMED_VIEWS:
        present = present.loc[sizes[sizes < present.shape[1]].nsmallest(MOST_NAMED_VIEWS).index]
        caption += f" Of the {len(sizes):,} views, only those that lack the most entities are drawn."
    figure, (ax,) = sheet((26 + max(NAME_PITCH * len(present), min(16 * len(present), 180)), [1]))
    presence(ax, present)
    return figure, caption
