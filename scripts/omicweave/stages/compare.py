"""The comparison stage: one route's groups of views, consensus trees and networks, as files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicweave.cluster.agreement import ari_over_cuts
from omicweave.comparison.api import compare_aligned
from omicweave.comparison.consensus import edge_rates, edge_support
from omicweave.comparison.mfa import MfaComparison
from omicweave.comparison.result import Comparison
from omicweave.comparison.routes import ROUTES
from omicweave.io.archive import load_views
from omicweave.io.results import read_table, without_noise, write_table
from omicweave.io.write import write, write_graphml
from omicweave.views.network import Network
from omicweave.views.tree import Tree

# Bounds that keep the tables readable; the Python API gives every axis and cut.
_INDIVIDUAL_AXES = 10
_PARTIAL_AXES = 5
_MOST_CUTS = 200
_MOST_SCORED_VIEWS = 20
# Views x subsamples: a study of many views gets fewer subsamples, but never under five.
_STABILITY_BUDGET = 4000


def compare_study(settings: Mapping[str, Any], route: str, prepared: Path, out: Path) -> None:
    """Fill the folder `out` with one route's results. `settings` holds its options, seed and stability."""
    options = {key: settings[key] for key in ROUTES[route] if key in settings}
    comparison = compare_aligned(load_views(prepared / "views.npz"), route, **options)
    groups: dict[str, int | None] = {"all": None}
    groups |= {f"group_{group}": group for group in sorted(set(comparison.groups))}
    write_table(_view_groups(comparison, settings), out / "view_groups.tsv")
    if len(comparison.views) > 1:
        write(comparison.view_tree, out / "view_tree.nwk")
    trees = _write_consensus_trees(comparison, groups, out)
    _write_consensus_networks(comparison, groups, out)
    if (labels := prepared / "labels.tsv").exists():
        scores = _scores(comparison, trees, read_table(labels, index="id", text=True).reindex(comparison.ids))
        write_table(scores, out / "ari_over_cuts.tsv")
    if isinstance(comparison, MfaComparison):
        _write_factors(comparison, out)
        if options["scale"] and not all(isinstance(view, pd.DataFrame) for view in comparison.views.values()):
            centred = MfaComparison(comparison.views, **options | {"scale": False})
            write_table(centred.groups.to_frame(), out / "other_scaling.tsv")
    else:
        weights = {name: comparison.weights(group) for name, group in groups.items()}  # type: ignore[attr-defined]
        write_table(pd.concat(weights, names=["consensus"]).reset_index(), out / "weights.tsv")
        write_table(without_noise(comparison.similarity), out / "similarity.tsv")
    write_table(pd.DataFrame({"note": comparison.notes}), out / "notes.tsv")


def write_view_groups(routes: Mapping[str, Path], path: Path) -> None:
    """From each route's table, write the first's groups and their stability, and the others' groups."""
    (_, first), *others = ((route, read_table(table, index="view")) for route, table in routes.items())
    write_table(first.assign(**{f"{route}_group": table["group"] for route, table in others}), path)


def _view_groups(comparison: Comparison, settings: Mapping[str, Any]) -> pd.DataFrame:
    subsamples = min(settings["stability"], max(_STABILITY_BUDGET // len(comparison.views), 5))
    if subsamples < settings["stability"]:
        comparison.notes.append(
            f"With so many views, the groups' stability rests on {subsamples} subsamples."
        )
    return pd.concat([comparison.groups, comparison.stability(subsamples, settings["seed"])], axis=1)


def _write_factors(comparison: MfaComparison, out: Path) -> None:
    write_table(comparison.eigenvalues, out / "eigenvalues.tsv")
    write_table(comparison.view_summary, out / "view_summary.tsv")
    tables = {
        "similarity": comparison.rv,
        "group_coordinates": comparison.group_coordinates,
        "contributions": comparison.contributions.iloc[:, :_INDIVIDUAL_AXES],
        "cos2": comparison.cos2.iloc[:, :_INDIVIDUAL_AXES],
        "individual_coordinates": comparison.individual_coordinates.iloc[:, :_INDIVIDUAL_AXES],
        "partial_coordinates": comparison.partial_coordinates(_PARTIAL_AXES),
    }
    for name, table in tables.items():
        write_table(without_noise(table).reset_index(allow_duplicates=True), out / f"{name}.tsv")


def _write_consensus_trees(
    comparison: Comparison, groups: Mapping[str, int | None], out: Path
) -> dict[str, Tree]:
    trees, clusters = {}, {}
    for name, group in groups.items():
        consensus = comparison.consensus(group)
        trees[name], clusters[name] = consensus.tree, consensus.clusters
        write(consensus.tree, out / "consensus" / f"{name}.nwk")
    write_table(pd.DataFrame(clusters), out / "consensus_clusters.tsv")
    return trees


def _write_consensus_networks(comparison: Comparison, groups: Mapping[str, int | None], out: Path) -> None:
    rates = {}
    for name, group in groups.items():
        if networks := comparison.networks(group):
            support = Network(edge_support(list(networks.values())), comparison.ids)
            edges = support.edges().rename(columns={"length": "support"})
            consensus = Network(support.lengths > 0, comparison.ids)
            write_table(edges, out / "consensus" / f"{name}.tsv")
            write_graphml(
                consensus, out / "consensus" / f"{name}.graphml", support=edges["support"].to_numpy()
            )
            rates[name] = edge_rates(consensus, comparison.networks())
    if rates:
        write_table(pd.concat(rates, names=["consensus"]).reset_index(), out / "edge_rates.tsv")


def _scores(comparison: Comparison, trees: Mapping[str, Tree], labels: pd.DataFrame) -> pd.DataFrame:
    """The ARI of each consensus tree, and of each view that is a dendrogram, at each cut."""
    own = {
        f"view:{name}": view
        for name, view in comparison.views.items()
        if len(comparison.views) <= _MOST_SCORED_VIEWS and isinstance(view, Tree) and view.is_ultrametric
    }
    rows = [
        (name, column, clusters, score)
        for name, tree in {**trees, **own}.items()
        for column, classes in labels.items()
        for clusters, score in enumerate(
            np.round(ari_over_cuts(tree.linkage, classes)[:_MOST_CUTS], 12) + 0.0, 1
        )
    ]
    return pd.DataFrame(rows, columns=["tree", "labels", "clusters", "ari"])
