"""Neighbour joining (Saitou and Nei)."""

import numba
import numpy as np


def neighbour_joining(distances: np.ndarray) -> np.ndarray:
    """The two children of each inner node, numbered as in a linkage matrix. `distances` is overwritten.

    The last row joins the two ends of one branch. A lower bound on each row's best pair spares most rows
    their search, so the time is nearer to n² than to n³, and the tree is the same.
    """
    size = len(distances)
    children, nodes = np.empty((size - 1, 2), np.int64), np.arange(size)
    sums, bounds = distances.sum(axis=1), np.full(size, -np.inf)
    for left in range(size, 2, -1):
        remote = sums[:left] / (left - 2)
        first, second = _best_pair(distances, remote, bounds, np.argmin(bounds[:left] - remote))
        children[size - left] = nodes[first], nodes[second]

        # The new node takes the first's row, and the last row takes the second's.
        joined = (distances[first, :left] + distances[second, :left] - distances[first, second]) / 2
        sums[:left] += joined - distances[first, :left] - distances[second, :left]
        sums[first], nodes[first] = joined.sum(), 2 * size - left
        distances[first, :left] = distances[:left, first] = joined
        now = sums[:left] / max(left - 3, 1)
        rise = now - remote
        rise[first] = rise[second] = -np.inf
        bounds[:left] = np.minimum(bounds[:left] - rise.max(), joined - now[first])
        bounds[first], last = -np.inf, left - 1
        moved = distances[last, :left].copy()
        moved[second] = 0
        distances[second, :left] = distances[:left, second] = moved
        sums[second], nodes[second], bounds[second] = sums[last], nodes[last], bounds[last]
    children[-1] = nodes[:2]
    return children


@numba.njit(cache=True, nogil=True)
def _best_pair(distances: np.ndarray, remote: np.ndarray, bounds: np.ndarray, start: int) -> tuple[int, int]:
    """Search the rows from `start` on, and tighten the bound of each that is searched."""
    left, best, first, second = len(remote), np.inf, 0, 1
    for step in range(left):
        row = (start + step) % left
        if bounds[row] - remote[row] < best:
            least, partner, values = np.inf, 0, distances[row]
            for column in range(left):
                if values[column] - remote[column] < least and column != row:
                    least, partner = values[column] - remote[column], column
            bounds[row] = least
            if least - remote[row] < best:
                best, first, second = least - remote[row], min(row, partner), max(row, partner)
    return first, second
