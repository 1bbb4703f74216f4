"""Figures about the lead method's clusters: where they lie, how firm they are, and their labels."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicweave.plot.axis import NAME_PITCH, Scale
from omicweave.plot.bars import named_bars, skyline
from omicweave.plot.curves import evidence
from omicweave.plot.heatmap import MOST_CLASSES, harmonic_table
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.layout import MOST_NODES, flattened
from omicweave.plot.maps import has_shapes, sample_map
from omicweave.plot.sheet import WIDTH, grid, heading, sheet
from omicweave.plot.strips import evenly
from omicweave.report.figures.figure import StudyFigure, label_keys
from omicweave.report.results import Results
from omicweave.report.wording import DISSOLVED_JACCARD, MOST_LABELLINGS, STABLE_JACCARD, method_name

Panel = tuple[str, str, Callable[[Axes], None]]  # title, caption, and what draws it


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield the figures about the lead method's clusters that the study's results allow."""
    if not results.methods:
        return
    yield cluster_map(results)
    if panels := list(_support_panels(results)):
        yield _cluster_support(results, panels)
    if results.labels.reindex(results.clusters(results.lead).index).notna().any(axis=None):
        yield clusters_and_labels(results)


def cluster_key(results: Results, method: str) -> Key:
    """Return the colours of a method's clusters."""
    return Key.found(results.clusters(method), "Cluster")


def cluster_map(results: Results) -> StudyFigure:
    """The entities on a plane, by cluster and by label."""
    embedding = results.table(f"fusion/{results.lead}/embedding.tsv", "id")
    shown = embedding.iloc[evenly(len(embedding), MOST_NODES)]

    def draw() -> Figure:
        keys = [cluster_key(results, results.lead), *label_keys(results)[:3]]
        points = flattened(shown.to_numpy(dtype=float))
        columns = 3 if len(keys) == 3 else 2
        rows = grid(len(keys), columns, 195 if columns == 3 else 240)
        figure, cells = keyed_sheet(
            keys, *rows, shapes=has_shapes(len(shown)), width=WIDTH if keys[1:] else 300
        )
        for place, (ax, key) in enumerate(zip(cells, keys, strict=False)):
            title = key.title if place else f"Clusters by {method_name(results.lead)}"
            heading(ax, title, "ABCD"[place] if keys[1:] else "")
            sample_map(ax, points, list(shown.index), key, numbered=not place)
        return figure

    caption = (
        f"Each point is an entity. The space in which {method_name(results.lead)} found the clusters is "
        "flattened so that near entities stay near; the directions mean nothing. Gaps between colours show "
        "distinct clusters, though a plane cannot show every gap that the space has."
    )
    if len(results.labels.columns):
        caption += " The same points are coloured by the given labels beside them."
    if len(shown) < len(embedding):
        caption += (
            f" {len(shown):,} of the {len(embedding):,} entities are drawn, evenly spread over their IDs."
        )
    return StudyFigure("cluster_map", "clusters", "Map of the clusters", caption, draw)


def _support_panels(results: Results) -> Iterator[Panel]:
    folder, key = f"fusion/{results.lead}", cluster_key(results, results.lead)
    if len(scores := results.table(f"{folder}/evidence.tsv", "clusters")) > 1:
        chosen, criterion = results.summary(results.lead)["clusters"], scores["criterion"].iloc[0]
        yield (
            "Number of clusters",
            "The evidence for each number of clusters; the dashed line is the number chosen. A sharp peak is "
            "a clear answer, and a flat curve means that other numbers would do as well.",
            lambda ax: evidence(ax, scores["score"], chosen, criterion[:1].upper() + criterion[1:]),
        )
    if "stability" not in results.summary(results.lead):
        return
    clusters = results.table(f"{folder}/clusters.tsv", "cluster")["stability"].rename(str)
    entities = results.table(f"{folder}/labels.tsv", "id")["stability"]

    def by_cluster(ax: Axes) -> None:
        colours = [key.colours[int(cluster) - 1] for cluster in clusters.index]
        named_bars(ax, clusters, Scale("Mean Jaccard index", 0, 1), colours=colours)

    yield (
        "Stability of each cluster",
        "How well each cluster comes back when subsamples of the entities are clustered anew: above "
        f"{STABLE_JACCARD} it is stable, and below {DISSOLVED_JACCARD} it dissolves.",
        by_cluster,
    )
    yield (
        "Stability of each entity",
        "The share of subsamples in which each entity stays in its cluster; a notch marks entities on a "
        "border.",
        lambda ax: skyline(ax, entities, key, "Entities, by cluster", Scale("Share of subsamples", 0, 1)),
    )


def _cluster_support(results: Results, panels: list[Panel]) -> StudyFigure:
    letters = list("ABC") if panels[1:] else [""]

    def draw() -> Figure:
        height = np.clip(44 + NAME_PITCH * results.clusters(results.lead).nunique(), 150, 300)
        figure, cells = sheet((height, [1] * len(panels)), width=WIDTH if panels[1:] else 260)
        for ax, letter, (title, _, panel) in zip(cells, letters, panels, strict=False):
            heading(ax, title, letter)
            panel(ax)
        return figure

    parts = [
        f"({letter}) " * bool(letter) + text for letter, (_, text, _) in zip(letters, panels, strict=False)
    ]
    return StudyFigure("cluster_support", "clusters", "How firm the clusters are", " ".join(parts), draw)


HARMONIC_MEAN = (
    "Each cell is the harmonic mean of purity (the share of the cluster that has the label) and efficiency "
    "(the share of the label that lies in the cluster). It is 1 when the cluster and the label are the "
    "same set."
)


def harmonic_height(labels: pd.Series) -> float:
    """Return the height of a cell for a labelling's table of harmonic means."""
    classes = min(labels.nunique(), MOST_CLASSES)
    return 52 + max(min(15 * classes, 180), NAME_PITCH * classes, 45)


def clusters_and_labels(results: Results) -> StudyFigure:
    """How each cluster matches each class of the labellings."""

    def draw() -> Figure:
        clusters = results.clusters(results.lead)
        labels = results.labels.reindex(clusters.index).dropna(axis=1, how="all").iloc[:, :MOST_LABELLINGS]
        height = max(harmonic_height(column) for _, column in labels.items())
        rows = grid(labels.shape[1], 2 if clusters.nunique() <= 8 else 1, height)
        width = WIDTH if labels.shape[1] > 1 else np.clip(150 + 30 * clusters.nunique(), 260, WIDTH)
        figure, cells = sheet(*rows, width=width)
        for ax, (name, column) in zip(cells, labels.items(), strict=False):
            heading(ax, f"{name} (rows) and clusters (columns)")
            harmonic_table(ax, clusters, column)
        return figure

    caption = HARMONIC_MEAN
    if (results.labels.nunique() > MOST_CLASSES).any():
        caption += f" At most the {MOST_CLASSES} largest classes are shown."
    return StudyFigure("clusters_and_labels", "clusters", "Clusters and labels", caption, draw)
