"""The table inside a Firehose archive, read as a stream.

It has two header rows: barcodes, repeated for each of a sample's columns, and the quantity in each column.
"""

import os
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import GzipFile
from itertools import zip_longest
from pathlib import Path
from typing import IO

import pandas as pd

from omicweave.errors import some
from omicweave.sources.checks import WrongFile, reading_download

_ROWS_AT_ONCE = 2000


def sample_columns(path: Path, quantities: tuple[str, ...]) -> dict[str, int]:
    """For each barcode, the column whose quantity starts with one of `quantities`."""
    with _open_table(path, quantities) as (columns, _, _):
        return columns


def read_samples(path: Path, quantities: tuple[str, ...], barcodes: list[str]) -> pd.DataFrame:
    """Features x `barcodes`. Memory follows the samples asked for, not those in the archive."""
    with _open_table(path, quantities) as (columns, rows, archive):
        wanted = [columns[barcode] for barcode in barcodes]
        pieces = pd.read_csv(
            rows,
            sep="\t",
            header=None,
            usecols=[0, *wanted],
            dtype={0: str} | dict.fromkeys(wanted, float),
            keep_default_na=False,
            na_values={column: ["NA", "NaN", ""] for column in wanted},
            chunksize=_ROWS_AT_ONCE,
        )
        table = pd.concat(pieces).set_index(0)[wanted].set_axis(barcodes, axis=1)
        archive.seek(0, os.SEEK_END)  # gzip tests its checksum at the very end
    return table


@contextmanager
def _open_table(path: Path, quantities: tuple[str, ...]) -> Iterator[tuple[dict[str, int], IO, GzipFile]]:
    """The samples' columns, the rows below the header, and the whole unpacked archive."""
    with (
        reading_download(path, "a Firehose archive"),
        GzipFile(path) as archive,
        tarfile.open(fileobj=archive, mode="r:") as tar,
    ):
        # The member is only ever read, never extracted, so its name cannot place a file.
        tables = (tar.extractfile(file) for file in tar if file.isfile() and file.name.endswith(".data.txt"))
        if (rows := next(tables, None)) is None:
            raise WrongFile(f"{path} holds no file whose name ends in .data.txt.")
        barcodes, names = (rows.readline().decode().rstrip("\r\n").split("\t")[1:] for _ in range(2))
        header = enumerate(zip_longest(barcodes, names[: len(barcodes)], fillvalue=""), start=1)
        columns = {barcode: place for place, (barcode, name) in header if name.startswith(quantities)}
        if not columns:
            raise WrongFile(f"{path} names {some(dict.fromkeys(names))}, but no {some(quantities)}.")
        yield columns, rows, archive
