"""A published value, and the way to read our own from a study's results."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd

from omicweave.report.results import Results


class Claim:
    """`published` is the value as printed, and ``obtain(results, *arguments)`` is ours."""

    def __init__(self, item: str, published: str, obtain: Callable[..., object], *arguments: object) -> None:
        self.item, self.published, self._obtain, self._arguments = item, published, obtain, arguments

    def obtained(self, results: Results) -> str:
        """Our value, spelled like the published one: a number gets as many decimals."""
        try:
            value = self._obtain(results, *self._arguments)
        except LookupError:  # other data or settings lack this view, gene or route
            return "absent"
        if pd.api.types.is_bool(value):
            return "yes" if value else "no"
        return value if isinstance(value, str) else f"{value:.{len(self.published.partition('.')[2])}f}"


def each(
    item: str, names: Iterable[object], values: str, obtain: Callable[..., object], *arguments: object
) -> Iterator[Claim]:
    """A claim for each value of a printed row. Its name fills the braces in `item`, and ends `arguments`."""
    for name, value in zip(names, values.split(), strict=True):
        yield Claim(item.format(name), value, obtain, *arguments, name)


def cell(results: Results, name: str, index: str, column: str, row: object) -> Any:
    """One value of a table."""
    return results.table(name, index).loc[row, column]


def fact(results: Results, *words: str) -> float:
    """A count that the study's source recorded, under these words joined by underscores."""
    return float(cell(results, "data/facts.tsv", "fact", "value", "_".join(words)))
