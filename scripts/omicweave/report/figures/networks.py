"""The figure of a comparison's consensus networks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omicweave.plot.key import Key, legend
from omicweave.plot.layout import MOST_NODES
from omicweave.plot.maps import has_shapes
from omicweave.plot.network import MOST_LINKS, network
from omicweave.plot.sheet import grid, heading, sheet
from omicweave.report.figures.consensus import groups_left_out, own_clusters, titles_of
from omicweave.report.figures.figure import StudyFigure
from omicweave.report.results import Results


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield the consensus networks of the study's first route, if its views hold networks."""
    yield from (consensus_networks(results, route) for route in results.routes[:1] if shown(results, route))


def shown(results: Results, route: str, *, with_all: bool = True) -> dict[str, str]:
    """Return the titles of the consensus networks to draw."""
    titles = titles_of(results, route)
    titles = {name: titles[name] for name in titles if results.has(f"compare/{route}/consensus/{name}.tsv")}
    if not with_all and len(titles) > 1:
        del titles["all"]
    return titles


def edge_matrix(results: Results, route: str, consensus: str) -> pd.DataFrame:
    """Return a consensus network's support as a square table; of a large one, the best-linked nodes."""
    edges = results.table(f"compare/{route}/consensus/{consensus}.tsv")
    ids = results.table(f"compare/{route}/consensus_clusters.tsv", "id").index
    if len(ids) > MOST_NODES:
        degrees = pd.concat([edges["source"], edges["target"]]).value_counts().reindex(ids, fill_value=0)
        ids = degrees.nlargest(MOST_NODES).index
    sources, targets = ids.get_indexer(edges["source"]), ids.get_indexer(edges["target"])
    inside = (sources >= 0) & (targets >= 0)
    support = np.zeros((len(ids), len(ids)))
    support[sources[inside], targets[inside]] = edges["support"][inside]
    return pd.DataFrame(np.maximum(support, support.T), ids, ids)


def _best_labelling(results: Results, route: str, consensus: str) -> Key | None:
    """Return the labelling that a consensus agrees with most."""
    if not results.has(name := f"compare/{route}/ari_over_cuts.tsv"):
        return None
    scores = results.table(name).query("tree == @consensus").dropna()
    return Key.given(results.labels[scores.loc[scores["ari"].idxmax(), "labels"]]) if len(scores) else None


def consensus_networks(results: Results, route: str, *, with_all: bool = True) -> StudyFigure:
    """The majority-rule network of each group, and of all views."""
    titles = shown(results, route, with_all=with_all)

    def draw() -> Figure:
        named = results.compared <= 65
        columns = 3 if len(titles) in (3, 5, 6) and not named else 2
        figure, cells = sheet(*grid(len(titles), columns, 205 if columns == 3 else 250))
        for ax, letter, (consensus, title) in zip(cells, "ABCDEF", titles.items(), strict=False):
            support = edge_matrix(results, route, consensus)
            key = _best_labelling(results, route, consensus)
            heading(
                ax,
                title if support.any(axis=None) else f"{title} (no edges)",
                letter if len(titles) > 1 else "",
            )
            legend(ax, [key] if key else [], shapes=has_shapes(len(support)))
            network(
                ax, support.to_numpy(), list(support.index), key or own_clusters(results, route, consensus)
            )
        return figure

    labelled = results.has(f"compare/{route}/ari_over_cuts.tsv")
    colours = (
        "the labelling that the consensus agrees with most" if labelled else "the consensus tree's clusters"
    )
    caption = (
        "An edge is kept if more than half of the networks have it, and is thicker the more do. Nodes lie as "
        f"far apart as the paths between them (Kamada-Kawai layout), and are coloured by {colours}."
    )
    if results.compared > MOST_NODES:
        caption += f" Only the {MOST_NODES:,} nodes with the most edges are drawn."
    if any(len(results.table(f"compare/{route}/consensus/{name}.tsv")) > MOST_LINKS for name in titles):
        caption += f" At most {MOST_LINKS:,} edges are drawn, picked at random."
    return StudyFigure(
        "consensus_networks", "views", "Consensus networks", caption + groups_left_out(results, route), draw
    )
