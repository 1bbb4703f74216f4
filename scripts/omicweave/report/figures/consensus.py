"""Figures about the entities as a comparison sees them: consensus trees and maps."""

from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicweave.plot.dendrogram import dendrogram
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.maps import has_shapes, point_map
from omicweave.plot.sheet import grid, heading
from omicweave.plot.strips import STRIP
from omicweave.plot.style import SMALL
from omicweave.plot.text import widest
from omicweave.report.figures.figure import StudyFigure, label_keys
from omicweave.report.figures.views import axis_pair
from omicweave.report.results import Results
from omicweave.report.wording import count


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield the consensus figures of the study's first route."""
    for route in results.routes[:1]:
        yield consensus_trees(results, route)
    if has_entity_map(results):
        yield entity_map(results)


def _is_wide(results: Results) -> bool:
    """Say whether a tree's leaves can be named at the full width, and only then."""
    return 24 < results.compared <= 56


def _most_groups(results: Results) -> int:
    return 3 if _is_wide(results) else 5


def titles_of(results: Results, route: str) -> dict[str, str]:
    """Return the title of the consensus of all views, and those of the largest groups."""
    groups = results.groups(route)
    titles = {"all": f"All {len(groups):,} views"}
    largest = groups.value_counts().sort_index().nlargest(_most_groups(results)).index
    for group in sorted(largest) if len(largest) > 1 else ():
        members = groups.index[groups == group]
        names = ", ".join(members)
        titles[f"group_{group}"] = (
            f"Group {group}: {names if len(names) < 48 else count(len(members), 'view')}"
        )
    return titles


def groups_left_out(results: Results, route: str) -> str:
    """Return the caption's sentence on the groups that are not drawn, if there are any."""
    groups, most = results.groups(route).nunique(), _most_groups(results)
    return f" Of the {groups} groups the {most} largest are drawn." if groups > most else ""


def own_clusters(results: Results, route: str, consensus: str) -> Key:
    """Return the colours of the clusters that were cut from a consensus tree."""
    clusters = results.table(f"compare/{route}/consensus_clusters.tsv", "id")[consensus]
    return Key.found(clusters, "Cluster")


def consensus_tree(ax: Axes, results: Results, route: str, consensus: str, bars: Sequence[Key]) -> None:
    """Draw a consensus tree, with its own clusters on the branches and ``bars`` below."""
    tree = results.tree(f"compare/{route}/consensus/{consensus}.nwk")
    dendrogram(ax, tree.linkage, tree.labels, groups=own_clusters(results, route, consensus), bars=bars)


def consensus_trees(results: Results, route: str) -> StudyFigure:
    """The consensus tree of all views, and of each group."""
    titles = titles_of(results, route)

    def draw() -> Figure:
        bars = label_keys(results)
        columns = 1 if _is_wide(results) or len(titles) in (1, 3) else 2
        names = min(widest(results.membership.index, SMALL), 70) if results.compared <= 56 else 0
        height = (105 if columns == 1 else 125) + names + STRIP * len(bars)
        figure, cells = keyed_sheet(bars, *grid(len(titles), columns, height))
        for ax, letter, (consensus, title) in zip(cells, "ABCDEF", titles.items(), strict=False):
            heading(ax, title, letter if len(titles) > 1 else "")
            consensus_tree(ax, results, route, consensus, bars)
        return figure

    method = "Ward's on the MFA coordinates" if route == "mfa" else "complete linkage on the combined kernel"
    caption = (
        f"Each tree joins the entities as a set of views sees them together ({method}). The colours of the "
        "branches are that tree's own clusters, and do not carry over between panels."
    )
    if len(results.labels.columns):
        caption += (
            " The bars show the given labels: long runs of one colour mean that the tree recovers them."
        )
    return StudyFigure(
        "consensus_trees", "views", "Consensus trees", caption + groups_left_out(results, route), draw
    )


def has_entity_map(results: Results) -> bool:
    """Say whether the study has an MFA with two axes or more."""
    return "mfa" in results.routes and axis_pair(results, "individual_coordinates", "id", 1) is not None


def entity_map(results: Results) -> StudyFigure:
    """The entities on the first four MFA axes, once for each labelling."""
    pairs = (axis_pair(results, "individual_coordinates", "id", first) for first in (1, 3))
    maps = [pair for pair in pairs if pair is not None]

    def draw() -> Figure:
        keys = label_keys(results) or [own_clusters(results, "mfa", "all")]
        panels = [(pair, key) for pair in maps for key in keys]
        columns = len(keys) if len(keys) > 1 else 2
        rows = grid(len(panels), columns, 440 / columns + 12 * (len(keys) > 1))
        figure, cells = keyed_sheet(keys, *rows, shapes=has_shapes(len(maps[0])))
        for place, (ax, (pair, key)) in enumerate(zip(cells, panels, strict=False)):
            if len(keys) > 1:
                heading(ax, key.title, "ABCDEFGH"[place])
            point_map(ax, pair, key)
        return figure

    colours = "the given labels" if len(results.labels.columns) else "the clusters of the consensus tree"
    caption = (
        "Each point is an entity, placed by the MFA of all views; entities close together are alike in the "
        f"views that carry these axes. Colours are {colours}."
    )
    return StudyFigure("entity_map", "views", "Entities on the axes of the MFA", caption, draw)
