"""Whether the clusters' order of survival in a study holds in another cohort."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from omicweave.evaluate.partial_likelihood import concordance, maximise
from omicweave.evaluate.survival import with_clusters

ORDER_COLUMNS = ["study_order", "cohort_order", "slope", "concordance", "p_value"]
OWN_COVARIATES = "Give the cohort an adjust of its own, which lists the columns of its clinical table."
_FEWEST_EVENTS = 5


def survival_order(
    study: pd.DataFrame, study_clusters: pd.Series, cohort: pd.DataFrame, clusters: pd.Series
) -> dict[str, Any]:
    """Both orders from best to worst, and a Cox model of the cohort on each cluster's risk in the study.

    Its ``slope`` is 1 if the differences are as large as in the study, and negative if they are reversed.
    Empty if there is nothing to compare.
    """
    risks, table = _risks(with_clusters(study, study_clusters)), with_clusters(cohort, clusters)
    table = table[table["cluster"].isin(risks.index)].sort_values("time", kind="stable")
    scores = risks[table["cluster"]].to_numpy()
    if table["event"].sum() < _FEWEST_EVENTS or len(np.unique(scores)) < 2:
        return {}
    time, event, own = table["time"].to_numpy(), table["event"].to_numpy() == 1, _risks(table)
    fit = maximise(time, event, scores[:, None])
    orders = (", ".join(map(str, one.index)) for one in (risks[risks.index.isin(own.index)], own))
    values = *orders, fit.coefficients[0], concordance(time, event, scores), chdtrc(1, max(fit.statistic, 0))
    return dict(zip(ORDER_COLUMNS, values, strict=True))


def _risks(table: pd.DataFrame) -> pd.Series:
    """Each cluster's log of observed over expected events, rising. Half an event keeps it finite."""
    at_risk = table["time"].rank(method="max", ascending=False)
    expected = table["time"].map((table["event"] / at_risk).groupby(table["time"]).sum().cumsum())
    sums = table.assign(expected=expected).groupby("cluster")[["event", "expected"]].sum() + 0.5
    return np.log(sums["event"] / sums["expected"]).sort_values(kind="stable")
