"""Clinical variables as the covariates of a Cox model."""

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.evaluate.clinical import end_points_among
from omicweave.evaluate.variables import as_variables, is_ordered, main_stages
from omicweave.io.guess.missing_codes import refuse_missing_codes
from omicweave.views.checks import MOST_CODES

FEW = 5
"""A level with fewer samples or events is thin."""
_MOST_LEVELS = 50


def as_covariates(table: pd.DataFrame, *end_points: pd.DataFrame) -> pd.DataFrame:
    """Each column as finite numbers or as categories, by ID. One that cannot be a covariate is refused."""
    table = as_variables(table, "The table of covariates")
    if not table.columns.is_unique:
        raise InputError(f"adjust has {some(table.columns[table.columns.duplicated()])} twice. Keep one.")
    refuse_end_points(end_points_among(table, *end_points))
    for _, column in table.items():
        _check(column)
    return table


def refuse_end_points(names: list[str]) -> None:
    """Refuse these covariates, if there are any, for being outcomes."""
    if names:
        raise InputError(
            f"adjust names {some(names)}, which is the time or the event of an end point. Adjust only for "
            "what is known when follow-up starts, such as age and stage; if this is, rename its column."
        )


def _check(column: pd.Series) -> None:
    if column.dtype == "category":
        known = column.cat.categories.to_series()
        numbers = pd.to_numeric(known, errors="coerce")
        if numbers.nunique() > MOST_CODES and numbers.isna().any():
            raise InputError(
                f"adjust names {column.name!r}, which has {some(known[numbers.isna()])} among its numbers. "
                "Write a number or NA there."
            )
        if len(known) > _MOST_LEVELS:
            raise InputError(
                f"adjust names {column.name!r}, which has {len(known):,} categories, such as "
                f"{some(known, 3)}. Merge them into at most {_MOST_LEVELS}, or leave it out."
            )
    if column.dtype != "category" or is_ordered(column):
        refuse_missing_codes(column, f"adjust names {column.name!r}, which", "clinical")
    if column.nunique() < 2:
        raise InputError(
            f"adjust names {column.name!r}, which has fewer than two known values among the samples. "
            "Leave it out."
        )


def merged_levels(column: pd.Series, event: pd.Series) -> tuple[pd.Series, list[str]]:
    """A category in levels that a model can bear, and what was done to it."""
    column, done = column.cat.remove_unused_categories(), []
    is_thin = event.groupby(column, observed=True).sum().min() < FEW
    if is_thin and (stages := main_stages(column)).nunique() < column.nunique():
        column, done = stages, ["sub-stages merged into their stages"]
    sizes = column.value_counts()
    if 1 < len(rare := sizes.index[sizes < FEW]) < len(sizes) and not is_ordered(column):  # I is not like IV
        pool = f"{len(rare)} rare levels"
        column = column.cat.add_categories(pool).mask(column.isin(rare), pool).cat.remove_unused_categories()
        done.append(f"{len(rare)} levels of fewer than {FEW} pooled")
    return column, done
