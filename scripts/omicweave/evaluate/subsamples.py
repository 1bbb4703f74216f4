"""A fusion's method, run afresh on subsamples of the entities."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicweave.cluster.ensemble import draw
from omicweave.errors import InputError
from omicweave.evaluate.effort import FOLDS, LARGEST_SUBSAMPLE, is_large, subsample_memory
from omicweave.fusion.registry import method_named
from omicweave.fusion.result import Origin
from omicweave.limits import available_memory
from omicweave.threads import blas_for, in_background
from omicweave.views.checks import MIN_ENTITIES
from omicweave.views.kinds import View, describe, ids_of, subset
from omicweave.views.repeats import originals

_ENOUGH_MEMBERS = 25


@dataclass(frozen=True)
class Subsamples:
    """The subsamples of a fusion. Each is fixed by the seed, wherever and with whichever others it is run."""

    method: str
    origin: Origin
    first_copy: pd.Series
    """A sample that is there twice would confirm itself, so each is judged through its first copy."""
    ids: pd.Index
    """The first copies."""
    rows: list[np.ndarray]
    """Where each subsample's entities stand among those."""
    seeds: list[int]

    @classmethod
    def drawn(cls, method: str, origin: Origin, count: int, seed: int) -> "Subsamples":
        """So many subsamples, not yet clustered."""
        with blas_for(len(origin.solutions)):
            first_copy = originals(origin.views).reindex(origin.solutions.index)
        first_copy = first_copy.where(first_copy.isin(first_copy.index), first_copy.index)
        ids, rng = first_copy.index[first_copy == first_copy.index], np.random.default_rng(seed)
        rows = list((_draws if is_large(len(ids)) else _folds)(origin.solutions.loc[ids], count, rng))
        return cls(method, origin, first_copy, ids, rows, rng.integers(2**31, size=count).tolist())

    def clustering(self, numbers: Sequence[int]) -> AbstractContextManager[Iterator[np.ndarray]]:
        """The labels of these subsamples (numbers of clusters x rows, from 0), found during the block."""
        if method_named(self.method).can_use_gpu:  # it sets the threads, or has the card, for itself
            return nullcontext(map(self._cluster_afresh, numbers))
        return in_background(self._cluster_afresh, numbers, self.most_at_once)

    @property
    def most_at_once(self) -> int:
        """As many as half the memory holds."""
        each = subsample_memory(self.method, describe(self.origin.views), len(self.ids))
        return max(int(available_memory() / 2 / max(each, 1)), 1)

    def _cluster_afresh(self, number: int) -> np.ndarray:
        method, counts = method_named(self.method), self.origin.solutions.columns
        ids = self.ids[self.rows[number]]
        possible = counts[counts <= len(ids) - (len(counts) > 1)].tolist() or [1]
        settings = {"clusters": possible, "seed": self.seeds[number], **self.origin.options}
        try:
            views = among(self.origin.views, ids)
            found = (
                method.solve(views, **settings) if method.solve else method.run(views, **settings).solutions
            )
        except InputError:  # nothing varies in this subsample, so it has no clusters
            found = pd.DataFrame()
        found = found.reindex(index=ids, columns=counts, fill_value=0)
        return np.array([pd.factorize(labels)[0] for labels in found.to_numpy().T])


def _folds(solutions: pd.DataFrame, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The rows of each. Five in a row leave each entity out once, so that all get to judge the gaps."""
    entities = len(solutions)
    spare = max(entities - max(MIN_ENTITIES, solutions.columns.max() + 1), 0)
    for number in range(count):
        if number % FOLDS == 0:
            folds = np.array_split(rng.permutation(entities), FOLDS)
        yield np.setdiff1d(np.arange(entities), folds[number % FOLDS][:spare])


def _draws(solutions: pd.DataFrame, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The rows of each in a large study, with enough of every rare cluster to find it again.

    The cap only saves time, and must not make a cluster of hundreds unstable by leaving a handful of it.
    """
    clusters = [
        (
            members,
            min(_ENOUGH_MEMBERS, LARGEST_SUBSAMPLE // (2 * number), len(members) * (FOLDS - 1) // FOLDS),
        )
        for number, labels in solutions.items()
        for members in labels.groupby(labels).indices.values()
        if len(members) / len(labels) < 2 * _ENOUGH_MEMBERS / LARGEST_SUBSAMPLE
    ]
    for _ in range(count):
        is_drawn = np.zeros(len(solutions), dtype=bool)
        is_drawn[draw(len(solutions), LARGEST_SUBSAMPLE, rng)] = True
        for members, fewest in clusters:
            if (lacking := fewest - is_drawn[members].sum()) > 0:
                is_drawn[rng.choice(members[~is_drawn[members]], lacking, replace=False)] = True
        yield np.flatnonzero(is_drawn)


def among(views: Mapping[str, View], ids: pd.Index) -> dict[str, View]:
    """The views of these entities alone, less those that hold too few."""
    held = {name: ids[ids_of(view).get_indexer(ids) >= 0] for name, view in views.items()}
    return {name: subset(views[name], own) for name, own in held.items() if len(own) >= MIN_ENTITIES}
