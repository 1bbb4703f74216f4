"""Numbers and names as they stand in a sentence."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_CEILING, Context
from typing import Any, NamedTuple

import pandas as pd

from omicweave.fusion.registry import method_named
from omicweave.report.nouns import plural

_LONGEST_NAME = 80
_LEAST_P, _NEGLIGIBLE_P = 1e-300, 1e-10
MOST_LABELLINGS = 4
"""The text and the figures tell of at most this many labellings."""

SIMILARITIES = {
    "robinson_foulds": "share of splits in common",
    "path": "correlation of path lengths",
    "adjusted_rv": "adjusted RV coefficient",
    "mfa": "RV coefficient",
    "kernel": "kernel similarity",
}
"""The name of each measure, and of each route's own in the published recipe."""

# Hennig's marks for the mean Jaccard index of a cluster over subsamples.
STABLE_JACCARD, DISSOLVED_JACCARD = 0.75, 0.5


class Finding(NamedTuple):
    """One part of a study's answer: a headline, and the sentences behind it."""

    headline: str
    sentences: list[str]
    caution: bool = False


def clipped(text: object, most: int = _LONGEST_NAME) -> str:
    """Cut the middle out of a text that would swamp a sentence or a cell."""
    text = str(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def quoted(name: object) -> str:
    """Set a user's name apart from the words around it."""
    return f"“{clipped(name)}”"


def single_view(entry: str) -> str:
    """The view that a result table lists as ``view:NAME``; empty for a method or a consensus tree."""
    return entry.removeprefix("view:") if entry.startswith("view:") else ""


def group_number(consensus: str) -> int:
    """The group whose consensus a result table lists as ``group_N``."""
    return int(consensus.removeprefix("group_"))


def method_name(method: str) -> str:
    """Name a fusion, or a single view (``view:NAME``), for the reader."""
    return f"{clipped(view)} alone" if (view := single_view(method)) else method_named(method).title


def count(number: float, noun: str) -> str:
    """``1 view``, ``1,248 patients``."""
    return f"{number:,.0f} {noun if number == 1 else plural(noun)}"


def listed(items: Iterable[object], most: int = 6, word: str = "and") -> str:
    """``a, b and c``; a long list ends in ``and 7 more``."""
    names = [clipped(item, 4 * _LONGEST_NAME) for item in items]
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def score(value: float) -> str:
    """Two decimals, with a true minus sign."""
    return f"{round(value, 2) + 0:.2f}".replace("-", "−")


def percent(share: float) -> str:
    """A share of variance, with a decimal if it is small."""
    return f"{share:.1%}" if 0.0005 <= share < 0.01 else f"{share:.0%}"


def p_value(value: float, is_bound: bool = False) -> str:
    """Two significant digits. An upper bound is rounded up, as in ``< 0.0001``; so is a p that underflows."""
    if is_bound or value < _LEAST_P:
        bound = max(value, _NEGLIGIBLE_P if is_bound else _LEAST_P)
        return f"< {p_value(float(Context(2, ROUND_CEILING).create_decimal(f'{bound:.6g}')))}"
    return f"{value:.2g}".replace("e-0", "e-").replace("-", "−")


def is_bound(row: pd.Series | Mapping[str, Any], column: str = "p_value") -> bool:
    """Whether a result table marks this p-value as an upper bound, in the column ``NAME_is_bound``."""
    return bool(pd.notna(flag := row.get(f"{column}_is_bound")) and flag)


def stated_p(row: pd.Series, column: str = "p_value") -> str:
    """``p = 0.012`` or ``p < 0.0001``, from a row of a result table. Far smaller digits mean nothing."""
    if is_bound(row, column) or row[column] < _NEGLIGIBLE_P:
        return f"p {p_value(row[column], is_bound=True)}"
    return f"p = {p_value(row[column])}"


def duration(time: float) -> str:
    """Three significant digits, or all the whole ones."""
    return f"{time:.3g}" if time < 100 else f"{time:,.0f}"


def sizes_of(groups: Iterable[int]) -> str:
    """``40, 31 and 9``, or the range of many."""
    sizes = list(groups)
    if len(sizes) <= 7:
        return listed(map("{:,}".format, sizes))
    return " to ".join(map("{:,}".format, sorted({min(sizes), max(sizes)})))


def numbers(values: Iterable[int], word: str = "and") -> str:
    """``3 and 5``, or ``2 to 10`` for a run."""
    values = sorted(values)
    is_run = len(values) > 2 and values[-1] - values[0] == len(values) - 1
    return f"{values[0]} to {values[-1]}" if is_run else listed(values, len(values), word)


def named_clusters(numbers: Iterable[object]) -> str:
    """``cluster 2``, ``clusters 1 and 3``."""
    numbers = list(numbers)
    return f"cluster{'s' * (len(numbers) > 1)} {listed(numbers)}"


def agreement(ari: float) -> str:
    """Put an adjusted Rand index into a word: ``closely``, ``partly``, ``weakly`` or ``hardly``."""
    return "closely" if ari >= 0.65 else "partly" if ari >= 0.3 else "weakly" if ari >= 0.1 else "hardly"
