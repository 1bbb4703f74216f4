"""Groups of views that tell the same story, formed from their similarities and kept only if they hold.

Within one story, two views are as similar as their noise allows: S = q q'. So the similarity between two
sets of views, over the geometric mean of those within them, is the correlation of their stories.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse, special

from omicweave.cluster.linkage import cut, linkage_of_distances
from omicweave.cluster.mixture import one_hot
from omicweave.comparison.related import LEVEL, OTHER_STORY, related_views
from omicweave.comparison.similarity import Similarity
from omicweave.comparison.view_tree import distinct_views

_STANDARD_ERRORS = 3.0
# The halves of one cloud lie 2.7 (Gaussian) to 3.5 (uniform) standard deviations apart.
_GAP = 3.5
# Over the smaller group's size, in units of the scatter: any cloud holds a few views with a quirk in common.
_LEAST_CONTRAST = 1.2
# In entities, or splits: lineage sorting alone puts gene trees into classes that differ by one.
_LEAST_DIFFERENCE = 1.5
_MOST_CANDIDATES = 50
_MOST_MOVES, _FEW_SETS = 10, 10
_LEAST_WITHIN = 1e-3

Rejudge = Callable[[np.ndarray, np.ndarray], Similarity | None]
"""The similarity of two sets of views, in that order, on the entities typical of both; None if all are."""


def dissimilarities(similarity: Similarity) -> np.ndarray:
    """Distances between the views. A pair that could not be judged gets what its views have with others."""
    values = similarity.values.copy()
    np.fill_diagonal(values, np.nan)
    known = np.isfinite(values)
    usual = np.nansum(values, axis=1) / np.maximum(known.sum(axis=1), 1)
    values = np.where(known, values, np.minimum.outer(usual, usual))
    np.fill_diagonal(values, 1)
    return np.sqrt(2 * np.maximum(1 - values, 0))


def tested_groups(
    similarity: Similarity, rejudge: Rejudge, may_be_islands: Callable[[np.ndarray, np.ndarray], bool]
) -> np.ndarray:
    """Each view's group, from 1; 0 for a view that agrees with nothing.

    Ward's tree is cut into many small candidates. Of those that are not apart, the two whose stories are
    most alike are merged, until all are apart. `may_be_islands` says of two sets of views whether
    a mere gap between them means anything; clearly different stories are apart in any case.
    """
    related = related_views(similarity) | (len(similarity.values) == 1)
    groups, views = related.astype(np.int64), np.flatnonzero(related)
    if len(views) < 4:
        return groups
    labels = _candidates(dissimilarities(similarity)[np.ix_(views, views)])
    blocks = _Blocks(similarity, views)

    def are_apart(first: int, second: int) -> bool:
        if not blocks.are_apart(first, second, len(views), True):
            return False
        sides = views[blocks.labels == first], views[blocks.labels == second]
        if not (islands := may_be_islands(*sides)) and not blocks.are_apart(first, second, len(views), False):
            return False
        # Views that lack the same entities must not form a group for that reason.
        if (again := rejudge(*sides)) is None:
            return True
        common = _Blocks(again, np.arange(len(again.values)))
        common.part(np.repeat([0, 1], list(map(len, sides))))
        return common.are_apart(0, 1, len(views), islands)

    while True:
        # Views swap for ever between many slices of one story, and the next merge does not hang on that.
        labels = blocks.settle(labels, 1 if labels.max() > _FEW_SETS else _MOST_MOVES)
        pairs = np.transpose(np.triu_indices(labels.max() + 1, 1))
        pairs = pairs[np.argsort(-blocks.correlations[tuple(pairs.T)], kind="stable")]
        if (doubtful := next((pair for pair in pairs if not are_apart(*pair)), None)) is None:
            groups[views] = labels + 1
            return groups
        labels[labels == doubtful[1]] = doubtful[0]


def _candidates(distances: np.ndarray) -> np.ndarray:
    """A fine cut of Ward's tree, in which a view that is left alone joins its nearest."""
    linkage = linkage_of_distances(distances)
    labels = cut(linkage, min(-(-2 * len(distances) // 3), _MOST_CANDIDATES, distinct_views(linkage)))
    np.fill_diagonal(distances, np.inf)
    for view, nearest in enumerate(distances.argmin(axis=1)):
        if (labels == labels[view]).sum() == 1:
            labels[view] = labels[nearest]
    return labels


class _Blocks:
    """Some views' mean similarities with each set of a partition, leaving out that with themselves."""

    def __init__(self, similarity: Similarity, views: np.ndarray) -> None:
        values = similarity.values[np.ix_(views, views)]
        np.fill_diagonal(values, np.nan)
        self._cells = np.hstack([np.nan_to_num(values), np.isfinite(values)])
        """Each view's similarities, and then whether each is known."""
        self._entities = similarity.entities[np.ix_(views, views)]
        self.labels = np.full(len(values), -1)
        self._totals = np.zeros((0, 2 * len(values)))

    def part(self, labels: np.ndarray) -> None:
        """Take the means for these sets, which are numbered from 0. Only the views that moved are summed."""
        members, before = one_hot(labels, labels.max() + 1), one_hot(self.labels, len(self._totals))
        # Each earlier set passes its totals on to the new set that has most of it.
        heirs = one_hot((before @ members.T).argmax(axis=1), len(members))
        self._totals = heirs @ self._totals + sparse.csr_array(members - heirs @ before) @ self._cells
        self.labels, self._sizes = labels, np.bincount(labels)
        sums, counts = np.hsplit(self._totals, 2)
        sums = sums * (counts > 0)  # without what rounding has left
        with np.errstate(invalid="ignore"):
            self._means = (sums @ members.T) / (counts @ members.T)
            self._within = np.maximum(np.diag(self._means), _LEAST_WITHIN)
            self._likeness = (sums / counts).T / np.sqrt(self._within)
        self.correlations = self._means / np.sqrt(np.outer(self._within, self._within))

    def settle(self, labels: np.ndarray, moves: int) -> np.ndarray:
        """Move each view to the set whose story it is most like, until none moves. No view stays alone."""
        for move in range(len(labels) + moves):
            self.part(labels := pd.factorize(labels)[0])
            nearest = np.nan_to_num(self._likeness, nan=-np.inf).argmax(axis=1)
            # Views might swap for ever, so in the end only those that are alone still move.
            nearest = nearest if move < moves else np.where(self._sizes[labels] > 1, labels, nearest)
            if (nearest == labels).all():
                break
            labels = nearest
        return self.labels.copy()

    def are_apart(self, first: int, second: int, among: int, islands: bool) -> bool:
        """Whether a gap parts two sets, and they are either islands or tell clearly different stories."""
        sides, both = (self.labels == first, self.labels == second), [first, second]
        # A view's angle to the two stories does not depend on its noise.
        angles = [np.arctan2(*self._likeness[side][:, both].T) for side in sides]
        angles = [part[np.isfinite(part)] for part in angles]
        if (sizes := np.array(list(map(len, angles)))).min() < 2:
            return False
        gap = _gap(*angles)
        within, between = self._within[both], self._means[first, second]
        entities = self._entities[np.ix_(*sides)].mean()
        difference = np.sqrt(within.prod()) - between
        if difference * (entities - 3) < _LEAST_DIFFERENCE:
            return False
        if gap >= _GAP and islands and _are_islands(gap, sizes, within, between, among):
            return True
        is_parted = gap >= _GAP or _gap(*_without_bridges(*angles)) >= 2 * _GAP
        return is_parted and _are_stories(sizes, within, between, entities)


def _gap(upper: np.ndarray, lower: np.ndarray) -> float:
    """The difference of two means, in pooled standard deviations."""
    spread = np.sqrt((upper.var() * len(upper) + lower.var() * len(lower)) / (len(upper) + len(lower) - 2))
    return float((upper.mean() - lower.mean()) / max(spread, 1e-9))


def _without_bridges(upper: np.ndarray, lower: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The angles without the fifth nearest the middle: a view that tells both stories does not unite them."""
    sides, middle = [np.sort(upper)[::-1], np.sort(lower)], (upper.max() + lower.min()) / 2
    for _ in range((len(upper) + len(lower)) // 5):
        nearer = min((0, 1), key=lambda side: (len(sides[side]) <= 2, abs(sides[side][-1] - middle)))
        sides[nearer] = sides[nearer][:-1]
    return sides[0], sides[1]


def _are_islands(gap: float, sizes: np.ndarray, within: np.ndarray, between: float, among: int) -> bool:
    """Whether the gap is too wide for any cut through one cloud of views, and wide for their scatter."""
    if sizes.min() < 3:
        return False
    # A few views picked from many for being alike are more alike than their story makes them.
    pairs = sizes * (sizes - 1) / 2
    usual, trust = np.average(within, weights=pairs), sizes / (sizes + among / sizes)
    within = np.minimum(within, usual + trust * (within - usual))
    if np.sqrt(within.prod()) - between < _LEAST_CONTRAST / sizes.min() * (1 - within.min()):
        return False
    tail = special.stdtr(sizes.sum() - 2, -gap / np.sqrt((1 / sizes).sum()))
    cuts = -special.betaln(sizes.min() + 1, among - sizes.min() + 1) - np.log(among + 1)
    return bool(np.log(max(tail, 1e-300)) + cuts <= np.log(LEVEL) or not tail)


def _are_stories(sizes: np.ndarray, within: np.ndarray, between: float, entities: float) -> bool:
    """Whether the stories correlate little, by more than the draw of the entities could explain."""
    levels = np.clip([*within, between], 0, 1)
    variances = 4 * levels * (1 - levels) ** 2 / entities + 2 / entities**2
    error, expected = np.sqrt((variances / [*(4 * sizes - 4), sizes.min()]).sum()), np.sqrt(within.prod())
    return bool(between < min(OTHER_STORY * expected, expected - _STANDARD_ERRORS * error))
