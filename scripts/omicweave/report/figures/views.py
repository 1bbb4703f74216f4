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
from omicweave.plot.sheet import WIDTH, box, heading, reserve, sheet, split
from omicweave.plot.text import widest
from omicweave.report.answer_views import chance_level, similarity_name
from omicweave.report.figures.figure import Captioned, study_figure
from omicweave.report.nouns import capitalised
from omicweave.report.results import Results

MOST_NAMED_VIEWS = 60
_MEANINGS = {
    "robinson_foulds": "The share of their splits that two trees have in common, on the taxa that both "
    "hold: for resolved trees, 1 less the normalised Robinson-Foulds distance.",
    "path": "The correlation between two trees' numbers of branches from taxon to taxon.",
    "adjusted_rv": "The similarity of two views is 1 when they put the same {} close, and 0 by chance.",
    "mfa": "The RV coefficient of two views is 1 when they place the {} alike.",
}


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


def view_points(results: Results, route: str) -> pd.DataFrame:
    """Return the views' first two principal coordinates, titled with their variance."""
    axes = {
        f"axis_{axis}": f"Axis {axis} ({results.comparison.get(f'axis_{axis}_percent', 0):.0f}%)"
        for axis in (1, 2)
    }
    points = results.table(f"compare/{route}/view_map.tsv", "view")
    return points.reindex(columns=list(axes), fill_value=0).rename(columns=axes)


def _on_their_number(results: Results) -> str:
    if len(results.views) == 2 and results.is_published:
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
        "(A) Views with the same pattern join low in the tree, which is Ward's on their coordinates in "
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


@study_figure("views", "Groups of views")
def view_map(results: Results, route: str) -> Captioned:
    """The tree of the views beside their map, both from their similarities."""
    points, key, noun = view_points(results, route), group_key(results, route), results.view_noun
    left = _name_room(results) + 150
    row = (tree_height(results, 270), (left, WIDTH - left))
    figure, (tree, right) = keyed_sheet([key], row, shapes=has_shapes(len(points)))
    view_tree(tree, results, route)
    heading(right, f"Map of the {noun}s", "B")
    reserve(right, bottom=max(box(right)[3] - 320, 0))
    point_map(right, points, key, name_outliers=True)
    return figure, (
        f"(A) Average linkage on the {similarity_name(results, route)}, with each group kept together. (B) "
        f"Principal coordinates of the same: {noun}s with the same pattern lie close. Two axes can hide a "
        f"gap or fake one, so the groups are tested on all.{_on_their_number(results)}"
    )


def _in_tree_order(table: pd.DataFrame, results: Results, route: str) -> pd.DataFrame:
    tree = results.tree(f"compare/{route}/view_tree.nwk")
    names = tree.ids[leaf_order(tree.linkage)]
    return table.reindex(index=names, columns=names)


def _similarity(ax: Axes, results: Results, route: str) -> None:
    table = _in_tree_order(results.similarity(route), results, route)
    between = results.between_views(route).to_numpy()
    between = between[np.isfinite(between)] if np.isfinite(between).any() else np.zeros(1)
    # Among many alike views the differences matter, and a scale from 0 would hide them.
    low = np.floor(10 * np.quantile(between, 0.02)) / 10 if len(table) > 14 or between.min() > 0.5 else 0.0
    scale = Scale(capitalised(similarity_name(results, route)), np.clip(low, 0, 0.9), 1)
    table_heatmap(ax, table, scale, groups=group_key(results, route), square=True)


@study_figure("views", "Similarity of the views")
def view_similarity(results: Results, route: str) -> Captioned:
    """The similarities between the views and, beside them, the networks' overlap."""
    pairs, key = results.table(f"compare/{route}/pairs.tsv"), group_key(results, route)
    has_overlap = "edge_overlap" in pairs and not results.is_published
    side = np.clip(50 + _name_room(results) + 20 * len(results.views), 200, 250 if has_overlap else 500)
    row = (side + 10 + 16 * has_overlap, [1] * (1 + has_overlap))
    figure, (ax, *beside) = keyed_sheet([key], row, width=WIDTH if has_overlap else side + 12)
    meaning = _MEANINGS[results.comparison.get("measure", route)].format(results.entities)
    caption = (
        f"{meaning} {chance_level(results, route)} Views are "
        f"in the order of their tree, so a group is a dark block.{_on_their_number(results)}"
    )
    if results.similarity(route).isna().any(axis=None):
        caption += " Grey pairs share too little to be judged."
    if has_overlap:
        heading(ax, "Edges and neighbourhoods", "A")
        heading(beside[0], "Edges alone", "B")
        half = _in_tree_order(
            pairs.pivot(index="view", columns="other_view", values="edge_overlap"), results, route
        )
        overlap = half.combine_first(half.T).mask(np.eye(len(half), dtype=bool), 1)
        table_heatmap(beside[0], overlap, Scale("Edge overlap", 0, 1), groups=key, square=True)
        caption = (
            f"(A) {caption} (B) The edges that both have over those that either has, among common nodes."
        )
    _similarity(ax, results, route)
    return figure, caption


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
        f"group is a dark block on the diagonal. {chance_level(results, 'kernel')}{_on_their_number(results)}"
    )


@study_figure("data", "Coverage of the views")
def membership(results: Results) -> Captioned:
    """Which entities each view has."""
    present = results.membership.T
    sizes = present.sum(axis=1)
    caption = (
        f"Each row is a view and each column one {results.entity}, dark where the view has it. "
        f"{capitalised(results.entities)} are sorted by the views that they are in, so each step marks a "
        "set that one more view lacks."
    )
    if len(present) > MOST_NAMED_VIEWS:
        present = present.loc[sizes[sizes < present.shape[1]].nsmallest(MOST_NAMED_VIEWS).index]
        caption += (
            f" Of the {len(sizes):,} views, only those that lack the most {results.entities} are drawn."
        )
    figure, (ax,) = sheet((26 + max(NAME_PITCH * len(present), min(16 * len(present), 180)), [1]))
    presence(ax, present, capitalised(results.entities))
    return figure, caption
