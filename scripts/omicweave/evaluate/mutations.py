"""Mutations, and other features of 0 and 1, cluster by cluster."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicweave.evaluate.feature_tables import grouped, is_binary, measured_tables, stacked
from omicweave.evaluate.fisher import fisher_p_values
from omicweave.preprocess.ranking import false_discovery_rates
from omicweave.views.kinds import View

COLUMNS = [
    *("view", "cluster", "feature", "mutated", "samples", "share", "mutated_rest", "samples_rest"),
    *("share_rest", "odds_ratio", "p_value", "fdr"),
]
FEWEST_MUTATED, LEAST_SHARE = 3, 0.02


def mutation_tests(
    views: Mapping[str, View], clusters: pd.Series, *, min_share: float = LEAST_SHARE
) -> pd.DataFrame:
    """Fisher's exact test of each cluster against the rest, for each gene of the tables of 0 and 1.

    A gene is tested if `min_share` of the samples have it mutated, and at least `FEWEST_MUTATED`.
    Samples that a table lacks are left out, not taken as unmutated.

    Returns
    -------
    `COLUMNS`, by rising p-value within each view and cluster. ``fdr`` is within those, too. The odds ratio
    is that of the counts, and so infinite if only this cluster has the mutation.

    Examples
    --------
    >>> import omicweave as ow
    >>> calls = pd.DataFrame({"TP53": [1, 1, 1, 1, 0, 0, 0, 1], "TTN": [1, 0, 1, 0, 1, 0, 1, 0]})
    >>> table = ow.mutation_tests({"mutations": calls}, pd.Series([1] * 4 + [2] * 4))
    >>> table.round(2).loc[0, ["feature", "share", "share_rest", "p_value"]].to_dict()
    {'feature': 'TP53', 'share': 1.0, 'share_rest': 0.25, 'p_value': 0.14}
    """
    parts, tables = [], measured_tables(views, categories=False)
    for own in grouped({name: table for name, table in tables.items() if is_binary(table)}, clusters):
        counts, means, _ = own.moments
        ones, counts = np.rint(counts * means).astype(int), counts.astype(int)
        common = ones.sum(axis=0) >= np.maximum(min_share * counts.sum(axis=0), FEWEST_MUTATED)
        for code, cluster in enumerate(own.clusters):
            hits, sizes = (np.array([x[code], x.sum(axis=0) - x[code]]) for x in (ones, counts))
            tested = common & own.varies & sizes.all(axis=0)
            hits, sizes = hits[:, tested], sizes[:, tested]
            p_values, shares = fisher_p_values(hits, sizes), hits / sizes
            with np.errstate(divide="ignore"):
                odds = hits[0] * (sizes[1] - hits[1]) / (hits[1] * (sizes[0] - hits[0]))
            numbers = hits[0], sizes[0], shares[0], hits[1], sizes[1], shares[1], odds, p_values
            cells = own.view, cluster, own.table.columns[tested], *numbers, false_discovery_rates(p_values)
            table = pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)))
            parts.append(table.sort_values(["p_value", "feature"]))
    return stacked(parts, COLUMNS)
