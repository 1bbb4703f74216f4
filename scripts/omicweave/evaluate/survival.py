"""Survival of clusters: Kaplan-Meier curves, their medians, and log-rank tests."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.evaluate.permutation import (
    AMPLE,
    PERMUTATIONS,
    is_at_floor,
    labelled,
    permutation_p_value,
    sums_by_code,
    with_adjusted,
)
from omicweave.views.order import as_ids

CURVE_COLUMNS = ["cluster", "time", "at_risk", "events", "censored", "survival", "lower", "upper"]
MEDIAN_COLUMNS = ["cluster", "samples", "events", "median", "lower", "upper", "at_risk", "follow_up"]
_PAIR_COLUMNS = ["first", "second", "samples", "events", "statistic", "asymptotic_p_value", "p_value"]
NORMAL_975 = 1.959963984540054
_ROUNDING = 1e-9
# A large cohort gets fewer shuffles, so that shuffles x samples stays below this, but never under 1,000.
_MOST_SHUFFLED = 50_000_000
_PAIR_PERMUTATIONS = 2000


@dataclass(frozen=True)
class LogRank:
    """A test of equal survival; the statistic and p-values are NaN if there is nothing to test."""

    statistic: float
    degrees_of_freedom: int
    p_value: float
    """By permutation."""
    asymptotic_p_value: float
    """By the chi-squared distribution, which is too small when a cluster is small."""
    samples: int
    events: int
    p_value_is_bound: bool = False
    """No shuffle reached the statistic, so the true p-value may be far smaller."""


def kaplan_meier(survival: pd.DataFrame, clusters: pd.Series) -> pd.DataFrame:
    """Each cluster's curve from time 0, with Greenwood's 95% band on the log scale, as in R's ``survfit``.

    `survival` has ``time`` and ``event`` (1 or 0) by ID. The result has `CURVE_COLUMNS`.

    Examples
    --------
    >>> import pandas as pd
    >>> survival = pd.DataFrame({"time": [2, 5, 7, 9], "event": [1, 0, 1, 0]})
    >>> kaplan_meier(survival, pd.Series([1, 1, 1, 1]))["survival"].tolist()
    [1.0, 0.75, 0.75, 0.375, 0.375]
    """
    curves = []
    for cluster, own in with_clusters(survival, clusters).groupby("cluster", observed=True):
        times, events, leaving = (np.insert(column, 0, 0) for column in _by_time(own)[1:])
        at_risk = len(own) - np.cumsum(leaving) + leaving
        alive = np.cumprod(1 - events / at_risk)
        margin = np.exp(NORMAL_975 * np.sqrt(np.cumsum(events / at_risk / (at_risk - events).clip(1))))
        band = alive / margin, np.minimum(alive * margin, 1)
        columns = cluster, times, at_risk, events, leaving - events, alive, *band
        curves.append(pd.DataFrame(dict(zip(CURVE_COLUMNS, columns, strict=True))))
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame(columns=CURVE_COLUMNS)


def median_times(survival: pd.DataFrame, clusters: pd.Series) -> pd.DataFrame:
    """Each cluster's median survival with its 95% interval, and its median follow-up, as R's ``survfit``.

    The result has `MEDIAN_COLUMNS`; a median that is not reached is NaN. ``at_risk`` counts the samples
    on which the curve rests where it falls to one half. ``follow_up`` is the median of the reverse
    Kaplan-Meier curve, in which censoring is the event.

    Examples
    --------
    >>> import pandas as pd
    >>> survival = pd.DataFrame({"time": [2, 5, 7, 9], "event": [1, 0, 1, 0]})
    >>> median_times(survival, pd.Series([1, 1, 1, 1]))[["median", "at_risk"]].to_numpy().tolist()
    [[7.0, 2.0]]
    """
    rows = []
    for cluster, curve in kaplan_meier(survival, clusters).groupby("cluster", observed=True):
        times, at_risk = curve["time"], curve["at_risk"]
        band = curve[["lower", "upper"]].where(curve["survival"] > 0)  # it has no width on the log scale
        medians = (_median(times, shares) for shares in (curve["survival"], band["lower"], band["upper"]))
        resting_on = at_risk[curve["survival"] < 0.5 + _ROUNDING].max()
        follow_up = _median(times, (1 - curve["censored"] / at_risk).cumprod())
        rows.append((cluster, at_risk.iloc[0], curve["events"].sum(), *medians, resting_on, follow_up))
    return pd.DataFrame(rows, columns=MEDIAN_COLUMNS)


def _median(times: pd.Series, shares: pd.Series) -> float:
    """When a curve falls to one half; if it stays there before it falls on, the middle of that stretch."""
    reached, passed = times[shares < 0.5 + _ROUNDING].min(), times[shares < 0.5 - _ROUNDING].min()
    return reached if np.isnan(passed) else (reached + passed) / 2


def log_rank(
    survival: pd.DataFrame, clusters: pd.Series, *, permutations: int = PERMUTATIONS, seed: int = 0
) -> LogRank:
    """The log-rank statistic of R's ``survdiff``, with a p-value from shuffling the clusters.

    `survival` has ``time`` and ``event`` (1 or 0) by ID. Samples that lack either, or a cluster,
    are left out.

    Examples
    --------
    >>> import pandas as pd
    >>> survival = pd.DataFrame({"time": range(1, 21), "event": 1})
    >>> log_rank(survival, pd.Series([1] * 10 + [2] * 10)).p_value < 0.001
    True
    """
    return _log_rank(with_clusters(survival, clusters), permutations, seed)


def pairwise_log_rank(survival: pd.DataFrame, clusters: pd.Series, *, seed: int = 0) -> pd.DataFrame:
    """The log-rank test of each pair of clusters, with Benjamini and Hochberg's ``adjusted_p_value``.

    ``p_value`` is by permutation, unless each cluster's share of the pair's events would be 20 or more.

    Examples
    --------
    >>> import omicweave as ow
    >>> import pandas as pd
    >>> survival = pd.DataFrame({"time": [*range(1, 11), *range(1, 21)], "event": 1})
    >>> pairs = ow.pairwise_log_rank(survival, pd.Series([1] * 10 + [2] * 10 + [3] * 10))
    >>> pairs.query("adjusted_p_value < 0.05")[["first", "second"]].to_numpy().tolist()
    [[1, 3], [2, 3]]
    """
    rows, groups = [], list(with_clusters(survival, clusters).groupby("cluster", observed=True))
    for (first, one), (second, other) in combinations(groups, 2):
        pair = pd.concat([one, other])
        is_ample = pair["event"].mean() * min(len(one), len(other)) >= AMPLE
        test = _log_rank(pair, 0 if is_ample else _PAIR_PERMUTATIONS, seed)
        rows.append(vars(test) | {"first": first, "second": second})
    return with_adjusted(pd.DataFrame(rows, columns=[*_PAIR_COLUMNS, "p_value_is_bound"]))


def _log_rank(table: pd.DataFrame, permutations: int, seed: int) -> LogRank:
    """Without `permutations`, both p-values are asymptotic."""
    from scipy.special import chdtrc

    table = table.sort_values("time", ascending=False, kind="stable")
    samples, events = len(table), int(table["event"].sum())
    codes, names = pd.factorize(table["cluster"])
    statistics = _Statistics(table, len(names))
    freedom = len(np.unique(codes[statistics.informative])) - 1
    if freedom < 1:
        return LogRank(np.nan, 0, np.nan, np.nan, samples, events)
    statistic = float(statistics(codes[None])[0])
    asymptotic = float(chdtrc(freedom, max(statistic, 0)))
    if not permutations:
        return LogRank(statistic, freedom, asymptotic, asymptotic, samples, events)
    permutations = min(permutations, max(1000, _MOST_SHUFFLED // samples))
    p_value = permutation_p_value(statistics, codes, permutations, seed)
    return LogRank(
        statistic, freedom, p_value, asymptotic, samples, events, is_at_floor(p_value, permutations)
    )


class _Statistics:
    """The log-rank statistic of many labellings of the same samples, which come latest first.

    Sums over event times are turned into sums over samples, whose terms no labelling changes.
    """

    def __init__(self, table: pd.DataFrame, clusters: int) -> None:
        slot, _, events, leaving = _by_time(table)
        at_risk = np.cumsum(leaving[::-1])[::-1].astype(float)
        spread = events * (at_risk - events) / (at_risk - 1).clip(1)
        self._scores = table["event"].to_numpy() - np.cumsum(events / at_risk)[slot]
        self._single = np.cumsum(spread / at_risk)[slot]
        self._paired = np.cumsum(spread / at_risk**2)[slot]
        self._clusters = clusters
        self.informative = self._single > 0

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        count = self._clusters
        excess = sums_by_code(codes, count, self._scores)
        # A pair of samples is at risk together until the earlier leaves, which is the later in order.
        members = codes[:, None, :] == np.arange(count)[:, None]
        before = np.cumsum(members, axis=2, dtype=np.int32).astype(np.float64)
        pairs = (members * self._paired) @ before.transpose(0, 2, 1)
        covariance = -pairs - pairs.transpose(0, 2, 1)
        diagonal = sums_by_code(codes, count, self._single + self._paired)
        # The excesses sum to zero, so the covariance is singular; a tiny ridge ignores that direction.
        covariance[:, range(count), range(count)] += diagonal + 1e-12 * self._single.sum()
        return np.einsum("ij,ij->i", excess, np.linalg.solve(covariance, excess[:, :, None])[:, :, 0])


def _by_time(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's place among the distinct times; those times, their events and all who leave then."""
    times, slot = np.unique(table["time"].to_numpy(), return_inverse=True)
    events = np.bincount(slot[table["event"].to_numpy() == 1], minlength=len(times))
    return slot, times, events, np.bincount(slot, minlength=len(times))


def with_clusters(survival: pd.DataFrame, clusters: pd.Series) -> pd.DataFrame:
    """``time``, ``event`` and ``cluster`` of the samples that have all three, in natural order of ID."""
    if not {"time", "event"} <= set(survival.columns):
        raise InputError(f"Survival needs the columns 'time' and 'event', not {some(survival.columns)}.")
    known = survival[["time", "event"]].set_axis(as_ids(survival.index, "The survival table")).dropna()
    own = labelled(clusters, known.index)
    table = known.loc[own.index].apply(pd.to_numeric, errors="coerce").astype(np.float64)
    if not (valid := np.isfinite(table["time"]) & (table["time"] >= 0) & table["event"].isin([0, 1])).all():
        raise InputError(
            f"The survival of {some(table.index[~valid])} is not valid. Give a time from 0 up, and an event "
            "of 1 (it happened) or 0 (censored)."
        )
    return table.assign(cluster=own)
