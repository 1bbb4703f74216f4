"""Nearest-neighbour interchanges that raise the number of quartets a tree shares with the gene trees.

That number is what ASTRAL maximises. A quartet does not depend on which other taxa a gene tree lacks,
whereas the distances behind neighbour joining do.
"""

import numba
import numpy as np

from omicweave.comparison.phylogeny.splits import Forest


def interchange(parents: np.ndarray, due: np.ndarray, forest: Forest) -> tuple[np.ndarray, np.ndarray]:
    """Give each `due` branch of a binary tree its best arrangement, by changing `parents`.

    The root's children must be a leaf and all the rest. Returns which branches are due again, as they lie
    beside a change, and which of those that were tried no gene tree resolves.
    """
    taxa = (len(parents) + 1) // 2
    children = dict(enumerate(np.argsort(parents[:-1], kind="stable").reshape(-1, 2).tolist(), start=taxa))
    again, unresolved = np.zeros((2, len(parents)), bool)
    most = np.diff(forest.starts).max()
    for node in np.flatnonzero(due).tolist():
        parent = parents[node]
        place = int(children[parent][0] == node)
        sibling, quarters = children[parent][place], np.full(taxa, 3)
        for quarter, top in enumerate((*children[node], sibling)):
            below = [top]
            for inner in below:
                below += children.get(inner, ())
            quarters[[leaf for leaf in below if leaf < taxa]] = quarter
        votes = np.zeros(3)
        _add_votes(votes, quarters, forest, np.empty((most, 4)), np.empty((most, 3)))
        unresolved[node] = not votes.any()
        if best := votes.argmax():
            leaving = children[node][2 - best]
            children[node][2 - best], children[parent][place] = sibling, leaving
            parents[sibling], parents[leaving] = node, parent
            again[[parent, leaving, *children[node]]] = True
    return again, unresolved


@numba.njit(cache=True, nogil=True)
def _add_votes(
    votes: np.ndarray, quarters: np.ndarray, forest: Forest, below: np.ndarray, pairs: np.ndarray
) -> None:
    """Of the quartets with a taxon from each quarter, how many are ab|cd, ac|bd and ad|bc in the trees.

    A quartet is counted at the node where a meets its partner, with the other two in one third direction.
    `below` and `pairs` are room for the largest tree.
    """
    for tree in range(len(forest.keys)):
        nodes = slice(forest.starts[tree], forest.starts[tree + 1])
        parents, taxa = forest.parents[nodes], forest.taxa[nodes]
        below[:] = pairs[:] = 0
        for node in range(len(parents) - 1):
            if taxa[node] >= 0:
                below[node, quarters[taxa[node]]] = 1
            for quarter in range(4):
                below[parents[node], quarter] += below[node, quarter]
        whole = below[len(parents) - 1]
        a, b, c, d = whole[0], whole[1], whole[2], whole[3]
        if a * b * c * d == 0:
            continue
        # For each node, the pairs of a and a partner that lie in the same direction from it.
        for node in range(len(parents) - 1):
            for partner in range(3):
                pairs[parents[node], partner] += below[node, 0] * below[node, partner + 1]
                pairs[node, partner] += (a - below[node, 0]) * (whole[partner + 1] - below[node, partner + 1])
        for node in range(len(parents) - 1):
            if taxa[node] >= 0:
                continue
            inside = below[node, 0], below[node, 1], below[node, 2], below[node, 3]
            outside = a - inside[0], b - inside[1], c - inside[2], d - inside[3]
            for near, far, at in ((outside, inside, parents[node]), (inside, outside, node)):
                votes[0] += far[2] * far[3] * (near[0] * near[1] + far[0] * far[1] - pairs[at, 0])
                votes[1] += far[1] * far[3] * (near[0] * near[2] + far[0] * far[2] - pairs[at, 1])
                votes[2] += far[1] * far[2] * (near[0] * near[3] + far[0] * far[3] - pairs[at, 2])
