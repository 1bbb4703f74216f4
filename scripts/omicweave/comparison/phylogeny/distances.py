"""Robinson-Foulds and path distances. Each pair of trees is first pruned to the taxa that both hold."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
import pandas as pd

from omicweave.comparison.phylogeny.splits import Forest, node_splits, sum_keys
from omicweave.errors import InputError
from omicweave.threads import spreading
from omicweave.views.tree import Tree
from omicweave.views.tree_walks import add_fork_values

# Chance all but never gives two trees the same larger clade.
_LARGEST_CHANCE_CLADE = 8
_SLOTS_PER_NODE, _ROWS_AT_ONCE = 4, 50


class SharedSplits(NamedTuple):
    """Trees x trees, on the taxa that both hold."""

    shared: np.ndarray
    own: np.ndarray
    """How many splits the row's tree has."""
    by_chance: np.ndarray
    """The mean of `shared` when one tree's taxa are shuffled."""

    @classmethod
    def of(cls, forest: Forest) -> "SharedSplits":
        """Count for every pair."""
        trees, nodes = len(forest.keys), int(np.diff(forest.starts).max())
        shared, own = np.zeros((2, trees, trees), np.int32)
        found = cls(shared, own, np.zeros((trees, trees)))
        taxon_sets, whole = pd.factorize(forest.keys.sum(axis=1))[0], _Splits.room_for(trees, nodes)
        for tree in range(trees):
            _prune(forest, tree, forest.keys[tree], whole, tree)

        def count_rows(firsts: np.ndarray) -> None:
            tables = np.zeros((2, 2 ** math.ceil(math.log2(_SLOTS_PER_NODE * nodes))), np.uint64)
            _count_shared(found, firsts, forest, taxon_sets, whole, _Splits.room_for(2, nodes), tables)

        with spreading() as spread:
            spread(count_rows, np.array_split(np.arange(trees), -(-trees // _ROWS_AT_ONCE)))
        return found

    @property
    def robinson_foulds(self) -> np.ndarray:
        """How many splits only one of the two has."""
        return self.own + self.own.T - 2 * self.shared


class _Splits(NamedTuple):
    """For each of some trees, its distinct splits with two or more taxa on each side."""

    splits: np.ndarray
    counts: np.ndarray
    """How many splits it has with so many taxa on the smaller side; in place of 0 and 1, all its splits and
    its taxa. The last is of any larger side."""
    sums: np.ndarray
    below: np.ndarray
    """With `sums`, room for `_prune` to work in."""

    @classmethod
    def room_for(cls, trees: int, nodes: int) -> "_Splits":
        counts = np.zeros((trees, _LARGEST_CHANCE_CLADE + 2), np.int64)
        return cls(
            np.zeros((trees, nodes), np.uint64), counts, np.zeros(nodes, np.uint64), np.zeros(nodes, int)
        )


@numba.njit(cache=True, nogil=True)
def _prune(forest: Forest, tree: int, keys: np.ndarray, into: _Splits, row: int) -> None:
    """Fill a row with a tree's splits among the keyed taxa. It runs for each pair, so it has no branches."""
    nodes = slice(forest.starts[tree], forest.starts[tree + 1])
    parents, sums, below = forest.parents[nodes], into.sums, into.below
    leaves, root = sum_keys(parents, forest.taxa[nodes], keys, sums, below), len(parents) - 1
    splits, counts, found, at_root = into.splits[row], into.counts[row], np.uint64(0), np.uint64(0)
    counts[:] = 0
    for node in range(np.uint64(leaves), np.uint64(root)):
        split, size = min(sums[node], sums[root] - sums[node]), min(below[node], below[root] - below[node])
        above = below[np.uint64(parents[node])]
        # Pruning leaves chains of nodes with one split, and the root's two branches are one.
        is_new = (size > 1) & (above != below[node]) & (split != at_root)
        at_root = split if is_new & (above == below[root]) else at_root
        splits[found] = split
        found += np.uint64(is_new)
        counts[np.uint64(min(size, len(counts) - 1))] += is_new
    counts[0], counts[1] = found, below[root]


@numba.njit(cache=True, nogil=True)
def _count_shared(
    found: SharedSplits,
    firsts: np.ndarray,
    forest: Forest,
    taxon_sets: np.ndarray,
    whole: _Splits,
    pruned: _Splits,
    tables: np.ndarray,
) -> None:
    for first in firsts:
        _fill(tables[0], whole.splits[first, : whole.counts[first, 0]])
        for second in range(first, len(taxon_sets)):
            if taxon_sets[first] == taxon_sets[second]:
                table, splits, ours, theirs = (
                    tables[0],
                    whole.splits[second],
                    whole.counts[first],
                    whole.counts[second],
                )
            else:
                _prune(forest, first, forest.keys[second], pruned, 0)
                _prune(forest, second, forest.keys[first], pruned, 1)
                table, splits, ours, theirs = tables[1], pruned.splits[1], pruned.counts[0], pruned.counts[1]
                _fill(table, pruned.splits[0, : ours[0]])
            shared, expected, taxa, possible = 0, 0.0, ours[1], 1.0 * ours[1]
            for split in splits[: theirs[0]]:
                shared += table[_slot(table, split)] == split
            for size in range(2, min(_LARGEST_CHANCE_CLADE, taxa // 2) + 1):
                possible *= (taxa - size + 1) / size
                expected += ours[size] * theirs[size] / (possible / 2 if 2 * size == taxa else possible)
            found.shared[first, second] = found.shared[second, first] = shared
            found.by_chance[first, second] = found.by_chance[second, first] = expected
            found.own[first, second], found.own[second, first] = ours[0], theirs[0]


@numba.njit(inline="always")
def _fill(table: np.ndarray, splits: np.ndarray) -> None:
    table[:] = 0
    for split in splits:
        table[_slot(table, split)] = split


@numba.njit(inline="always")
def _slot(table: np.ndarray, split: np.uint64) -> np.uint64:
    """Where a split stands in a hash table, or would stand."""
    last = np.uint64(len(table) - 1)
    slot = split & last
    while min(table[slot], table[slot] ^ split):  # neither empty nor the split, in a test that seldom holds
        slot = (slot + np.uint64(1)) & last
    return slot


def tree_distances(trees: Sequence[Tree], ids: pd.Index, distance: str) -> np.ndarray:
    """Trees x trees: "robinson_foulds", or "path", the Euclidean distance of their counts of branches."""
    if distance not in ("robinson_foulds", "path"):
        raise InputError(f"There is no distance {distance!r}. Choose from 'robinson_foulds', 'path'.")
    if not trees:
        raise InputError("None of these views is a tree. Ask for similarity instead.")
    forest = Forest.of(trees, ids)
    if distance == "robinson_foulds":
        return SharedSplits.of(forest).robinson_foulds
    if not all(tree.ids.equals(ids) for tree in trees):
        starts, sizes = (np.concatenate(parts) for parts in zip(*(tree.spans for tree in trees), strict=True))
        return _pruned_path_distances(forest, starts, sizes)
    upper = np.triu_indices(len(ids), 1)
    paths = np.array([tree.distances(forest.steps(place))[upper] for place, tree in enumerate(trees)])
    products = paths @ paths.T  # of whole numbers, so exact
    return np.sqrt(np.maximum(np.add.outer(np.diag(products), np.diag(products)) - 2 * products, 0))


@numba.njit(cache=True, nogil=True)
def _pruned_path_distances(forest: Forest, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    distances = np.zeros((len(forest.keys), len(forest.keys)))
    for first in range(len(distances)):
        for second in range(first):
            keys = np.minimum(forest.keys[first], forest.keys[second])
            change = _paths(forest, first, keys, starts, sizes) - _paths(forest, second, keys, starts, sizes)
            distances[first, second] = distances[second, first] = math.sqrt((change * change).sum() / 2)
    return distances


@numba.njit(cache=True, nogil=True)
def _paths(forest: Forest, tree: int, keys: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The number of branches between the keyed taxa, once the others are pruned."""
    nodes = slice(forest.starts[tree], forest.starts[tree + 1])
    parents, taxa = forest.parents[nodes], forest.taxa[nodes]
    below = node_splits(parents, taxa, keys)[1]
    is_branch = (below > 0) & (below != below[parents])
    at_root = is_branch & (below[parents] == below[-1])
    depths, halved = np.zeros(len(parents)), at_root.sum() == 2
    for node in range(len(parents) - 2, -1, -1):
        depths[node] = depths[parents[node]] + (0.5 if halved and at_root[node] else 1.0) * is_branch[node]
    leaves = np.flatnonzero(taxa >= 0)
    forks = np.zeros((len(leaves), len(leaves)))
    add_fork_values(forks, depths, parents, starts[nodes], sizes[nodes])
    kept = leaves[below[leaves] > 0]
    kept = kept[np.argsort(taxa[kept])]
    paths = np.empty((len(kept), len(kept)))
    for row, leaf in enumerate(kept):
        for column, other in enumerate(kept):
            paths[row, column] = depths[leaf] + depths[other] - 2 * forks[leaf, other]
    return paths
