"""Some columns of a gzipped Matrix Market file that is too large to load."""

import gzip
import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.io import mmread

from omicweave.sources.checks import WrongFile, reading_download

BLOCK_BYTES = 2**22
_LAYOUT = "a gzipped Matrix Market file"


class Header(NamedTuple):
    """What the file announces, and the byte at which its entries start."""

    banner: bytes
    shape: tuple[int, int]
    entries: int
    end: int


def read_header(path: Path) -> Header:
    """The lines before the first entry."""
    with reading_download(path, _LAYOUT), gzip.open(path) as stream:
        if not (banner := stream.readline()).lower().startswith(b"%%matrixmarket matrix coordinate"):
            raise WrongFile(f"{path} does not start as a sparse Matrix Market file does.")
        rows, columns, entries = map(int, next(line for line in stream if not line.startswith(b"%")).split())
        return Header(banner, (rows, columns), entries, stream.tell())


def read_matrix_columns(path: Path, wanted: np.ndarray) -> sparse.csc_matrix:
    """The columns at the distinct places `wanted`, in that order.

    SciPy parses a block at a time, to the end of the file: the format lets entries come in any order.
    """
    banner, (rows, columns), announced, start = read_header(path)
    place = np.full(columns, -1, dtype=np.int32)
    place[wanted] = np.arange(len(wanted))
    pieces, seen = [], 0
    with reading_download(path, _LAYOUT), gzip.open(path) as stream:
        stream.seek(start)
        while block := stream.read(BLOCK_BYTES) + stream.readline():
            # Lines may be blank, so entries are counted by the starts and ends of their three numbers.
            in_number = np.frombuffer(block, dtype=np.uint8) > ord(" ")
            count = int(np.count_nonzero(np.diff(in_number, prepend=False, append=False))) // 6
            header = b"%b%d %d %d\n" % (banner, rows, columns, count)
            part = mmread(io.BytesIO(header + block + b"\n"), spmatrix=False)
            kept = np.flatnonzero(place[part.col] >= 0)
            pieces.append((part.data[kept].astype(np.float32), part.row[kept], place[part.col[kept]]))
            seen += count
        if seen != announced:
            raise WrongFile(f"{path} holds {seen:,} entries, where its header announces {announced:,}.")
        values, row, column = map(np.concatenate, zip(*pieces, strict=True))
    return sparse.csc_matrix((values, (row, column)), shape=(rows, len(wanted)))
