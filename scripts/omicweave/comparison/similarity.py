"""How alike two views are, judged on the entities that both hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from omicweave.comparison import chance
from omicweave.comparison.chance import Chance
from omicweave.comparison.phylogeny.distances import SharedSplits
from omicweave.comparison.phylogeny.splits import Forest
from omicweave.comparison.pooling import presence
from omicweave.limits import require_memory, similarity_draw
from omicweave.views.matrices import u_centre
from omicweave.views.tree import Tree

FEWEST_SHARED = 4
"""Any two views of three entities are alike once each entity's remoteness is set aside."""
# What centring leaves of a matrix is only rounding, below this share of its squares.
_FLAT = 1e-10

PairValues = Callable[[int, np.ndarray], np.ndarray]
"""Makes a view's matrix for a mask of the entities."""


@dataclass(frozen=True)
class Similarity:
    """Views x views. A pair that shares too little to be judged has NaN."""

    values: np.ndarray
    entities: np.ndarray
    """How many entities each pair was judged on."""
    chance: Chance
    robinson_foulds: np.ndarray | None = None
    ceiling: np.ndarray | float = 1.0
    """The most that a pair could reach: less than 1 if one tree is less resolved than the other."""

    @cached_property
    def p_values(self) -> np.ndarray:
        """The share of permutations of one view's entities that are at least as similar."""
        return self.chance.p_values(self.values, self.entities)


def of_splits(trees: Sequence[Tree], ids: pd.Index) -> Similarity:
    """The share of their splits that two trees have in common, on the taxa among `ids`."""
    splits = SharedSplits.of(Forest.of(trees, ids))
    counts = np.sqrt(splits.own * splits.own.T.astype(np.float64))
    unit = 1 / np.where(counts > 0, counts, np.nan)
    held = presence([tree.ids for tree in trees], ids).astype(np.float32)
    shared = (held @ held.T).astype(np.int64)
    return Similarity(
        np.minimum(splits.shared * unit, 1),
        shared,
        chance.of_counts(splits.by_chance, unit),
        splits.robinson_foulds,
        (np.minimum(splits.own, splits.own.T) * unit).astype(np.float32),
    )


def of_pairs(values_of: PairValues, held: np.ndarray, *, is_directed: bool) -> Similarity:
    """The adjusted RV coefficient: the cosine of U-centred matrices. `held` is views x entities.

    Each pair of views is centred on the entities that both hold, which takes only sums over each row.
    """
    sums, shapes = _Sums(held, is_directed), np.zeros((len(held), 2))
    for view, own in enumerate(held):
        if own.sum() > 1:
            shapes[view] = sums.add(view, values_of(view, own))
    values, entities = sums.cosines()
    null, one_way = chance.of_centred(shapes, entities), sums.one_way
    # The symmetric parts and the rest vary apart.
    narrowing = np.sqrt(np.outer(one_way, one_way) + np.outer(1 - one_way, 1 - one_way))
    return Similarity(values, entities, null._replace(deviation=null.deviation * narrowing))


def drawn_entities(held: np.ndarray) -> np.ndarray:
    """Which entities stand for all in a large study: each view's first, in one fixed random order."""
    order = np.random.default_rng(0).permutation(held.shape[1])
    candidates = held[:, order] & (held.sum(axis=0) >= min(len(held), 2))[order]
    wanted = candidates & (candidates.cumsum(axis=1) <= similarity_draw(len(held)))
    return np.sort(order[wanted.any(axis=0)])


class _Sums:
    """What the cosines need of each view's matrix: its symmetric part and, for directed views, the rest."""

    def __init__(self, held: np.ndarray, is_directed: bool) -> None:
        views, size = held.shape
        self._held, self._upper = held, ~np.tri(size, dtype=bool)
        self._set_of = pd.factorize(np.array([row.tobytes() for row in held], dtype=object))[0]
        self._sets = held[np.unique(self._set_of, return_index=True)[1]].astype(np.float64)
        parts = 1 + is_directed
        require_memory(
            8 * parts * views * size * (size / 2 + len(self._sets)),
            f"Comparing {views:,} views that hold {len(self._sets):,} different sets of samples",
            "Compare fewer views or, if they are trees, set tree_distance: robinson_foulds.",
        )
        self._cells = np.zeros((views, parts, size * (size - 1) // 2))
        # Over each distinct set of entities: the sum of each row, and of all squares.
        self._rows = np.zeros((parts, views, len(self._sets), size))
        self._squares = np.zeros((views, len(self._sets)))
        self.one_way = np.zeros(views)
        """The share of each view's squares that direction adds."""
        self._flat: dict[bytes, list[int]] = {}

    def add(self, view: int, matrix: np.ndarray) -> tuple[float, float]:
        """Take in a view's matrix of its own entities, and return its `lopsidedness`."""
        np.fill_diagonal(matrix, 0)
        own, whole, first_row = self._held[view], np.vdot(matrix, matrix), matrix[0].copy()
        parts = [(matrix + matrix.T) / 2, (matrix - matrix.T) / 2] if len(self._rows) > 1 else [matrix]
        u_centre(parts[0])
        for part in parts[1:]:
            part -= np.subtract.outer(*[part.mean(axis=1)] * 2)
        if sum(squares := [np.vdot(part, part) for part in parts]) <= _FLAT * whole:
            if whole:  # a star, say, which is fixed by one row and which only its copies are like
                pattern = (first_row / np.sqrt(whole)).round(5) + 0.0
                self._flat.setdefault(own.tobytes() + pattern.tobytes(), []).append(view)
            return 0.0, 0.0
        self.one_way[view] = 1 - squares[0] / sum(squares)
        cells = slice(None) if own.all() else np.outer(own, own)[self._upper]
        sets = self._sets[:, own]
        for place, part in enumerate(parts):
            self._cells[view, place, cells] = part[self._upper[: len(part), : len(part)]]
            self._rows[place, view][:, own] = sets * (sets @ part)
            self._squares[view] += np.einsum("si,si->s", sets @ (part * part), sets)
        return chance.lopsidedness(parts[0])

    def cosines(self) -> tuple[np.ndarray, np.ndarray]:
        """Views x views: the cosines, and the numbers of shared entities."""
        cells = self._cells.reshape(len(self._cells), -1)
        products, squares = 2 * (cells @ cells.T), self._squares[:, self._set_of]
        shared = (self._sets @ self._sets.T)[np.ix_(self._set_of, self._set_of)]
        sizes, floor = np.where(shared >= FEWEST_SHARED, shared, np.nan), _FLAT * squares
        for view, size in enumerate(sizes):
            ours, theirs = self._rows[:, view, self._set_of], self._rows[:, :, self._set_of[view]]
            products[view] -= sum(_row_terms(ours, theirs, size))
            squares[view] -= sum(_row_terms(ours, ours, size))
        squares[~(squares > floor)] = np.nan
        values = np.clip(products / np.sqrt(squares * squares.T), -1, 1)
        for copies in self._flat.values():
            values[np.ix_(copies, copies)] = 1
        return ((values + values.T) / 2).round(12), shared.astype(np.int64)


def _row_terms(first: np.ndarray, second: np.ndarray, size: np.ndarray) -> Iterator[np.ndarray]:
    """What centring takes from an inner product, given both matrices' row sums (parts x pairs x rows)."""
    crossed = np.einsum("pvi,pvi->pv", first, second)
    yield 2 * crossed[0] / (size - 2)
    yield -first[0].sum(axis=1) * second[0].sum(axis=1) / ((size - 1) * (size - 2))
    yield from 2 * crossed[1:] / size
