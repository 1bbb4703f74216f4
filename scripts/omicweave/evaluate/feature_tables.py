"""The tables whose features describe the clusters: as numbers, and grouped by cluster."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.evaluate.permutation import labelled
from omicweave.ledger import Ledger
from omicweave.preprocess.blocks import row_blocks
from omicweave.preprocess.defaults import normalised
from omicweave.preprocess.moderated_t import Moments, group_moments
from omicweave.preprocess.recipe import Recipe
from omicweave.views.cells import named_views
from omicweave.views.encoding import CONSTANT, Encoding, is_categorical
from omicweave.views.kinds import Table, View, as_view, stated_transform
from omicweave.views.order import as_ids, natural
from omicweave.views.sparse_table import SparseTable


def measured_tables(views: Mapping[str, View], *, categories: bool = True) -> dict[str, Table]:
    """The views that are tables, with raw values transformed as in a fusion and categories as indicators."""
    views, tables = named_views(views), {}
    for name in natural(views):
        if not isinstance(table := as_view(name, views[name], keep_sparse=True), Table):
            continue
        if not stated_transform(table):
            table = _transformed(name, table)
        if isinstance(table, pd.DataFrame):
            if not categories:
                table = table.loc[:, ~is_categorical(table)]
            table = _with_gaps(with_indicators(table))
        if table.shape[1]:
            tables[name] = table
    return tables


def _transformed(name: str, table: Table) -> Table:
    if isinstance(table, pd.DataFrame):
        return normalised(name, table)
    if is_binary(table):
        return table
    return Recipe.fit_with_features(table, name=name, ledger=Ledger())[2]  # genes, not axes


def with_indicators(table: pd.DataFrame) -> pd.DataFrame:
    """The numeric columns, then a column of 0 and 1 for each category."""
    categorical = is_categorical(table)
    if not categorical.any():
        return table
    categories = table.loc[:, categorical]
    encoding = Encoding.fit(categories, scale=False)
    indicators = {
        name: (categories[variable] == level).astype(np.float64).mask(categories[variable].isna())
        for name, variable, level in zip(encoding.names, encoding.variables, encoding.levels, strict=True)
    }
    return pd.concat([table.loc[:, ~categorical], pd.DataFrame(indicators, index=table.index)], axis=1)


def _with_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """Where gaps among 0 and 1 were filled with the mean, open them again: they are no calls."""
    values = table.to_numpy()
    if not values.size or not 0 <= np.fmin.reduce(values, None) <= np.fmax.reduce(values, None) == 1:
        return table
    is_call = (values == 0) | (values == 1)
    shares = values.sum(axis=0, where=is_call) / is_call.sum(axis=0).clip(1)
    return table if (~is_call & (np.abs(values - shares) > 1e-6)).any() else table.where(is_call)


def is_binary(table: Table) -> bool:
    """Whether a table of numbers holds only 0, 1 and gaps."""
    values = table.values.data if isinstance(table, SparseTable) else table.to_numpy()
    return all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in (values[:1], values))


@dataclass(frozen=True)
class Grouped:
    """A table of numbers, and the cluster of each row."""

    view: str
    table: Table
    codes: np.ndarray
    """Each row's place in `clusters`, or -1."""
    clusters: pd.Index

    @cached_property
    def moments(self) -> Moments:
        """Of each cluster."""
        return moments_of(self.table, self.codes)

    @cached_property
    def varies(self) -> np.ndarray:
        """Which features differ among the rows that have a cluster."""
        counts, means, squares = pooled(self.moments)
        return np.sqrt(squares / counts.clip(1)) > CONSTANT * np.abs(means)


def grouped(tables: Mapping[str, Table], clusters: pd.Series) -> Iterator[Grouped]:
    """Those of the `measured_tables` in which clusters can be compared."""
    require_shared(tables, as_ids(clusters.index, "The clustering"), "clustering")
    for name, table in tables.items():
        own = labelled(clusters, table.index)
        codes, names = pd.factorize(own, sort=True)
        if 2 <= len(names) < len(own):
            yield Grouped(name, table, np.append(codes, -1)[own.index.get_indexer(table.index)], names)


def require_shared(tables: Mapping[str, Table], ids: pd.Index, what: str) -> None:
    """Refuse IDs that no table has, which would give an empty result."""
    if tables and not any(table.index.isin(ids).any() for table in tables.values()):
        name, table = next(iter(tables.items()))
        raise InputError(
            f"The {what} has IDs such as {some(ids[:3])}, and view {name!r} such as {some(table.index[:3])}. "
            "Index both by the same IDs, with the samples in rows."
        )


def rows_of(table: Table, rows: np.ndarray) -> np.ndarray:
    """Some rows of a table of numbers, written out."""
    return table.take(rows).to_array() if isinstance(table, SparseTable) else table.to_numpy()[rows]


def moments_of(table: Table, codes: np.ndarray) -> Moments:
    """Those of each group of a table of numbers, less the batches that a sparse one still holds."""
    counts, means, squares = group_moments(table.values, codes)
    if isinstance(table, SparseTable) and table.removed:
        effects = table.removed.effects.astype(np.float64)
        for code in range(len(counts)):
            own = table.removed.basis[rows := np.flatnonzero(codes == code)].astype(np.float64)
            own -= (centre := own.mean(axis=0))
            means[code] -= centre @ effects
            products = sum(own[part].T @ block for part, block in row_blocks(table.values, rows))
            squares[code] += ((own.T @ own @ effects - 2 * products) * effects).sum(axis=0)
    return counts, means, squares.clip(0)


def pooled(moments: Moments, groups: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The count, mean and sum of squares of some groups taken as one."""
    counts, means, squares = (part[groups] for part in moments)
    centres = (counts * means).sum(axis=0) / counts.sum(axis=0).clip(1)
    return np.array([counts.sum(axis=0), centres, (squares + counts * (means - centres) ** 2).sum(axis=0)])


def stacked(parts: Iterable[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """These columns of all the parts, of which there may be none."""
    filled = [part[list(columns)] for part in parts if len(part)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)
