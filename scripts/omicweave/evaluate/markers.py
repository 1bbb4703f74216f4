"""The features and the views behind each cluster.

The clusters were drawn from these same data, so the p-values rank features and prove nothing.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicweave.evaluate.permutation import labelled
from omicweave.geometry.base import Geometry
from omicweave.geometry.from_view import geometry_of
from omicweave.preprocess.moderated_t import MARKER_COLUMNS, group_moments, top_markers
from omicweave.views.encoding import CONSTANT, Encoding, is_categorical
from omicweave.views.kinds import View, as_view, ids_of, subset
from omicweave.views.order import natural

_PROBES = 64


def rank_markers(views: Mapping[str, View], clusters: pd.Series, *, top: int = 20) -> pd.DataFrame:
    """The `top` features of each table and cluster, by the size of limma's moderated t.

    A cluster's mean is set against the mean of the other clusters' means. Features are standardised
    for the test, so that units do not matter; ``difference`` is in the table's own units. A category
    is tested as the indicator ``column=level``.

    Returns
    -------
    view, cluster, rank, feature, t, difference, p_value and fdr (within the view and cluster).

    Examples
    --------
    >>> import pandas as pd
    >>> mrna = pd.DataFrame({"ESR1": [9, 8, 9, 1, 2, 1], "ACTB": [5, 7, 6, 6, 5, 7]})
    >>> rank_markers({"mrna": mrna}, pd.Series([1, 1, 1, 2, 2, 2]), top=1)["feature"].tolist()
    ['ESR1', 'ESR1']
    """
    found = []
    for name in natural(views):
        if not isinstance(table := as_view(name, views[name]), pd.DataFrame):
            continue
        codes, names = pd.factorize(labelled(clusters, table.index).reindex(table.index), sort=True)
        if not 2 <= len(names) < np.count_nonzero(codes >= 0):
            continue
        numbers = _with_indicators(table)
        counts, means, squares = group_moments(numbers.to_numpy(), codes)
        samples = counts.sum(axis=0).clip(1)
        centres = (counts * means).sum(axis=0) / samples
        spreads = np.sqrt((squares + counts * (means - centres) ** 2).sum(axis=0) / samples)
        if not (varies := spreads > CONSTANT * np.abs(centres)).any():
            continue
        spread = pd.Series(spreads, numbers.columns)[varies]
        scale = spread.to_numpy()
        moments = counts[:, varies], means[:, varies] / scale, squares[:, varies] / scale**2
        best = top_markers(moments, spread.index, names.astype(clusters.dtype), top)
        best["difference"] *= spread[best["feature"]].to_numpy()
        found.append(best.dropna(subset="t").assign(view=name))
    markers = pd.concat(found, ignore_index=True) if found else pd.DataFrame()
    return markers.reindex(columns=["view", *MARKER_COLUMNS]).rename(columns={"group": "cluster"})


def marker_values(views: Mapping[str, View], markers: pd.DataFrame, *, top: int = 5) -> pd.DataFrame:
    """Z-scores of each cluster's `top` markers, as entities by (view, cluster, feature).

    A feature that marks several clusters appears once, under the cluster where its t is highest.
    Entities that a view lacks get NaN.
    """
    keys = ["view", "cluster", "feature"]
    shown = markers[markers["rank"] <= top].sort_values("t", ascending=False, kind="stable")
    shown = shown.drop_duplicates(["view", "feature"]).sort_index()
    blocks = []
    for name, own in shown.groupby("view", sort=False):
        table = as_view(str(name), views[str(name)])
        assert isinstance(table, pd.DataFrame)
        values = _with_indicators(table)[own["feature"]].astype(np.float64)
        scores = (values - values.mean()) / values.std(ddof=0)
        blocks.append(scores.set_axis(pd.MultiIndex.from_frame(own[keys]), axis=1))
    if not blocks:
        return pd.DataFrame(columns=pd.MultiIndex.from_frame(shown[keys]))
    result = pd.concat(blocks, axis=1)
    return result.loc[natural(result.index)]


def view_separation(views: Mapping[str, View], clusters: pd.Series) -> pd.DataFrame:
    """How much each view, of any kind, sets each cluster apart from the rest.

    The separation places the view's variance along "this cluster against the rest" between that along
    a random split (0) and that along its first axis (1). Tables are standardised.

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
    rows = []
    for name in natural(views):
        view = as_view(name, views[name])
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


def _with_indicators(table: pd.DataFrame) -> pd.DataFrame:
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
