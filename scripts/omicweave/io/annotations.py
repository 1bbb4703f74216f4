"""Labels, clinical variables and survival: what scores a result, and never shapes it."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.annotation_files import annotation_file, open_annotation
from omicweave.io.containers.h5ad import read_obs
from omicweave.io.files import ANNOTATIONS, format_of
from omicweave.io.guess.endpoints import Reading
from omicweave.io.guess.header import find_column, names_ids
from omicweave.io.guess.missing_codes import missing_codes
from omicweave.io.options import InputFile
from omicweave.io.patients import (
    by_sample,
    further_samples,
    patient_column,
    patients_of,
    read_patients,
    samples_file,
)
from omicweave.io.survival import chosen_end_point, refuse_mixed_pair, title_of, to_survival, unit_of
from omicweave.io.tables.columns import typed_columns
from omicweave.io.tables.numbers import is_number
from omicweave.ledger import Ledger
from omicweave.views.align import align_annotation
from omicweave.views.checks import MOST_CODES, is_name_column
from omicweave.views.ids import match_ids
from omicweave.views.kinds import as_view

Setting = str | Path | Mapping[str, Any]
"""A path, or a mapping of ``path`` and options."""
IDENTIFIERS = "it holds identifiers"
"""The ledger's reason for a column with another value for each sample."""
_OWN_OPTIONS = ("samples", "variables", "time", "event", "name", "unit")


@dataclass(frozen=True)
class Annotation:
    """The labels, clinical data or one end point of a study."""

    file: InputFile
    table: pd.DataFrame
    patients: pd.DataFrame | None = None
    """Whose each sample is, if a file says."""
    end_point: str = ""
    """Its name, if it is one."""
    unit: str = ""

    @classmethod
    def read(cls, role: str, setting: Setting, ledger: Ledger | None = None) -> "Annotation":
        """Read the file of one of `ANNOTATIONS`, by sample if the setting has ``samples``."""
        options: dict[str, Any] = dict(setting) if isinstance(setting, Mapping) else {"path": setting}
        samples, variables, time, event, name, unit = (options.pop(key, None) for key in _OWN_OPTIONS)
        file = annotation_file(role, options, ledger)
        if is_end_point := role.startswith("survival"):
            table, patients, (times, event) = _survival(file, time, event)
            name, unit = name or title_of(times, event), unit or unit_of(times)
        else:
            table, patients = _variables(file, variables, as_text=role == "labels"), None
        if samples:
            of_samples = samples_file(samples, ledger)
            table = by_sample(table, patients := read_patients(of_samples), file, of_samples)
            if role == "clinical" and not variables:
                own = _variables(of_samples, None, as_text=False)
                own = own.drop(columns=patient_column(own.columns))
                table = own.join(table.drop(columns=own.columns, errors="ignore"))
        if not is_end_point:
            table = _classes(file, table) if role == "labels" else _without_names(file, table)
        return cls(file, table, patients, name or "", unit or "")

    def aligned(self, ids: pd.Index, match: str = "exact") -> "Annotation":
        """The annotation in the order of a study's entities."""
        name, patients = self.file.name, self.patients
        if patients is not None:
            patients = match_ids(patients, name=name, match=match, ledger=Ledger())
        ours = () if patients is None else patients["patient"].reindex(ids).dropna()
        table = align_annotation(
            self.table, ids, name=name, match=match, patients=ours, ledger=self.file.ledger
        )
        return replace(self, table=table.dropna(how="all"), patients=patients)

    def once_per_patient(self) -> pd.DataFrame:
        """The table, with what belongs to a patient left to one of the patient's samples."""
        table, patients = self.table, patients_of(self.table.index, self.patients)
        if self.file.name == "labels" or patients.is_unique:
            return table
        further = further_samples(patients, self.file.name, self.file.ledger)
        if self.end_point:
            return table.drop(further)
        table = table.copy()
        table.loc[further, table.groupby(patients).nunique(dropna=False).max() == 1] = np.nan
        return table


def annotation_settings(study: Mapping[str, Any], role: str) -> list[dict[str, Any]]:
    """The ``path`` and options of each file that a study gives in a role. Only survival may have several."""
    given = study.get(role, [])
    listed = given if isinstance(given, list) else [given]
    return [dict(own) if isinstance(own, Mapping) else {"path": own} for own in listed]


def annotation_paths(study: Mapping[str, Any]) -> list[str]:
    """The files of a study's labels, clinical variables and survival, with their tables of samples."""
    settings = [own for role in ANNOTATIONS for own in annotation_settings(study, role)]
    return [own[key] for own in settings for key in ("path", "samples") if key in own]


def read_annotations(settings: Mapping[str, Any], ledger: Ledger) -> dict[str, Annotation]:
    """Those of labels, clinical and survival that a study's settings name; then ``survival_2`` and so on."""
    read: dict[str, Annotation] = {}
    for role in ANNOTATIONS:
        for number, setting in enumerate(annotation_settings(settings, role), 1):
            key = numbered(role, number)
            own, taken = (
                Annotation.read(key, setting, ledger),
                {own.end_point for own in read.values()} - {""},
            )
            if own.end_point in taken and "name" not in setting and "event" in setting:
                own = replace(own, end_point=setting["event"])
            if own.end_point in taken:
                raise InputError(
                    f"Under survival, two end points are called {own.end_point!r}, one from {own.file}. "
                    "Give each its own name, as in {name: relapse, path: ..., time: ..., event: ...}."
                )
            read[key] = own
    return read


def numbered(stem: str, number: int) -> str:
    """The name of a file or figure for the end point at this place, counted from 1."""
    return stem if number == 1 else f"{stem}_{number}"


def read_clinical(path: str | Path, *, ledger: Ledger | None = None, **options: Any) -> pd.DataFrame:
    """Variables to test against clusters, as float and categorical columns indexed by ID."""
    return Annotation.read("clinical", {"path": path, **options}, ledger).table


def read_survival(
    path: str | Path,
    *,
    time: str | Sequence[str] | None = None,
    event: str | None = None,
    among: Iterable[str] | None = None,
    ledger: Ledger | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Survival as ``time`` and ``event`` (1 if it happened, 0 if censored), for one sample of each patient.

    Parameters
    ----------
    time, event
        The columns, if their names do not tell. Of two times, the second is that of the censored.
    among
        The samples to choose from, such as those that have a cluster.
    **options
        ``samples``, ``format`` and the others of docs/inputs.md.

    Examples
    --------
    >>> import omicweave as ow
    >>> from pathlib import Path
    >>> _ = Path("follow_up.csv").write_text("id,weeks_seen,gone\\na,12,yes\\nb,30,no\\n")
    >>> ow.read_survival("follow_up.csv", time="weeks_seen", event="gone").to_dict("list")
    {'time': [12.0, 30.0], 'event': [1, 0]}
    """
    read = Annotation.read("survival", {"path": path, "time": time, "event": event, **options}, ledger)
    return (read if among is None else read.aligned(pd.Index(among))).once_per_patient()


def _survival(
    file: InputFile, time: str | Sequence[str] | None, event: str | None
) -> tuple[pd.DataFrame, pd.DataFrame | None, Reading]:
    """The times and events, the patients if the file has them beside its samples, and the columns read."""
    if (time is None) != (event is None):
        raise InputError(f"For {file}, give both time and event, or neither.")
    grid = open_annotation(file)
    if time is None or event is None:
        time, event = chosen_end_point(grid)
        if grid.columns.tolist() != ["time", "event"]:
            used = [f"{' or '.join(time)} and {event}"]
            file.note("columns", used, "they are the time and the event", action="used")
    reading = (time,) if isinstance(time, str) else tuple(time), event
    refuse_mixed_pair(grid, *reading)
    return to_survival(grid, *reading), read_patients(file) if patient_column(grid.columns) else None, reading


def _variables(file: InputFile, wanted: Sequence[str] | None, as_text: bool) -> pd.DataFrame:
    """The file's columns, or the `wanted` ones, as numbers and categories."""

    def chosen(names: pd.Index) -> np.ndarray:
        places = [find_column(list(names), name, file, "variables") for name in wanted or ()]
        return np.isin(np.arange(len(names)), places) | (not wanted)

    if format_of(file.path) in ("h5ad", "h5mu"):
        obs = read_obs(file.path)
        return pd.DataFrame(as_view(file.name, obs.loc[:, chosen(obs.columns)]))
    grid = open_annotation(file, as_text=as_text)
    grid = grid.with_columns(chosen(grid.columns))
    rows, columns = np.nonzero(infinite := np.isinf(grid.numbers))
    file.note("value", grid.rows[rows] + ": " + grid.columns[columns], "it is infinite")
    categorical = tuple(name for name in grid.categorical if name in grid.columns)
    grid = replace(grid, numbers=np.where(infinite, np.nan, grid.numbers), categorical=categorical)
    table = typed_columns(grid, grid.columns if as_text else (), codes=True)
    for variable, column in table.select_dtypes("category").items():
        table[variable] = _one_spelling(column, file)
    return table


def _one_spelling(column: pd.Series, file: InputFile) -> pd.Series:
    """Classes that differ only in how they were typed (LumA, LUMA) take their commonest spelling."""
    usual: dict[str, str] = {}
    changes = {}
    for level in column.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        key = " ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())
        # Case tells short codes apart, such as the genotypes Aa and AA.
        if len(key) > 2 and usual.setdefault(key, level) != level:
            changes[level] = usual[key]
            file.note("class", [level], f"another spelling of {usual[key]}", action="merged")
    return column.astype(object).replace(changes).astype("category") if changes else column


def _classes(file: InputFile, table: pd.DataFrame) -> pd.DataFrame:
    labels = {}
    for name, column in table.items():
        column = column.astype(object).map(lambda label: str(label).removesuffix(".0"), na_action="ignore")
        if fault := _not_classes(column.dropna(), alone=table.shape[1] == 1):
            file.note("column", [name], fault)
        else:
            labels[name] = column.astype("category")
    if not labels:
        raise InputError(
            f"{file} has no column of classes among {some(table.columns)}. Labels need a column of IDs and "
            "one of classes, with at least two classes of several samples each."
        )
    return pd.DataFrame(labels)


def _not_classes(column: pd.Series, alone: bool) -> str | None:
    """Why a column is no labelling, if it is none."""
    levels = column.unique()
    if len(levels) < 2:
        return "it has fewer than two classes"
    if is_name_column(column) or (not alone and len(levels) > max(MOST_CODES, len(column) / 2)):
        return "most of its values are unique"
    if not alone and len(levels) > MOST_CODES and all(map(is_number, levels)):
        return "it holds measurements, not classes"
    return None


def _without_names(file: InputFile, table: pd.DataFrame) -> pd.DataFrame:
    """The clinical table, less its empty columns and those of IDs."""
    empty = table.columns[table.isna().all()]
    names = [
        name
        for name, column in table.items()
        if is_name_column(column) and (column.dtype == "category" or names_ids(name))
    ]
    if (patients := patient_column(table.columns)) and table[patients].nunique() > len(table) / 2:
        names = list({*names, patients})
    file.note("column", empty, "it has no values")
    file.note("column", names, IDENTIFIERS)
    for name, column in table.select_dtypes("number").items():
        for code in missing_codes(column):
            reason = f"its {code} may be a code for missing; if so, list it under missing_values"
            file.note("column", [name], reason, action="kept")
    return table.drop(columns=[*empty, *names])
