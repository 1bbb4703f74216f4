"""The figures of Hulot et al. (2021), on comparing trees and networks by MDS and MFA."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from omicweave.papers.figures.numbering import numbered
from omicweave.plot.key import legend
from omicweave.plot.layout import kamada_kawai
from omicweave.plot.network import network
from omicweave.plot.sheet import heading, sheet
from omicweave.report.answer_views import other_scaling
from omicweave.report.figures import agreement, consensus, networks, views
from omicweave.report.figures.figure import StudyFigure, label_keys
from omicweave.report.results import Results

_LAST_AXIS = 5
_MOST_CUTS = 20


def sim_trees(results: Results) -> Iterator[StudyFigure]:
    """Figures 2 to 5 and Additional file 1."""
    if "mfa" in results.routes:
        yield numbered(2, views.view_groups(results, _LAST_AXIS))
        yield numbered(3, consensus.consensus_trees(results, "mfa"))
    if "kernel" in results.routes:
        yield numbered(4, views.kernel_groups(results))
        trees = replace(consensus.consensus_trees(results, "kernel"), title="Consensus trees by kernels")
        yield numbered(5, trees, "kernel_consensus_trees")
    if consensus.has_entity_map(results):
        yield numbered("Additional file 1", consensus.entity_map(results))


def sim_networks(results: Results) -> Iterator[StudyFigure]:
    """Figures 6 to 8."""
    if "mfa" in results.routes:
        yield numbered(6, views.view_groups(results, _LAST_AXIS))
        if networks.shown(results, "mfa"):
            yield numbered(7, networks.consensus_networks(results, "mfa", with_all=False))
    if "kernel" in results.routes:
        yield numbered(8, views.kernel_groups(results))


def mouse_embryo(results: Results) -> Iterator[StudyFigure]:
    """Figures 9 and 10 and Additional file 2."""
    if "mfa" in results.routes:
        yield numbered(9, views.view_groups(results, _LAST_AXIS))
        yield numbered(10, consensus.consensus_trees(results, "mfa"))
    if "kernel" in results.routes:
        yield numbered("Additional file 2", views.kernel_groups(results))


def brca_networks(results: Results) -> Iterator[StudyFigure]:
    """Figure 11: the tree of the subtypes over their groups' consensus networks."""
    if "mfa" not in results.routes or not (titles := networks.shown(results, "mfa", with_all=False)):
        return

    def draw() -> Figure:
        figure, (tree, _, *cells) = sheet((views.tree_height(results, 105), [1, 1]), (245, [1] * len(titles)))
        views.view_tree(tree, results, "mfa", "A")
        supports = [networks.edge_matrix(results, "mfa", name) for name in titles]
        ids = list(supports[0].index)
        # One layout for all, so that the eye can compare the edges.
        points = kamada_kawai(np.sum([support.loc[ids, ids] for support in supports], axis=0))
        groups = views.group_key(results, "mfa")
        for place, (ax, support, (name, title)) in enumerate(
            zip(cells, supports, titles.items(), strict=True)
        ):
            heading(ax, f"{title} ({np.count_nonzero(support) // 2} edges)", "" if place else "B")
            colour = replace(groups, codes=pd.Series(int(name.partition("_")[2] or 1) - 1, ids))
            network(ax, support.loc[ids, ids].to_numpy(), ids, colour, points=points)
        return figure

    caption = (
        "(A) Ward's tree of the subtypes' protein networks, on their coordinates in the multiple factor "
        "analysis. (B) Each group's consensus keeps the edges that more than half of its networks have; a "
        f"protein has the same place in each. {other_scaling(results)}"
    ).strip()
    figure = StudyFigure("subtype_networks", "views", "Subtypes and their consensus networks", caption, draw)
    yield numbered(11, replace(figure, replaces=("view_groups", "consensus_networks")))


def brca_trees(results: Results) -> Iterator[StudyFigure]:
    """Figure 12: the tree of the omics, their consensus tree, and its agreement with the subtypes."""
    if "mfa" not in results.routes or not len(results.table("compare/mfa/ari_over_cuts.tsv")):
        return
    tables, key = agreement.cut_scores(results, "mfa", groups=False)
    labels, scores = next(iter(tables.items()))

    def draw() -> Figure:
        figure, (tree, together, cuts) = sheet((views.tree_height(results, 170), [1, 2.2]), (190, [1]))
        views.view_tree(tree, results, "mfa", "A")
        heading(together, "Consensus tree of all views", "B")
        legend(together, bars := label_keys(results)[:1])
        consensus.consensus_tree(together, results, "mfa", "all", bars)
        heading(cuts, f"Agreement with {labels}", "C")
        legend(cuts, [key])
        shown = scores.loc[:_MOST_CUTS]
        agreement.cut_curves(cuts, shown, key, top=max(np.ceil(10 * shown.max(axis=None)) / 10, 0.1))
        return figure

    caption = (
        "(A) Ward's tree of the omics, on their coordinates in the multiple factor analysis. (B) The "
        "consensus tree of the patients, coloured by its own clusters, over their subtypes. (C) The "
        f"adjusted Rand index between the subtypes and each tree, cut into 1 to {_MOST_CUTS} clusters; a "
        "dot marks each tree's best cut."
    )
    figure = StudyFigure("omics_trees", "views", "Four omics and their consensus tree", caption, draw)
    yield numbered(12, replace(figure, replaces=("view_groups", "consensus_trees", "ari_over_cuts")))
