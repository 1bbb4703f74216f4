"""Numbers and names as they stand in a sentence."""

from collections.abc import Iterable
from typing import NamedTuple

from omicweave.fusion.registry import method_named

_PLURALS = {"entity": "entities", "distance matrix": "distance matrices", "study": "studies"}
_LONGEST_NAME = 80
MOST_LABELLINGS = 4
"""The text and the figures tell of at most this many labellings."""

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
    """``1 view``, ``1,248 entities``."""
    return f"{number:,.0f} {noun if number == 1 else _PLURALS.get(noun, noun + 's')}"


def listed(items: Iterable[object], most: int = 6) -> str:
    """``a, b and c``; a long list ends in ``and 7 more``."""
    names = [clipped(item, 4 * _LONGEST_NAME) for item in items]
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def score(value: float) -> str:
    """Two decimals, with a true minus sign."""
    return f"{round(value, 2) + 0:.2f}".replace("-", "−")


def p_value(value: float) -> str:
    """Two significant digits."""
    return f"{value:.2g}".replace("e-0", "e-").replace("-", "−")


def agreement(ari: float) -> str:
    """Put an adjusted Rand index into a word: ``closely``, ``partly``, ``weakly`` or ``hardly``."""
    return "closely" if ari >= 0.65 else "partly" if ari >= 0.3 else "weakly" if ari >= 0.1 else "hardly"
