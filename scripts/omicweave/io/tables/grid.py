"""A file of named rows and columns, before it is known what they mean."""

import math
from array import array
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.io.guess.header import TOTALS, Layout, find_layout
from omicweave.io.guess.numbers import MISSING, decimal_mark, to_number
from omicweave.io.options import Options
from omicweave.io.tables.rows import Row, Sheet, clean, end_of_line
from omicweave.ledger import Ledger

# Below this size, loading the compiled reader takes longer than it saves.
COMPILED_FROM_BYTES = 2**21


Word = tuple[int, int, str]
_Body = tuple[np.ndarray, np.ndarray, list[Word]]


@dataclass(frozen=True)
class Grid:
    """Cells under row and column names."""

    path: Path
    corner: str
    """The name above the row names."""
    rows: pd.Index
    columns: pd.Index
    numbers: np.ndarray
    """NaN where a cell is missing or holds text."""
    words: pd.DataFrame
    """The ``row``, ``column`` and ``text`` of the cells that hold text."""
    lines: np.ndarray
    """The line of the file that each row, or if `turned` each column, comes from."""
    turned: bool = False
    categorical: tuple[str, ...] = ()
    """Columns that the file itself declares to be categories."""

    def place(self, row: int, column: int) -> str:
        """Where a cell stands in the file, for a message."""
        if self.turned:
            return self.turn().place(column, row)
        return f"{self.path}, line {self.lines[row]} ({self.rows[row]!r}), column {self.columns[column]!r}"

    def turn(self) -> "Grid":
        """The grid with rows and columns exchanged."""
        words = self.words.rename(columns={"row": "column", "column": "row"})
        return Grid(
            self.path,
            self.corner,
            self.columns,
            self.rows,
            self.numbers.T,
            words,
            self.lines,
            not self.turned,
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
        lines = self.lines if self.turned else self.lines[kept]
        return replace(self, rows=self.rows[kept], numbers=numbers, words=words, lines=lines)

    def with_columns(self, kept: np.ndarray) -> "Grid":
        """The grid of the columns that a mask keeps."""
        return replace(self.turn().with_rows(kept).turn(), categorical=self.categorical)

    def blank_rows(self, among: np.ndarray) -> np.ndarray:
        """Which of the rows in a mask hold nothing."""
        blank = among.copy()
        blank[self.words["row"]] = False
        blank[blank] = np.isnan(self.numbers[blank]).all(axis=1)
        return blank


def word_table(words: list[Word], options: Options) -> pd.DataFrame:
    """Cells of text as a table, without those that mean "missing"."""
    table = pd.DataFrame(words, columns=["row", "column", "text"], dtype=object)
    table = table.astype({"row": np.int64, "column": np.int64})
    missing = MISSING | {word.casefold() for word in options.missing_values}
    return table[~table["text"].isin([text for text in table["text"].unique() if text.casefold() in missing])]


def read_grid(sheet: Sheet, options: Options, name: str, ledger: Ledger, *, as_text: bool = False) -> Grid:
    """Read a sheet's table. With `as_text`, no cell is taken as a number."""
    layout = find_layout(sheet, options.id_column)
    titles = [row.filled[0][:80] for row in sheet.head if row.line < layout.line]
    ledger.add(name, "line", titles, "a title or comment above the header", action="skipped")
    values = [
        Row(line, cells[: layout.id_column] + cells[layout.id_column + 1 :]) for line, cells in layout.body
    ]
    decimal = None if as_text else options.decimal or decimal_mark(sheet, values)
    scanned = _scanned(sheet, layout, decimal) if decimal else None
    numbers, lines, found = scanned or _parsed(sheet, layout, decimal)
    ids, words = [""] * len(numbers), []
    for row, column, text in found:
        if column == layout.id_column:
            ids[row] = clean(text)
        elif decimal and (number := to_number(text, decimal, options.decimal is not None)) is not None:
            numbers[row, column] = number
        else:
            words.append((row, column, clean(text)))
    for word in options.missing_values:
        if (number := to_number(word)) is not None:
            numbers[numbers == number] = np.nan
    rows, columns = pd.Index(ids, dtype=object), pd.Index(layout.names, dtype=object)
    grid = Grid(
        sheet.path, columns[layout.id_column], rows, columns, numbers, word_table(words, options), lines
    )
    places = np.arange(len(columns))
    grid = grid.with_columns((places >= layout.first_value) & (places != layout.id_column))
    return _without_margins(grid, layout, name, ledger)


def _scanned(sheet: Sheet, layout: Layout, decimal: str) -> _Body | None:
    data = sheet.content
    if not isinstance(data, bytes) or len(data) < COMPILED_FROM_BYTES:
        return None
    from omicweave.io.tables.scan import scan

    body = scan(
        data, end_of_line(data, layout.line), len(layout.names), layout.id_column, sheet.delimiter, decimal
    )
    if body is None:
        return None
    numbers, lines, spans = body
    try:
        words = [
            (row, column, _unquoted(data[start:end].decode())) for row, column, start, end in spans.tolist()
        ]
    except UnicodeDecodeError:
        return None
    return numbers, lines + layout.line, words


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell[0] == '"' else cell


def _parsed(sheet: Sheet, layout: Layout, decimal: str | None) -> _Body:
    """The rows one at a time, which serves small files and names the fault in irregular ones."""
    width, numbers, lines = len(layout.names), array("d"), []
    words: list[Word] = []
    for index, row in enumerate(sheet.rows(after=layout.line)):
        cells = row.cells
        if len(cells) != width:
            if row.extent > width or (len(cells) < width and len(row.filled) > 1):
                count = max(row.extent, min(len(cells), width))
                raise InputError(
                    f"{sheet.path}, line {row.line} ({row.filled[0][:40]!r}) has {count} cells, and the "
                    f"header on line {layout.line} has {width}. Give each row a cell for each column (NA if "
                    "missing), and put double quotes around cells that hold the delimiter."
                )
            cells = (cells + [""] * width)[:width]
        words.append((index, layout.id_column, cells[layout.id_column]))
        cells = [*cells[: layout.id_column], "nan", *cells[layout.id_column + 1 :]]
        values = _plain_numbers(cells, decimal)
        if values is None:
            read = [to_number(cell, decimal) if decimal else None for cell in cells]
            words += [
                (index, place, cells[place])
                for place, value in enumerate(read)
                if value is None and place != layout.id_column
            ]
            values = [math.nan if value is None else value for value in read]
        numbers.fromlist(values)
        lines.append(row.line)
    return np.frombuffer(numbers).reshape(-1, width), np.array(lines), words


def _plain_numbers(cells: list[str], decimal: str | None) -> list[float] | None:
    joined = "\0".join(cells)
    if decimal is None or "_" in joined or (decimal == "," and "." in joined):
        return None
    try:
        return list(map(float, cells if decimal == "." else joined.replace(",", ".").split("\0")))
    except ValueError:
        return None


def _without_margins(grid: Grid, layout: Layout, name: str, ledger: Ledger) -> Grid:
    """The grid without empty columns, notes and a last row of totals; all that is left has a name."""
    grid = grid.with_columns(~grid.turn().blank_rows(grid.columns == ""))
    if len(grid.columns) == 0:
        raise InputError(f"{grid.path} has IDs but no values. Add at least one named column of values.")
    if (grid.columns == "").any():
        place = (grid.columns == "").argmax()
        raise InputError(
            f"{grid.path}, line {layout.line}: the column after "
            f"{grid.columns[place - 1] if place else grid.corner!r} has values but no name. Name it in the "
            "header, or remove it."
        )
    blank = grid.blank_rows(np.isnan(grid.numbers[:, 0]))
    ledger.add(name, "row", filter(None, grid.rows[blank]), "it has no values")
    grid = grid.with_rows(~blank)
    if len(grid.rows) == 0:
        raise InputError(f"{grid.path} has no values below its header. Check that it was saved completely.")
    if grid.rows[-1].casefold() in TOTALS:
        ledger.add(name, "row", grid.rows[-1:], "a last row of totals")
        grid = grid.with_rows(np.arange(len(grid.rows)) < len(grid.rows) - 1)
    if (grid.rows == "").any():
        raise InputError(
            f"{grid.path}, line {grid.lines[(grid.rows == '').argmax()]} has values but no ID. "
            "Give the row an ID, or remove it."
        )
    return grid
