"""Clinical variables as the covariates of a Cox model."""

import re

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.evaluate.clinical import end_points_among
from omicweave.io.annotation_files import NOT_KNOWN
from omicweave.views.checks import MOST_CODES
from omicweave.views.encoding import as_text
from omicweave.views.order import as_ids

FEW = 5
"""A level with fewer samples or events is thin."""
_MOST_LEVELS = 50
_UNKNOWN = re.compile(rf"\[.*\]|stage x|{'|'.join(NOT_KNOWN)}|", re.IGNORECASE)  # TCGA writes [Discrepancy]
_STAGING = re.compile(r"stag(?:e|ing)|figo|ajcc|tnm", re.IGNORECASE)
_SUB_STAGE = re.compile(r"^((?:stage[ _]?|[cp]?[TNM])?(?:IV|I{1,3}|[0-4])) ?[A-D]\d?$", re.IGNORECASE)


def as_covariates(table: pd.DataFrame, *end_points: pd.DataFrame) -> pd.DataFrame:
    """Each column as finite numbers or as text, by ID. One that cannot be a covariate is refused."""
    table = table.set_axis(as_ids(table.index, "The table of covariates")).rename(columns=str)
    if not table.columns.is_unique:
        raise InputError(f"adjust has {some(table.columns[table.columns.duplicated()])} twice. Keep one.")
    refuse_end_points(end_points_among(table, *end_points))
    return pd.DataFrame({name: _covariate(column) for name, column in table.items()}, table.index)


def refuse_end_points(names: list[str]) -> None:
    """Refuse these covariates, if there are any, for being outcomes."""
    if names:
        raise InputError(
            f"adjust names {some(names)}, which is the time or the event of an end point. Adjust only for "
            "what is known when follow-up starts, such as age and stage; if this is, rename its column."
        )


def _covariate(column: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(column):
        texts = {value: as_text(value).strip() for value in column.dropna().unique()}
        known = pd.Series({value: text for value, text in texts.items() if not _UNKNOWN.fullmatch(text)})
        numbers = pd.to_numeric(known, errors="coerce")
        if column.dtype != "category" and numbers.notna().all():
            known = numbers
        elif numbers.nunique() > MOST_CODES and numbers.isna().any():
            raise InputError(
                f"adjust names {column.name!r}, which has {some(known[numbers.isna()])} among its numbers. "
                "Write a number or NA there."
            )
        elif known.nunique() > _MOST_LEVELS:
            raise InputError(
                f"adjust names {column.name!r}, which has {known.nunique():,} categories, such as "
                f"{some(known, 3)}. Merge them into at most {_MOST_LEVELS}, or leave it out."
            )
        column = column.astype(object).map(known.to_dict())
    if pd.api.types.is_numeric_dtype(column):
        column = column.astype(np.float64).replace([np.inf, -np.inf], np.nan)
    if column.nunique() < 2:
        raise InputError(
            f"adjust names {column.name!r}, which has fewer than two known values among the samples. "
            "Leave it out."
        )
    return column


def merged_levels(column: pd.Series, event: pd.Series) -> tuple[pd.Series, list[str]]:
    """A category in levels that a model can bear, and what was done to it."""
    events, done = event.groupby(column).sum(), []
    if events.min() < FEW and _STAGING.search(" ".join([str(column.name), *events.index])):
        usual: dict[str, str] = {}
        stages = {level: _SUB_STAGE.sub(r"\1", level) for level in events.index}
        stages = {level: usual.setdefault(stage.casefold(), stage) for level, stage in stages.items()}
        if 1 < len(usual) < len(stages):
            column, done = column.map(stages), ["sub-stages merged into their stages"]
    sizes = column.value_counts()
    if 1 < len(rare := sizes.index[sizes < FEW]) < len(sizes):
        column = column.mask(column.isin(rare), f"{len(rare)} rare levels")
        done.append(f"{len(rare)} levels of fewer than {FEW} pooled")
    return column, done
