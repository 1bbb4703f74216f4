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
from omicweave.report.figures.figure import Plate, label_keys
from omicweave.report.results import Outputs

_LAST_AXIS = 5
_MOST_CUTS = 20


def sim_trees(outputs: Outputs) -> Iterator[Plate]:
    """Figures 2 to 5 and Additional file 1."""
    if "mfa" in outputs.routes:
        yield numbered(2, views.view_groups(outputs, _LAST_AXIS))
        yield numbered(3, consensus.consensus_trees(outputs, "mfa"))
    if "kernel" in outputs.routes:
        yield numbered(4, views.kernel_groups(outputs))
        trees = replace(consensus.consensus_trees(outputs, "kernel"), title="Consensus trees by kernels")
        yield numbered(5, trees, "kernel_consensus_trees")
    if consensus.has_entity_map(outputs):
        yield numbered("Additional file 1", consensus.entity_map(outputs))


def sim_networks(outputs: Outputs) -> Iterator[Plate]:
    """Figures 6 to 8."""
    if "mfa" in outputs.routes:
        yield numbered(6, views.view_groups(outputs, _LAST_AXIS))
        if networks.shown(outputs, "mfa"):
            yield numbered(7, networks.consensus_networks(outputs, "mfa", with_all=False))
    if "kernel" in outputs.routes:
        yield numbered(8, views.kernel_groups(outputs))


def mouse_embryo(outputs: Outputs) -> Iterator[Plate]:
    """Figures 9 and 10 and Additional file 2."""
    if "mfa" in outputs.routes:
        yield numbered(9, views.view_groups(outputs, _LAST_AXIS))
        yield numbered(10, consensus.consensus_trees(outputs, "mfa"))
    if "kernel" in outputs.routes:
        yield numbered("Additional file 2", views.kernel_groups(outputs))


def brca_networks(outputs: Outputs) -> Iterator[Plate]:
    """Figure 11: the tree of the subtypes over their groups' consensus networks."""
    if "mfa" not in outputs.routes or not (titles := networks.shown(outputs, "mfa", with_all=False)):
        return

    def draw() -> Figure:
        figure, (tree, _, *cells) = sheet((views.tree_height(outputs, 105), [1, 1]), (245, [1] * len(titles)))
        views.view_tree(tree, outputs, "mfa", "A")
        supports = [networks.edge_matrix(outputs, "mfa", name) for name in titles]
        ids = list(supports[0].index)
        # One layout for all, so that the eye can compare the edges.
        points = kamada_kawai(np.sum([support.loc[ids, ids] for support in supports], axis=0))
        groups = views.group_key(outputs, "mfa")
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
        f"protein has the same place in each. {other_scaling(outputs)}"
    ).strip()
    plate = Plate("subtype_networks", "views", "Subtypes and their consensus networks", caption, draw)
    yield numbered(11, replace(plate, replaces=("view_groups", "consensus_networks")))


def brca_trees(outputs: Outputs) -> Iterator[Plate]:
    """Figure 12: the tree of the omics, their consensus tree, and its agreement with the subtypes."""
    if "mfa" not in outputs.routes or not len(outputs.table("compare/mfa/ari_over_cuts.tsv")):
        return
    tables, key = agreement.cut_scores(outputs, "mfa", groups=False)
    labels, scores = next(iter(tables.items()))

    def draw() -> Figure:
        figure, (tree, together, cuts) = sheet((views.tree_height(outputs, 170), [1, 2.2]), (190, [1]))
        views.view_tree(tree, outputs, "mfa", "A")
        heading(together, "Consensus tree of all views", "B")
        legend(together, bars := label_keys(outputs)[:1])
        consensus.consensus_tree(together, outputs, "mfa", "all", bars)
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
    plate = Plate("omics_trees", "views", "Four omics and their consensus tree", caption, draw)
    yield numbered(12, replace(plate, replaces=("view_groups", "consensus_trees", "ari_over_cuts")))
