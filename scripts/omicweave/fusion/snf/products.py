"""The products S P Sᵀ of SNF, where S has few entries in a row and P is dense and symmetric.

A matrix is stored as panels: ``panels[p, i, b]`` is entry (i, p·WIDTH + b), and zeros pad the size to a
multiple of WIDTH. A panel stays in cache while every row of S is applied to it.
"""

import numba
import numpy as np

WIDTH = 32
_CACHE_LINE = 64


def zero_panels(size: int, count: int) -> np.ndarray:
    """`count` matrices of zeros whose rows start on cache lines."""
    panels = -(-size // WIDTH)
    length = 8 * count * (panels * WIDTH) ** 2
    raw = np.zeros(length + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + length].view(np.float64).reshape(count, panels, panels * WIDTH, WIDTH)


@numba.njit(inline="always")
def _mix_rows(
    tile: np.ndarray, row: int, panel: np.ndarray, rows: np.ndarray, weights: np.ndarray, of: int
) -> None:
    """``tile[row] = weights[of] @ panel[rows[of]]``, five terms at a time so that few sums are stored."""
    terms = rows.shape[1]
    for lane in range(WIDTH):
        tile[row, lane] = 0.0
    for at in range(0, terms - 4, 5):
        a, b, c, d, e = rows[of, at], rows[of, at + 1], rows[of, at + 2], rows[of, at + 3], rows[of, at + 4]
        p, q, r = weights[of, at], weights[of, at + 1], weights[of, at + 2]
        s, t = weights[of, at + 3], weights[of, at + 4]
        for lane in range(WIDTH):
            tile[row, lane] += (
                p * panel[a, lane]
                + q * panel[b, lane]
                + r * panel[c, lane]
                + s * panel[d, lane]
                + t * panel[e, lane]
            )
    for at in range(terms - terms % 5, terms):
        a, p = rows[of, at], weights[of, at]
        for lane in range(WIDTH):
            tile[row, lane] += p * panel[a, lane]


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def first_product(
    first: int, last: int, dense: np.ndarray, columns: np.ndarray, weights: np.ndarray,
    column_sums: np.ndarray, out: np.ndarray, mixed_sums: np.ndarray,
) -> None:  # fmt: skip
    """Apply S to these panels of P: write their part of P Sᵀ to `out`, and of P Sᵀ 1 to `mixed_sums`."""
    tile = np.empty((WIDTH, WIDTH))
    every_row, sums = np.arange(len(columns)).reshape(1, -1), column_sums.reshape(1, -1)
    for source in range(first, last):
        panel = dense[source]
        _mix_rows(mixed_sums, source, panel, every_row, sums, 0)
        for target in range(len(dense)):
            for row in range(WIDTH):
                _mix_rows(tile, row, panel, columns, weights, target * WIDTH + row)
            for column in range(WIDTH):
                for row in range(WIDTH):
                    out[target, source * WIDTH + column, row] = tile[row, column]


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def second_product(
    first: int, last: int, half: np.ndarray, columns: np.ndarray, weights: np.ndarray,
    scales: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    """Apply S to these panels of P Sᵀ, and write entry (i, j) times ``scales[i] + scales[j]`` to `out`.

    The result is symmetric, so tiles above the diagonal are mirrored. The diagonal becomes 1/2.
    """
    tile = np.empty((WIDTH, WIDTH))
    for source in range(first, last):
        panel, left = half[source], source * WIDTH
        for target in range(source, len(half)):
            top = target * WIDTH
            for row in range(WIDTH):
                _mix_rows(tile, row, panel, columns, weights, top + row)
                for column in range(WIDTH):
                    tile[row, column] *= scales[top + row] + scales[left + column]
                    out[source, top + row, column] = tile[row, column]
            for column in range(WIDTH):
                for row in range(WIDTH):
                    out[target, left + column, row] = tile[row, column]
        for row in range(WIDTH):
            out[source, left + row, row] = 0.5
