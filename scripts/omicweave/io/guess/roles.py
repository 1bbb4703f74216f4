"""The files that a config is drafted from, and which of them are annotations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from omicweave.io.files import expand, format_of, without_gz
from omicweave.io.guess.endpoints import end_points, names_outcome, overall_columns
from omicweave.io.guess.numbers import BOUND
from omicweave.io.tables.containers import modalities
from omicweave.io.tables.grid import Grid
from omicweave.io.tables.rows import sheet_names
from omicweave.views.checks import MOST_CODES

_ROLE_WORDS = {
    "survival": {"survival", "surv", "outcome", "outcomes"},
    "clinical": {"clinical", "clinic", "pheno", "phenotype", "phenotypes", "covariates", "metadata"},
    "labels": {"label", "labels", "class", "classes", "subtype", "subtypes", "groups", "annotation"},
}
_MOST_ANNOTATION_COLUMNS = 30
_VERY_NARROW = 4


@dataclass
class Entry:
    """One file, sheet or modality, and the lines that will describe it."""

    name: str
    path: Path
    options: dict[str, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    grid: Grid | None = None
    ids: Sequence[str] = ()
    views: int = 1


def entries_of(paths: Iterable[str | Path]) -> Iterator[Entry]:
    """An entry, under a name of its own, for each file, sheet or modality of some files or folders."""
    files: list[Path] = []
    for path in map(Path, paths):
        inside = sorted(path.iterdir()) if path.is_dir() else None
        files += (
            expand(path)
            if inside is None
            else [file for file in inside if file.is_file() and file.name[0] not in ".~"]
        )
    taken: set[str] = set()
    for file in dict.fromkeys(files):
        form, stem = format_of(file), without_gz(file).stem
        parts = sheet_names(file) if form == "excel" else modalities(file) if form == "h5mu" else []
        key = "sheet" if form == "excel" else "modality"
        for wanted, options in [(part, {key: part}) for part in parts] if len(parts) > 1 else [(stem, {})]:
            name, number = wanted, 1
            while name in taken:
                number += 1
                name = f"{wanted}-{number}"
            taken.add(name)
            yield Entry(name, file, options)


def roles_of(entry: Entry) -> list[str]:
    """The annotations that a table gives, going by its name and its columns; none if it is a view."""
    grid = entry.grid
    if grid is None:
        return []
    named = _named_role(entry)
    texts, width = grid.words["column"].nunique(), len(grid.columns)
    narrow = width <= _MOST_ANNOTATION_COLUMNS
    if not narrow and not (named and texts):
        return []
    if len(end_points(grid.columns.tolist())) == 1:
        return (
            ["survival", "clinical"] if width > 2 and (named == ["clinical"] or texts > 1) else ["survival"]
        )
    if named and not (named == ["survival"] and width == 1):
        return named
    coded = width <= _VERY_NARROW and any(map(_is_coded, grid.numbers.T))
    if texts == width or (coded and width == 1):
        return ["labels"]
    if named or coded or holds_outcome(entry):
        return ["clinical"]
    # Neither gene names beside many samples nor an assay's bounds make a table clinical.
    words = grid.words.loc[[not BOUND.fullmatch(text) for text in grid.words["text"]]]
    return ["clinical"] if words.groupby("column")["text"].nunique().lt(len(grid.rows) / 2).any() else []


def outcome_columns(grid: Grid) -> list[str]:
    """The columns that are named like outcomes."""
    return [name for name in grid.columns if names_outcome(name, bare=len(grid.columns) <= _VERY_NARROW)]


def holds_outcome(entry: Entry) -> bool:
    """Whether a table's columns are named like outcomes, or it is very narrow and so named itself."""
    if entry.grid is None:
        return False
    named = any(names_outcome(word, bare=True) for word in _words(entry))
    return bool(outcome_columns(entry.grid)) or (named and len(entry.grid.columns) <= _VERY_NARROW)


def precedence(role: str, entry: Entry) -> tuple[bool, bool]:
    """Sorts the files of a role: overall survival comes first, then a file that is named for the role."""
    overall = role == "survival" and entry.grid is not None and overall_columns(entry.grid.columns.tolist())
    return not overall, _named_role(entry) != [role]


def _words(entry: Entry) -> set[str]:
    return set(re.findall("[a-z]+", entry.name.casefold()))


def _named_role(entry: Entry) -> list[str]:
    return [role for role, own in _ROLE_WORDS.items() if own & _words(entry)][:1]


def _is_coded(column: np.ndarray) -> bool:
    """Whether a column holds a few whole numbers, each several times."""
    values = column[np.isfinite(column)]
    codes = np.unique(values)
    return 2 <= len(codes) <= min(MOST_CODES, len(values) / 2) and not (codes % 1).any()
