"""The papers' figures that no general figure of a study matches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from omicweave.plot.diagram import layer_chain
from omicweave.plot.heatmap import harmonic_table
from omicweave.plot.key import legend
from omicweave.plot.layout import MOST_NODES, kamada_kawai
from omicweave.plot.maps import has_shapes
from omicweave.plot.network import MOST_LINKS, network
from omicweave.plot.sheet import heading, sheet
from omicweave.plot.style import FOUND
from omicweave.report.answer_views import other_scaling
from omicweave.report.figures import clusters, consensus, fusions, views
from omicweave.report.figures.figure import Captioned, label_keys, panels, study_figure
from omicweave.report.results import Results
from omicweave.report.wording import group_number, method_name

_MOST_CUTS = 20
_MOST_CHAINS = 8


@study_figure("views", "Subtypes and their consensus networks")
def subtype_networks(results: Results, titles: Mapping[str, str]) -> Captioned:
    """Hulot et al., Figure 11: the tree of the subtypes over their groups' consensus networks."""
    figure, (tree, _, *cells) = sheet((views.tree_height(results, 105), [1, 1]), (245, [1] * len(titles)))
    views.view_tree(tree, results, "mfa")
    supports = [consensus.edge_matrix(results, "mfa", name) for name in titles]
    ids, groups = list(supports[0].index), views.group_key(results, "mfa")
    # One layout for all, so that the eye can compare the edges.
    points = kamada_kawai(np.sum([support.loc[ids, ids] for support in supports], axis=0))
    for ax, support, (name, title) in zip(cells, supports, titles.items(), strict=True):
        heading(ax, f"{title} ({np.count_nonzero(support) // 2} edges)", "B" if ax is cells[0] else "")
        colour = replace(groups, codes=pd.Series(0 if name == "all" else group_number(name) - 1, ids))
        network(ax, support.loc[ids, ids].to_numpy(), ids, colour, points=points)
    return figure, (
        "(A) Ward's tree of the subtypes' protein networks, on their coordinates in the multiple factor "
        "analysis. (B) Each group's consensus keeps the edges that more than half of its networks have; a "
        f"protein has the same place in each. {other_scaling(results)}"
    ).strip()


@study_figure("views", "Four omics and their consensus tree")
def omics_trees(results: Results) -> Captioned:
    """Hulot et al., Figure 12: the tree of the omics, their consensus, and its agreement with subtypes."""
    tables, key = consensus.cut_scores(results, "mfa", groups=False)
    labels, scores = next(iter(tables.items()))
    figure, (tree, together, cuts) = sheet((views.tree_height(results, 170), [1, 2.2]), (190, [1]))
    views.view_tree(tree, results, "mfa")
    heading(together, "Consensus tree of all views", "B")
    legend(together, bars := label_keys(results)[:1])
    consensus.consensus_tree(together, results, "mfa", "all", bars)
    heading(cuts, f"Agreement with {labels}", "C")
    legend(cuts, [key])
    shown = scores.loc[:_MOST_CUTS]
    consensus.cut_curves(cuts, shown, key, top=clusters.next_tenth(shown))
    return figure, (
        "(A) Ward's tree of the omics, on their coordinates in the multiple factor analysis. (B) The "
        "consensus tree of the patients, coloured by its own clusters, over their subtypes. (C) The "
        f"adjusted Rand index between the subtypes and each tree, cut into 1 to {_MOST_CUTS} clusters; a "
        "dot marks each tree's best cut."
    )


def _chain(layers: pd.DataFrame) -> list[tuple[str, str, str]]:
    return [
        (
            str(layer.layer).capitalize() + ("" if pd.isna(layer.activation) else f", {layer.activation}"),
            f"{layer.rows:,} × {layer.columns:,}",
            f"weights {layer.weight_rows:,} × {layer.weight_columns:,}" if layer.weight_rows else "",
        )
        for layer in layers.itertuples()
    ]


@study_figure("methods", "The networks of NGL-F")
def layers(results: Results) -> Captioned:
    """Barbiero et al., Figure 2: the layers of each view's network."""
    chains = [
        (f"{view}: {method_name(method)}", _chain(rows), FOUND[place])
        for place, method in enumerate(results.methods_with("layers.tsv"))
        for view, rows in results.table(f"fusion/{method}/layers.tsv").groupby("view", sort=False)
    ][:_MOST_CHAINS]
    figure, cells = panels([title for title, *_ in chains], 1, 58, lettered=False)
    for ax, (_, chain, colour) in zip(cells, chains, strict=True):
        layer_chain(ax, chain, colour)
    return figure, (
        "Each view has a network of its own, which reads the transposed table. A box gives the shape of "
        "its layer's output. The rows stay the features throughout (the principal axes, where NGL-F works "
        "on those), so the columns of the last layer are the centroids."
    )


@study_figure("methods", "The fused graphs")
def sample_graphs(results: Results, methods: Sequence[str]) -> Captioned:
    """Barbiero et al., Figure 4: each method's graph of the samples, coloured by label."""
    entities, key = len(results.membership), label_keys(results)[0]
    titles, height = [method_name(method) for method in methods], 20 + 480 / max(len(methods), 2)
    figure, cells = panels(titles, len(titles), height, [key], shapes=has_shapes(entities))
    for ax, method in zip(cells, methods, strict=True):
        graph = fusions.sample_graph(results, method, MOST_NODES)
        network(ax, graph.to_numpy(), list(graph.index), key)
    caption = (
        "Each point is a sample, placed by Kamada and Kawai's layout so that strongly linked samples lie "
        f"close, and coloured by its label. At most {MOST_LINKS:,} links are drawn, the stronger the "
        "likelier."
    )
    if entities > MOST_NODES:
        caption += f" {MOST_NODES:,} of the {entities:,} samples are drawn."
    return figure, caption


@study_figure("clusters", "Spectral clusters and labels")
def harmonic_means(results: Results, methods: Sequence[str]) -> Captioned:
    """Barbiero et al., Figure 5: how each method's clusters match the first labelling."""
    labels, titles = results.labels.iloc[:, 0], [f"Clusters by {method_name(method)}" for method in methods]
    figure, cells = panels(titles, 1, clusters.harmonic_height(labels), width=340)
    for ax, method in zip(cells, methods, strict=True):
        harmonic_table(ax, results.clusters(method), labels)
    return figure, clusters.HARMONIC_MEAN
