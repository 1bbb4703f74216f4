"""Figures on how well the lead method's clusters hold, for the leading number of clusters and for all."""

import numpy as np
import pandas as pd

from omicweave.cluster.linkage import linkage_of_distances
from omicweave.plot.axis import NAME_PITCH, Scale
from omicweave.plot.bars import named_bars, skyline, stacked_histogram
from omicweave.plot.curves import evidence
from omicweave.plot.flows import flows
from omicweave.plot.heatmap import share_matrix
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.sheet import WIDTH, box, heading, on_page, reserve
from omicweave.plot.strips import evenly
from omicweave.plot.style import ACCENT, INK, MUTED, SMALL
from omicweave.plot.text import write
from omicweave.report.figures.clusters import cluster_key
from omicweave.report.figures.figure import Captioned, panels, study_figure
from omicweave.report.nouns import capitalised
from omicweave.report.results import Results
from omicweave.report.wording import DISSOLVED_JACCARD, STABLE_JACCARD, score, stated_p

_MOST_PAIRS = _MOST_SOLUTIONS = 12
_MOST_IN_MATRIX = 400
_SCORES = {"ari": "Adjusted Rand index", "pac": "Ambiguous pairs (PAC)", "silhouette": "Mean silhouette"}


@study_figure("support", "Stability and silhouettes")
def cluster_support(results: Results) -> Captioned:
    """The stability of each cluster and entity, and the entities' silhouettes."""
    key, entities = (
        cluster_key(results, results.lead),
        results.table(f"fusion/{results.lead}/labels.tsv", "id"),
    )
    clusters = results.table(f"fusion/{results.lead}/clusters.tsv", "cluster")["stability"]
    titles = ["Stability of each cluster", f"Stability of each {results.entity}", "Silhouettes"]
    figure, cells = panels(titles, 3, np.clip(44 + NAME_PITCH * len(clusters), 150, 300))
    colours = [key.colours[cluster - 1] for cluster in clusters.index]
    named_bars(cells[0], clusters, Scale("Mean Jaccard index", 0, 1), colours=colours)
    widths, along = entities["silhouette"], f"{capitalised(results.entities)}, by cluster"
    skyline(cells[1], entities["stability"], key, along, Scale("Share of subsamples", 0, 1))
    skyline(cells[2], widths, key, along, Scale.around("Silhouette", [0, *widths], 0.03))
    return figure, (
        f"(A) How well each cluster is recovered when subsamples of the {results.entities} are "
        f"reclustered: above {STABLE_JACCARD} it holds, and below {DISSOLVED_JACCARD} it dissolves. (B) The "
        f"share of subsamples in which each {results.entity} stays in its cluster; a notch marks "
        f"{results.entities} on a border. (C) Below 0, the {results.entity} is nearer to another cluster "
        "than to its own. Variation that all clusters share keeps silhouettes low."
    )


@study_figure("support", "Gaps between the clusters")
def cluster_gaps(results: Results) -> Captioned:
    """For each pair of neighbouring clusters, where left-out entities fall between the two."""
    key, pairs = cluster_key(results, results.lead), results.gaps.dropna(subset="p_value")
    shown = pairs.nlargest(_MOST_PAIRS, "p_value").sort_index()
    placed = results.table(f"fusion/{results.lead}/gap_positions.tsv", "id").groupby(["first", "second"])[
        "position"
    ]
    titles = [
        f"{pair['first']} and {pair['second']}: {pair['parted']}"
        + f", {stated_p(pair)}" * (pair["parted"] == "gap")
        for _, pair in shown.iterrows()
    ]
    columns = min(len(shown), 3)
    figure, cells = panels(titles, columns, 110, [key], lettered=False, width=max(WIDTH * columns / 3, 260))
    for ax, pair in zip(cells, shown.itertuples(), strict=True):
        label = f"From cluster {pair.first} to cluster {pair.second}"
        stacked_histogram(
            ax, placed.get_group((pair.first, pair.second)), key, label, capitalised(results.entities)
        )
    caption = (
        f"{capitalised(results.entities)} along the line from one cluster's centre (0) to its neighbour's "
        f"(1). Each line comes from subsamples that left the {results.entity} out, so the clustering cannot "
        "have made the shape. Two peaks with little between them are a gap; one peak, or a plateau, is a "
        "gradient that the border cuts through."
    )
    if len(shown) < len(pairs):
        caption += f" Of the {len(pairs)} pairs, the {len(shown)} least separated are drawn."
    return figure, caption


def _solutions(results: Results) -> pd.DataFrame:
    """Entities x the numbers of clusters that are nearest to the leading one."""
    table = results.table(f"fusion/{results.lead}/solutions.tsv", "id").rename(columns=int)
    nearest = np.argsort(np.abs(table.columns - results.leading_number), kind="stable")
    return table.iloc[:, np.sort(nearest[:_MOST_SOLUTIONS])]


@study_figure("support", "Every number of clusters")
def cluster_numbers(results: Results) -> Captioned:
    """How the clusters split as their number grows, and the scores of each number."""
    solutions, judged, lead = _solutions(results), results.by_clusters, results.leading_number
    key, criterion = cluster_key(results, results.lead), results.evidence["criterion"].iloc[0]
    scores = {capitalised(criterion): results.evidence["score"]}
    scores |= {label: judged[name] for name, label in _SCORES.items() if name in judged}
    figure, (ax, *cells) = keyed_sheet([key], (210, [1]), (140, [1] * (len(_SCORES) + 1)))
    heading(ax, "How the clusters split as their number grows", "A")
    left, bottom, wide, _ = box(ax)
    reserve(ax, bottom=20)
    flows(ax, solutions, key)
    for place, number in enumerate(solutions):
        x, ink = left + (place + 0.5) * wide / solutions.shape[1], ACCENT if number == lead else INK
        write(ax, x, bottom + 10, f"{number} clusters", SMALL, transform=on_page(ax), ha="center", color=ink)
        if len(judged):
            write(
                ax,
                x,
                bottom + 1,
                judged["verdict"][number],
                SMALL,
                transform=on_page(ax),
                ha="center",
                color=MUTED,
            )
    titles = ["Evidence", "Reproducibility", "Ambiguity", "Separation"]
    for cell, title, letter, (label, values) in zip(cells, titles, "BCDE", scores.items(), strict=False):
        heading(cell, title, letter)
        evidence(cell, values, lead, label)
    caption = (
        f"(A) Each column is one solution, and the bands follow the {results.entities} in the colours of "
        "the leading one. Real subtypes split off cleanly; crossing bands show arbitrary borders. (B) The "
        "score by which the leading number (dashed) was chosen; a flat curve means that other numbers "
        "would do as well."
    )
    if results.evidence["score"].eq(0).any():
        caption += " A score of 0 marks a number that loses to one whose clusters are clearly apart."
    if len(judged):
        caption += (
            " (C) Agreement with the clusters of subsamples, best high. (D) The share of pairs of "
            f"{results.entities} that subsamples sometimes join and sometimes split, best low. (E) The mean "
            "silhouette, best high. A gradient can score well on C, D and E; only the verdict in A tests "
            "for gaps."
        )
    return figure, caption


@study_figure("support", "Consensus matrices")
def consensus_matrices(results: Results) -> Captioned:
    """For each number of clusters, how often subsamples put two entities together."""
    from scipy.cluster.hierarchy import leaves_list

    solutions, pac = _solutions(results), results.by_clusters["pac"]
    titles = [f"{number} clusters, PAC {score(pac[number])}" for number in solutions]
    columns = min(len(titles), 3 if len(titles) in (5, 6, 9) else 4)
    width = max(WIDTH * min(columns / 3, 1), 220)
    figure, cells = panels(titles, columns, width / columns + 22, lettered=False, width=width)
    with np.load(results.path(f"fusion/{results.lead}/consensus.npz")) as saved:
        rows = evenly(len(saved["ids"]), _MOST_IN_MATRIX)
        ids = pd.Index(saved["ids"][rows])
        for ax, (number, labels) in zip(cells, solutions.items(), strict=True):
            shares = saved[str(number)][np.ix_(rows, rows)].astype(float)
            order = leaves_list(linkage_of_distances(1 - np.nan_to_num(shares), "average"))
            order = order[np.argsort(labels[ids[order]].to_numpy(), kind="stable")]
            share_matrix(ax, shares[np.ix_(order, order)], ids[order], "Together", [Key.found(labels, "")])
    caption = (
        f"The share of subsamples in which two {results.entities} fall in one cluster, sorted by the "
        "solution in the strip. Clean blocks on white are reproducible clusters. PAC is the share of pairs "
        "between 0.1 and 0.9."
    )
    if len(ids) < len(solutions):
        caption += f" {len(ids):,} of the {len(solutions):,} {results.entities} are drawn."
    return figure, caption
