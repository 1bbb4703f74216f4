"""Splits as numbers, by which trees are matched on the taxa that they share.

Each taxon has a random 64-bit key, and a split is the lesser of its two sides' sums of keys. Two different
splits get the same number once in 2⁶³.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
import pandas as pd

from omicweave.views.tree import Tree


class Forest(NamedTuple):
    """Trees laid end to end, for compiled loops."""

    starts: np.ndarray
    """Where each tree's nodes begin, and last where all end."""
    parents: np.ndarray
    taxa: np.ndarray
    """Each leaf's place among all taxa; -1 for an inner node."""
    keys: np.ndarray
    """Trees x taxa: the taxon's key, or 0 if the tree lacks it."""

    @classmethod
    def of(cls, trees: Sequence[Tree], ids: pd.Index) -> "Forest":
        """The trees as far as they hold `ids`; other leaves are as good as pruned."""
        keys, taxa = np.zeros((len(trees), len(ids)), np.uint64), []
        for row, tree in zip(keys, trees, strict=True):
            places = np.arange(len(ids)) if tree.ids is ids else ids.get_indexer(tree.ids)
            row[places[places >= 0]] = 1
            taxa += [places, np.full(len(tree.parents) - len(places), -1)]
        keys *= np.random.default_rng(0).integers(1, 2**64, len(ids), np.uint64)
        starts = np.cumsum([0, *(len(tree.parents) for tree in trees)])
        return cls(starts, np.concatenate([tree.parents for tree in trees]), np.concatenate(taxa), keys)

    def splits(self, tree: int) -> tuple[np.ndarray, np.ndarray]:
        """The split above each node of one tree, and the number of taxa on its smaller side."""
        nodes = slice(*self.starts[tree : tree + 2])
        splits, below = node_splits(self.parents[nodes], self.taxa[nodes], self.keys[tree])
        return splits, np.minimum(below, below[-1] - below)

    def steps(self, tree: int) -> np.ndarray:
        """Branch lengths that count each branch of the unrooted tree once, wherever its root lies."""
        splits, sizes = self.splits(tree)
        _, which, copies = np.unique(splits, return_inverse=True, return_counts=True)
        return (sizes > 0) / copies[which]


@numba.njit(cache=True, nogil=True)
def node_splits(parents: np.ndarray, taxa: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The split above each node among the taxa that have a key, and how many of those lie below it."""
    sums, below = np.empty(len(parents), np.uint64), np.empty(len(parents), np.int64)
    sum_keys(parents, taxa, keys, sums, below)
    whole = sums[-1]
    for node in range(len(parents)):
        sums[node] = min(sums[node], whole - sums[node])
    return sums, below


@numba.njit(cache=True, nogil=True)
def sum_keys(
    parents: np.ndarray, taxa: np.ndarray, keys: np.ndarray, sums: np.ndarray, below: np.ndarray
) -> int:
    """Give each node the sum and the number of the keys below it. Returns the lowest inner node."""
    sums[: len(parents)], below[: len(parents)], lowest = 0, 0, len(parents) - 1
    for node in range(np.uint64(len(parents) - 1)):  # unsigned, which spares a test of each index
        parent, key, count = np.uint64(parents[node]), sums[node], below[node]
        if taxa[node] >= 0:
            key = sums[node] = keys[np.uint64(taxa[node])]
            count = below[node] = np.int64(key != 0)
        sums[parent] += key
        below[parent] += count
        lowest = min(lowest, parents[node])
    return lowest
