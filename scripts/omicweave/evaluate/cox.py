"""Hazard ratios of clusters, alone and adjusted for covariates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.evaluate.covariates import FEW, as_covariates, merged_levels
from omicweave.evaluate.partial_likelihood import concordance, maximise
from omicweave.evaluate.survival import NORMAL_975, with_clusters
from omicweave.evaluate.variables import is_ordered
from omicweave.views.encoding import as_text
from omicweave.views.order import natural

ALL_CLUSTERS = "all clusters"
TERM_COLUMNS = [
    *("model", "term", "hazard_ratio", "lower", "upper", "p_value", "variable", "reference"),
    *("samples", "events", "coefficient", "standard_error", "step", "note"),
]
MODEL_COLUMNS = [
    *("model", "samples", "events", "left_out", "terms", "statistic", "degrees_of_freedom", "p_value"),
    *("unadjusted_p_value", "concordance", "covariates_concordance", "proportional_p_value"),
    *("global_proportional_p_value", "note"),
]
TOO_FEW_EVENTS = "too few events"
_LEAST_EVENTS_PER_TERM = 2

Row = dict[str, Any]


@dataclass(frozen=True)
class Cox:
    """The model ``clusters`` and, if there are covariates, the model ``adjusted``.

    Examples
    --------
    >>> import omicweave as ow
    >>> import pandas as pd
    >>> survival = pd.DataFrame({"time": [1, 2, 4, 3, 5, 6], "event": 1})
    >>> ow.cox(survival, pd.Series([1, 1, 1, 2, 2, 2])).models["concordance"].round(2).tolist()
    [0.73]
    """

    terms: pd.DataFrame
    """Hazard ratios with 95% intervals, as ``cox.tsv``; ``all clusters`` holds the likelihood-ratio test."""
    models: pd.DataFrame
    """Counts, tests and concordance, as ``cox_models.tsv``."""


def cox(
    survival: pd.DataFrame,
    clusters: pd.Series,
    adjust: pd.DataFrame | pd.Series | None = None,
    *,
    reference: object = None,
) -> Cox:
    """Cox models of the clusters, as R's ``coxph`` with Efron's ties. Everything is matched by ID.

    A hazard ratio that the data do not determine, as of a cluster without events, is NaN with a ``note``.

    Parameters
    ----------
    survival
        ``time`` and ``event`` (1 or 0).
    adjust
        Covariates, as numbers or categories. The adjusted model leaves out the samples that lack any.
        A few recurring whole numbers are categories. Stages are set against the lowest that has events.
    reference
        The cluster that the others are set against: by default the first with five events.

    Examples
    --------
    >>> import omicweave as ow
    >>> import pandas as pd
    >>> survival = pd.DataFrame({"time": [9, 7, 12, 4, 8, 15, 3, 5, 1, 10, 2, 6], "event": 1})
    >>> clinical = pd.DataFrame({"age": [61, 70, 55, 72, 48, 66, 59, 64, 71, 52, 80, 75]})
    >>> terms = ow.cox(survival, pd.Series([1] * 6 + [2] * 6), clinical).terms
    >>> terms.query("term == 'cluster 2'")[["model", "hazard_ratio"]].round(1).to_numpy().tolist()
    [['clusters', 3.2], ['adjusted', 3.6]]
    """
    table = with_clusters(survival, clusters).sort_values("time", kind="stable")
    names = {cluster: f"cluster {as_text(cluster)}" for cluster in table["cluster"].unique()}
    table = table.assign(cluster=table["cluster"].map(names).astype(object), event=table["event"] == 1)
    if reference is not None and not table["event"][table["cluster"] == names.get(reference)].any():
        raise InputError(
            f"reference is {reference!r}, which is no cluster with events. Use one of "
            f"{some(name for name in names if table['event'][table['cluster'] == names[name]].any())}."
        )
    terms, model = _model("clusters", table, table[[]], names.get(reference))
    models = [model]
    if adjust is not None and (covariates := pd.DataFrame(adjust)).shape[1]:
        covariates = as_covariates(covariates, survival)
        if len(table) and not table.index.isin(covariates.index).any():
            raise InputError(
                f"The covariates have the IDs {some(covariates.index, 3)}, and the clusters "
                f"{some(table.index, 3)}. Index both by the same IDs."
            )
        covariates = covariates.reindex(table.index).dropna()
        further, model = _model("adjusted", table, covariates, terms[-1].get("reference"))
        terms, models = terms + further, [*models, model]
    return Cox(pd.DataFrame(terms, columns=TERM_COLUMNS), pd.DataFrame(models, columns=MODEL_COLUMNS))


def _model(
    name: str, everyone: pd.DataFrame, covariates: pd.DataFrame, reference: str | None
) -> tuple[list[Row], Row]:
    """The rows of one model's terms, and its own row."""
    from scipy.special import chdtrc

    def p_value(statistic: float, freedom: int) -> float:
        return chdtrc(freedom, max(statistic, 0)) if freedom > 0 else np.nan

    table = everyone.loc[covariates.index]
    time, event = table["time"].to_numpy(), table["event"].to_numpy()
    counts = {"model": name, "samples": len(table), "events": event.sum()}
    terms, notes = _levels(table["cluster"], table["event"], reference), []
    clusters = len(terms)
    for variable, column in covariates.items():
        if pd.api.types.is_numeric_dtype(column):
            own = [{"term": variable, "values": column.to_numpy(), "step": _step(column)}]
        else:
            column, done = merged_levels(column, table["event"])
            own = _levels(
                column.cat.rename_categories(f"{variable}: " + column.cat.categories), table["event"]
            )
            notes += [f"{variable}: {change}" for change in done or ["one level only"] * (not own)]
        terms += [term | {"variable": variable} for term in own]
    model = counts | {"left_out": len(everyone) - len(table), "terms": len(terms)}
    if not clusters or event.sum() < _LEAST_EVENTS_PER_TERM * len(terms):
        note = {"note": TOO_FEW_EVENTS if clusters else "one cluster" if len(table) else "no samples"}
        return [counts | note | {"term": ALL_CLUSTERS}], model | note

    design = np.column_stack([term.pop("values") for term in terms]).astype(np.float64)
    is_cluster, fit = np.arange(len(terms)) < clusters, maximise(time, event, design)
    statistic, freedom = fit.statistic, fit.freedom
    if len(terms) > clusters:
        rest, alone = (maximise(time, event, design[:, own]) for own in (~is_cluster, is_cluster))
        statistic, freedom = statistic - rest.statistic, freedom - rest.freedom
        model["unadjusted_p_value"] = p_value(alone.statistic, alone.freedom)
        model["covariates_concordance"] = concordance(time, event, rest.scores)
    model |= {
        "statistic": statistic if freedom else np.nan,
        "degrees_of_freedom": freedom,
        "p_value": p_value(statistic, freedom),
        "concordance": concordance(time, event, fit.scores),
        "proportional_p_value": p_value(*fit.drift_test(is_cluster)),
        "global_proportional_p_value": p_value(*fit.drift_test(np.ones_like(is_cluster))),
        "note": "; ".join(notes) or None,
    }
    for term, value, error, is_collinear in zip(
        terms, fit.coefficients, fit.errors, fit.is_collinear, strict=True
    ):
        term |= {"model": name, "coefficient": value, "standard_error": error, **hazard_ratio(value, error)}
        term["p_value"] = p_value((value / error) ** 2, 1)
        if np.isnan(value):
            term["note"] = (
                "no events" if term.get("events") == 0 else "collinear" if is_collinear else "infinite"
            )
    return [counts | {"term": ALL_CLUSTERS, "p_value": model["p_value"]}, *terms], model


def hazard_ratio(coefficient: Any, error: Any) -> Row:
    """The ratio and its 95% interval, for one coefficient or a column of them; NaN where they overflow."""
    ends = {"hazard_ratio": 0, "lower": -NORMAL_975, "upper": NORMAL_975}
    is_shown = np.where(abs(coefficient) + NORMAL_975 * error < 700, 1, np.nan)
    return {name: np.exp(is_shown * (coefficient + side * error)) for name, side in ends.items()}


def _levels(column: pd.Series, event: pd.Series, reference: str | None = None) -> list[Row]:
    """A term for each level but the reference, which needs events lest every ratio be infinite."""
    codes, levels = pd.factorize(column, sort=True)
    levels, has_order = levels.astype(object), is_ordered(column)
    events = pd.Series(np.bincount(codes, event), levels, dtype=int)[levels if has_order else natural(levels)]
    if len(events) and not events.get(reference):
        reference = events.clip(upper=1 if has_order else FEW).idxmax()
    members = {level: codes == levels.get_loc(level) for level in events.index if level != reference}
    return [
        {"term": level, "values": own, "reference": reference, "samples": own.sum(), "events": events[level]}
        for level, own in members.items()
    ]


def _step(column: pd.Series) -> float:
    """A round change of about one standard deviation, for which the report gives the ratio."""
    step = 10.0 ** round(np.log10(column.std())) if column.nunique() > 1 else 1.0
    return step if (column % 1).any() else max(step, 1.0)
