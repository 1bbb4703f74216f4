"""Samples that are in a study more than once: exact copies, and near ones such as technical replicates.

Two samples are repeats if some table has them closer than chance allows, and no table has them apart.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.ledger import Ledger
from omicweave.views.align import all_entities
from omicweave.views.encoding import Encoding, numbers_of
from omicweave.views.kinds import View

REPEATED = "kept as a repeat"
"""The ledger's action for a sample that repeats another."""

MOST_SEARCHED = 20_000
"""Near copies are sought among at most this many entities."""

# Tables are searched in a sketch of some of their features, and many samples in batches of similar ones.
_MOST_FEATURES, _SKETCH, _EXACT_UP_TO, _BATCH, _SEARCHES = 1000, 128, 2048, 128, 4
# A larger set of near copies is a tight cluster; so is any set, if there are only a few sets.
_MOST_COPIES, _NEIGHBOURS, _FEWEST_SETS = 4, 8, 10
# A near copy is at most this part of the way to the next sample, and chance gives one in so few tables.
_NEAR, _CHANCE = 0.5, 0.001
# Samples coincide by chance, unless a table has a few measurements, or else many features along which
# a sample's value changes many times.
_FEWEST_MEASUREMENTS, _WIDE, _FEWEST_STEPS = 4, 50, 20


def originals(views: Mapping[str, View]) -> pd.Series:
    """Every ID of the aligned views -> the first ID of its set of repeats, which for most is itself."""
    ids, frames = all_entities(views), [view for view in views.values() if isinstance(view, pd.DataFrame)]
    if frames and len(ids) > MOST_SEARCHED:
        # Only exact copies are sought, beside enough others to show what chance allows.
        suspects = np.concatenate([*map(_exact_copies, frames), ids[:: len(ids) // _BATCH]])
        frames = [frame[frame.index.isin(suspects)] for frame in frames]
    tables = [_Table.searched(frame, ids) for frame in frames if len(frame) > 1]
    pairs = np.unique(np.vstack([np.empty((0, 2), dtype=int), *(table.pairs for table in tables)]), axis=0)
    for table in tables:
        pairs = pairs[~table.parts(pairs)]
    if not len(pairs):
        return pd.Series(ids, ids, name="original")
    from scipy.sparse.csgraph import connected_components

    links = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(ids), len(ids)))
    sets = connected_components(links, directed=False)[1]
    return pd.Series(ids[np.unique(sets, return_index=True)[1][sets]], ids, name="original")


def note_repeats(views: Mapping[str, View], ledger: Ledger) -> None:
    """Record each sample that repeats an earlier one."""
    first = originals(views)
    for repeat, original in first[first != first.index].items():
        ledger.add("all views", "entity", [repeat], f"a copy or near copy of {original}", REPEATED)


@dataclass(frozen=True)
class _Table:
    """What one table says. Samples are numbered as in the whole study."""

    points: np.ndarray
    """Its distinct rows."""
    point_of: np.ndarray
    """Each sample's point; -1 if it has none."""
    reach: np.ndarray
    """The distance from each point beyond which a sample is no copy of it."""
    pairs: np.ndarray
    """The samples that are closer than chance allows."""

    @classmethod
    def searched(cls, table: pd.DataFrame, ids: pd.Index) -> "_Table":
        table = table.iloc[:, :: -(-table.shape[1] // _MOST_FEATURES)]
        points, own = _distinct_points(table)
        samples, point_of = ids.get_indexer(table.index), np.full(len(ids), -1)
        rows = np.unique(own, return_index=True)[1]
        point_of[samples], first = own, samples[rows]
        distances, neighbours = _nearest(points)
        numbers, is_wide = numbers_of(table), table.shape[1] >= _WIDE

        copies = _near_copies(distances)
        clearance = distances[np.arange(len(points)), copies]
        # Samples in which little was found are alike without being copies: flat, or near the median.
        steps = (numbers[:, 1:] != numbers[:, :-1]).sum(axis=1)[rows] + table.shape[1] - numbers.shape[1]
        oddness = np.linalg.norm(points - np.median(points[own], axis=0), axis=1)
        if _measurements(numbers) >= _FEWEST_MEASUREMENTS:
            telling = (oddness > 1e-6) & (steps >= _FEWEST_MEASUREMENTS - 1)
        else:
            telling = is_wide & (steps >= _FEWEST_STEPS) & (clearance > np.median(clearance) / 2)
        near = (np.arange(distances.shape[1]) < copies[:, None]) & (distances < _NEAR * oddness[:, None])
        point, rank = np.nonzero(near & telling[:, None] & (copies[neighbours] > 0))
        exact = telling[own] & (samples != first[own])
        pairs = np.hstack(
            [[first[point], first[neighbours[point, rank]]], [samples[exact], first[own[exact]]]]
        )

        # In a narrow table a replicate's noise may well pass the nearest other samples.
        spread = np.sqrt(2 * points.var(axis=0).sum())
        reach = 0.75 * distances[:, -1] if is_wide else np.full(len(points), _NEAR * spread)
        return cls(points, point_of, reach, pairs.T)

    def parts(self, pairs: np.ndarray) -> np.ndarray:
        """For each pair of samples, whether the table holds both and has them apart."""
        first, second = self.point_of[pairs.T]
        distances = np.linalg.norm(self.points[first] - self.points[second], axis=1)
        return (first >= 0) & (second >= 0) & (distances > np.minimum(self.reach[first], self.reach[second]))


def _exact_copies(table: pd.DataFrame) -> np.ndarray:
    """The IDs of the rows that share their values in a spread of the columns."""
    keys = pd.util.hash_pandas_object(table.iloc[:, :: -(-table.shape[1] // _SKETCH)], index=False)
    return table.index[keys.duplicated(keep=False)].to_numpy()


def _distinct_points(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A sketch of the distinct standardised rows, and which of them each row is."""
    encoding = Encoding.fit(table.iloc[:: -(-len(table) // _EXACT_UP_TO)], scale=True)
    width, sketches, keys = len(encoding.centres), [], []
    rotation = np.random.default_rng(0).normal(size=(width, _SKETCH)) if width > _SKETCH else np.eye(width)
    for start in range(0, len(table), _EXACT_UP_TO):
        rows = encoding.apply(table.iloc[start : start + _EXACT_UP_TO]) + 0.0  # which turns -0.0 into 0.0
        sketches.append(rows @ rotation)
        keys += [hash(row.tobytes()) for row in rows]
    own = pd.factorize(np.array(keys))[0]
    return np.vstack(sketches)[np.unique(own, return_index=True)[1]], own


def _measurements(numbers: np.ndarray) -> int:
    """How many features take so many values that samples seldom share one."""
    values = np.sort(numbers[: 4 * _BATCH], axis=0)
    distinct = 1 + (np.diff(values, axis=0) > 0).sum(axis=0)
    return int(np.sum(distinct > max(len(values) / 3, min(0.7 * len(values), 10))))


def _near_copies(distances: np.ndarray) -> np.ndarray:
    """How many of each point's neighbours are far nearer than the rest, and than neighbours usually are."""
    count = len(distances)
    if count < _FEWEST_SETS:
        return np.zeros(count, dtype=int)
    # In d dimensions, chance puts a neighbour within a part r of the way to the next with probability r^d.
    # Twice as many neighbours lie within 2^(1/d) times the distance, which gives d.
    growth = np.median(np.log2(distances[:, -1] / distances[:, _NEIGHBOURS // 2 - 1]))
    part = min(_NEAR, (_CHANCE / count) ** growth)
    jumps = distances[:, : _MOST_COPIES - 1] < part * distances[:, 1:_MOST_COPIES]
    copies = (jumps * np.arange(1, _MOST_COPIES)).max(axis=1)
    usual = np.median(distances[np.arange(count), copies])
    copies = np.minimum(copies, (distances < _NEAR * usual).sum(axis=1))
    return copies * ((1 / (1 + copies)).sum() >= _FEWEST_SETS)


def _nearest(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distances to its nearest others, in rising order, and which those are."""
    count, rng = len(points), np.random.default_rng(0)
    wanted, searches = max(min(_NEIGHBOURS, count - 1), 1), _SEARCHES if count > _EXACT_UP_TO else 1
    squares, found = np.empty((count, searches, wanted)), np.empty((count, searches, wanted), dtype=int)
    for search in range(searches):
        for rows in _batches(points, rng) if searches > 1 else [np.arange(count)]:
            batch = points[rows]
            between, lengths = -2 * batch @ batch.T, np.einsum("ij,ij->i", batch, batch)
            between += lengths
            np.fill_diagonal(between, np.inf)
            nearest = np.argpartition(between, wanted - 1, axis=1)[:, :wanted]
            squares[rows, search] = np.take_along_axis(between, nearest, axis=1) + lengths[:, None]
            found[rows, search] = rows[nearest]
    for search in range(1, searches):
        again = (found[:, search, :, None] == found[:, :search].reshape(count, 1, -1)).any(axis=2)
        squares[:, search][again] = np.inf
    order = np.argsort(squares.reshape(count, -1), axis=1)[:, :wanted]
    least, which = (np.take_along_axis(all_.reshape(count, -1), order, axis=1) for all_ in (squares, found))
    return np.sqrt(least.clip(1e-24)), which


def _batches(points: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Halve the rows along one random direction after another, until each part is small."""
    depth, batches = int(np.ceil(np.log2(len(points) / _BATCH))), [np.arange(len(points))]
    first, second = points[rng.integers(len(points), size=(2, depth))]
    for places in (first - second) @ points.T:
        batches = [half for rows in batches for half in np.array_split(rows[np.argsort(places[rows])], 2)]
    return batches
