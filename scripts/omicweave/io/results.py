"""Result tables: tab-separated, the same from run to run, and safe to open in a spreadsheet."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicweave.io.atomic import atomic

# Columns that hold users' names, which stay text even when they look like numbers.
NAME_COLUMNS = (
    "id",
    "view",
    "entry",
    "item",
    "entity",
    "taxa",
    "other_view",
    "source",
    "target",
    "feature",
    "labels",
    "label",
    "variable",
    "method",
    "file",
    "end_point",
    "term",
    "reference",
    "unit",
    "gene_set",
    "leading_edge",
)

# Last digits vary with the number of threads, so tables stop short of them.
SIGNIFICANT_DIGITS = 8
_NOISE_BELOW_LARGEST = 10

# A spreadsheet would run these as formulas; an apostrophe in front keeps them text.
_FORMULA = re.compile(r"^(?='*(?:[=@\t\r]|[+-](?![0-9.]*(?:[eE][+-]?[0-9]+)?$)))")
FORMULA_GUARD = re.compile(f"^'{_FORMULA.pattern[1:]}")


def write_table(table: pd.DataFrame, path: str | Path, *, exact: bool = False) -> None:
    """Write a table, with its index if that has a name. With `exact`, numbers keep all digits."""
    table = table.reset_index(drop=table.index.name is None, allow_duplicates=True)
    table = _replace_in_text(table, _FORMULA, "'")
    if not exact:
        table = _converted(table, pd.api.types.is_float_dtype, f"%.{SIGNIFICANT_DIGITS}g".__mod__)
    separator = "," if Path(path).name.lower().endswith((".csv", ".csv.gz")) else "\t"
    with atomic(path) as partial:
        table.to_csv(partial, sep=separator, index=False)


def read_table(
    path: str | Path, *, index: str | None = None, text: Iterable[str] | bool = ()
) -> pd.DataFrame:
    """Read what `write_table` wrote. `text` names further columns of text; True means all."""
    dtype = str if text is True else dict.fromkeys([*NAME_COLUMNS, *(text or ())], str)
    table = pd.read_csv(path, sep="\t", dtype=dtype, keep_default_na=False, na_values=[""], low_memory=False)
    table = _replace_in_text(table, FORMULA_GUARD, "")
    return table if index is None else table.set_index(index)


def without_noise(values: pd.DataFrame) -> pd.DataFrame:
    """Round off what lies ten digits below the largest value, so that a true zero is written as zero."""
    largest = np.nanmax(np.abs(values.to_numpy(dtype=float)), initial=0) or 1.0
    return values.round(_NOISE_BELOW_LARGEST - int(np.ceil(np.log10(largest)))) + 0.0


def _replace_in_text(table: pd.DataFrame, pattern: re.Pattern[str], replacement: str) -> pd.DataFrame:
    def replace(cell: object) -> object:
        return pattern.sub(replacement, cell) if isinstance(cell, str) else cell

    return _converted(table, lambda dtype: not pd.api.types.is_numeric_dtype(dtype), replace).rename(
        columns=replace
    )


def _converted(
    table: pd.DataFrame, applies: Callable[[Any], bool], convert: Callable[[Any], Any]
) -> pd.DataFrame:
    """The table with the columns of some types converted, once for each distinct value. Gaps stay."""

    def of_column(column: pd.Series) -> pd.Series | np.ndarray:
        if not applies(column.dtype):
            return column
        # Hashing would take 1, 1.0 and True for one value.
        is_mixed = pd.api.types.infer_dtype(column).startswith("mixed")
        codes, values = (np.arange(len(column)), column) if is_mixed else pd.factorize(column)
        return np.fromiter([*map(convert, values.tolist()), np.nan], object)[codes]

    columns = {place: of_column(column) for place, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns, table.index).set_axis(table.columns, axis=1)
