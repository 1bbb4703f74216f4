"""A table as the page shows it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from omicweave.report.nouns import capitalised, plural
from omicweave.report.wording import clipped, duration, is_bound, method_name, p_value, score

MOST_ROWS = 30
_MOST_CARRIED = 2000
_LONGEST_CELL = 400
_HEADINGS = {name: name.upper() for name in ("ari", "pac", "nmi", "tpr", "fpr", "tdr", "id", "fdr", "nes")}
_HEADINGS |= {"p_value": "p", "adjusted_p_value": "Adjusted p", "survival_p_value": "Survival p"}
_HEADINGS |= {"sha256": "SHA-256", "median": "Median survival", "follow_up": "Median follow-up"}
_HEADINGS |= {"chance_mean": "Chance", "chance_95": "Chance, 95%", "robinson_foulds_distance": "RF distance"}
_COUNTS = {
    *("cluster", "clusters", "group", "kernel_group", "size", "count", "bytes"),
    *("entities", "features", "samples", "views", "smallest", "first", "second", "events", "at_risk"),
    *("trees", "shared_edges", "robinson_foulds_distance"),
}
_TIMES = {"median", "lower", "upper", "follow_up"}


class Table:
    """The first rows of a frame as text for the page, without the columns that are empty.

    `file` is where the whole table is, within the study's folder. Cells of text are shown as they are.
    The page shows `most` rows, and carries `more` to sort and search. A table that is `laid_out`, with
    rows that belong together, is shown whole and keeps its order.
    """

    def __init__(
        self,
        section: str,
        title: str,
        note: str,
        file: str,
        frame: pd.DataFrame,
        *,
        most: int = MOST_ROWS,
        headings: list[str] | None = None,
        laid_out: bool = False,
    ) -> None:
        self.section, self.title, self.note, self.file, self.total = section, title, note, file, len(frame)
        frame = frame.dropna(axis=1, how="all")
        records = frame.head(_MOST_CARRIED).astype(object).to_dict("records")
        frame = frame[[name for name in frame if not name.endswith("_is_bound")]]
        self.laid_out, self._columns = laid_out, list(frame)
        self.headings = headings or [
            _HEADINGS.get(name, name.replace("_", " ").capitalize()) for name in frame
        ]
        self.numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]
        rows = [[_cell(name, row) for name in self._columns] for row in records]
        self.rows, self.more = (rows, []) if laid_out else (rows[:most], rows[most:])

    def headings_with(self, noun: str) -> list[str]:
        """The headings, with the reader's word in those of the columns ``entity`` and ``entities``."""
        own = {("entity", "Entity"): capitalised(noun), ("entities", "Entities"): capitalised(plural(noun))}
        return [own.get(pair, pair[1]) for pair in zip(self._columns, self.headings, strict=False)]


def _cell(name: str, row: Mapping[str, Any]) -> str:
    if pd.isna(value := row[name]):
        return "–"
    if not isinstance(value, int | float):
        return method_name(str(value)) if name == "method" else clipped(value, _LONGEST_CELL)
    if name.endswith(("p_value", "fdr")):
        return p_value(value, is_bound(row, name))
    if name in _TIMES:
        return duration(value)
    return f"{value:,.0f}" if name in _COUNTS else f"{value:.3f}" if name == "weight" else score(value)
