"""Delimited text and spreadsheets as rows of text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

from omicweave.errors import InputError, some
from omicweave.io.files import decode, format_of, load_bytes, reading
from omicweave.io.results import FORMULA_GUARD

_DELIMITERS = "\t;,| "
_LINE_END = re.compile(rb"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|$)")

# The layout is judged from the first rows: many if they are short, a few if they are long.
_HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_BYTES = 200, 8, 2**17


class Row(NamedTuple):
    """The cells of one line."""

    line: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        extent = len(self.cells)
        while extent and not self.cells[extent - 1].strip():
            extent -= 1
        return extent

    @property
    def filled(self) -> list[str]:
        """The cells that hold anything."""
        return list(filter(None, map(str.strip, self.cells)))


@dataclass(frozen=True)
class Sheet:
    """A file of rows. Empty rows are left out."""

    path: Path
    head: list[Row]
    """The first rows."""
    content: bytes | list[Row]
    delimiter: str = ""

    def rows(self, after: int = 0) -> Iterator[Row]:
        """The rows below a line."""
        content = self.content
        if isinstance(content, bytes):
            rows = _parse(decode(content, self.path), self.delimiter, self.path, whole=True)
        else:
            rows = iter(content)
        return (row for row in rows if row.line > after)

    def plain_cells(self, after: int, width: int) -> list[str] | None:
        """All cells below a line at once, if each line has `width` of them and no quotes or comments."""
        if not isinstance(self.content, bytes):
            return None
        text = decode(self.content, self.path).replace("\r\n", "\n")
        if any(mark in text for mark in '"#\r') or (self.delimiter == " " and "  " in text):
            return None
        lines = text.rstrip("\n").split("\n")[after:]
        if set(map(str.count, lines, repeat(self.delimiter))) != {width - 1}:
            return None
        return self.delimiter.join(lines).split(self.delimiter)


def clean(cell: str) -> str:
    """A cell without stray spaces, or the apostrophe that keeps a spreadsheet from running it."""
    cell = cell.strip()
    return FORMULA_GUARD.sub("", cell) if cell.startswith("'") else cell


def end_of_line(data: bytes, line: int) -> int:
    """Where the text after a line starts."""
    end = next(islice(_LINE_END.finditer(data), line - 1, None), None)
    return end.end() if end else len(data)


def open_sheet(path: Path, sheet: str | None = None) -> Sheet:
    """Open a text file or one sheet of a workbook."""
    if format_of(path) == "excel":
        rows = _workbook_rows(path, sheet)
        opened = Sheet(path, rows[:_HEAD_ROWS], rows)
    else:
        data = load_bytes(path)
        size = end_of_line(data[:_HEAD_BYTES], _HEAD_ROWS)
        if size == _HEAD_BYTES:
            lines = len(_LINE_END.findall(data, 0, size))
            size = end_of_line(data, lines + _FEWEST_HEAD_ROWS)
        text = decode(data[:size], path)
        heads = {mark: list(_parse(text, mark, path)) for mark in _DELIMITERS if mark in text or mark == "\t"}
        delimiter = max(heads, key=lambda mark: _regularity(heads[mark], mark))
        opened = Sheet(path, heads[delimiter], data, delimiter)
    if not opened.head:
        raise InputError(f"{path} is empty. Check that it was saved or copied completely.")
    return opened


def _regularity(rows: list[Row], delimiter: str) -> float:
    """How well a delimiter fits: the rows that it splits alike, a header one cell short included."""
    widths = [len(row.cells) for row in rows if len(row.cells) > 1]
    if not widths:
        return 0
    width, alike = Counter(widths).most_common(1)[0]
    first = widths.index(width)
    alike += first > 0 and widths[first - 1] == width - 1
    # Names hold spaces and text holds commas, but tabs are there to delimit.
    return alike * {"\t": 2, " ": 0.4}.get(delimiter, 1)


def _parse(text: str, delimiter: str, path: Path, whole: bool = False) -> Iterator[Row]:
    # StringIO is the faster, but holds four bytes for each character.
    lines = io.StringIO(text, newline="") if len(text) < 2**26 else (m[0] for m in _LINE.finditer(text))
    # The extra line comes out as a row of its own unless a quote is still open.
    reader = csv.reader(chain(lines, ["\n"]), delimiter=delimiter, skipinitialspace=True)
    cells: list[str] = []
    line = previous = 0
    try:
        for cells in reader:
            previous, line = line, reader.line_num
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield Row(line, cells)
    except csv.Error:
        cells, previous = ["too long"], line
    if whole and cells:
        raise InputError(
            f"{path}, line {previous + 1}: a cell does not end. Close or remove the double quote that opens "
            "it."
        )


def sheet_names(path: Path) -> list[str]:
    """The sheets of a workbook that are large enough to hold a table."""
    return list(_workbook_tables(path, None))


def _workbook_tables(path: Path, sheet: str | None) -> dict[str, list[list[object]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    with (
        reading(path, "a workbook", CalamineError),
        CalamineWorkbook.from_path(path) as book,
    ):
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(
                f"{path} has no sheet {sheet!r}. Set sheet to one of {some(book.sheet_names, 20)}."
            )
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([sheet] if sheet else book.sheet_names)
        }
        return {
            name: list(map(list, found.to_python(skip_empty_area=False)))
            for name, found in sheets.items()
            if min(found.height, found.width) > 1
        }


def _workbook_rows(path: Path, sheet: str | None) -> list[Row]:
    tables = _workbook_tables(path, sheet)
    if len(tables) > 1:
        raise InputError(
            f"{path} has several sheets. Set sheet to one of {some(tables, 20)}, or save it alone."
        )
    rows = (
        Row(line, [repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in cells])
        for table in tables.values()
        for line, cells in enumerate(table, start=1)
    )
    return [row for row in rows if row.extent]
