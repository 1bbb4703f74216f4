"""How far technical factors account for a clustering."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicweave.views.factors import Factor

COLUMNS = [
    *("factor", "view", "variable", "entities", "effect"),
    *("cluster", "cluster_effect", "p_value", "explains"),
]
LARGE_EFFECT = 0.4
"""A factor explains a cluster if it accounts for this much of who is in it, and chance would not."""
_LEVEL_OF_EACH, _LEVEL_OF_ALL = 0.01, 0.05
_SMALLEST_CLUSTER = 3
_SHUFFLES = 500
# An amount is cut into narrow bands, so that a small cluster at one end of it shows.
_BAND, _MOST_BANDS = 5, 200
_STEPS = {"missing": 0.01, "zeros": 0.05}
_NAMES = {
    "depth": "sequencing depth in {}",
    "missing": "the share of missing values in {}",
    "zeros": "the share of zeros in {}",
    "membership": "who is in the view {}",
    "plate": "the TCGA plate in {}",
    "batch": "the batch column {}",
}


def check_factors(factors: Mapping[Factor, pd.Series], clusters: pd.Series) -> pd.DataFrame:
    """A row of `COLUMNS` for each factor that can be tested; those that explain the most come first."""
    tests = {factor: _test(_coarsened(factor, factors[factor]), clusters) for factor in sorted(factors)}
    rows = [(*factor, *found) for factor, found in tests.items() if found]
    table = pd.DataFrame(rows, columns=COLUMNS[:-1])
    level = min(_LEVEL_OF_EACH, _LEVEL_OF_ALL / max(len(table), 1))
    table["explains"] = (table["cluster_effect"] >= LARGE_EFFECT) & (table["p_value"] < level)
    return table.sort_values(["explains", "effect"], ascending=False, kind="stable", ignore_index=True)


def factor_name(check: pd.Series, quotes: str = "''") -> str:
    """The factor of a row of checks, as it stands in a sentence."""
    source = check["variable" if check["factor"] == "batch" else "view"]
    return _NAMES[check["factor"]].format(f"{quotes[0]}{source}{quotes[1]}")


def confounded(check: pd.Series) -> str:
    """What the factor of a row explains, to open a sentence: the clusters as a whole, or just one."""
    return "The clusters" if check["effect"] >= LARGE_EFFECT else f"Cluster {check['cluster']}"


def confounding_notes(checks: pd.DataFrame, most: int = 3) -> list[str]:
    """A sentence for each of the first factors that explain the clusters."""
    return [
        f"{confounded(check)} cannot be told apart from {factor_name(check)}, which accounts for "
        f"{check['cluster_effect']:.0%} of who is in cluster {check['cluster']}."
        for _, check in checks[checks["explains"]].head(most).iterrows()
    ]


def _coarsened(factor: Factor, values: pd.Series) -> pd.Series:
    """Depth in steps of a tenth, and shares in `_STEPS`. Less may follow clusters, but makes none."""
    if factor.kind == "depth":
        return (10 * np.log((values + 1) / (values.median() + 1))).round()
    step = _STEPS.get(factor.kind)
    return ((values - values.median()) / step).round() if step else values


def _levels(values: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(values):
        bands = np.clip(len(values) // _BAND, 2, _MOST_BANDS)
        values = (values.rank() - 1) * bands // len(values)
    return pd.factorize(values)[0]


def _test(values: pd.Series, clusters: pd.Series) -> tuple[int, float, int, float, float] | None:
    """The entities, the effect on all clusters, the cluster best explained, its effect, and the p-value.

    An effect is the adjusted R² of cluster membership on the levels: 0 by chance, however many they are.
    """
    values = values[values.index.isin(clusters.index)]
    (codes, names), levels, count = (
        pd.factorize(clusters[values.index], sort=True),
        _levels(values),
        len(values),
    )
    if len(names) < 2 or not 1 < (width := levels.max() + 1) < count:
        return None
    inside = np.bincount(codes * width + levels, minlength=len(names) * width).reshape(-1, width)
    sizes, totals = inside.sum(axis=1), inside.sum(axis=0)
    if not (tested := np.minimum(sizes, count - sizes) >= _SMALLEST_CLUSTER).any():
        return None
    expected, variation = np.outer(sizes, totals) / count, sizes * (1 - sizes / count)
    explained = ((inside - expected) ** 2 / totals).sum(axis=1) / variation
    effects = 1 - (1 - explained) * (count - 1) / (count - width)
    best = np.flatnonzero(tested)[effects[tested].round(10).argmax()]
    p_value = min(_p_value(inside[best], totals) * (tested.sum() if len(names) > 2 else 1), 1.0)
    return (
        count,
        max(np.average(effects, weights=variation), 0.0),
        names[best],
        max(effects[best], 0.0),
        p_value,
    )


def _p_value(inside: np.ndarray, totals: np.ndarray) -> float:
    """The G-test of a cluster's members by level.

    Most cells are too thin for the chi-squared distribution, so a gamma one is fitted to some shuffles.
    """
    from scipy.special import gammaincc, xlogy

    def statistic(members: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        expected = sizes * (inside.sum() / sizes.sum())
        cells = (members, expected), (sizes - members, sizes - expected)
        return 2 * np.sum([xlogy(seen, seen / due) for seen, due in cells], axis=(0, -1))

    shuffled = np.random.default_rng(0).multivariate_hypergeometric(np.sort(totals), inside.sum(), _SHUFFLES)
    null, observed = statistic(shuffled, np.sort(totals)), statistic(inside, totals)
    scale = max(null.var() / null.mean(), 1)  # shuffles may miss the rare tables that give the spread
    return float(gammaincc(null.mean() / scale, observed.clip(0) / scale))
