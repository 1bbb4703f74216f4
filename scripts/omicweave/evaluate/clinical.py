"""Tests of clusters against clinical variables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from omicweave.evaluate.permutation import (
    AMPLE,
    PERMUTATIONS,
    is_at_floor,
    labelled,
    p_value_of_draws,
    permutation_p_value,
    sums_by_code,
    with_adjusted,
)
from omicweave.evaluate.variables import as_variables, is_ordered
from omicweave.io.guess.endpoints import end_point_columns
from omicweave.views.order import as_ids, natural

COLUMNS = ["variable", "kind", "test", "samples", "statistic", "effect", "p_value"]
END_POINT = "survival end point"
"""The ``kind`` of a time to an event, or its flag: censoring makes an ordinary test of either misleading."""


@dataclass(frozen=True)
class _Test:
    name: str
    statistic: float
    by_permutation: Callable[[int, int], float]
    """The p-value, given the number of permutations and a seed."""
    freedom: int
    ceiling: float
    """The largest statistic possible."""
    least_expected: float


def clinical_tests(
    clinical: pd.DataFrame,
    clusters: pd.Series,
    *,
    survival: pd.DataFrame | Sequence[pd.DataFrame] | None = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> pd.DataFrame:
    """Test each column, on the samples that have both a value and a cluster.

    Amounts and ordered levels (stages, grades, ordered categoricals) get the Kruskal-Wallis test. Other
    categories, and a few recurring whole numbers, get Pearson's chi-squared test. P-values come from
    shuffling, unless every cell is amply filled. Survival end points are known by their names, or by
    repeating the ``time`` and ``event`` of `survival`, which may be a list of several.

    Returns
    -------
    `COLUMNS` and ``adjusted_p_value`` (Benjamini-Hochberg), by rising p-value. The effect is the root
    of the statistic over its largest possible value: Cramér's V, or the correlation ratio of ranks.
    An end point, or a column with one value or with as many categories as samples, is "not tested".
    ``p_value_is_bound`` and ``adjusted_p_value_is_bound`` mark the values that more shuffles might lower.

    Examples
    --------
    >>> import pandas as pd
    >>> clinical = pd.DataFrame({"age": [41, 45, 48, 70, 72, 77], "sex": list("FMFMFM")})
    >>> clinical_tests(clinical, pd.Series([1, 1, 1, 2, 2, 2]))["variable"].tolist()
    ['age', 'sex']
    """
    clinical = clinical.set_axis(as_ids(clinical.index, "The clinical table")).rename(columns=str)
    own = labelled(clusters, clinical.index)
    table = clinical.loc[own.index]
    end_points = end_points_among(
        table, *([survival] if isinstance(survival, pd.DataFrame) else survival or ())
    )
    variables = as_variables(clinical, "The clinical table").loc[own.index]
    rows = [
        _untested(table[variable], END_POINT)
        if variable in end_points
        else _row(variables[variable], own, permutations, seed)
        for variable in natural(table.columns)
    ]
    return with_adjusted(pd.DataFrame(rows, columns=[*COLUMNS, "p_value_is_bound"])).sort_values(
        ["p_value", "effect"], ascending=[True, False], kind="stable", ignore_index=True
    )


def end_points_among(table: pd.DataFrame, *survivals: pd.DataFrame) -> list[str]:
    """The columns that are a time to an event or its flag, by their names or by repeating a survival's."""
    found = {*end_point_columns(list(table)), *(name for own in survivals for name in _repeats(table, own))}
    return [name for name in table if name in found]


def _repeats(table: pd.DataFrame, survival: pd.DataFrame) -> list[str]:
    """The columns that are the time of `survival` and, if there is one, those that are its event."""
    survival = survival.set_axis(as_ids(survival.index, "The survival table")).dropna(
        subset=["time", "event"]
    )
    survival, table = survival.align(table, join="inner", axis=0)
    time = survival["time"].to_numpy()

    def is_time(column: pd.Series) -> bool:
        return all(  # most columns already differ in their first rows
            np.allclose(pd.to_numeric(column.iloc[:rows].astype(object), errors="coerce"), time[:rows])
            for rows in (5, None)
        )

    def is_event(column: pd.Series) -> bool:
        return np.array_equal(pd.factorize(column)[0], pd.factorize(survival["event"])[0])

    times = [name for name in table if len(table) and is_time(table[name])]
    return [*times, *(name for name in table if times and is_event(table[name]))]


def _untested(column: pd.Series, kind: str) -> tuple[object, ...]:
    return column.name, kind, "not tested", column.count(), np.nan, np.nan, np.nan, False


def _row(column: pd.Series, clusters: pd.Series, permutations: int, seed: int) -> tuple[object, ...]:
    from scipy.special import chdtrc

    known = column.notna().to_numpy()
    values, codes = column[known], pd.factorize(clusters[known])[0]
    sizes, distinct = np.bincount(codes), values.nunique()
    kind = "ordered" if is_ordered(values) else "categorical" if values.dtype == "category" else "numeric"
    if len(sizes) < 2 or distinct < 2 or (distinct == len(values) and kind == "categorical"):
        return _untested(column, kind)
    values = values.cat.codes if kind == "ordered" else values
    test = (_chi_squared if kind == "categorical" else _kruskal_wallis)(values, codes, sizes)
    statistic = max(float(test.statistic), 0.0)
    if test.least_expected >= AMPLE:
        name, p_value, is_bound = test.name, float(chdtrc(test.freedom, statistic)), False
    else:
        name = f"{test.name}, by permutation"
        p_value = test.by_permutation(permutations, seed)
        is_bound = is_at_floor(p_value, permutations)
    effect = (statistic / test.ceiling) ** 0.5
    return column.name, kind, name, len(values), statistic, effect, p_value, is_bound


def _kruskal_wallis(values: pd.Series, codes: np.ndarray, sizes: np.ndarray) -> _Test:
    ranks = values.rank().to_numpy(dtype=np.float64) - (len(values) + 1) / 2
    ranks /= ranks.std(ddof=1)

    def statistics(codes: np.ndarray) -> np.ndarray:
        return sums_by_code(codes, len(sizes), ranks) ** 2 @ (1 / sizes)

    untied = 1 - values.value_counts().max() / len(values)
    shuffling = partial(permutation_p_value, statistics, codes)
    return _Test(
        "Kruskal-Wallis",
        statistics(codes[None])[0],
        shuffling,
        len(sizes) - 1,
        len(values) - 1,
        sizes.min() * untied,
    )


def _chi_squared(values: pd.Series, codes: np.ndarray, sizes: np.ndarray) -> _Test:
    levels = pd.factorize(values)[0]
    totals = np.bincount(levels)
    expected = np.outer(sizes, totals).ravel() / len(values)

    def statistics(tables: np.ndarray) -> np.ndarray:
        return (tables - expected) ** 2 @ (1 / expected)

    def draws(random: np.random.Generator, count: int) -> np.ndarray:
        return statistics(_shuffled_tables(sizes, totals, random, count).reshape(count, -1))

    observed = statistics(np.bincount(codes * len(totals) + levels, minlength=len(expected))[None])[0]
    shuffling = partial(p_value_of_draws, observed, draws, len(expected))
    rows, columns = len(sizes) - 1, len(totals) - 1
    return _Test(
        "chi-squared", observed, shuffling, rows * columns, len(values) * min(rows, columns), expected.min()
    )


def _shuffled_tables(
    sizes: np.ndarray, totals: np.ndarray, random: np.random.Generator, count: int
) -> np.ndarray:
    """The tables that shuffles would give, drawn cell by cell, however many the samples."""
    tables = np.empty((count, len(sizes), len(totals)), dtype=np.int64)
    unplaced = np.tile(totals, (count, 1))
    for row, size in enumerate(sizes[:-1]):
        wanted, later = np.full(count, size), unplaced.sum(axis=1)
        for column in range(len(totals) - 1):
            later -= unplaced[:, column]
            tables[:, row, column] = random.hypergeometric(unplaced[:, column], later, wanted)
            wanted -= tables[:, row, column]
        tables[:, row, -1] = wanted
        unplaced -= tables[:, row]
    tables[:, -1] = unplaced
    return tables
