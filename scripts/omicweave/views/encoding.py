"""A table of numbers and categories as points in space."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# A column is constant if it varies by less than this share of its mean, which rounding alone can cause.
CONSTANT = 1e-12


def is_categorical(table: pd.DataFrame) -> np.ndarray:
    """Which columns hold categories."""
    return np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in table.dtypes.tolist()], dtype=bool)


def numbers_of(table: pd.DataFrame) -> np.ndarray:
    """The numeric columns, without a copy if there are no others."""
    categorical = is_categorical(table)
    numeric = table.loc[:, ~categorical] if categorical.any() else table
    return numeric.to_numpy(dtype=None if numeric.shape[1] else float)


def as_text(value: object) -> str:
    """A category as text, whether or not it was read as a number: 1.0 reads "1"."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Encoding:
    """The centres and scales of a table's columns, which can be applied to new rows.

    Numbers are centred and, if asked, divided by their standard deviation (divisor n). A category
    becomes an indicator over the square root of its frequency, as in multiple correspondence
    analysis; beside categories, numbers are always scaled. Gaps and constant columns give zeros.
    """

    numeric: np.ndarray
    """The names of the numeric columns, which come first."""
    variables: np.ndarray
    """The column of each indicator."""
    levels: np.ndarray
    """The category of each indicator."""
    centres: np.ndarray
    factors: np.ndarray

    @classmethod
    def fit(cls, table: pd.DataFrame, *, scale: bool) -> "Encoding":
        """Learn the encoding of a table."""
        return cls.fit_and_apply(table, scale=scale)[0]

    @classmethod
    def fit_and_apply(cls, table: pd.DataFrame, *, scale: bool) -> tuple["Encoding", np.ndarray]:
        """The encoding of a table, and its rows as points."""
        categorical = is_categorical(table)
        pairs = [
            (name, level)
            for name in table.columns[categorical]
            for level in sorted(table[name].dropna().unique())
        ]
        variables, levels = np.array(pairs, dtype=str).reshape(-1, 2).T
        numeric = table.columns[~categorical].to_numpy(dtype=str)
        values = _numbers(table, table.columns[~categorical], variables, levels)
        gaps = np.isnan(values)
        present = np.maximum(len(values) - (gaps.sum(axis=0) if gaps.any() else 0), 1)
        values[gaps] = 0
        centres = values.sum(axis=0) / present
        values -= centres
        values[gaps] = 0
        spreads = np.sqrt(np.einsum("ij,ij->j", values, values) / present)
        divisors = spreads.copy() if scale or len(levels) else np.ones_like(spreads)
        divisors[len(numeric) :] = np.sqrt(centres[len(numeric) :])
        varies = spreads > CONSTANT * np.abs(centres)
        factors = np.divide(1, divisors, np.zeros_like(spreads), where=varies)
        values *= factors
        return cls(numeric, variables, levels, centres, factors), values

    @property
    def names(self) -> list[str]:
        """A name for each encoded column."""
        indicators = (
            f"{variable}={level}" for variable, level in zip(self.variables, self.levels, strict=True)
        )
        return [*map(str, self.numeric), *indicators]

    def apply(self, table: pd.DataFrame) -> np.ndarray:
        """The rows as points; columns are found by name."""
        values = _numbers(table, pd.Index(self.numeric), self.variables, self.levels)
        values -= self.centres
        values *= self.factors
        values[np.isnan(values)] = 0
        return values


def _numbers(table: pd.DataFrame, numeric: pd.Index, variables: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """A new array of the numeric columns and the indicators, with NaN for gaps."""
    numbers = table if table.columns.equals(numeric) else table[numeric]
    given = numbers.to_numpy()
    values = np.empty_like(given, float, shape=(len(table), len(numeric) + len(levels)))
    values[:, : len(numeric)] = given
    for place, (variable, level) in enumerate(zip(variables, levels, strict=True), start=len(numeric)):
        values[:, place] = np.where(table[variable].isna(), np.nan, table[variable] == level)
    return values
