"""The features and the views behind each cluster.

The clusters were drawn from these same data, so the p-values rank features and prove nothing.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from omicweave.evaluate.feature_tables import moments_of, pooled, with_indicators
from omicweave.evaluate.permutation import labelled
from omicweave.geometry.base import Geometry
from omicweave.geometry.from_view import geometry_of
from omicweave.preprocess.defaults import normalised
from omicweave.preprocess.moderated_t import Moments, moderated_variances
from omicweave.preprocess.ranking import false_discovery_rates, highest
from omicweave.views.assays import own_colours
from omicweave.views.cells import named_views
from omicweave.views.encoding import CONSTANT
from omicweave.views.kinds import Table, View, as_view, ids_of, subset
from omicweave.views.order import natural
from omicweave.views.sparse_table import SparseTable

MARKER_COLUMNS = [
    "view",
    "cluster",
    "rank",
    "feature",
    "t",
    "difference",
    "p_value",
    "fdr",
    "against",
    "compared",
]
MARKER_FDR = 0.05
FEWEST_TO_TEST = 5
"""Hardly any difference from a smaller cluster is significant, so a test would cost the rest all markers."""
_PROBES = 64


def rank_markers(views: Mapping[str, View], clusters: pd.Series, *, top: int = 20) -> pd.DataFrame:
    """The `top` features of each table in which a cluster is above every other cluster, or below every other.

    Each pair of clusters gets limma's moderated t, and a feature is only as good as its weakest
    comparison. The largest p-value is that of differing from all (an intersection-union test); a marker
    passes it at a false discovery rate of `MARKER_FDR`, so a cluster may have none.

    A cluster of fewer than `FEWEST_TO_TEST` members need only lie on the right side, and one that the view
    lacks is passed over. Features are standardised, so that units do not matter. A category is tested as
    the indicator ``column=level``, and a feature of 0 and 1 must pass Fisher's exact test as well.

    Returns
    -------
    `MARKER_COLUMNS`. ``t`` and ``difference``, which is in the table's own units, are those ``against``
    the cluster of the weakest comparison. ``fdr`` is within the view and cluster. ``compared`` counts the
    other clusters that have values of the feature.

    Examples
    --------
    >>> import pandas as pd
    >>> mrna = pd.DataFrame({"ESR1": [9, 8, 9, 1, 2, 1], "ACTB": [5, 7, 6, 6, 5, 7]})
    >>> rank_markers({"mrna": mrna}, pd.Series([1, 1, 1, 2, 2, 2]), top=1)["feature"].tolist()
    ['ESR1', 'ESR1']
    """
    rows: list[tuple[object, ...]] = []
    views = named_views(views)
    for name in natural(views):
        if not isinstance(table := as_view(name, views[name], keep_sparse=True), Table):
            continue
        codes, names = pd.factorize(labelled(clusters, table.index).reindex(table.index), sort=True)
        if not 2 <= len(names) < np.count_nonzero(codes >= 0):
            continue
        numbers = table if isinstance(table, SparseTable) else with_indicators(table)
        moments = moments_of(numbers, codes)
        for code, tests in enumerate(_weakest_comparisons(moments)):
            tests["fdr"] = false_discovery_rates(tests["p_value"].to_numpy())
            if len(passed := tests[tests["fdr"] < MARKER_FDR]):
                best = passed.iloc[highest(passed["t"].abs().to_numpy(), numbers.columns[passed.index], top)]
                best = best.assign(view=name, cluster=names[code], rank=range(1, len(best) + 1))
                best = best.assign(feature=numbers.columns[best.index], against=names[best["against"]])
                rows += best[MARKER_COLUMNS].itertuples(index=False)
    return pd.DataFrame(rows, columns=MARKER_COLUMNS).astype(
        dict.fromkeys(("cluster", "against"), clusters.dtype)
    )


def _weakest_comparisons(moments: Moments) -> Iterator[pd.DataFrame]:
    """For each cluster, the weakest comparison of each feature that varies, indexed by its position."""
    from scipy.special import stdtr

    counts, means, squares = moments
    samples, centres, totals = pooled(moments)
    totals /= samples.clip(1)
    freedom = samples - (counts > 0).sum(axis=0)
    if not len(kept := np.flatnonzero((np.sqrt(totals) > CONSTANT * np.abs(centres)) & (freedom > 0))):
        return
    counts, means, squares, totals, freedom = (
        x[..., kept] for x in (counts, means, squares, totals, freedom)
    )
    shrunk, freedom = moderated_variances(squares.sum(axis=0) / freedom / totals, freedom)
    is_binary = np.isclose(squares, counts * means * (1 - means), atol=0).all(axis=0)
    features = np.arange(len(kept))
    for code, (count, mean) in enumerate(zip(counts, means, strict=True)):
        others = (counts > 0) & (count > 0)
        others[code] = False
        ample = others & (counts >= FEWEST_TO_TEST)
        rivals = np.where(ample.any(axis=0), ample, others)
        differences = mean - means
        t = differences / np.sqrt(shrunk * totals * (1 / count.clip(1) + 1 / counts.clip(1)))
        weakest = np.where(rivals, np.abs(t), np.inf).argmin(axis=0), features
        is_extreme = (differences > 0).all(axis=0, where=others) | (differences < 0).all(axis=0, where=others)
        p_values = np.where(is_extreme, 2 * stdtr(freedom, -np.abs(t[weakest])), 1)
        p_values[~others.any(axis=0)] = np.nan
        # A mutation in two members of a small cluster has a huge t, and is no evidence.
        if (doubted := is_binary & (p_values < MARKER_FDR)).any():
            exact = _fisher_p_values(counts[:, doubted], means[:, doubted], code)
            p_values[doubted] = np.maximum(
                p_values[doubted], exact.max(axis=0, where=rivals[:, doubted], initial=0)
            )
        columns = {"t": t[weakest], "difference": differences[weakest], "p_value": p_values}
        yield pd.DataFrame(columns | {"against": weakest[0], "compared": others.sum(axis=0)}, kept)


def _fisher_p_values(counts: np.ndarray, shares: np.ndarray, code: int) -> np.ndarray:
    """Twice the smaller tail of Fisher's exact test of one cluster's share of ones against each cluster's."""
    from scipy.stats import hypergeom

    ones = np.rint(counts * shares)
    margins = counts[code] + counts, ones[code] + ones, counts[code]
    return np.minimum(
        2 * np.minimum(hypergeom.cdf(ones[code], *margins), hypergeom.sf(ones[code] - 1, *margins)), 1
    )


def marker_values(views: Mapping[str, View], markers: pd.DataFrame, *, top: int = 5) -> pd.DataFrame:
    """Z-scores of each cluster's `top` markers, as entities by (view, cluster, feature).

    A view whose assay has colours of its own, such as mutations, keeps its values.
    A feature that is highest in one cluster and lowest in another appears once, under the first.
    Entities that a view lacks get NaN.
    """
    keys = ["view", "cluster", "feature"]
    shown = markers[markers["rank"] <= top].sort_values("t", ascending=False, kind="stable")
    shown = shown.drop_duplicates(["view", "feature"]).sort_index()
    views, blocks = named_views(views), []
    for name, own in shown.groupby("view", sort=False):
        table = as_view(str(name), views[str(name)], keep_sparse=True)
        if isinstance(table, SparseTable):
            table = table.with_columns(table.columns.get_indexer(own["feature"])).to_frame()
        values = with_indicators(table)[own["feature"]].astype(np.float64)
        scores = values if own_colours(table) else (values - values.mean()) / values.std(ddof=0)
        blocks.append(scores.set_axis(pd.MultiIndex.from_frame(own[keys]), axis=1))
    if not blocks:
        return pd.DataFrame(columns=pd.MultiIndex.from_frame(shown[keys]))
    result = pd.concat(blocks, axis=1)
    return result.loc[natural(result.index)]


def view_separation(views: Mapping[str, View], clusters: pd.Series) -> pd.DataFrame:
    """How much each view, of any kind, sets each cluster apart from the rest.

    The separation places the view's variance along "this cluster against the rest" between that along
    a random split (0) and that along its first axis (1). Tables are scaled as in a fusion.

    Returns
    -------
    view, cluster, samples (the cluster's members in that view) and separation, which is NaN where
    the view has none of the cluster or nothing else.

    Examples
    --------
    >>> import pandas as pd
    >>> mrna = pd.DataFrame({"ESR1": [9, 8, 9, 1, 2, 1], "ACTB": [5, 7, 6, 6, 5, 7]})
    >>> view_separation({"mrna": mrna}, pd.Series([1, 1, 1, 2, 2, 2]))["separation"].round(1).tolist()
    [0.8, 0.8]
    """
    names = clusters.dropna().drop_duplicates().sort_values().to_numpy()
    views, rows = named_views(views), []
    for name in natural(views):
        if isinstance(view := as_view(name, views[name], keep_sparse=True), SparseTable):
            view = normalised(name, view)
        own = labelled(clusters, ids_of(view))
        members = own.to_numpy()[:, None] == names
        sizes, separation = members.sum(axis=0), np.full(len(names), np.nan)
        if (split := (sizes > 0) & (sizes < len(own))).any():
            geometry = geometry_of(subset(view, own.index), scale=True)
            separation[split] = _separation(geometry, members[:, split])
        rows += [(name, *row) for row in zip(names, sizes, separation, strict=True)]
    return pd.DataFrame(rows, columns=["view", "cluster", "samples", "separation"])


def _separation(geometry: Geometry, members: np.ndarray) -> np.ndarray:
    def variances(splits: np.ndarray) -> np.ndarray:
        centred = splits - splits.mean(axis=0)
        return geometry.inertia_along(centred / np.linalg.norm(centred, axis=0))

    # Setting each entity against the rest gives the mean over random splits exactly; a large view draws some.
    size = geometry.size
    splits = np.eye(size) if size <= _PROBES else np.random.default_rng(0).standard_normal((size, _PROBES))
    chance = variances(splits).mean()
    if (room := geometry.top_eigenvalue - chance) <= 1e-9 * chance:
        return np.zeros(members.shape[1])
    return ((variances(members) - chance) / room).clip(0, 1)
