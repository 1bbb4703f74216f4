"""The record of what was dropped or changed on the way, and why."""

from collections.abc import Callable, Iterable

import pandas as pd

COLUMNS = ["view", "what", "item", "action", "reason"]
COUNTED = "counted"
"""The action of a row whose item is the number of things that are too many to list."""


class Ledger:
    """Collects the rows of a study's ``dropped.tsv``.

    Examples
    --------
    >>> ledger = Ledger()
    >>> ledger.add("mrna", "feature", ["XIST"], "in exclude_features")
    >>> ledger.to_frame()["item"].tolist()
    ['XIST']
    """

    def __init__(self) -> None:
        self._rows: list[tuple[str, str, str, str, str]] = []
        self._steps: list[tuple[str, str, str]] = []
        self._choices: dict[tuple[str, str], tuple[str, str]] = {}

    def add(
        self, view: str, what: str, items: Iterable[object], reason: str, action: str = "dropped"
    ) -> None:
        """Record one row for each item; `what` is its sort, such as "entity" or "feature"."""
        self._rows.extend((view, what, str(item), action, reason) for item in items)

    def forget(self, view: str, what: str, is_foreign: Callable[[str], bool]) -> set[str]:
        """Remove a view's rows on items that turn out not to concern the study, and return those items."""
        items = {row[2] for row in self._rows if row[:2] == (view, what) and is_foreign(row[2])}
        self._rows = [row for row in self._rows if row[:2] != (view, what) or row[2] not in items]
        return items

    def ran(self, view: str, step: str, value: object = "") -> None:
        """Record a step of preprocessing, whether asked for or a default; the Methods paragraph words it."""
        self._steps.append((view, step, str(value)))

    def steps(self) -> pd.DataFrame:
        """The steps that ran, in their order."""
        return pd.DataFrame(self._steps, columns=["view", "step", "value"])

    def chose(self, view: str, setting: str, value: object, by: str) -> None:
        """Record a setting's value, and what chose it: the "config", "file", "values" or "assay"."""
        self._choices[view, setting] = str(value), by

    def choices(self) -> pd.DataFrame:
        """The settings that were chosen, in their order."""
        rows = [(*key, *choice) for key, choice in self._choices.items()]
        return pd.DataFrame(rows, columns=["view", "setting", "value", "chosen_by"])

    def extend(self, rows: pd.DataFrame) -> None:
        """Take over the rows of another ledger's table."""
        self._rows.extend(rows[COLUMNS].fillna("").itertuples(index=False, name=None))

    def to_frame(self) -> pd.DataFrame:
        """The distinct rows, sorted so that they do not depend on the order of the input."""
        return pd.DataFrame(sorted(set(self._rows)), columns=COLUMNS)
