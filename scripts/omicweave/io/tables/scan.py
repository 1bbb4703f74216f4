"""The compiled reader of large delimited tables."""

from fractions import Fraction

import numba
import numpy as np

_MAX_POWER = 250
_MAX_DIGITS = 19
_EXACT_POWER, _EXACT_INTEGER = 22, 2**53
_SPACE, _QUOTE, _CR, _LF, _PLUS, _MINUS, _ZERO, _NINE = b' "\r\n+-09'
_LOWER_E, _UPPER_N, _UPPER_A = b"eNA"
_LOWER_CASE = 0x20
_BLOCK = 2**18
# Places are unsigned, which spares Numba a test for negative indices at every byte.
_ONE, _TEN = np.uint64(1), np.uint64(10)

# Each power of ten as the sum of two floats, precise enough to round 19 digits correctly.
_POWERS = np.array(
    [
        (float(power), float(power - Fraction(float(power))))
        for power in (Fraction(10) ** exponent for exponent in range(-_MAX_POWER, _MAX_POWER + 1))
    ]
)


def scan(
    data: bytes, start: int, width: int, id_column: int, delimiter: str, decimal: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Read rows of `width` cells from byte `start` on, or return None if any row is irregular.

    Returns
    -------
    numbers
        A row of floats for each row of the file, with NaN for cells that are not plain numbers.
    lines
        Each row's line, counted from 1 at `start`.
    words
        The row, column, first byte and end of each ID and of each cell of other text.
    """
    if not data.endswith(b"\n"):
        data += b"\n"  # every loop over bytes stops at a line feed, so none needs a test for the end
    codes = np.frombuffer(data, dtype=np.uint8)[start:]
    most = min(_count_lines(codes), len(codes) // width) + 1
    numbers, lines = np.empty((most, width)), np.empty(most, dtype=np.int64)
    words = np.empty((4 * most, 4), dtype=np.int64)
    for _ in range(2):  # the first pass also counts the words, should there be more than expected
        rows, count = _scan(codes, id_column, ord(delimiter), ord(decimal), numbers, lines, words)
        if rows < 0:
            return None
        if count <= len(words):
            break
        words = np.empty((count, 4), dtype=np.int64)
    words[:count, 2:] += start
    return numbers[:rows], lines[:rows], words[:count]


def _count_lines(codes: np.ndarray) -> int:
    return sum(int(np.count_nonzero(codes[at : at + _BLOCK] == _LF)) for at in range(0, len(codes), _BLOCK))


@numba.njit
def _scaled(digits: np.uint64, high: float, low: float) -> float:
    """``digits * (high + low)``, rounded once, by Dekker's exact product."""
    value = float(digits)
    rest = float(np.int64(digits - np.uint64(value)))
    split, other = 134217729.0 * value, 134217729.0 * high
    top, other_top = split - (split - value), other - (other - high)
    bottom, other_bottom = value - top, high - other_top
    product = value * high
    error = top * other_top - product + top * other_bottom + bottom * other_top + bottom * other_bottom
    return product + (error + value * low + rest * high)


@numba.njit(forceinline=True)
def _digits(data: np.ndarray, place: np.uint64, digits: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Append a run of digits to an integer, and return it with the place after them."""
    while _ZERO <= data[place] <= _NINE:
        digits = digits * _TEN + np.uint64(data[place] - _ZERO)
        place += _ONE
    return digits, place


@numba.njit(forceinline=True)
def _number(data: np.ndarray, place: np.uint64, decimal: int) -> tuple[float, np.uint64]:
    """The number that starts at a place and where it ends; NaN if there is none, or it is left to Python."""
    negative = data[place] == _MINUS
    place += np.uint64(negative)
    first = place
    digits, place = _digits(data, place, np.uint64(0))
    count, exponent = np.int64(place - first), np.int64(0)
    if data[place] == decimal:
        place += _ONE
        point = place
        while digits == 0 and data[place] == _ZERO:
            place += _ONE
        leading_zeros = np.int64(place - point)
        digits, place = _digits(data, place, digits)
        exponent = -np.int64(place - point)
        count -= exponent + leading_zeros
    if count == 0 or count > _MAX_DIGITS:
        return np.nan, place
    if data[place] | _LOWER_CASE == _LOWER_E:
        sign = data[place + _ONE]
        first = place + _ONE + np.uint64((sign == _MINUS) | (sign == _PLUS))
        power, place = _digits(data, first, np.uint64(0))
        if place == first or np.int64(place - first) > 3:
            return np.nan, place
        exponent += -np.int64(power) if sign == _MINUS else np.int64(power)
    if digits <= np.uint64(_EXACT_INTEGER) and -_EXACT_POWER <= exponent <= 0:
        value = np.int64(digits) / _POWERS[_MAX_POWER - exponent, 0]
    elif abs(exponent) <= _MAX_POWER:
        value = _scaled(digits, _POWERS[_MAX_POWER + exponent, 0], _POWERS[_MAX_POWER + exponent, 1])
    else:
        value = np.nan
    return value * (1 - 2 * negative), place


@numba.njit(forceinline=True)
def _cell_end(data: np.ndarray, place: np.uint64, stop: int) -> np.uint64:
    """The place of the next line end or `stop`, which is the delimiter or a quote that is not doubled."""
    while True:
        byte = data[place]
        if byte == stop == _QUOTE and data[place + _ONE] == _QUOTE:
            place += _ONE
        elif (byte == stop) | (byte == _LF) | (byte == _CR):
            return place
        place += _ONE


# The kernel allocates nothing, and counting references to its arrays would triple its time.
@numba.njit(cache=True, error_model="numpy", _nrt=False)
def _scan(
    data: np.ndarray,
    id_column: int,
    delimiter: int,
    decimal: int,
    numbers: np.ndarray,
    lines: np.ndarray,
    words: np.ndarray,
) -> tuple[int, int]:
    """Fill the arrays, and return the counts of rows and words; -1 rows means an irregular file."""
    row = line = column = count = 0
    place, width, blank = np.uint64(0), numbers.shape[1], True
    while place < np.uint64(len(data)) and row < len(numbers):
        while data[place] == _SPACE:
            place += _ONE
        quoted = data[place] == _QUOTE
        first = place + np.uint64(quoted)
        value, after = _number(data, first, decimal if quoted or decimal != delimiter else -1)
        end = _cell_end(data, after, _QUOTE if quoted else delimiter)
        if (quoted and data[end] != _QUOTE) or (end > first and column >= width):
            return -1, 0
        blank &= end == first
        if end != after or np.isnan(value) or column == id_column:
            value = np.nan
            absent = end == first + _ONE + _ONE and data[first] == _UPPER_N and data[first + _ONE] == _UPPER_A
            if end > first and (column == id_column or not absent):
                if count < len(words):
                    words[count, 0], words[count, 1] = row, column
                    words[count, 2], words[count, 3] = place, end + np.uint64(quoted)
                count += 1
        if column < width:
            numbers[row, column] = value
        column += 1
        place = end + np.uint64(quoted)
        if data[place] != delimiter:
            place += np.uint64(data[place] == _CR)
            if data[place] != _LF or (column < width and not blank):
                return -1, 0
            line += 1
            lines[row] = line
            row += not blank
            column, blank = 0, True
        place += _ONE
    return row if place == np.uint64(len(data)) else -1, count
