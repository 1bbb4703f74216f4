"""The inner loops of k-means, mixtures and neighbour searches, which a study runs a million times.

They index element by element, since Numba takes several times as long to compile array expressions.
"""

import numba
import numpy as np

_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz"})
_SMALLEST_SIZE = 1e-9
# Probabilities that are nearly zero would make every later product slow.
_LEAST_LOG_ODDS = np.float32(-40)
_SQUARINGS = 5
_TAYLOR = tuple(np.float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))


def padded(points: np.ndarray) -> np.ndarray:
    """The points as columns, with rows of zeros up to a multiple of four, which loops take at a time."""
    columns = np.zeros((points.shape[1] + -points.shape[1] % 4, len(points)))
    columns[: points.shape[1]] = points.T
    return columns


@_compiled
def lloyd(columns: np.ndarray, labels: np.ndarray, count: int, most_steps: int) -> float:
    """Improve the labels of `padded` points in place by k-means; return the sum of squares they explain."""
    axes, size = columns.shape
    sums, sizes, nearest = np.zeros((count, axes)), np.zeros(count), np.zeros(size, np.float32)
    products, best, explained = np.zeros(size), np.zeros(size, np.float32), 0.0
    for point in range(size):
        nearest[point], labels[point] = labels[point], -1
    for step in range(most_steps + 1):
        moved = False
        for point in range(size):
            old, new = labels[point], np.int64(nearest[point])
            if old != new:
                moved, labels[point] = True, new
                for cluster, sign in ((old, -1.0), (new, 1.0)):
                    if cluster >= 0:
                        sizes[cluster] += sign
                        for axis in range(axes):
                            sums[cluster, axis] += sign * columns[axis, point]
        if not moved or step == most_steps:
            break
        explained = 0.0
        for cluster in range(count):
            own, share, norm = sums[cluster], 1 / sizes[cluster] if sizes[cluster] else 0.0, 0.0
            for point in range(size):
                products[point] = 0.0
            for axis in range(0, axes, 4):
                a, b, c, d = columns[axis], columns[axis + 1], columns[axis + 2], columns[axis + 3]
                p, q, r, s = own[axis], own[axis + 1], own[axis + 2], own[axis + 3]
                norm += p * p + q * q + r * r + s * s
                for point in range(size):
                    products[point] += p * a[point] + q * b[point] + r * c[point] + s * d[point]
            explained += norm * share
            for point in range(size):
                # Rounding must not decide between centres that are equally near.
                nearness = np.float32((products[point] - norm * share / 2) * share)
                is_nearer = (cluster == 0) | (nearness > best[point])
                nearest[point] = np.float32(cluster) if is_nearer else nearest[point]
                best[point] = nearness if is_nearer else best[point]
    return explained


@_compiled
def to_discriminants(sums: np.ndarray, size: int) -> None:
    """Turn mixtures x clusters x (sums of whitened points, then sizes) into (directions, then offsets).

    With means M and shares S, the covariance within clusters is I - M'SM. So the directions are
    (I - MM'S)⁻¹M, a system with one equation for each cluster rather than for each axis.
    """
    count, axes = sums.shape[1], sums.shape[2] - 1
    means, system, shares = np.zeros((count, axes)), np.zeros((count, count + axes)), np.zeros(count)
    for mixture in range(len(sums)):
        for one in range(count):
            members = max(sums[mixture, one, axes], _SMALLEST_SIZE)
            shares[one] = members / size
            for axis in range(axes):
                means[one, axis] = system[one, axis] = sums[mixture, one, axis] / members
            for other in range(one + 1):
                product = 0.0
                for axis in range(axes):
                    product += means[one, axis] * means[other, axis]
                system[one, axes + other] = (one == other) - product * shares[other]
                system[other, axes + one] = (one == other) - product * shares[one]
        for one in range(count):  # Gauss and Jordan; a scaled positive definite matrix needs no pivoting
            pivot = system[one]
            for other in range(count):
                if other != one:
                    row = system[other]
                    factor = row[axes + one] / pivot[axes + one]
                    for column in range(axes + count):
                        row[column] -= factor * pivot[column]
        for one in range(count):
            scale, offset = 1 / system[one, axes + one], 0.0
            for axis in range(axes):
                sums[mixture, one, axis] = direction = system[one, axis] * scale
                offset -= direction * means[one, axis] / 2
            sums[mixture, one, axes] = offset


@_compiled
def to_memberships(odds: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Turn log odds (mixtures x clusters x points) into probabilities; return each mixture's mean change."""
    mixtures, count, size = odds.shape
    changes, scratch = np.zeros(mixtures), np.zeros((2, size), np.float32)
    largest, totals = scratch[0], scratch[1]
    for mixture in range(mixtures):
        for point in range(size):
            largest[point], totals[point] = odds[mixture, 0, point], 0
        for cluster in range(1, count):
            row = odds[mixture, cluster]
            for point in range(size):
                largest[point] = row[point] if row[point] > largest[point] else largest[point]
        for cluster in range(count):
            row = odds[mixture, cluster]
            for point in range(size):
                row[point] = value = _exp(row[point] - largest[point])
                totals[point] += value
        for point in range(size):
            totals[point] = np.float32(1) / totals[point]
        for cluster in range(count):
            row, old, change = odds[mixture, cluster], before[mixture, cluster], np.float32(0)
            for point in range(size):
                row[point] *= totals[point]
                change += abs(row[point] - old[point])
            changes[mixture] += change / (count * size)
    return changes


@numba.njit(inline="always")
def _exp(power: np.float32) -> np.float32:
    """Of a negative number, to within 3e-6. Unlike the library's, it runs on many numbers at once."""
    small = (power if power > _LEAST_LOG_ODDS else _LEAST_LOG_ODDS) * np.float32(0.5**_SQUARINGS)
    value = _TAYLOR[0]
    for term in range(1, len(_TAYLOR)):
        value = value * small + _TAYLOR[term]
    for _ in range(_SQUARINGS):
        value *= value
    return value


@_compiled
def nearest_others(products: np.ndarray, halves: np.ndarray, first: int, found: np.ndarray) -> None:
    """Fill each row of `found` with a point's nearest others, in order. Of equally near ones the first wins.

    The rows of `products` are those of the points from `first` on; `halves` are half the squared lengths.
    """
    most, size = found.shape[1], len(halves)
    least, farness = np.zeros(most, np.float32), np.zeros(size + 1, np.float32)
    for row in range(len(products)):
        for other in range(size):
            # In single precision, rounding does not decide between points that are equally near.
            farness[other] = halves[other] - products[row, other]
        farness[first + row], farness[size] = np.inf, -np.inf  # the last ends the search
        for place in range(most):
            least[place] = np.inf
        at = np.uint64(0)
        while True:
            bar = least[most - 1]
            while farness[at] >= bar:
                at += np.uint64(1)
            if at == size:
                break
            place = most - 1
            while place and farness[at] < least[place - 1]:
                least[place], found[row, place] = least[place - 1], found[row, place - 1]
                place -= 1
            least[place], found[row, place] = farness[at], at
            at += np.uint64(1)


@_compiled
def chebyshev(
    starts: np.ndarray, ends: np.ndarray, weights: np.ndarray, block: np.ndarray, edge: float, degree: int
) -> np.ndarray:
    """Multiply the block, which is overwritten, by the polynomial of a CSR matrix that damps -1 to `edge`."""
    size, width = block.shape
    before, sums = np.zeros((size, width)), np.zeros(width)
    for step in range(degree):
        scale = (4 if step else 2) / (edge + 1)
        for row in range(size):
            for column in range(width):
                sums[column] = (1 - edge) / 2 * block[row, column]
            at, last = np.int64(starts[row]), np.int64(starts[row + 1])
            while at + 4 <= last:  # four at a time, so that few sums are stored
                a, b, c, d = ends[at], ends[at + 1], ends[at + 2], ends[at + 3]
                p, q, r, s = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
                for column in range(width):
                    half = p * block[a, column] + q * block[b, column]
                    sums[column] += half + r * block[c, column] + s * block[d, column]
                at += 4
            for rest in range(at, last):
                a, p = ends[rest], weights[rest]
                for column in range(width):
                    sums[column] += p * block[a, column]
            for column in range(width):
                before[row, column] = scale * sums[column] - before[row, column]
        before, block = block, before
    return block
