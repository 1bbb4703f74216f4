"""Every feature, set against the clusters and against the joint axes."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from omicweave.evaluate.feature_tables import (
    Grouped,
    grouped,
    measured_tables,
    moments_of,
    pooled,
    require_shared,
    stacked,
)
from omicweave.evaluate.fisher import fisher_p_values
from omicweave.preprocess.blocks import blocks, row_blocks
from omicweave.preprocess.moderated_t import moderated_t
from omicweave.preprocess.ranking import false_discovery_rates
from omicweave.views.encoding import CONSTANT
from omicweave.views.kinds import Table, View
from omicweave.views.order import as_ids
from omicweave.views.sparse_table import SparseTable

COLUMNS = ["view", "cluster", "feature", "mean", "mean_rest", "difference", "t", "p_value", "fdr"]
_FEWEST_TO_CORRELATE = 3


def against_rest(own: Grouped) -> Iterator[pd.DataFrame]:
    """For each cluster, limma's test of each column against all other rows; NaN where there is none."""
    for code in range(len(own.clusters)):
        is_own = np.arange(len(own.clusters)) == code
        counts, means, squares = np.stack([pooled(own.moments, is_own), pooled(own.moments, ~is_own)], axis=1)
        tested = own.varies & counts.all(axis=0) & (counts.sum(axis=0) > 2)
        t, p_values = np.full((2, len(tested)), np.nan)
        if tested.any():
            both = moderated_t((counts[:, tested], means[:, tested], squares[:, tested]))
            t[tested], p_values[tested] = both[0][0], both[2][0]
        # A mutation in two members of a small cluster has a huge t, and is no evidence.
        if (binary := tested & np.isclose(squares, counts * means * (1 - means), atol=0).all(axis=0)).any():
            p_values[binary] = fisher_p_values((counts * means)[:, binary], counts[:, binary])
        inside, rest = np.where(counts > 0, means, np.nan)
        yield pd.DataFrame(
            {"mean": inside, "mean_rest": rest, "difference": inside - rest, "t": t, "p_value": p_values}
        )


def feature_statistics(views: Mapping[str, View], clusters: pd.Series) -> pd.DataFrame:
    """Test every feature of every table, in each cluster against all other samples, by limma's moderated t.

    A category is tested as the indicator ``column=level``, and the p-value of a feature of 0 and 1 is that
    of Fisher's exact test. If the clusters came from these tables, p-values rank and do not confirm.

    Returns
    -------
    `COLUMNS`, by falling ``t`` within each view and cluster. ``fdr`` is within those, too.

    Examples
    --------
    >>> import omicweave as ow
    >>> mrna = pd.DataFrame({"ESR1": [9.5, 8, 9.5, 1, 2, 3], "ACTB": [5, 7, 6, 6, 5, 7]})
    >>> table = ow.feature_statistics({"mrna": mrna}, pd.Series([1, 1, 1, 2, 2, 2]))
    >>> table.loc[0, ["cluster", "feature", "difference"]].to_dict()
    {'cluster': 1, 'feature': 'ESR1', 'difference': 7.0}
    """
    parts = []
    for own in grouped(measured_tables(views), clusters):
        features = own.table.columns.to_numpy()
        by_name = np.argsort(features.astype(str), kind="stable")
        for cluster, tests in zip(own.clusters, against_rest(own), strict=True):
            rates = false_discovery_rates(tests["p_value"].to_numpy())
            tests = tests.assign(view=own.view, cluster=cluster, feature=features, fdr=rates)
            order = np.argsort(-tests["t"].to_numpy()[by_name].round(9), kind="stable")
            parts.append(tests.iloc[by_name[order]])
    return stacked(parts, COLUMNS)


def loadings(views: Mapping[str, View], embedding: pd.DataFrame) -> pd.DataFrame:
    """The correlation of every feature with each axis of an embedding, such as ``fusion.embedding``.

    Each uses the samples that have a value. A category counts as the indicator ``column=level``.

    Returns
    -------
    ``view``, ``feature`` and a column for each axis.

    Examples
    --------
    >>> import omicweave as ow
    >>> mrna = pd.DataFrame({"ESR1": [9.5, 8, 2, 0.5], "ACTB": [5, 7, 7, 5]})
    >>> ow.loadings({"mrna": mrna}, pd.DataFrame({"axis_1": [1, 1, -1, -1]})).round(2).values.tolist()
    [['mrna', 'ACTB', 0.0], ['mrna', 'ESR1', 0.98]]
    """
    embedding = embedding.set_axis(as_ids(embedding.index, "The embedding")).dropna()
    parts, tables = [], measured_tables(views)
    require_shared(tables, embedding.index, "embedding")
    for name, table in tables.items():
        rows = np.flatnonzero(table.index.isin(embedding.index))
        if len(rows) >= _FEWEST_TO_CORRELATE:
            table = table if len(rows) == len(table) else table.take(rows)
            found = _correlations(table, embedding.loc[table.index].to_numpy(dtype=float))
            part = pd.DataFrame(found, columns=embedding.columns).assign(view=name, feature=table.columns)
            parts.append(part.sort_values("feature"))
    return stacked(parts, ["view", "feature", *embedding.columns])


def _correlations(table: Table, axes: np.ndarray) -> np.ndarray:
    (counts,), (means,), (squares,) = moments_of(table, np.zeros(len(axes), dtype=int))
    values, axes = table.values, axes - axes.mean(axis=0)
    spreads = np.tile(np.square(axes).sum(axis=0), (len(counts), 1))
    if isinstance(values, np.ndarray):
        products = np.empty_like(spreads)
        for part in blocks(len(counts), len(axes)):
            block = values[:, part] - means[part]
            if (gaps := np.isnan(block)).any():
                block[gaps] = 0
                spreads[part] -= gaps.T @ axes**2 + (gaps.T @ axes) ** 2 / counts[part, None].clip(1)
            products[part] = block.T @ axes
    else:
        products = sum((block.T @ axes[part] for part, block in row_blocks(values)), np.zeros_like(spreads))
    if isinstance(table, SparseTable) and table.removed:
        products -= table.removed.effects.T @ (table.removed.basis.T @ axes)
    varies = (np.sqrt(squares / counts.clip(1)) > CONSTANT * np.abs(means)) & (counts >= _FEWEST_TO_CORRELATE)
    by_both = np.sqrt(squares[:, None] * spreads.clip(0))
    return (products / np.where(varies[:, None] & (by_both > 0), by_both, np.nan)).clip(-1, 1)
