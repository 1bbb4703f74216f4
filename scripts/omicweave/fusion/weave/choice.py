"""Which numbers of clusters weave tries unasked, and which number leads."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.cluster.ensemble import Ensemble, Vote
from omicweave.fusion.result import MOST_BY_DEFAULT
from omicweave.fusion.weave.graphs import modularity

MORE_THAN_SLICES, CLEARLY_APART = 4.5, 6.0
"""Separations, in standard deviations. The slices of one cloud lie 2.7 (Gaussian) to 3.5 (uniform) apart."""

_UNANIMOUS = 0.8
_FEWEST_MEMBERS = 4
_MOST_UNASKED = 30


def unasked_votes(ensemble: Ensemble, entities: int) -> dict[int, Vote]:
    """The usual numbers of clusters, and higher ones as far as their clusters are all clearly apart."""
    votes: dict[int, Vote] = {}
    for count in range(2, min(max(entities // _FEWEST_MEMBERS, 2), _MOST_UNASKED) + 1):
        vote = ensemble.vote(count)
        if count > MOST_BY_DEFAULT and vote.separation < CLEARLY_APART:
            break
        votes[count] = vote
    most = max([MOST_BY_DEFAULT, *(count for count, vote in votes.items() if _is_clear(vote))])
    return {count: vote for count, vote in votes.items() if count <= most}


def evidence_for(votes: Mapping[int, Vote], graphs: Sequence[sparse.csr_array]) -> pd.DataFrame:
    """Each number's ``score``, with its parts. The graphs gave the ensemble its first maps.

    Modularity favours even sizes, and would slice a large cluster rather than keep a rare one. So a solution
    whose clusters are all clearly apart yields only to a finer one that is more than slices; others score 0.
    """
    whole = sum(graphs[1:], graphs[0])
    table = pd.DataFrame(
        [
            (modularity(whole, own.labels), own.backing[: len(graphs)].mean(), own.separation)
            for own in votes.values()
        ],
        pd.Index(votes, name="clusters"),
        ["modularity", "backing", "separation"],
    )
    distinct = (table["separation"] / MORE_THAN_SLICES).clip(upper=1) ** 2
    scores = (table["modularity"] * table["backing"] * distinct).round(9).clip(lower=1e-9)
    if clear := [count for count, vote in votes.items() if _is_clear(vote)]:
        scores *= (table.index >= max(clear)) & (distinct == 1)
    table.insert(0, "score", scores)
    return table.reset_index()


def _is_clear(vote: Vote) -> bool:
    is_apart = vote.separation > CLEARLY_APART and vote.agreement > _UNANIMOUS
    return is_apart and np.bincount(vote.labels).min() >= _FEWEST_MEMBERS
