"""The table inside a Firehose archive, read as a stream.

It has two header rows: barcodes, repeated for each of a sample's columns, and the quantity in each column.
"""

import gzip
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from omicweave.errors import some
from omicweave.sources.http.remote import WrongFile, parsing

_CHUNK_BYTES = 2**20
_ROWS_AT_ONCE = 2000


def sample_columns(path: Path, quantities: Sequence[str]) -> dict[str, int]:
    """For each barcode, the column whose quantity starts with one of `quantities`."""
    with _table(path) as (stream, _):
        return _header(stream, quantities)


def read_samples(path: Path, quantities: Sequence[str], barcodes: Sequence[str]) -> pd.DataFrame:
    """Features x `barcodes`. Memory follows the samples asked for, not those in the archive."""
    with _table(path) as (stream, unpacked):
        columns = _header(stream, quantities)
        wanted = [columns[barcode] for barcode in barcodes]
        pieces = pd.read_csv(
            stream,
            sep="\t",
            header=None,
            usecols=[0, *wanted],
            dtype={0: str} | dict.fromkeys(wanted, float),
            keep_default_na=False,
            na_values={column: ["NA", "NaN", ""] for column in wanted},
            chunksize=_ROWS_AT_ONCE,
        )
        table = pd.concat(pieces).set_index(0)[wanted].set_axis(list(barcodes), axis=1)
        while unpacked.read(_CHUNK_BYTES):  # gzip tests its checksum at the very end
            pass
    return table


@contextmanager
def _table(path: Path) -> Iterator[tuple[IO[bytes], gzip.GzipFile]]:
    with (
        parsing("a Firehose archive"),
        gzip.open(path) as unpacked,
        tarfile.open(fileobj=unpacked, mode="r:") as tar,
    ):
        # The member is only ever read, never extracted, so its name cannot place a file.
        member = next(
            (member for member in tar if member.isfile() and member.name.endswith(".data.txt")), None
        )
        if member is None or (stream := tar.extractfile(member)) is None:
            raise WrongFile("it holds no file whose name ends in .data.txt")
        yield stream, unpacked


def _header(stream: IO[bytes], quantities: Sequence[str]) -> dict[str, int]:
    barcodes, names = (stream.readline().decode().rstrip("\r\n").split("\t") for _ in range(2))
    names += [""] * (len(barcodes) - len(names))
    columns = {
        barcodes[place]: place
        for place in range(1, len(barcodes))
        if names[place].startswith(tuple(quantities))
    }
    if not columns:
        raise WrongFile(f"its second row names {some(dict.fromkeys(names[1:]))}, but no {some(quantities)}")
    return columns
