"""Figures about the lead method's clusters: where they lie, and what sets them apart."""

import numpy as np
import pandas as pd

from omicweave.plot.axis import NAME_PITCH, Scale
from omicweave.plot.bars import named_bars
from omicweave.plot.heatmap import MOST_CLASSES, harmonic_table, table_heatmap
from omicweave.plot.key import Key
from omicweave.plot.layout import MOST_NODES, flattened
from omicweave.plot.maps import has_shapes, sample_map
from omicweave.plot.sheet import WIDTH, heading, sheet
from omicweave.plot.strips import evenly
from omicweave.plot.style import MUTED
from omicweave.report.figures.figure import Captioned, label_keys, panels, study_figure
from omicweave.report.figures.views import MOST_NAMED_VIEWS, tree_height
from omicweave.report.results import Results
from omicweave.report.wording import MOST_LABELLINGS, method_name

HARMONIC_MEAN = (
    "Each cell is the harmonic mean of purity (the share of the cluster that has the label) and efficiency "
    "(the share of the label that lies in the cluster). It is 1 when the cluster and the label are the "
    "same set."
)


def cluster_key(results: Results, method: str) -> Key:
    """Return the colours of a method's clusters."""
    return Key.found(results.clusters(method), "Cluster")


def on_a_plane(embedding: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the rows of an embedding that the map shows, and their places."""
    shown = embedding.iloc[evenly(len(embedding), MOST_NODES)]
    return shown, flattened(shown.to_numpy(dtype=float))


@study_figure("clusters", "Map of the clusters")
def cluster_map(results: Results) -> Captioned:
    """The entities on a plane, by cluster and by label."""
    embedding, lead = results.table(f"fusion/{results.lead}/embedding.tsv", "id"), method_name(results.lead)
    shown, points = on_a_plane(embedding)
    labels = label_keys(results)[:3]
    keys = [cluster_key(results, results.lead), *labels]
    titles = [f"Clusters by {lead}", *(key.title for key in labels)]
    columns, height = (3, 195) if len(keys) == 3 else (2, 240)
    width = WIDTH if labels else 300
    figure, cells = panels(titles, columns, height, keys, shapes=has_shapes(len(shown)), width=width)
    for ax, key in zip(cells, keys, strict=True):
        sample_map(ax, points, list(shown.index), key, numbered=ax is cells[0])
    caption = (
        f"Each point is one {results.entity}. The space in which {lead} found the clusters is flattened so "
        f"that near {results.entities} stay near; the directions mean nothing. Gaps between colours show "
        "distinct clusters, though a plane cannot show every gap that the space has."
    )
    if labels:
        caption += " The same points are coloured by the given labels beside them."
    if len(shown) < (total := len(embedding)):
        caption += (
            f" {len(shown):,} of the {total:,} {results.entities} are drawn, evenly spread over their IDs."
        )
    return figure, caption


def harmonic_height(labels: pd.Series) -> float:
    """Return the height of a cell for a labelling's table of harmonic means."""
    classes = min(labels.nunique(), MOST_CLASSES)
    return 52 + max(min(15 * classes, 180), NAME_PITCH * classes, 45)


@study_figure("clusters", "Clusters and labels")
def clusters_and_labels(results: Results) -> Captioned:
    """How each cluster matches each class of the labellings."""
    clusters = results.clusters(results.lead)
    labels = results.labels.reindex(clusters.index).dropna(axis=1, how="all").iloc[:, :MOST_LABELLINGS]
    titles = [f"{name} (rows) and clusters (columns)" for name in labels]
    height = max(harmonic_height(labels[name]) for name in labels)
    width = WIDTH if len(titles) > 1 else np.clip(150 + 30 * clusters.nunique(), 260, WIDTH)
    figure, cells = panels(titles, 2 if clusters.nunique() <= 8 else 1, height, lettered=False, width=width)
    for ax, name in zip(cells, labels, strict=True):
        harmonic_table(ax, clusters, labels[name], counted=True)
    caption = (
        f"Each cell counts the {results.entities} of a cluster that have a label. Its shade is the harmonic "
        "mean of purity (the share of the cluster that has the label) and efficiency (the share of the "
        "label that lies in the cluster), which is 1 when the two are the same set."
    )
    if (results.labels.nunique() > MOST_CLASSES).any():
        caption += f" At most the {MOST_CLASSES} largest classes are shown."
    return figure, caption


@study_figure("features", "The views behind the clusters")
def cluster_views(results: Results) -> Captioned:
    """How strongly each view sets each cluster apart, and the views' weights if the method has any."""
    weights = results.table(f"fusion/{results.lead}/view_weights.tsv", "view").get("weight")
    weighted = weights is not None
    rows = results.of_lead("evaluation/view_separation.tsv")
    table = rows.pivot(index="view", columns="cluster", values="separation").reindex(results.views.index)
    if len(table) > MOST_NAMED_VIEWS:
        rank = weights if weighted else table.mean(axis=1)
        table = table.loc[rank.sort_values(ascending=False, kind="stable").index]
    height = 14 + tree_height(results, min(60 + 16 * len(table), 220))
    figure, cells = sheet((height, [1.4, 1])) if weighted else sheet((height, [1]), width=340)
    heading(cells[0], "Views (rows) behind each cluster (columns)", "A" if weighted else "")
    table_heatmap(cells[0], table, Scale("Separation", 0, next_tenth(table)))
    caption = (
        "How strongly each view sets each cluster apart from the rest: 1 if that split is the view's main "
        "pattern, and near 0 if the view does not show it."
    )
    if weighted:
        heading(cells[1], "Weight of each view", "B")
        scale = Scale("Weight", 0, 1.02 * weights.max())
        named_bars(cells[1], weights.reindex(table.index), scale, colours=MUTED, reference=1 / len(table))
        caption = (
            f"(A) {caption} (B) The weight that {method_name(results.lead)} gave each view; the dashed line "
            "is an equal share."
        )
    if len(results.views) > MOST_NAMED_VIEWS:
        caption += " The views are too many to name, and are sorted from the strongest."
    return figure, caption


def next_tenth(table: pd.DataFrame) -> float:
    """Return the top of a scale for these scores."""
    return max(np.ceil(10 * table.max(axis=None)) / 10, 0.1)
