"""A graph of all entities, as SNF and NGL-F build one: the imputation of missing ones, and its clusters.

Judging each pair by the views that hold it would make entities with the same views more alike than
others. Instead a missing entity is a mixture of stand-ins: its nearest neighbours that the view does hold.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtr

from omicweave.cluster.spectral import labels_by_rotation, spectral_embeddings, weigh_cluster_counts
from omicweave.errors import InputError
from omicweave.fusion.result import Fusion, leading_count, solution_table, usual_counts
from omicweave.geometry.points import on_axes
from omicweave.views.kinds import View, ids_of
from omicweave.views.order import positions, union_of

Likeness = Callable[[int, np.ndarray, np.ndarray], np.ndarray]
"""(view, rows, columns) -> how alike the view finds these entities, never below zero."""

IMPUTATION_NOTE = (
    "In a view that lacks it, each is represented by its nearest neighbours from its other views."
)

# A mixture of many lies near the centre of the view, where all the missing entities would meet.
_STAND_INS = 6
# An entity gives up its stand-ins if so few of its neighbours are in the view that chance is this unlikely.
_NEIGHBOURHOOD, _UNLIKELY = 20, 0.01
_TIE = 1e-10
_ROWS_AT_ONCE = 256


def graph_nodes(
    views: Mapping[str, View], clusters: Sequence[int] | None
) -> tuple[pd.Index, list[np.ndarray]]:
    """The entities of any view in natural order, and the places among them of each view's own."""
    ids = union_of(map(ids_of, views.values()))
    if len(ids) < (fewest := 3 if clusters is None else max(*clusters, 2)):
        raise InputError(
            f"The views hold {len(ids)} samples, and these clusters need at least {fewest}. "
            "Ask for fewer clusters, or add samples."
        )
    return ids, [positions(ids, ids_of(view)) for view in views.values()]


def fusion_of_graph(
    method: str, affinity: np.ndarray, ids: pd.Index, clusters: Sequence[int] | None
) -> Fusion:
    """Cluster the graph spectrally. Of several numbers of clusters, that with the largest eigengap leads."""
    counts = clusters or usual_counts(len(ids))
    lead, evidence = leading_count(clusters, lambda: weigh_cluster_counts(affinity, counts))
    embeddings = dict(zip(counts, spectral_embeddings(affinity, counts), strict=True))
    solutions = solution_table({count: labels_by_rotation(own) for count, own in embeddings.items()}, ids)
    return Fusion(method, solutions, lead, on_axes(embeddings[lead], ids), evidence=evidence)


def imputation_weights(view: int, places: Sequence[np.ndarray], likeness: Likeness) -> sparse.csr_array:
    """Entities x entities: the mixture that represents each one in the view. Rows sum to 1.

    ``places[v]`` lists the entities of view v. One that the view holds represents itself. So does one
    whose neighbours are missing too, as when a whole group is, or that no chain of views links to it.
    """
    size = max(rows.max() for rows in places) + 1
    placed = np.zeros(size, bool)
    placed[places[view]] = True
    mixtures = sparse.eye_array(size, format="csr")
    # Each round reaches the entities whose views overlap those placed so far.
    while (links := _links(placed, places, likeness)).nnz:
        totals = links.sum(axis=1)
        reached = totals > 0
        links.data /= np.repeat(totals, np.diff(links.indptr))
        mixtures = (links + sparse.diags_array(1.0 - reached)) @ mixtures
        placed |= reached
    return mixtures


def _links(placed: np.ndarray, places: Sequence[np.ndarray], likeness: Likeness) -> sparse.csr_array:
    """From each entity not yet placed to its nearest placed ones; each of its views has an equal say."""
    links = sparse.csr_array((len(placed), len(placed)))
    for view, rows in enumerate(places):
        members = np.sort(rows)
        known = placed[members]
        if not known.any():
            continue
        missing, share = members[~known], known.mean()
        # Where few are known, fewer of them are near.
        count = min(max(round(_STAND_INS * share), 1), known.sum())
        around = min(_NEIGHBOURHOOD, len(members))
        for start in range(0, len(missing), _ROWS_AT_ONCE):
            some = missing[start : start + _ROWS_AT_ONCE]
            alike = likeness(view, some, members)
            known_nearby = known[largest_in_rows(alike, around)[0]].sum(axis=1)
            trust = np.minimum(bdtr(known_nearby, around, share) / _UNLIKELY, 1)[:, None]
            columns, weights = largest_in_rows(alike[:, known], count)
            targets = np.column_stack([members[known][columns], some])
            entries = (np.repeat(some, count + 1), targets.ravel())
            links += sparse.csr_array((np.hstack([trust * weights, 1 - trust]).ravel(), entries), links.shape)
    return links


def largest_in_rows(block: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's largest entries, and their shares. Later columns win ties, as in R.

    Entries that differ by less than a share of 1e-10 tie, so that rounding never picks one.
    """
    least = np.partition(block, -count, axis=1)[:, [-count]]
    row, column = np.divmod(np.flatnonzero(block >= least * (1 - _TIE)), block.shape[1])
    clear = block[row, column] > least[row, 0] * (1 + _TIE)
    ranked = column[np.lexsort((clear, row))]
    ends = np.cumsum(np.bincount(row))
    columns = np.sort(ranked[ends[:, None] - count + np.arange(count)])
    weights = np.take_along_axis(block, columns, axis=1)
    totals = weights.sum(axis=1, keepdims=True)
    return columns, np.divide(weights, totals, np.zeros_like(weights), where=totals > 0)
