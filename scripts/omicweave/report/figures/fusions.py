"""Figures about the fusion methods: all side by side, their graphs, and NGL-F's training."""

import numpy as np
import pandas as pd

from omicweave.fusion.registry import method_named
from omicweave.plot.axis import Scale, name_rows
from omicweave.plot.bars import named_bars
from omicweave.plot.curves import curves
from omicweave.plot.heatmap import adjacency_matrix
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.network import network
from omicweave.plot.sheet import HEADING_HEIGHT, WIDTH, box, grid, heading, reserve, sheet, split
from omicweave.plot.strips import STRIP, evenly
from omicweave.plot.style import FOUND, OTHER
from omicweave.report.figures.clusters import cluster_key
from omicweave.report.figures.figure import Captioned, label_keys, panels, study_figure
from omicweave.report.results import Results
from omicweave.report.wording import is_bound, listed, method_name, quoted, single_view

_MOST_VIEWS = 8
_TERMS = {
    "total": "Whole loss",
    "separation": "Diameter over gap",
    "quantization": "Quantisation Q",
    "edges": "Norm of E",
}


def score_columns(results: Results) -> dict[str, tuple[str, str, str]]:
    """Return the title, unit and explanation of each column of ``methods.tsv`` that compares something."""
    lead, labels = method_name(results.lead), listed(map(quoted, results.labels.columns[:1]))
    scores = {
        "agreement": (f"Against {lead}", "ARI", f"their agreement with {lead}"),
        "ari": (f"Against {labels}", "ARI", f"their agreement with {labels}"),
        "stability": ("Stability", "Mean ARI", "how well they are recovered in subsamples"),
        "survival_p_value": ("Survival", "−log₁₀ p", "their difference in survival (dashed line: p = 0.05)"),
    }
    known = results.table("methods.tsv").count()
    return {name: texts for name, texts in scores.items() if known[name] > 1}


@study_figure("methods", "Methods and single views side by side")
def methods(results: Results) -> Captioned:
    """Every fusion and single view on each score."""
    table, scores = results.table("methods.tsv", "method"), score_columns(results)
    height = 44 + min(14 * len(table), max(10 * len(table), 200))
    figure, (names,) = sheet((height, [1]), width=min(WIDTH, 130 + 150 * len(scores)))
    name_rows(names, map(method_name, table.index), gap=0, share=0.3)
    cells = split(names, (1, [1] * len(scores)))
    colours = [OTHER if single_view(method) else FOUND[0] for method in table.index]
    for ax, (name, (title, unit, _)) in zip(cells, scores.items(), strict=True):
        heading(ax, title)
        if name == "survival_p_value":
            values = -np.log10(table[name])
            # A bound on p from above is one on its bar from below.
            texts = [
                "> " * is_bound(row, name) + f"{values[method] + 0:.1f}" for method, row in table.iterrows()
            ]
            scale, level = Scale(unit, 0, max(values.max(), 2)), -np.log10(0.05)
            named_bars(ax, values, scale, colours=colours, texts=texts, named=False, reference=level)
        else:
            scale = Scale(unit, min(table[name].min(), 0), 1)
            named_bars(ax, table[name], scale, colours=colours, named=False)
    names.sharey(cells[0])
    reserve(names, top=HEADING_HEIGHT, bottom=box(cells[0])[1] - box(names)[1])
    caption = (
        "The clusters of each fusion (blue) and of each view alone (grey), scored on "
        f"{listed(text for *_, text in scores.values())}. An adjusted Rand index (ARI) is 1 for the same "
        "classes and 0 for chance."
    )
    if "survival_p_value" in scores and any(is_bound(row, "survival_p_value") for _, row in table.iterrows()):
        caption += " A bar marked > is as long as the permutations can show, so such bars cannot be ranked."
    if "ari" in scores:
        caption += f" On the labels, fusing has helped if {method_name(results.lead)} passes every grey bar."
    return figure, caption


def sample_graph(results: Results, method: str, most: int) -> pd.DataFrame:
    """Return a method's fused matrix, among at most so many entities."""
    with np.load(results.path(f"fusion/{method}/similarity.npz")) as stored:
        ids, values = stored["ids"], stored["values"]
    shown = evenly(len(ids), most)
    return pd.DataFrame(values[np.ix_(shown, shown)], ids[shown], ids[shown])


@study_figure("methods", "The fused graphs as matrices")
def similarity_matrices(results: Results, *, by_label: bool = False) -> Captioned:
    """The fused matrices, sorted by cluster or by the first labelling."""
    methods, labels = results.methods_with("similarity.npz"), label_keys(results)[:1]
    largest = max((cluster_key(results, method) for method in methods), key=lambda key: len(key.names))
    width = WIDTH if methods[1:] else 300
    height = width / len(methods) - 8 + STRIP * (1 + len(labels))
    titles = [method_name(method) for method in methods]
    figure, cells = panels(titles, len(titles), height, [largest, *labels], width=width)
    for ax, method in zip(cells, methods, strict=True):
        matrix, bars = sample_graph(results, method, 2100), [cluster_key(results, method), *labels]
        ranks = [bar.codes_of(matrix.index) for bar in bars]
        order = np.lexsort(ranks if by_label else ranks[::-1])
        unit = method_named(method).similarity_unit
        adjacency_matrix(ax, matrix.to_numpy()[np.ix_(order, order)], list(matrix.index[order]), unit, bars)
    return figure, (
        f"Each row and column is one {results.entity}, sorted by "
        f"{'label, then by cluster' if by_label else 'cluster'}; a darker cell is a stronger link in the "
        "fused graph. Well separated classes are dark blocks on the diagonal with little outside them. The "
        "darkest shade is the 99th percentile of the links."
    )


@study_figure("methods", "Training")
def training(results: Results, method: str) -> Captioned:
    """Each term of NGL-F's loss over the epochs, and each view's centroid graph."""
    loss = results.table(f"fusion/{method}/loss.tsv")
    centroids = results.table(f"fusion/{method}/centroids.tsv")
    links = results.table(f"fusion/{method}/centroid_graph.tsv")
    views = list(loss["view"].unique())
    shown = views[:_MOST_VIEWS]
    key = Key.given(pd.Series(shown, shown), "View")
    figure, cells = keyed_sheet([key], (120, [1] * len(_TERMS)), *grid(max(len(shown), 2), 4, 150))
    for place, (term, title) in enumerate(_TERMS.items()):
        table = loss.pivot(index="epoch", columns="view", values=term)[shown]
        heading(cells[place], title, "" if place else "A")
        curves(cells[place], table, key, "Epoch", Scale.around("", table))
    for place, (ax, view) in enumerate(zip(cells[len(_TERMS) :], shown, strict=False)):
        names = centroids.loc[centroids["view"] == view, "centroid"].astype(str).tolist()
        edges = links[links["view"] == view]
        strengths = np.zeros((len(names), len(names)))
        strengths[edges["source"].astype(int) - 1, edges["target"].astype(int) - 1] = edges["samples"]
        heading(ax, view, "" if place else "B")
        colour = Key("", key.names, key.colours, pd.Series(key.codes[view], names))
        network(ax, strengths + strengths.T, names, colour)
    caption = (
        "(A) Each term of the loss over the epochs, view by view; curves that have levelled off mean that "
        "training has converged. (B) Each view's centroid graph E: two centroids are linked when they are "
        f"the two nearest to some {results.entities}, the more thickly the more {results.entities}."
    )
    if len(shown) < len(views):
        caption += f" The first {len(shown)} of {len(views):,} views are drawn."
    return figure, caption
