"""The comparison stage: one route's groups of views, consensus trees and networks, as files."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicweave.cluster.agreement import ari_over_cuts
from omicweave.comparison.api import compare_aligned
from omicweave.comparison.mfa import MfaComparison
from omicweave.comparison.result import Comparison
from omicweave.comparison.routes import ROUTES
from omicweave.io.archive import load_views
from omicweave.io.results import read_table, without_noise, write_table
from omicweave.io.write import write, write_graphml
from omicweave.limits import EXACT_UP_TO
from omicweave.views.matrices import PairMatrix
from omicweave.views.tree import Tree

# Bounds that keep the tables readable; the Python API gives every axis and cut.
_INDIVIDUAL_AXES = 10
_PARTIAL_AXES = 5
_MOST_CUTS, _MOST_PAIRS = 200, 500_000
_MOST_SCORED_VIEWS = 20
# Views x subsamples: a study of many views gets fewer subsamples, but never under five.
_STABILITY_BUDGET = 4000

Groups = dict[str, int | None]
"""The name of each consensus -> its group."""


def compare_study(settings: Mapping[str, Any], route: str, prepared: Path, out: Path) -> None:
    """Fill the folder `out` with one route's results. `settings` holds its options, seed and stability."""
    options = {key: settings[key] for key in ROUTES[route] if key in settings}
    comparison = compare_aligned(load_views(prepared / "views.npz"), route, **options)
    groups: Groups = {"all": None}
    groups |= {f"group_{group}": group for group in range(1, comparison.groups.max() + 1)}
    write_table(_view_groups(comparison, settings), out / "view_groups.tsv")
    if len(comparison.views) > 1:
        _write_relations(comparison, out)
    trees = _write_consensus_trees(comparison, groups, out)
    _write_consensus_networks(comparison, groups, out)
    _write_consensus_matrices(comparison, groups, out)
    if (labels := prepared / "labels.tsv").exists():
        scores = _scores(comparison, trees, read_table(labels, index="id", text=True))
        write_table(scores, out / "ari_over_cuts.tsv")
    similarity = comparison.similarity
    if isinstance(comparison, MfaComparison):
        similarity = comparison.rv if comparison.is_published else similarity
        if not comparison.are_phylogenies:
            _write_factors(comparison, out)
        has_axes = not all(isinstance(view, pd.DataFrame) for view in comparison.views.values())
        if comparison.is_published and options.get("scale") and has_axes:
            centred = MfaComparison(comparison.views, **options | {"scale": False})
            write_table(centred.groups.to_frame(), out / "other_scaling.tsv")
    else:
        weights = {name: comparison.weights(group) for name, group in groups.items()}  # type: ignore[attr-defined]
        write_table(pd.concat(weights, names=["consensus"]).reset_index(), out / "weights.tsv")
    write_table(without_noise(similarity), out / "similarity.tsv")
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


def _write_relations(comparison: Comparison, out: Path) -> None:
    write(comparison.view_tree, out / "view_tree.nwk")
    write_table(pairs := comparison.some_pairs(_MOST_PAIRS), out / "pairs.tsv")
    if len(pairs) < math.comb(len(comparison.views), 2):
        comparison.notes.append(f"pairs.tsv holds a draw of {len(pairs):,} pairs, and similarity.tsv all.")
    write_table(comparison.outliers, out / "outliers.tsv")
    if comparison.is_published:
        return
    points = comparison.view_map
    summary = {"verdict": comparison.verdict, "measure": comparison.measure}
    shares = {f"{axis}_percent": share for axis, share in zip(points, points.attrs["percent"], strict=True)}
    write_table(
        pd.DataFrame([summary | {"phylogenies": comparison.are_phylogenies} | shares]), out / "summary.tsv"
    )
    write_table(without_noise(points), out / "view_map.tsv")
    write_table(comparison.group_differences, out / "group_differences.tsv")


def _write_factors(comparison: MfaComparison, out: Path) -> None:
    write_table(comparison.eigenvalues, out / "eigenvalues.tsv")
    write_table(comparison.view_summary, out / "view_summary.tsv")
    tables = {
        "group_coordinates": comparison.group_coordinates,
        "contributions": comparison.contributions.iloc[:, :_INDIVIDUAL_AXES],
        "cos2": comparison.cos2.iloc[:, :_INDIVIDUAL_AXES],
        "individual_coordinates": comparison.individual_coordinates.iloc[:, :_INDIVIDUAL_AXES],
        "partial_coordinates": comparison.partial_coordinates(_PARTIAL_AXES),
    }
    for name, table in tables.items():
        write_table(without_noise(table).reset_index(allow_duplicates=True), out / f"{name}.tsv")


def _write_consensus_trees(comparison: Comparison, groups: Groups, out: Path) -> dict[str, Tree]:
    trees, clusters = {}, {}
    for name, group in groups.items():
        consensus = comparison.consensus(group)
        trees[name], clusters[name] = consensus.tree, consensus.clusters
        write(consensus.tree, out / "consensus" / f"{name}.nwk")
        if comparison.are_phylogenies:
            write(comparison.majority_tree(group), out / "consensus" / f"{name}_majority.nwk")
            write_table(comparison.splits(group), out / "consensus" / f"{name}_splits.tsv")
    write_table(pd.DataFrame(clusters, comparison.ids).astype("Int64"), out / "consensus_clusters.tsv")
    return trees


def _write_consensus_networks(comparison: Comparison, groups: Groups, out: Path) -> None:
    rates = {}
    for name, group in groups.items():
        if comparison.networks(group):
            edges, stem = comparison.consensus_edges(group), out / "consensus" / name
            write_table(edges, stem.with_suffix(".tsv"))
            write_graphml(
                comparison.consensus_network(group), stem.with_suffix(".graphml"), support=edges["support"]
            )
            rates[name] = comparison.edge_rates(group)
    if rates:
        write_table(pd.concat(rates, names=["consensus"]).reset_index(), out / "edge_rates.tsv")
        write_table(comparison.particular_edges, out / "particular_edges.tsv")


def _write_consensus_matrices(comparison: Comparison, groups: Groups, out: Path) -> None:
    for name, group in groups.items() if len(comparison.ids) <= EXACT_UP_TO else ():
        if all(isinstance(comparison.views[view], PairMatrix) for view in comparison.members(group)):
            write(comparison.consensus_matrix(group), out / "consensus" / f"{name}_matrix.tsv")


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
            np.round(ari_over_cuts(tree.linkage, classes.reindex(tree.ids))[:_MOST_CUTS], 12) + 0.0, 1
        )
    ]
    return pd.DataFrame(rows, columns=["tree", "labels", "clusters", "ari"])
