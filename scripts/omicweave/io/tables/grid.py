"""A file of named rows and columns, before it is known what they mean."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import compute

from omicweave.errors import InputError
from omicweave.io.guess.decimal import decimal_mark
from omicweave.io.guess.header import TOTALS, find_header, find_ids
from omicweave.io.options import InputFile, Options
from omicweave.io.tables.numbers import MISSING, to_number, to_numbers
from omicweave.io.tables.rows import Header, Row, Sheet, clean
from omicweave.limits import require_room

# The most that a cell takes until its table is finished.
_NUMBER_BYTES, _WORD_BYTES = 10, 120


@dataclass(frozen=True)
class Grid:
    """Cells under row and column names."""

    file: InputFile
    corner: str
    """The name above the row names."""
    rows: pd.Index
    columns: pd.Index
    numbers: np.ndarray
    """NaN where a cell is missing or holds text."""
    words: pd.DataFrame
    """The ``row``, ``column`` and ``text`` of the cells that hold text."""
    lines: np.ndarray
    """The line of the file that each row, or if `is_transposed` each column, comes from."""
    is_transposed: bool = False
    categorical: tuple[str, ...] = ()
    """Columns that the file itself declares to be categories."""
    usual_side: str | None = None
    """Where the format has its entities, if it says."""
    assay: str | None = None
    """What the values are, if the format says."""
    annotations: tuple[str, ...] = ()
    """The classes and other traits of its entities that the file also holds, which `open_table` reads."""

    @property
    def side(self) -> str | None:
        """Whether the entities are ``"rows"`` or ``"columns"``; None if that is in doubt."""
        return self.file.options.entities or self.usual_side

    def place(self, row: int, column: int) -> str:
        """Where a cell stands in the file, for a message."""
        if self.is_transposed:
            return self.transposed().place(column, row)
        return f"{self.file}, line {self.lines[row]} ({self.rows[row]!r}), column {self.columns[column]!r}"

    def transposed(self) -> "Grid":
        """The grid with rows and columns exchanged."""
        words = self.words.rename(columns={"row": "column", "column": "row"})
        sides = self.columns, self.rows
        return Grid(
            self.file,
            self.corner,
            *sides,
            self.numbers.T,
            words,
            self.lines,
            not self.is_transposed,
            assay=self.assay,
            annotations=self.annotations,
        )

    def with_rows(self, kept: np.ndarray) -> "Grid":
        """The grid of the rows that a mask keeps."""
        if kept.all():
            return self
        places = np.flatnonzero(kept)
        # A run of rows is a slice, which needs no copy.
        run = len(places) and places[-1] - places[0] == len(places) - 1
        numbers = self.numbers[places[0] : places[-1] + 1] if run else self.numbers[places]
        words = self.words[kept[self.words["row"]]]
        words = words.assign(row=(kept.cumsum() - 1)[words["row"]])
        lines = self.lines if self.is_transposed else self.lines[kept]
        return replace(self, rows=self.rows[kept], numbers=numbers, words=words, lines=lines)

    def with_columns(self, kept: np.ndarray) -> "Grid":
        """The grid of the columns that a mask keeps."""
        return replace(
            self.transposed().with_rows(kept).transposed(),
            categorical=self.categorical,
            usual_side=self.usual_side,
        )

    def blank_rows(self, among: np.ndarray) -> np.ndarray:
        """Which of the rows in a mask hold nothing."""
        blank = among.copy()
        blank[self.words["row"]] = False
        blank[blank] = np.isnan(self.numbers[blank]).all(axis=1)
        return blank


def word_table(words: Any, options: Options) -> pd.DataFrame:
    """Cells of text as a table, without those that mean "missing"."""
    types = {"row": np.int64, "column": np.int64, "text": object}
    table = pd.DataFrame(words, columns=list(types)).astype(types)
    missing = MISSING | {word.casefold() for word in options.missing_values}
    return table[~table["text"].isin([text for text in table["text"].unique() if text.casefold() in missing])]


def read_grid(sheet: Sheet, *, as_text: bool = False) -> Grid:
    """Read a table of no known layout. With `as_text`, no cell is taken as a number."""
    header = find_header(sheet)
    ids, values = find_ids(sheet.file, header)
    titles = [row.first[:80] for row in sheet.head if row.line < header.line]
    sheet.file.note("line", titles, "a title or comment above the header", action="skipped")
    return without_margins(read_body(sheet, header, [ids], values, as_text=as_text)[0], header)


def read_body(
    sheet: Sheet,
    header: Header,
    labels: Sequence[int],
    values: Sequence[int],
    *,
    as_text: bool = False,
    has_fractions: bool = False,
) -> tuple[Grid, list[np.ndarray]]:
    """The grid of the columns of `values` below a header, and the columns of `labels`.

    The labels stay text, and the first of them names the rows. Other columns are not looked at.
    """
    file, width, needed = sheet.file, len(header.names), max([*labels, *values]) + 1
    is_value = np.isin(np.arange(width), values)

    flags = is_value.tolist()
    first_values = [Row(line, list(compress(cells, flags))) for line, cells in header.body]
    decimal = None if as_text else decimal_mark(sheet, first_values, has_fractions=has_fractions)

    def check(row: Row) -> bool:
        # A short row of one cell is a footnote, which is dropped later for having no values.
        if row.extent > width or (len(row.cells) < needed and len(row.filled) > 1):
            raise InputError(
                f"{file}, line {row.line} ({row.first[:40]!r}) has "
                f"{max(row.extent, min(len(row.cells), width))} cells, and the header on line {header.line} "
                f"has {width}. Give each row a cell for each column (NA if missing), and put double quotes "
                "around cells that hold the delimiter."
            )
        return True

    if decimal == "," and not file.options.decimal:
        file.guessed["decimal"] = decimal
    label_blocks: list[list[pyarrow.Array]] = [[] for _ in labels]
    numbers, lines, words, height = array("d"), [], [], 0
    for own_lines, all_cells in sheet.blocks(header.line, width, check):
        cells = all_cells.filter(np.tile(is_value, len(own_lines)))
        if decimal:
            own_numbers, places = to_numbers(cells, decimal, file.options.decimal is not None)
        else:
            own_numbers, places = np.full(len(cells), np.nan), np.arange(len(cells))
        rows, columns = np.divmod(places, len(values))
        found = {"row": height + rows, "column": columns, "text": _cleaned(cells.take(places))}
        words.append(word_table(found, file.options))
        if not height:  # the first block shows what the rest will take
            size = _NUMBER_BYTES * len(cells) + _WORD_BYTES * (
                len(words[0]) + len(labels) * len(own_lines) // 2
            )
            require_room(size * sheet.height / max(len(own_lines), 1), file)
        for place, blocks in zip(labels, label_blocks, strict=True):
            blocks.append(all_cells.take(np.arange(place, len(all_cells), width)))
        numbers.frombytes(own_numbers.tobytes())
        lines.append(own_lines)
        height += len(own_lines)
    texts = [_cleaned(pyarrow.concat_arrays(blocks)) for blocks in label_blocks]
    sides = pd.Index(texts[0], dtype=object), pd.Index(header.names, dtype=object)[is_value]
    matrix = np.frombuffer(numbers).reshape(height, len(values))
    for word in file.options.missing_values:
        if (number := to_number(word)) is not None:
            matrix[matrix == number] = np.nan
    return Grid(file, header.names[labels[0]], *sides, matrix, pd.concat(words), np.concatenate(lines)), texts


def _cleaned(cells: pyarrow.Array) -> np.ndarray:
    """What `clean` makes of many cells, with one string for all that are alike."""
    coded = cells.dictionary_encode()
    texts = compute.utf8_trim_whitespace(coded.dictionary)
    strings, guarded = (
        texts.to_numpy(zero_copy_only=False, writable=True),
        np.flatnonzero(compute.starts_with(texts, "'")),
    )
    strings[guarded] = list(map(clean, strings[guarded]))
    return strings[coded.indices]


def without_margins(grid: Grid, header: Header) -> Grid:
    """The grid without empty columns, notes and a last row of totals; all that is left has a name."""
    grid = grid.with_columns(~grid.transposed().blank_rows(grid.columns == ""))
    if len(grid.columns) == 0:
        raise InputError(f"{grid.file} has IDs but no values. Add at least one named column of values.")
    if (grid.columns == "").any():
        place = (grid.columns == "").argmax()
        raise InputError(
            f"{grid.file}, line {header.line}: the column after "
            f"{grid.columns[place - 1] if place else grid.corner!r} has values but no name. Name it in the "
            "header, or remove it."
        )
    blank = grid.blank_rows(np.isnan(grid.numbers[:, 0]))
    grid.file.note("row", filter(None, grid.rows[blank]), "it has no values")
    again = (grid.rows == grid.corner) & np.isnan(grid.numbers[:, 0]) & ~blank & bool(grid.corner)
    grid.file.note("line", grid.lines[again], "it repeats the header, as in files that were joined")
    grid = grid.with_rows(~blank & ~again)
    if len(grid.rows) == 0:
        raise InputError(f"{grid.file} has no values below its header. Check that it was saved completely.")
    if grid.rows[-1].casefold() in TOTALS:
        grid.file.note("row", grid.rows[-1:], "a last row of totals")
        grid = grid.with_rows(np.arange(len(grid.rows)) < len(grid.rows) - 1)
    if (grid.rows == "").any():
        raise InputError(
            f"{grid.file}, line {grid.lines[(grid.rows == '').argmax()]} has values but no ID. "
            "Give the row an ID, or remove it."
        )
    return grid
