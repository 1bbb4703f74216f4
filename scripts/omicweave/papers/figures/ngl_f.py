"""The figures of the NGL-F paper, on fusing mRNA and miRNA of lung samples."""

from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.figure import Figure

from omicweave.papers.figures.numbering import numbered
from omicweave.plot.diagram import layer_chain
from omicweave.plot.heatmap import harmonic_table
from omicweave.plot.key import keyed_sheet
from omicweave.plot.layout import MOST_NODES
from omicweave.plot.maps import has_shapes
from omicweave.plot.network import MOST_LINKS, network
from omicweave.plot.sheet import grid, heading, sheet
from omicweave.plot.style import FOUND
from omicweave.report.figures.clusters import HARMONIC_MEAN, harmonic_height
from omicweave.report.figures.figure import StudyFigure, label_keys
from omicweave.report.figures.methods import graph_methods, sample_graph, similarity_matrices
from omicweave.report.results import Results
from omicweave.report.wording import method_name

_MOST_CHAINS = 8


def lung(results: Results) -> Iterator[StudyFigure]:
    """Figures 2 to 5."""
    if trained := [method for method in results.methods if results.has(f"fusion/{method}/layers.tsv")]:
        yield numbered(2, _layers(results, trained))
    labelled = len(results.labels.columns) > 0
    if methods := graph_methods(results):
        yield numbered(3, similarity_matrices(results, methods, by_label=labelled))
        if labelled:
            yield numbered(4, _sample_graphs(results, methods))
            yield numbered(5, _harmonic_means(results, methods))


def _chain(layers: pd.DataFrame) -> list[tuple[str, str, str]]:
    return [
        (
            str(layer.layer).capitalize() + ("" if pd.isna(layer.activation) else f", {layer.activation}"),
            f"{layer.rows:,} × {layer.columns:,}",
            f"weights {layer.weight_rows:,} × {layer.weight_columns:,}" if layer.weight_rows else "",
        )
        for layer in layers.itertuples()
    ]


def _layers(results: Results, methods: Sequence[str]) -> StudyFigure:
    def draw() -> Figure:
        chains = [
            (f"{view}: {method_name(method)}", _chain(layers), FOUND[place])
            for place, method in enumerate(methods)
            for view, layers in results.table(f"fusion/{method}/layers.tsv").groupby("view", sort=False)
        ][:_MOST_CHAINS]
        figure, cells = sheet(*grid(len(chains), 1, 58))
        for ax, (title, layers, colour) in zip(cells, chains, strict=True):
            heading(ax, title)
            layer_chain(ax, layers, colour)
        return figure

    caption = (
        "Each view has a network of its own, which reads the transposed table. A box gives the shape of "
        "its layer's output. The rows stay the features throughout (the principal axes, where NGL-F works "
        "on those), so the columns of the last layer are the centroids."
    )
    return StudyFigure("layers", "methods", "The networks of NGL-F", caption, draw)


def _sample_graphs(results: Results, methods: Sequence[str]) -> StudyFigure:
    entities = len(results.membership)

    def draw() -> Figure:
        key = label_keys(results)[0]
        row = (20 + 480 / max(len(methods), 2), [1] * len(methods))
        figure, cells = keyed_sheet([key], row, shapes=has_shapes(entities))
        for ax, letter, method in zip(cells, "ABC", methods, strict=False):
            graph = sample_graph(results, method, MOST_NODES)
            heading(ax, method_name(method), letter)
            network(ax, graph.to_numpy(), list(graph.index), key)
        return figure

    caption = (
        "Each point is a sample, placed by Kamada and Kawai's layout so that strongly linked samples lie "
        f"close, and coloured by its label. At most {MOST_LINKS:,} links are drawn, the stronger the "
        "likelier."
    )
    if entities > MOST_NODES:
        caption += f" {MOST_NODES:,} of the {entities:,} samples are drawn."
    return StudyFigure("sample_graphs", "methods", "The fused graphs", caption, draw)


def _harmonic_means(results: Results, methods: Sequence[str]) -> StudyFigure:
    def draw() -> Figure:
        labels = results.labels.iloc[:, 0]
        figure, cells = sheet(*grid(len(methods), 1, harmonic_height(labels)), width=340)
        for ax, letter, method in zip(cells, "ABC", methods, strict=False):
            heading(ax, f"Clusters by {method_name(method)}", letter)
            harmonic_table(ax, results.clusters(method), labels)
        return figure

    replaces = ("clusters_and_labels",) if results.lead in methods else ()
    return StudyFigure(
        "harmonic_means", "clusters", "Spectral clusters and labels", HARMONIC_MEAN, draw, replaces
    )
