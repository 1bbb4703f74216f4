"""Table 1 of a manuscript: the clinical variables, cluster by cluster."""

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.evaluate.clinical import END_POINT, clinical_tests
from omicweave.evaluate.variables import as_variables, main_stages
from omicweave.views.encoding import as_text
from omicweave.views.order import as_ids, natural

MEDIAN, MISSING = "median (IQR)", "missing"
QUANTILES = {"low": 0.05, "first_quartile": 0.25, "median": 0.5, "third_quartile": 0.75, "high": 0.95}
TESTS = ["p_value", "adjusted_p_value", "p_value_is_bound", "adjusted_p_value_is_bound"]
_VALUE_COLUMNS = ["variable", "level", "group", "samples", "share", *QUANTILES]
_MOST_LEVELS = 12


def table_one(
    clinical: pd.DataFrame, clusters: pd.Series, *, survival: pd.DataFrame | None = None, seed: int = 0
) -> pd.DataFrame:
    """Counts with shares, and medians with quartiles, as text: for all samples and for each cluster.

    The tables are matched by ID. Shares are of the known values. Past twelve levels, the rarest share a row.
    A variable's first row has the p-values of `clinical_tests`, and end points are left out as there.

    Examples
    --------
    >>> import omicweave as ow
    >>> import pandas as pd
    >>> clinical = pd.DataFrame({"age": [41, 45, 49, 71, 73, 79], "sex": list("FFMMMM")})
    >>> ow.table_one(clinical, pd.Series([1, 1, 1, 2, 2, 2])).iloc[:, :5]
      variable         level              all      cluster_1      cluster_2
    0  samples             n                6              3              3
    1      age  median (IQR)  60 (46 to 72.5)  45 (43 to 47)  73 (72 to 76)
    2      sex             F          2 (33%)        2 (67%)         0 (0%)
    3      sex             M          4 (67%)        1 (33%)       3 (100%)
    """
    tests = clinical_tests(clinical, clusters, survival=survival, seed=seed)
    if not tests["samples"].any():
        raise InputError(
            f"The clinical table has the IDs {some(clinical.index, 3)}, and no value for those of the "
            f"clusters, such as {some(clusters.index, 3)}. Index both by the same IDs."
        )
    return laid_out(summaries(clinical, clusters, tests), tests)


def summaries(clinical: pd.DataFrame, clusters: pd.Series, tests: pd.DataFrame) -> pd.DataFrame:
    """The numbers behind the table: a row for each variable, level and group, in the order of `clinical`."""
    clinical = as_variables(clinical, "The clinical table")
    own = clusters.set_axis(as_ids(clusters.index, "The clustering")).dropna().map(as_text)
    table = clinical.reindex(own.index).drop(columns=tests["variable"][tests["kind"] == END_POINT])
    table = table.dropna(axis=1, how="all")
    groups = {"all": np.ones(len(own), dtype=bool)}
    groups |= {f"cluster_{name}": (own == name).to_numpy() for name in natural(own.unique())}
    rows: list[tuple[object, ...]] = [("samples", "n", group, who.sum()) for group, who in groups.items()]
    for variable, column in table.items():
        known = column.notna().to_numpy()
        if column.dtype != "category" and not column.dropna().isin((0, 1)).all():
            values, shares = column.to_numpy(np.float64, na_value=np.nan), list(QUANTILES.values())
            for group, who in groups.items():
                quantiles = np.quantile(mine, shares) if len(mine := values[who & known]) else ()
                rows.append((variable, MEDIAN, group, len(mine), np.nan, *quantiles))
        else:
            for level, members in _levels(column).items():
                for group, who in groups.items():
                    count, total = (members & who).sum(), (known & who).sum()
                    rows.append((variable, level, group, count, count / total if total else np.nan))
        if not known.all():
            rows += [(variable, MISSING, group, (who & ~known).sum()) for group, who in groups.items()]
    return pd.DataFrame(rows).rename(columns=dict(enumerate(_VALUE_COLUMNS))).reindex(columns=_VALUE_COLUMNS)


def _levels(column: pd.Series) -> dict[str, np.ndarray]:
    """Who has each level."""
    column = main_stages(column) if column.nunique() > _MOST_LEVELS else column
    codes, values = pd.factorize(column, sort=True)
    names, sizes = pd.Series(map(as_text, values), dtype=object), np.bincount(codes + 1)[1:]
    names = names.replace(MISSING, f"“{MISSING}”")  # a category of this name is not the row of gaps
    ordered = list(names.unique())
    if len(ordered) > _MOST_LEVELS:
        totals = pd.Series(sizes).groupby(names).sum()[ordered]
        ordered = list(totals.index[totals.index.isin(totals.nlargest(_MOST_LEVELS - 1).index)])
        rest = f"{len(totals) - len(ordered):,} others"
        names, ordered = names.where(names.isin(ordered), rest), [*ordered, rest]
    return {name: np.append(names == name, False)[codes] for name in ordered}


def laid_out(values: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """The table of these `summaries` and `clinical_tests`."""
    groups = values["group"].unique()
    cells = np.reshape([_cell(row) for _, row in values.iterrows()], (-1, len(groups)))
    table = values.loc[values["group"] == "all", ["variable", "level"]].reset_index(drop=True)
    firsts = table["variable"].iloc[1:].drop_duplicates()
    table = table.join(pd.DataFrame(cells, columns=groups, dtype=object))
    return table.join(tests.set_index("variable").loc[firsts, TESTS].set_axis(firsts.index))


def _cell(row: pd.Series) -> str | None:
    if row["level"] == MEDIAN:
        median, first, third = map(_number, row[["median", "first_quartile", "third_quartile"]])
        return f"{median} ({first} to {third})" if row["samples"] else None
    if np.isnan(share := row["share"]):
        return f"{row['samples']:,}"
    percent = "<1" if 0 < share < 0.01 else ">99" if 0.99 < share < 1 else f"{100 * share + 1e-9:.0f}"
    return f"{row['samples']:,} ({percent}%)"


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value + 0:.3g}"
