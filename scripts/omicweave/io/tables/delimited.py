"""Delimited text: Arrow splits regular lines, and Python's csv module the rest."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

import numpy as np
import pyarrow
import pyarrow.csv

from omicweave.errors import InputError
from omicweave.io.files import decode
from omicweave.io.guess.header import DELIMITERS, regularity
from omicweave.io.options import InputFile
from omicweave.io.tables.rows import HEAD_ROWS, Block, Row, RowCheck, Sheet, in_blocks

# Of long rows, fewer are needed to judge the layout.
_FEWEST_HEAD_ROWS, _HEAD_BYTES = 8, 2**17
_BLOCK_BYTES = 2**20


def open_delimited(file: InputFile, data: bytes) -> Sheet:
    """The rows of a text, split by the delimiter that fits its first lines best."""
    with _lines(file, data) as text:
        first = [*text.readlines(_HEAD_BYTES), *islice(text, _FEWEST_HEAD_ROWS - 1)][:HEAD_ROWS]
    heads = {mark: list(_rows(first, mark)) for mark in DELIMITERS if mark == "\t" or mark in "".join(first)}
    delimiter = max(heads, key=lambda mark: regularity(heads[mark], mark))

    def blocks(after: int, width: int, check: RowCheck) -> Iterator[Block]:
        with _lines(file, data) as text:
            list(_rows(islice(text, after), delimiter, 0, file))  # refuses a quote left open in the header
            while lines := text.readlines(_BLOCK_BYTES):
                if (cells := _regular_cells(lines, delimiter, width)) is None:
                    break
                yield after + 1 + np.arange(len(lines)), cells
                after += len(lines)
            yield from in_blocks(_rows(chain(lines, text), delimiter, after, file), width, check)

    return Sheet(file, heads[delimiter], 1 + (data.count(b"\n") or data.count(b"\r")), blocks, delimiter)


@contextmanager
def _lines(file: InputFile, data: bytes) -> Iterator[io.TextIOWrapper]:
    """The lines of a text, decoded only as they are read."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")
    try:
        yield text
    except UnicodeDecodeError:
        decode(data, file.path)  # which finds the line and refuses the file
        raise


def _regular_cells(lines: list[str], delimiter: str, width: int) -> pyarrow.Array | None:
    """The cells of some lines, or None unless each line is a plain row of `width` cells."""
    # Comments, empty rows, and spaces that the csv module skips and Arrow does not.
    irregular = ["\n#", "\n" + delimiter * (width - 1), *(["  ", "\n "] if delimiter == " " else [' "'])]
    text = "".join(["\n", *lines]).replace("\r\n", "\n").replace("\r", "\n")
    counts = {line.count(delimiter) for line in lines}
    if counts != {width - 1} or any(mark in text for mark in irregular):
        return None
    # Arrow spends long on each column of a wide table, so it is given all cells as one column.
    column = (text.rstrip("\n").replace(delimiter, "\n") + "\n\n").encode()
    cells = pyarrow.csv.read_csv(
        pyarrow.py_buffer(column),
        pyarrow.csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=len(column)),
        pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types={"cell": pyarrow.string()}),
    )["cell"].combine_chunks()
    # An empty cell was added at each end. A quote that is left open, or holds a delimiter, swallows some.
    return cells[1:-1] if len(cells) == len(lines) * width + 2 else None


def _rows(
    lines: Iterable[str], delimiter: str, after: int = 0, file: InputFile | None = None
) -> Iterator[Row]:
    """The rows of the lines below line `after`. Given their `file`, every quote must be closed."""
    # The extra line comes out as a row of its own unless a quote is still open.
    reader = csv.reader(chain(lines, ["\n"]), delimiter=delimiter, skipinitialspace=True)
    cells: list[str] = []
    line = previous = after
    try:
        for cells in reader:
            previous, line = line, after + reader.line_num
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield Row(line, cells)
    except csv.Error:
        cells, previous = ["too long"], line
    if file and cells:
        raise InputError(
            f"{file}, line {previous + 1}: a cell does not end. Close or remove the double quote that opens "
            "it."
        )
