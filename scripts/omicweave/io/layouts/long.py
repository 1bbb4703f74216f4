"""Layouts with a row for each value: an entity, a feature and a number."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.io.guess.counts import are_shares
from omicweave.io.guess.header import ENTITY_HEADER, FEATURE_HEADER, TOTALS
from omicweave.io.layouts.layout import Layout, Top, has_columns, needed, places
from omicweave.io.options import InputFile
from omicweave.io.tables.columns import numbers_only
from omicweave.io.tables.grid import Grid, read_body, word_table
from omicweave.io.tables.rows import Header, Sheet
from omicweave.limits import require_room

# Scores from 1 to 10 have no zeros either, and any table may lack a few values.
_MOST_OF_A_SCORE, _FEW_GAPS = 10, 0.05


@dataclass(frozen=True, kw_only=True)
class Long:
    """Reads records, given the column of each role, and makes a table of them."""

    texts: Mapping[str, str]
    """By role, the columns of text: ``entity``, ``feature`` and any that `tidy` needs."""
    numbers: Mapping[str, str]
    """By role, the columns of numbers: ``value``, or those from which `tidy` makes it."""
    optional: Mapping[str, str] = field(default_factory=dict)
    """By role, columns of text that may be absent. Each ``view`` becomes a table of its own."""
    tidy: Callable[[InputFile, pd.DataFrame], pd.DataFrame] = lambda _, records: records
    assay: str | None = None

    def __call__(self, sheet: Sheet, header: Header) -> dict[str, Grid]:
        """The grids below a header, by the name of their view."""
        file, records = sheet.file, self.records(sheet, header)
        views = dict(iter(records.groupby("view", sort=False))) if "view" in records else {"": records}
        parts = {view: file.part(view, len(views)) for view in views}
        return {part.name: pivot(part, views[view], self.assay) for view, part in parts.items()}

    def patterns(self) -> list[str]:
        """The columns that it needs, for a signature."""
        return [own.replace(" ", "|") for own in (*self.texts.values(), *self.numbers.values())]

    def records(self, sheet: Sheet, header: Header) -> pd.DataFrame:
        """The tidied rows, with a column for each role, indexed by their lines."""
        file, stated = sheet.file, sheet.file.options.columns or {}
        present = {
            role: own
            for role, own in {"view": "", **self.optional}.items()
            if role in stated or places(header, own)
        }
        texts = {role: needed(file, header, role, own)[0] for role, own in {**self.texts, **present}.items()}
        numbers = {needed(file, header, role, own)[0]: role for role, own in self.numbers.items()}
        values = sorted(numbers)
        grid, labels = read_body(sheet, header, list(texts.values()), values)
        columns = dict(
            zip([*texts, *map(numbers.get, values)], [*labels, *numbers_only(grid).T], strict=True)
        )
        records = pd.DataFrame(columns, index=grid.lines)
        # Notes below the table fill one cell at most.
        records = records[
            (records[list(texts)] != "").sum(axis=1) + np.isfinite(grid.numbers).sum(axis=1) > 1
        ]
        if any(cell.casefold() in TOTALS for cell in records[list(texts)].tail(1).to_numpy().flat):
            file.note("line", records.index[-1:], "a last row of totals")
            records = records[:-1]
        if records.empty:
            raise InputError(f"{file} has no values below its header. Check that it was saved completely.")
        _refuse_blank(file, records["entity"], "sample")
        return self.tidy(file, records)


def _refuse_blank(file: InputFile, names: pd.Series, noun: str) -> None:
    if (blank := names == "").any():
        raise InputError(f"{file}, line {blank.idxmax()} names no {noun}. Name it, or remove the line.")


def pivot(file: InputFile, records: pd.DataFrame, assay: str | None) -> Grid:
    """The grid of entities by features. A pair may be listed again, but only with the same value."""
    _refuse_blank(file, records["feature"], "feature")
    (rows, entities), (columns, features) = (pd.factorize(records[role]) for role in ("entity", "feature"))
    require_room(
        8 * len(features) * len(entities), f"{file} as a table of {len(entities):,} x {len(features):,}"
    )
    values = records["value"].to_numpy(float)
    given, numbers = ~np.isnan(values), np.full((len(entities), len(features)), np.nan)
    numbers[rows[given], columns[given]] = values[given]
    if (differs := given & (numbers[rows, columns] != values)).any():
        at = differs.argmax()
        lines = records.index[(rows == rows[at]) & (columns == columns[at]) & given]
        raise InputError(
            f"{file}, lines {records.index[at]} and {lines[-1]}: {entities[rows[at]]!r} has two values of "
            f"{features[columns[at]]!r}. Keep one or average them; if another column tells them apart, name "
            "it as the view under columns."
        )
    if (
        assay is None
        and given.all()
        and (unlisted := np.isnan(numbers)).any()
        and _are_tallies(numbers, values)
    ):
        file.note(
            "pairs",
            [f"{unlisted.sum():,}"],
            "not listed among counts or shares that list no zero",
            "set to 0",
        )
        numbers[unlisted] = 0
    return grid_of(file, entities, features, numbers, assay)


def _are_tallies(numbers: np.ndarray, listed: np.ndarray) -> bool:
    """Whether the values are counts, or shares of a whole, from which the zeros were left out."""
    are_counts = (
        not (listed % 1).any() and np.isnan(numbers).mean() > _FEW_GAPS and listed.max() > _MOST_OF_A_SCORE
    )
    return bool(listed.min() > 0 and (are_counts or are_shares(numbers)))


def grid_of(
    file: InputFile, entities: Iterable[str], features: Iterable[str], numbers: np.ndarray, assay: str | None
) -> Grid:
    """A grid that was computed from records, and whose rows stand on no line of the file."""
    sides = pd.Index(entities, dtype=object), pd.Index(features, dtype=object)
    words, lines = word_table([], file.options), np.zeros(len(numbers), dtype=int)
    return Grid(file, "id", *sides, numbers, words, lines, usual_side="rows", assay=assay)


_ANY = Long(
    texts={"entity": ENTITY_HEADER.pattern, "feature": FEATURE_HEADER.pattern},
    numbers={"value": "values? counts? expression abundance intensity concentration tpm"},
    optional={"view": "view modality"},
)


def _is_long(top: Top) -> Header | None:
    """An entity, a feature and a value, where the entities or the features repeat."""
    if header := has_columns(*_ANY.patterns(), most=8)(top):
        labels = [header.column(places(header, patterns)[0]) for patterns in _ANY.texts.values()]
        return header if any(len(set(own)) < len(own) for own in labels) else None
    return None


LONG = Layout(_is_long, _ANY)
