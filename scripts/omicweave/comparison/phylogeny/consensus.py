"""One phylogeny from many, which may each lack some taxa."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicweave import limits
from omicweave.comparison.cost import JOINING_BYTES
from omicweave.comparison.phylogeny.joining import neighbour_joining
from omicweave.comparison.phylogeny.quartets import interchange
from omicweave.comparison.phylogeny.rooting import in_order, rooted
from omicweave.comparison.phylogeny.splits import Forest, node_splits
from omicweave.comparison.pooling import bridge, mean_over_views, nan_median
from omicweave.views.tree import Tree

_MOST_SWEEPS = 50


@dataclass(frozen=True)
class SpeciesTree:
    """The consensus `tree`, with its support, and how many trees were `decisive` for each node's branch."""

    tree: Tree
    decisive: np.ndarray

    @property
    def majority_rule(self) -> Tree:
        """The tree with only the branches that more than half of their decisive trees have."""
        assert self.tree.support is not None
        return self.tree.collapsed(self.tree.support <= 0.5)

    @property
    def splits(self) -> pd.DataFrame:
        """Each inner branch's ``support``, decisive ``trees``, ``length``, and smaller side's ``taxa``."""
        tree, size = self.tree, len(self.tree.ids)
        assert tree.support is not None
        starts, sizes = tree.spans
        leaves, rows = np.argsort(starts[:size]), []
        for node in np.flatnonzero(np.isfinite(tree.support)):
            side = leaves[starts[node] : starts[node] + sizes[node]]
            if (2 * len(side), 0 in side) > (size, False):
                side = np.setdiff1d(leaves, side)
            taxa = ", ".join(tree.ids[np.sort(side)])
            rows.append((tree.support[node], self.decisive[node], tree.lengths[node], taxa))
        table = pd.DataFrame(rows, columns=["support", "trees", "length", "taxa"])
        table["length"] = table.groupby("taxa")["length"].transform("sum")  # the root cuts one branch in two
        return table.drop_duplicates("taxa").sort_values(["support", "taxa"], ascending=[False, True])

    def doubts(self, outgroup: Sequence[str], trees: str) -> list[str]:
        """A sentence on the consensus of these `trees`, if no branch parts the outgroup from the rest."""
        forest, inside = Forest.of([self.tree], self.tree.ids), self.tree.ids.isin(outgroup)
        if outgroup and not inside.any():
            return [f"The consensus of {trees} lacks the outgroup, so its root is only a guess."]
        if min(forest.keys[0, inside].sum(), forest.keys[0, ~inside].sum()) in forest.splits(0)[0]:
            return []
        return [
            f"The outgroup is no clade in the consensus of {trees}. The root parts it as well as any can."
        ]


def species_tree(trees: Sequence[Tree], ids: pd.Index, outgroup: Sequence[str] = ()) -> SpeciesTree:
    """The consensus of trees whose taxa are together `ids`; docs/methods.md gives the method."""
    limits.require_memory(
        JOINING_BYTES * len(ids) ** 2, f"A consensus phylogeny of {len(ids):,} taxa", "Keep fewer taxa."
    )
    forest = Forest.of(trees, ids)
    measured = [tree for tree in trees if tree.has_lengths] or trees
    are_mixed = len(measured) < len(trees)
    branches = [_branches(forest, place, tree, are_mixed) for place, tree in enumerate(trees)]
    parents = _draft(trees, ids, forest)
    parents, evidence, unresolved = _refined(parents, forest, branches)

    # The last two inner nodes are one in the unrooted tree, and their branches are the first taxon's.
    lengths = evidence.lengths[:-1].copy()
    unrooted = Tree(np.append(np.minimum(parents[:-2], len(parents) - 2), -1), lengths, ids)
    kept = ~unresolved[:-1]
    unrooted = unrooted.collapsed(~kept)
    profile = _root_profile(measured, ids)
    tree, source = rooted(unrooted, profile, ids.isin(outgroup))
    source = np.flatnonzero(kept)[source]
    support = np.where(source >= len(ids), evidence.support[source], np.nan)
    support[-1] = np.nan
    # An outgroup may put the root where the clock does not, and then the tips are not level.
    is_timed = all(tree.is_clocklike for tree in measured) and (
        not outgroup or np.array_equal(tree.parents, rooted(unrooted, profile, ids.isin([]))[0].parents)
    )
    lengths = _levelled(tree) if is_timed else tree.lengths
    return SpeciesTree(Tree(tree.parents, lengths, ids, support), evidence.decisive[source])


def _root_profile(trees: Sequence[Tree], ids: pd.Index) -> np.ndarray:
    """How far each taxon usually is from the root; the same for all if the trees' roots mean nothing."""
    depths = np.full((len(trees), len(ids)), np.nan)
    for row, tree in zip(depths, trees, strict=True):
        own = tree.depths[: len(tree.ids)]
        row[ids.get_indexer(tree.ids)] = own - own.mean()
    usual = np.nan_to_num(nan_median(depths))
    # An unrooted tree is written with three branches at its top.
    forks = [tree.parents.tolist().count(len(tree.parents) - 1) for tree in trees]
    are_rooted = 2 * forks.count(2) > len(trees) or np.nanmax(np.abs(depths - usual)) <= 1e-9 * np.ptp(usual)
    return usual * are_rooted


def _branches(forest: Forest, place: int, tree: Tree, are_mixed: bool) -> tuple[np.ndarray, np.ndarray]:
    """A tree's distinct splits, sorted, and their lengths; NaN if only other trees have real ones."""
    splits, which = np.unique(forest.splits(place)[0], return_inverse=True)
    return splits, np.bincount(which, tree.lengths) * (np.nan if are_mixed and not tree.has_lengths else 1)


def _draft(trees: Sequence[Tree], ids: pd.Index, forest: Forest) -> np.ndarray:
    """The parents of the neighbour-joining tree of mean internode distances, with every majority split."""
    size = len(ids)
    paths = (tree.distances(forest.steps(place)) for place, tree in enumerate(trees))
    distances = bridge(mean_over_views(paths, [tree.ids for tree in trees], ids), np.add)
    # Majority splits fit one tree, and joining never misses a branch that is this much longer than the rest.
    far = 4 * distances.max()
    for tree, is_majority in _majority_splits(trees, forest):
        distances += tree.distances(far * is_majority)
    parents = np.full(2 * size - 1, -1)
    parents[neighbour_joining(distances)] = np.arange(size, len(parents))[:, None]
    # The root moves from the last branch to that of the first taxon.
    ends = np.flatnonzero(parents == len(parents) - 1)
    parents[ends] = ends[1], -1
    parents[[0, -1]] = len(parents) - 1, parents[0]
    return in_order(parents, size, len(parents) - 1)[1]


def _majority_splits(trees: Sequence[Tree], forest: Forest) -> list[tuple[Tree, np.ndarray]]:
    """A few trees, and masks of their nodes, that hold each split of all taxa that most trees have."""
    whole = {place: forest.splits(place) for place in np.flatnonzero(forest.keys.all(axis=1)).tolist()}
    if 2 * len(whole) <= len(trees):
        return []
    inner = [np.unique(splits[sizes > 1]) for splits, sizes in whole.values()]
    wanted, counts = np.unique(np.concatenate(inner), return_counts=True)
    wanted, holders = wanted[2 * counts > len(trees)], []
    for place, (splits, _) in whole.items():
        if (held := np.isin(splits, wanted)).any():
            holders.append((trees[place], held))
            wanted = np.setdiff1d(wanted, splits)
    return holders


class _Evidence(NamedTuple):
    """For the branch above each node: the trees that could show it, the share that do, its median length."""

    decisive: np.ndarray
    support: np.ndarray
    lengths: np.ndarray


def _refined(
    parents: np.ndarray, forest: Forest, branches: Sequence[tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, _Evidence, np.ndarray]:
    """Rearrange the branches that lack a majority until none gains. Also says which no tree resolves."""
    size = forest.keys.shape[1]
    due, unresolved = np.full(len(parents), size <= limits.EXACT_UP_TO), np.zeros(len(parents), bool)
    evidence = _weigh(parents, forest, branches)
    for _ in range(_MOST_SWEEPS):
        due &= evidence.support <= 0.5
        due[:size] = due[-2:] = False
        again, silent = interchange(parents, due, forest)
        unresolved[due] = silent[due]
        if not again.any():
            break
        nodes, parents = in_order(parents, size, len(parents) - 1)
        due, unresolved, evidence = again[nodes], unresolved[nodes], _weigh(parents, forest, branches)
    return parents, evidence, unresolved & (evidence.decisive > 0) & (evidence.support == 0)


def _weigh(
    parents: np.ndarray, forest: Forest, branches: Sequence[tuple[np.ndarray, np.ndarray]]
) -> _Evidence:
    """A tree is decisive for a branch if it has a taxon in each of the subtrees that meet its ends."""
    size, count = forest.keys.shape[1], len(parents)
    taxa = np.where(np.arange(count) < size, np.arange(count), -1)
    children = np.argsort(parents[:-1], kind="stable").reshape(-1, 2)
    lengths = np.full((len(branches), count), np.nan)
    is_decisive, is_shown = np.empty((2, *lengths.shape), bool)
    for place, (keys, (own, own_lengths)) in enumerate(zip(forest.keys, branches, strict=True)):
        splits, below = node_splits(parents, taxa, keys)
        forks = np.concatenate([below[:size] > 0, (below[children] > 0).all(axis=1)])
        is_decisive[place] = forks & forks[parents] & (below[parents] < below[-1])
        is_decisive[place, 0] = forks[0] & forks[-2]
        found = np.searchsorted(own, splits).clip(max=len(own) - 1)
        is_shown[place] = shown = (own[found] == splits) & forks
        lengths[place, shown] = own_lengths[found[shown]]
    decisive = is_decisive.sum(axis=0)
    # A taxon that never stands beside its neighbours takes its length from the trees that it is in.
    is_decisive[:, :size] |= decisive[:size] == 0
    lengths[~is_decisive] = np.nan
    support = (is_shown & is_decisive).sum(axis=0) / np.maximum(decisive, 1)
    return _Evidence(decisive, support, np.nan_to_num(nan_median(lengths)))


def _levelled(tree: Tree) -> np.ndarray:
    """Lengths that make a time tree of it: a node's age is its mean distance from its leaves."""
    ages, sizes = np.zeros(len(tree.parents)), tree.spans[1]
    oldest_child = np.zeros(len(ages))
    for node, parent in enumerate(tree.parents[:-1]):
        ages[node] = max(ages[node], oldest_child[node])
        ages[parent] += (ages[node] + tree.lengths[node]) * sizes[node] / sizes[parent]
        oldest_child[parent] = max(oldest_child[parent], ages[node])
    ages[-1] = max(ages[-1], oldest_child[-1])
    return ages[tree.parents] - ages
