"""A network of conditional dependence, by the graphical lasso."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicweave.build.cost import BYTES_PER_PAIR
from omicweave.build.lasso import FINE_STEPS, STEPS_PER_DECADE, default_penalties, lasso_path
from omicweave.errors import InputError, some
from omicweave.ledger import Ledger
from omicweave.limits import require_memory
from omicweave.preprocess.blocks import dense
from omicweave.preprocess.groups import Groups
from omicweave.preprocess.measurements import checked_table
from omicweave.views.encoding import CONSTANT, is_categorical
from omicweave.views.network import Network
from omicweave.views.order import natural

FEWEST_OBSERVATIONS, MOST_NODES = 3, 5000
# A coarse path ends once BIC has not improved for this many penalties; its dense end costs the most.
_PATIENCE = 8


def network_from_table(
    table: pd.DataFrame, *, name: str, ledger: Ledger, edges: int | None = None
) -> tuple[Network, pd.DataFrame]:
    """The network whose nodes are the table's rows; its columns are the observations.

    BIC chooses the penalty, unless `edges` says how many are wanted: they are then the strongest of the
    first fit that has so many.

    Returns
    -------
    The network, with edges of length 1, and the path: penalty, edges, log_likelihood, bic, converged
    and chosen. A row that never varies is a node without edges.
    """
    table = checked_table(table, name)
    _require_workable(table, name)
    table = table.loc[natural(table.index)]
    values = table.to_numpy(dtype=np.float64)
    if not (finite := np.isfinite(values).all(axis=1)).all():
        raise InputError(
            f"View {name!r} has missing or infinite values in {some(table.index[~finite])}, and a network "
            "needs every value. Fill them in first."
        )
    varies = np.ptp(values, axis=1) > CONSTANT * np.abs(values).max(axis=1)
    if varies.sum() < 2:
        raise InputError(f"View {name!r} needs at least 2 nodes whose values vary, to make a network.")
    ledger.add(name, "entity", table.index[~varies], "constant, so it has no edges", action="kept")

    adjacent, path = _chosen_fit(np.corrcoef(values[varies]), table.shape[1], edges)
    failed = path.loc[~path["converged"], "penalty"]
    ledger.add(name, "penalty", [f"{penalty:.4g}" for penalty in failed], "the lasso did not converge")
    if edges and adjacent.sum() < edges:
        reason = f"the lasso's path ends at {adjacent.sum():,} of {edges:,} edges"
        ledger.add(name, "network", [name], reason, action="kept")
    elif not adjacent.any():
        reason = f"BIC supports no edge with {table.shape[1]:,} observations"
        ledger.add(name, "network", [name], reason, action="kept")
    nodes = table.index[varies]
    sources, targets = np.nonzero(adjacent)
    return Network.from_edges(nodes[sources], nodes[targets], table.index), path


def networks_of_groups(
    groups: Groups, *, ledger: Ledger, edges: int | str | None = None
) -> tuple[dict[str, Network], pd.DataFrame]:
    """Each group's network of the features, and all their paths under a first column, group.

    All get the same number of `edges` unless that is "bic", which gives a larger group more edges and so
    makes groups of like size look alike.
    """
    nodes = len(groups.features)
    # An edge for each node; but a few nodes would then be joined in the same way in every group.
    default = min(nodes, math.ceil(nodes * (nodes - 1) / 8))
    wanted = None if edges == "bic" else int(edges or default)
    networks, paths = {}, {}
    for group in groups.used:
        table = pd.DataFrame(dense(groups.values_of(group)).T, index=groups.features)
        networks[group], paths[group] = network_from_table(table, name=group, ledger=ledger, edges=wanted)
    return networks, pd.concat(paths, names=["group"]).reset_index("group").reset_index(drop=True)


def with_penalties(
    groups: pd.DataFrame, networks: Mapping[str, Network], paths: pd.DataFrame
) -> pd.DataFrame:
    """The table of groups, with each one's chosen penalty and its network's number of edges."""
    chosen = paths[paths["chosen"]][["group", "penalty"]].astype({"group": str})
    chosen["edges"] = pd.array([len(networks[group].edges()) for group in chosen["group"]], dtype="Int64")
    return groups.astype({"group": str}).merge(chosen, on="group", how="left")


def _require_workable(table: pd.DataFrame, name: str) -> None:
    nodes, observations = table.shape
    if len(text := table.columns[is_categorical(table)]):
        raise InputError(f"View {name!r} has categories in {some(text)}; a network needs numbers. Drop them.")
    if observations < FEWEST_OBSERVATIONS:
        raise InputError(
            f"View {name!r} has {observations} observation(s) of each node, and a network needs at least "
            f"{FEWEST_OBSERVATIONS}. Check whether the table needs transposing, or build a tree."
        )
    remedy = "Keep fewer nodes, or build a tree."
    if nodes > MOST_NODES:
        raise InputError(f"View {name!r} has {nodes:,} nodes; a network can have {MOST_NODES:,}. {remedy}")
    require_memory(
        BYTES_PER_PAIR["network"] * nodes**2,
        f"The graphical lasso of view {name!r} on {nodes:,} nodes",
        remedy,
    )


def _chosen_fit(
    correlation: np.ndarray, observations: int, edges: int | None
) -> tuple[np.ndarray, pd.DataFrame]:
    """The upper triangle of the chosen fit's adjacency matrix, and the path."""
    rows: list[tuple[float, int, float, float]] = []
    best, least, adjacent = 0, np.inf, np.zeros(correlation.shape, dtype=bool)
    penalties = default_penalties(correlation)
    for step, fit in enumerate(lasso_path(correlation, penalties)):
        bic = fit.edges * np.log(observations) - observations * fit.score
        rows.append((fit.penalty, fit.edges, observations * fit.score / 2, bic))
        if edges:
            if not np.isnan(bic):
                best, adjacent = step, _strongest(fit.precision, edges)
                if fit.edges >= edges:
                    break
        elif bic < least:
            best, least, adjacent = step, bic, np.triu(fit.precision != 0, 1)
        # BIC often has a hump in the first decade, before edges pay their way, so that is never cut short.
        elif len(penalties) < FINE_STEPS and step >= STEPS_PER_DECADE and step - best >= _PATIENCE:
            break
    path = pd.DataFrame(rows, columns=["penalty", "edges", "log_likelihood", "bic"])
    return adjacent, path.assign(converged=path["bic"].notna(), chosen=path.index == best)


def _strongest(precision: np.ndarray, edges: int) -> np.ndarray:
    """The upper triangle of at most this many edges, by the size of their partial correlation."""
    scale = np.sqrt(precision.diagonal())
    rows, columns = np.nonzero(np.triu(precision, 1))
    # Rounded, so that ties go by name and not by the order of the observations.
    sizes = np.abs(precision[rows, columns] / scale[rows] / scale[columns]).round(10)
    kept = np.argsort(-sizes, kind="stable")[:edges]
    adjacent = np.zeros(precision.shape, dtype=bool)
    adjacent[rows[kept], columns[kept]] = True
    return adjacent
