"""Figures about the entities as a comparison sees them: consensus trees, networks and maps."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicweave.plot.axis import Scale
from omicweave.plot.curves import curves
from omicweave.plot.dendrogram import dendrogram
from omicweave.plot.key import Key, legend
from omicweave.plot.layout import MOST_NODES
from omicweave.plot.maps import has_shapes, point_map
from omicweave.plot.network import MOST_LINKS, MOST_NAMED_NODES, network
from omicweave.plot.sheet import WIDTH
from omicweave.plot.strips import STRIP
from omicweave.plot.style import FOUND, GIVEN, INK, SMALL
from omicweave.plot.text import widest
from omicweave.report.figures.figure import Captioned, label_keys, panels, study_figure
from omicweave.report.figures.views import axis_pairs, group_key
from omicweave.report.methods_comparison import consensus_method
from omicweave.report.results import Results
from omicweave.report.wording import MOST_LABELLINGS, count, group_number, listed, quoted, single_view
from omicweave.views.order import natural

_MOST_NAMED_LEAVES = 56
_MOST_CURVES = 9


def _is_wide(results: Results) -> bool:
    """Say whether a tree's leaves can be named at the full width, and only then."""
    return 24 < results.compared <= _MOST_NAMED_LEAVES


def _most_groups(results: Results) -> int:
    return 3 if _is_wide(results) else 5


def consensus_titles(results: Results, route: str, most: int | None = None) -> dict[str, str]:
    """Return the title of the consensus of all views, and those of the largest groups."""
    groups = results.groups(route)
    titles = {"all": f"All {count(len(groups), results.view_noun)}"}
    largest = groups[groups > 0].value_counts().sort_index().nlargest(most or _most_groups(results)).index
    for group in sorted(largest) if groups.nunique() > 1 else ():
        names = ", ".join(members := groups.index[groups == group])
        about = names if len(names) < 48 else count(len(members), results.view_noun)
        titles[f"group_{group}"] = f"Group {group}: {about}"
    return titles


def groups_left_out(results: Results, route: str, most: int | None = None) -> str:
    """Return the caption's sentence on the groups that are not drawn, if there are any."""
    groups, most = results.groups(route).max(), most or _most_groups(results)
    return f" Of the {groups} groups the {most} largest are drawn." if groups > most else ""


def own_clusters(results: Results, route: str, consensus: str) -> Key:
    """Return the colours of the clusters that were cut from a consensus tree."""
    return Key.found(results.table(f"compare/{route}/consensus_clusters.tsv", "id")[consensus], "Cluster")


def consensus_tree(ax: Axes, results: Results, route: str, consensus: str, bars: Sequence[Key]) -> None:
    """Draw a consensus tree, with its own clusters on the branches and ``bars`` below."""
    tree = results.tree(f"compare/{route}/consensus/{consensus}.nwk")
    dendrogram(ax, tree.linkage, tree.labels, groups=own_clusters(results, route, consensus), bars=bars)


@study_figure("views", "Consensus trees")
def consensus_trees(results: Results, route: str) -> Captioned:
    """The consensus tree of all views, and of each group."""
    titles, bars = consensus_titles(results, route), label_keys(results)
    columns, height = (1, 105) if _is_wide(results) or len(titles) in (1, 3) else (2, 125)
    names = min(widest(results.membership.index, SMALL), 70) if results.compared <= _MOST_NAMED_LEAVES else 0
    figure, cells = panels(titles.values(), columns, height + names + STRIP * len(bars), bars)
    for ax, consensus in zip(cells, titles, strict=True):
        consensus_tree(ax, results, route, consensus, bars)
    caption = (
        f"Each tree joins the {results.entities} as a set of views sees them together "
        f"({consensus_method(results, route)}). The colours of the branches are that tree's own clusters, "
        "and do not carry over between panels."
    )
    on_bars = " The bars show the given labels: long runs of one colour mean that the tree recovers them."
    caption += on_bars if bars else ""
    return figure, caption + groups_left_out(results, route)


def network_titles(results: Results, route: str, *, with_all: bool = True) -> dict[str, str]:
    """Return the titles of the consensus networks to draw; there are none unless some view is a network."""
    titles = consensus_titles(results, route)
    titles = {name: titles[name] for name in titles if results.has(f"compare/{route}/consensus/{name}.tsv")}
    if not with_all and len(titles) > 1:
        del titles["all"]
    return titles


def edge_matrix(results: Results, route: str, consensus: str) -> pd.DataFrame:
    """Return a consensus network's signed support as a square table; if large, of the best-linked nodes."""
    edges = results.table(f"compare/{route}/consensus/{consensus}.tsv")
    ids = results.table(f"compare/{route}/consensus_clusters.tsv", "id")[consensus].dropna().index
    if len(ids) > MOST_NODES:
        degrees = pd.concat([edges["source"], edges["target"]]).value_counts().reindex(ids, fill_value=0)
        ids = degrees.nlargest(MOST_NODES).index
    sources, targets = ids.get_indexer(edges["source"]), ids.get_indexer(edges["target"])
    inside = (sources >= 0) & (targets >= 0)
    support = np.zeros((len(ids), len(ids)))
    support[sources[inside], targets[inside]] = (edges["support"] * np.sign(edges["strength"]))[inside]
    return pd.DataFrame(np.where(np.abs(support) >= np.abs(support.T), support, support.T), ids, ids)


@study_figure("views", "Consensus networks")
def consensus_networks(results: Results, route: str, titles: Mapping[str, str]) -> Captioned:
    """The majority-rule network of each consensus that has a title."""
    supports = {name: edge_matrix(results, route, name) for name in titles}
    if results.compared > MOST_NAMED_NODES:
        linked = {name: support.any() for name, support in supports.items()}
        supports |= {name: supports[name].loc[has, has] for name, has in linked.items() if has.any()}
    headings = [titles[name] + ("" if supports[name].any(axis=None) else " (no edges)") for name in titles]
    narrow = len(titles) in (3, 5, 6) and results.compared > MOST_NAMED_NODES
    figure, cells = panels(headings, 3, 205) if narrow else panels(headings, 2, 250)
    scores = results.best_cuts(route)
    for ax, (consensus, support) in zip(cells, supports.items(), strict=True):
        if len(scores) and len(own := scores[scores["tree"] == consensus]):
            key = Key.given(results.labels[own.loc[own["ari"].idxmax(), "labels"]])
            legend(ax, [key], shapes=has_shapes(len(support)))
        else:
            key = own_clusters(results, route, consensus)
        network(ax, support.to_numpy(), list(support.index), key)
    labelling = "the labelling that the consensus agrees with most"
    colours = labelling if len(scores) else "the consensus tree's clusters"
    caption = (
        "An edge is kept if more than half of the networks have it, and is thicker the more do. Nodes lie as "
        f"far apart as the paths between them (Kamada-Kawai layout), and are coloured by {colours}."
    )
    if any((support < 0).any(axis=None) for support in supports.values()):
        caption += " Negative edges are orange."
    if any(len(support) < min(results.compared, MOST_NODES) for support in supports.values()):
        caption += " Nodes without an edge are left out."
    if results.compared > MOST_NODES:
        caption += f" Only the {MOST_NODES:,} nodes with the most edges are drawn."
    if any(len(results.table(f"compare/{route}/consensus/{name}.tsv")) > MOST_LINKS for name in titles):
        caption += f" At most {MOST_LINKS:,} edges are drawn, picked at random."
    return figure, caption + groups_left_out(results, route)


def has_entity_map(results: Results) -> bool:
    """Say whether the study has an MFA with two axes or more."""
    has_axes = "mfa" in results.routes and not results.are_phylogenies
    return has_axes and "axis_2" in results.table("compare/mfa/individual_coordinates.tsv")


@study_figure("views", "Map on the axes of the MFA")
def entity_map(results: Results) -> Captioned:
    """The entities on the first four MFA axes, once for each labelling."""
    pairs = axis_pairs(results, results.table("compare/mfa/individual_coordinates.tsv", "id"), (1, 3))
    keys = label_keys(results) or [own_clusters(results, "mfa", "all")]
    maps, titled = [(pair, key) for pair in pairs for key in keys], len(keys) > 1
    titles, columns = [key.title if titled else "" for _, key in maps], max(len(keys), 2)
    height = 440 / columns + 12 * titled
    figure, cells = panels(titles, columns, height, keys, shapes=has_shapes(len(pairs[0])))
    for ax, (pair, key) in zip(cells, maps, strict=True):
        point_map(ax, pair, key)
    colours = "the given labels" if len(results.labels.columns) else "the clusters of the consensus tree"
    return figure, (
        f"Each point is one {results.entity}, placed by the MFA of all views; {results.entities} close "
        f"together are alike in the views that carry these axes. Colours are {colours}."
    )


def cut_scores(results: Results, route: str, *, groups: bool = True) -> tuple[dict[str, pd.DataFrame], Key]:
    """Return each labelling's table of cuts by trees, and the trees' colours."""
    scores = results.table(f"compare/{route}/ari_over_cuts.tsv")
    names, colours = {"all": "All views"}, [INK]
    for consensus in list(consensus_titles(results, route))[1:] if groups else ():
        names[consensus] = f"Group {group_number(consensus)}"
        colours.append(group_key(results, route).colours[group_number(consensus) - 1])
    views = {tree: view for tree in natural(scores["tree"].unique()) if (view := single_view(tree))}
    if len(views) + len(names) <= _MOST_CURVES:
        names |= views
        colours += (GIVEN[1:] if groups else FOUND[2:])[: len(views)]
    tables = {
        str(labels): rows.pivot(index="clusters", columns="tree", values="ari").reindex(columns=list(names))
        for labels, rows in scores.groupby("labels", sort=False)
    }
    return tables, Key("", list(names.values()), colours, pd.Series(range(len(names)), index=list(names)))


def cut_curves(ax: Axes, table: pd.DataFrame, key: Key, top: float = 1.0) -> None:
    """Draw the agreement of each tree with one labelling, cut by cut."""
    low = np.nanmin(table.to_numpy(dtype=float), initial=0) - 0.03 * top
    curves(ax, table, key, "Number of clusters", Scale("Adjusted Rand index", low, 1.04 * top), peaks=True)


@study_figure("views", "Agreement of the trees with the labels")
def ari_over_cuts(results: Results, route: str) -> Captioned:
    """The agreement of the consensus trees with each labelling, cut by cut."""
    tables, key = cut_scores(results, route)
    shown = list(tables)[:MOST_LABELLINGS]
    # Far enough to show every good tree's peak, and no farther.
    peaks = [table.loc[:, table.max() > 0.2].idxmax().max() for table in tables.values()]
    most = np.nanmax([20, *(1.5 * np.array(peaks, dtype=float))])
    columns, width = 2 if len(shown) == 4 else 3, WIDTH if shown[1:] else 300
    figure, cells = panels(shown, columns, 160, [key], lettered=False, width=width)
    for ax, labels in zip(cells, shown, strict=True):
        cut_curves(ax, tables[labels].loc[:most], key)
    return figure, (
        "Each tree is cut into more and more clusters, which are compared with "
        f"{listed(map(quoted, shown))}. The adjusted Rand index is 1 for the same classes and 0 for chance; "
        "a dot marks each tree's best cut."
    )
