"""A cohort's labels, clinical variables and survival, as the stages after alignment find them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from omicweave.errors import InputError, located, some
from omicweave.evaluate.clinical import end_points_among
from omicweave.evaluate.covariates import as_covariates, refuse_end_points
from omicweave.io.annotations import Annotation, numbered
from omicweave.io.archive import save_views
from omicweave.io.guess.header import find_column
from omicweave.io.patients import patients_of
from omicweave.io.results import read_table, write_table
from omicweave.views.column_names import fold
from omicweave.views.factors import Factors, batch_factors

# Always checked, since probes and segments of X and Y are not known by their names, and would split by sex.
_SEX = re.compile("(?:demographic)?(?:sex(?:atbirth)?|gender)(?:demographic)?")

FURTHER_SAMPLES = "further_samples.tsv"
"""The samples after each patient's first in the clinical table, if there are any."""


class EndPoint(NamedTuple):
    """One end point of a study."""

    name: str
    unit: str
    """Empty if it is not known."""
    table: pd.DataFrame
    """``time`` and ``event`` by ID."""


def write_annotations(
    annotations: Mapping[str, Annotation], settings: Mapping[str, Any], ids: pd.Index, prepared: Path
) -> Factors:
    """Write what `read_annotations` gave for these entities, and return the factors that ``batch`` names."""
    factors: Factors = {}
    tables = {}
    for role, annotation in annotations.items():
        own = annotation.aligned(ids, settings["match"])
        tables[role] = own.once_per_patient()
        if role == "clinical":  # text would lose which numbers are categories
            save_views({role: tables[role]}, prepared / "clinical.npz")
            if (is_further := patients_of(own.table.index, own.patients).duplicated()).any():
                write_table(pd.DataFrame({"id": is_further.index[is_further]}), prepared / FURTHER_SAMPLES)
            factors = batch_factors(_batch_columns(own, settings.get("batch", [])).reindex(ids))
        else:
            write_table(tables[role], prepared / f"{role}.tsv", exact=True)
    if end_points := {role: own for role, own in annotations.items() if own.end_point}:
        rows = [(own.end_point, own.unit) for own in end_points.values()]
        write_table(pd.DataFrame(rows, columns=["end_point", "unit"]), prepared / "end_points.tsv")
    if names := settings.get("adjust"):
        with located(annotations["clinical"].file):
            covariates = covariate_columns(tables["clinical"], names)
            outcomes = end_points_among(tables["clinical"], *(tables[role] for role in end_points))
            refuse_end_points([name for name in covariates if name in outcomes])
            as_covariates(covariates)
    return factors


def load_end_points(prepared: Path) -> list[EndPoint]:
    """The end points that `write_annotations` wrote, if any. The first leads."""
    if not (prepared / "survival.tsv").exists():
        return []
    path = prepared / "end_points.tsv"  # earlier releases had one, without a name
    names = read_table(path, text=True).fillna("").to_numpy() if path.exists() else [("survival", "")]
    return [
        EndPoint(name, unit, read_table(prepared / f"{numbered('survival', number)}.tsv", index="id"))
        for number, (name, unit) in enumerate(names, 1)
    ]


def covariate_columns(clinical: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The columns that ``adjust`` names, in any letter case."""
    places = (find_column(list(clinical), name, "The clinical table", "adjust") for name in names)
    return clinical.iloc[:, list(dict.fromkeys(places))]


def _batch_columns(clinical: Annotation, names: list[str]) -> pd.DataFrame:
    """The columns that ``batch`` names, and sex."""
    if absent := [name for name in names if name not in clinical.table]:
        raise InputError(
            f"batch names {some(absent)}, but {clinical.file} has no such column that groups the "
            f"samples. Use any of {some(clinical.table.columns, 20)}."
        )
    return clinical.table[[name for name in clinical.table if name in names or _SEX.fullmatch(fold(name))]]
