"""Which numbers of clusters weave tries unasked, and which number leads."""

from collections.abc import Mapping, Sequence

import pandas as pd
from scipy import sparse

from omicweave.cluster.ensemble import CLEARLY_APART, FEWEST_MEMBERS, Ensemble, Vote
from omicweave.fusion.result import MOST_BY_DEFAULT
from omicweave.fusion.weave.graphs import modularity

MORE_THAN_SLICES = 4.5
"""A separation that no cut through one cloud reaches."""

_MOST_UNASKED = 30


def unasked_votes(ensemble: Ensemble, entities: int) -> dict[int, Vote]:
    """The usual numbers of clusters, and higher ones as far as their clusters are all clearly apart."""
    votes: dict[int, Vote] = {}
    for count in range(2, min(max(entities // FEWEST_MEMBERS, 2), _MOST_UNASKED) + 1):
        vote = ensemble.vote(count)
        if count > MOST_BY_DEFAULT and vote.separation < CLEARLY_APART:
            break
        votes[count] = vote
    most = max([MOST_BY_DEFAULT, *(count for count, vote in votes.items() if vote.is_clear)])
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
    if clear := [count for count, vote in votes.items() if vote.is_clear]:
        scores *= (table.index >= max(clear)) & (distinct == 1)
    table.insert(0, "score", scores)
    return table.reset_index()
