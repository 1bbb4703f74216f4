"""PHYLIP's distance matrices, which mothur writes too."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from omicweave.errors import InputError
from omicweave.io.containers.typed import distance_grid
from omicweave.io.files import load_text, open_unpacked
from omicweave.io.options import InputFile
from omicweave.io.tables.grid import Grid
from omicweave.io.tables.numbers import is_number
from omicweave.limits import require_room

# A name may hold blanks, and ends before the first number that follows one.
_END_OF_NAME = re.compile(r"\t|\s(?=[-+]?\.?\d)|$")
_HEAD_BYTES = 2**16
# The columns that a row lists: all, or a triangle with or without the diagonal.
_LAYOUTS: tuple[Callable[[int, int], range], ...] = (
    lambda row, size: range(size),
    lambda row, size: range(row),
    lambda row, size: range(row + 1),
    lambda row, size: range(row + 1, size),
)


def is_phylip(path: Path) -> bool:
    """Whether a text starts with a whole number alone, and then with rows of a name and distances."""
    with suppress(OSError, EOFError, zlib.error, ValueError):
        with open_unpacked(path) as stream:
            head = stream.read(_HEAD_BYTES).decode("utf-8-sig", errors="replace")
        size, *rows = filter(str.strip, head.splitlines())
        first, second = (_split(row)[1] for row in [*rows, ""][:2])
        values = first[:2] + second[:1]
        # Below a title such as a year, whole numbers may be a header; distances would be symmetric.
        is_header = len(first) > 1 and "".join(first).isdigit() and first[1:2] != second[:1]
        return size.strip().isdigit() and bool(values) and all(map(is_number, values)) and not is_header
    return False


def _split(line: str) -> tuple[str, list[str]]:
    name, *rest = _END_OF_NAME.split(line.strip(), maxsplit=1)
    return name.strip(), "".join(rest).split()


def read_phylip(file: InputFile) -> Grid:
    """A square or triangular matrix, whose rows may run over several lines."""
    lines = [pair for pair in enumerate(load_text(file.path).splitlines(), start=1) if pair[1].strip()]
    if not (lines and lines[0][1].strip().isdecimal()):
        raise InputError(f"{file} does not start with the number of taxa, as PHYLIP's distances do.")
    size, faults = int(lines[0][1]), []
    if not 0 < size < len(lines):
        raise InputError(f"{file} announces {size:,} taxa, and has {len(lines) - 1:,} rows. Check it.")
    require_room(8 * size**2, file, "Keep fewer taxa.")
    for layout in _LAYOUTS:
        values, ids, at = np.full((size, size), np.nan), list[str](), 1
        with suppress(ValueError, IndexError):
            for row in range(size):
                (name, cells), columns = _split(lines[at][1]), layout(row, size)
                while len(cells) < len(columns):
                    cells += lines[(at := at + 1)][1].split()
                values[row, columns.start : columns.stop] = np.array(cells, dtype=float).reshape(len(columns))
                ids.append(name)
                at += 1
        if len(ids) == size and at == len(lines):
            return distance_grid(file, values, ids)
        faults.append((len(ids), lines[min(at, len(lines) - 1)][0]))
    rows, line = max(faults)  # the layout that fitted longest is the one that was meant
    raise InputError(
        f"{file}, line {line}: after {rows:,} of its {size:,} rows this is not one square or triangular "
        "matrix of distances. Check that it is complete, and that each row is a name and then numbers."
    )
