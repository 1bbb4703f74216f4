"""Some columns of a gzipped Matrix Market file that is too large to load."""

import gzip
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numba import njit
from scipy import sparse
from scipy.io import mmread

from omicweave.sources.http.remote import WrongFile, parsing

_LAYOUT = "a gzipped Matrix Market file"
BLOCK_BYTES = 2**22
_TAB, _LINE_END, _SPACE, _ZERO, _NINE = b"\t\n 09"


def matrix_shape(path: Path) -> tuple[int, int]:
    """The rows and columns that the header announces."""
    with parsing(_LAYOUT), gzip.open(path) as stream:
        _, rows, columns, _ = _header(stream)
    return rows, columns


def read_matrix_columns(path: Path, wanted: np.ndarray) -> sparse.csc_matrix:
    """The columns at the distinct places `wanted`, in that order.

    The file is read a block at a time, and to its end: the format lets entries come in any order.
    """
    with parsing(_LAYOUT), gzip.open(path) as stream:
        banner, rows, columns, announced = _header(stream)
        place = np.full(columns, -1, dtype=np.int32)
        place[wanted] = np.arange(len(wanted))
        pieces, seen = [], 0
        for block in _blocks(stream):
            lines, kept, count = _sieve(np.frombuffer(block, dtype=np.uint8), place)
            header = b"%b%d %d %d\n" % (banner, rows, columns, kept)
            entries = mmread(io.BytesIO(header + lines.tobytes()), spmatrix=False)
            pieces.append((entries.data.astype(np.float32), entries.row, place[entries.col]))
            seen += count
        if seen != announced:
            raise WrongFile(f"it holds {seen:,} entries, where its header announces {announced:,}")
        values, row, column = map(np.concatenate, zip(*pieces, strict=True))
    return sparse.csc_matrix((values, (row, column)), shape=(rows, len(wanted)))


def _header(stream: gzip.GzipFile) -> tuple[bytes, int, int, int]:
    banner = line = stream.readline()
    if not banner.lower().startswith(b"%%matrixmarket matrix coordinate"):
        raise WrongFile("it does not start as a sparse Matrix Market file does")
    while line.startswith(b"%"):
        line = stream.readline()
    rows, columns, entries = map(int, line.split())
    return banner, rows, columns, entries


def _blocks(stream: gzip.GzipFile) -> Iterator[bytes]:
    """Blocks of whole lines. The next one is unpacked while the caller works on this one."""

    def unpack() -> bytes:
        return stream.read(BLOCK_BYTES) + stream.readline()

    with ThreadPoolExecutor(1) as pool:
        ahead = pool.submit(unpack)
        while block := ahead.result():
            ahead = pool.submit(unpack)
            yield block if block.endswith(b"\n") else block + b"\n"


@njit(cache=True, nogil=True)
def _sieve(text: np.ndarray, place: np.ndarray) -> tuple[np.ndarray, int, int]:
    """The lines "row column value" whose column has a place, their number, and the number of all lines.

    Only the column is read. A line without a valid one is kept too, for the real parser to complain of.
    """
    lines = np.empty(len(text), dtype=np.uint8)
    at = filled = kept = count = 0
    while at < len(text):
        while text[at] == _SPACE:
            at += 1
        start = at
        while text[at] > _SPACE:
            at += 1
        blank = at == start
        while text[at] == _SPACE or text[at] == _TAB:
            at += 1
        column = 0
        while _ZERO <= text[at] <= _NINE:
            column = 10 * column + text[at] - _ZERO
            at += 1
        while text[at] != _LINE_END:
            at += 1
        at += 1
        if blank:
            continue
        count += 1
        if not 0 < column <= len(place) or place[column - 1] >= 0:
            kept += 1
            for source in range(start, at):
                lines[filled] = text[source]
                filled += 1
    return lines[:filled], kept, count
