"""Whether a table's decimal mark is a point or a comma."""

import re

from omicweave.errors import InputError
from omicweave.io.tables.numbers import DECIMALS_OR_THOUSANDS
from omicweave.io.tables.rows import Row, Sheet

_FRACTION = re.compile(r"[-+−]?\d*([.,])\d+(?:[eE][-+]?\d+)?")


def decimal_mark(sheet: Sheet, rows: list[Row], *, has_fractions: bool = False) -> str:
    """The decimal mark of some rows of values. One that may group thousands (1.234) proves nothing."""
    if stated := sheet.file.options.decimal:
        return stated
    unclear: dict[str, tuple[int, int, str]] = {}
    for line, cells in rows:
        if not re.search("[.,]", "".join(cells)):
            continue
        for column, cell in enumerate(map(str.strip, cells)):
            if found := DECIMALS_OR_THOUSANDS.fullmatch(cell):
                unclear.setdefault(found[1], (line, column, cell))
            elif found := _FRACTION.fullmatch(cell):
                return found[1]
    for mark, (line, column, cell) in unclear.items():
        # Decimals of a fixed three places stand beside whole numbers only in estimated counts; thousands do.
        beside_whole = any(cells[column].strip().isdigit() for _, cells in rows if column < len(cells))
        if (beside_whole and not has_fractions) or (mark == ",") != (sheet.delimiter == ";"):
            raise InputError(
                f"{sheet.file}, line {line}: the separator in {cell!r} may mark decimals or thousands. "
                "Save the file without thousands separators, or set the view's decimal to '.' or ','."
            )
    return next(iter(unclear), ".")
