"""Rousseeuw's silhouettes, in a time that grows linearly with the points."""

from collections.abc import Sequence

import numpy as np

from omicweave.cluster.ensemble import draw
from omicweave.cluster.mixture import one_hot

_MOST_COMPARED = 1000
_ROWS_AT_ONCE = 1000


def silhouettes(points: np.ndarray, partitions: Sequence[np.ndarray]) -> np.ndarray:
    """Partitions x points: from -1 (nearer to another cluster) to 1. Labels count from 0.

    Above 1,000 points, each is compared with a draw of that many. A point alone in its cluster gets 0.
    """
    drawn = draw(len(points), _MOST_COMPARED, np.random.default_rng(0))
    others, is_drawn = points[drawn], np.isin(np.arange(len(points)), drawn)
    members = [one_hot(labels[drawn], labels.max() + 1).T for labels in partitions]
    widths = np.zeros((len(partitions), len(points)))
    for start in range(0, len(points), _ROWS_AT_ONCE):
        block = points[rows := slice(start, start + _ROWS_AT_ONCE)]
        squares = (block**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * block @ others.T
        distances = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
        for width, labels, member in zip(widths, partitions, members, strict=True):
            sums, sizes, own = distances @ member, member.sum(axis=0), (np.arange(len(block)), labels[rows])
            fellows = sizes[labels[rows]] - is_drawn[rows]
            within = sums[own] / np.maximum(fellows, 1)
            means = np.divide(sums, sizes, np.full(sums.shape, np.inf), where=sizes > 0)
            means[own] = np.inf
            larger = np.maximum(within, nearest := means.min(axis=1))
            np.divide(
                nearest - within, larger, width[rows], where=(fellows > 0) & (larger > 0) & (larger < np.inf)
            )
    return widths
