"""A table as the page shows it."""

import pandas as pd

from omicweave.report.wording import clipped, duration, is_bound, method_name, p_value, score

MOST_ROWS = 30
_LONGEST_CELL = 400
_HEADINGS = {name: name.upper() for name in ("ari", "pac", "nmi", "tpr", "fpr", "tdr", "id")}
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
    ) -> None:
        self.section, self.title, self.note, self.file, self.total = section, title, note, file, len(frame)
        frame = frame.dropna(axis=1, how="all")
        shown = frame.head(most).astype(object)
        frame = frame[[name for name in frame if not name.endswith("_is_bound")]]
        self.headings = headings or [
            _HEADINGS.get(name, name.replace("_", " ").capitalize()) for name in frame
        ]
        self.numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]
        self.rows = [[_cell(name, row) for name in frame] for _, row in shown.iterrows()]


def _cell(name: str, row: pd.Series) -> str:
    if pd.isna(value := row[name]):
        return "–"
    if not isinstance(value, int | float):
        return method_name(str(value)) if name == "method" else clipped(value, _LONGEST_CELL)
    if name.endswith("p_value"):
        return p_value(value, is_bound(row, name))
    if name in _TIMES:
        return duration(value)
    return f"{value:,.0f}" if name in _COUNTS else f"{value:.3f}" if name == "weight" else score(value)
