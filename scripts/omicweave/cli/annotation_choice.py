"""Which files give a study's labels, clinical data and survival, and by which settings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from omicweave.cli.entry import Entry
from omicweave.errors import InputError
from omicweave.io.annotation_files import open_annotation
from omicweave.io.annotations import Annotation
from omicweave.io.files import ANNOTATIONS
from omicweave.io.guess.endpoints import Reading
from omicweave.io.guess.roles import precedence
from omicweave.io.patients import patient_column, read_patients, samples_file
from omicweave.io.survival import chosen_end_point, end_points, title_of, unit_of
from omicweave.io.tables.grid import Grid


class Choice(NamedTuple):
    """A file in a role: used if it has a `table`, a question if it has a `fault`, and otherwise spare."""

    role: str
    entry: Entry
    setting: dict[str, Any]
    table: pd.DataFrame | None = None
    fault: str = ""
    further: tuple[dict[str, Any], ...] = ()
    """The settings of the file's other end points."""


def find_ids(entries: list[Entry], ids: pd.Index) -> None:
    """Point each table of annotations whose first IDs name none of the entities to a column that does."""
    for entry in entries:
        if entry.grid and not entry.is_view and not entry.reason and not entry.ids.isin(ids).any():
            named = entry.grid.words[entry.grid.words["text"].isin(ids)].groupby("column")["text"].nunique()
            if len(named) and named.max() > len(entry.ids) / 2:
                stated = {"id_column": entry.grid.columns[named.idxmax()]}
                with suppress(InputError):
                    entry.grid = open_annotation(replace(entry, options=entry.options | stated).file())
                    entry.ids = entry.grid.rows
                    entry.roles = {role: options | stated for role, options in entry.roles.items()}


def join_patients(entries: list[Entry], ids: pd.Index) -> None:
    """Give each table of patients the table that tells whose the samples `ids` are."""
    tables = {entry: entry.grid for entry in entries if entry.grid and not entry.reason}
    for entry, grid in tables.items():
        if patient_column(grid.columns) and entry.ids.isin(ids).any() and not entry.options:
            with suppress(InputError):
                patients = read_patients(samples_file(str(entry.path), None))["patient"]
                for other in tables.keys() - {entry}:
                    if not other.samples and other.ids.isin(patients).mean() > 0.5:
                        other.samples = entry


def choose_annotations(entries: list[Entry], ids: pd.Index, match: str) -> Iterator[Choice]:
    """For each role, the files that might serve, of which the first that fits the entities `ids` does."""
    for role in ANNOTATIONS:
        used = None
        fitting = [entry for entry in entries if role in entry.roles and not entry.reason]
        for entry in sorted(
            fitting,
            key=lambda own: (own.is_view, not own.samples, precedence(role, own.grid) if own.grid else ()),
        ):
            setting = {"path": str(entry.path), **(entry.options if entry.grid else {}), **entry.roles[role]}
            setting |= {"samples": str(entry.samples.path)} if entry.samples else {}
            if used is None:
                yield (choice := _tried(Choice(role, entry, setting), ids, match))
                used = None if choice.fault else entry
            elif not entry.is_view and entry is not used.samples:
                yield Choice(role, entry, setting)


def _tried(choice: Choice, ids: pd.Index, match: str) -> Choice:
    def table(setting: dict[str, Any]) -> pd.DataFrame:
        read = Annotation.read(choice.role, setting)
        return (read.aligned(ids, match) if len(ids) else read).table

    further = []
    try:
        if choice.role == "survival" and choice.entry.grid:
            first, *others = map(_columns, _end_points(choice.entry.grid))
            choice.setting.update(first)
            for columns in others:
                with suppress(InputError):  # portals list end points that a cohort has hardly recorded
                    if table(choice.setting | columns)["event"].any():
                        further.append(choice.setting | columns)
        return choice._replace(table=table(choice.setting), further=tuple(further))
    except InputError as error:
        return choice._replace(fault=str(error))


def _end_points(grid: Grid) -> list[Reading]:
    """One reading of each end point, with overall survival first."""
    others = end_points(grid, overall=False)
    first = [chosen_end_point(grid)] if end_points(grid, overall=True) or not others else []
    by_title: dict[str, Reading] = {}
    for reading in (*first, *others):
        by_title.setdefault(title_of(*reading), reading)
    return list(by_title.values())


def _columns(reading: Reading) -> dict[str, Any]:
    times, event = reading
    columns = {"time": list(times) if len(times) > 1 else times[0], "event": event}
    told = {"name": title_of(times, event), "unit": unit_of(times)}
    return columns | {key: value for key, value in told.items() if value not in ("", "survival")}
