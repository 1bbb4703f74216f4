"""Figures of the clusters against survival and clinical variables.

`folder` holds the tables, which may be those of a second cohort. `end_point` counts from 1.
"""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes

from omicweave.evaluate.table_one import MEDIAN, QUANTILES
from omicweave.io.annotations import numbered
from omicweave.plot.by_cluster import boxes, shares
from omicweave.plot.curves import AT_RISK_ROWS, kaplan_meier
from omicweave.plot.forest import FOOT, PITCH, forest
from omicweave.plot.key import Key, legend
from omicweave.plot.sheet import HEADING_HEIGHT, WIDTH, box, heading, sheet
from omicweave.plot.style import GIVEN, HEADING, INK
from omicweave.plot.text import shorten, width
from omicweave.report.end_points import Outcome, outcomes, ratio_text
from omicweave.report.figures.figure import Captioned, StudyFigure, panels, study_figure
from omicweave.report.nouns import capitalised
from omicweave.report.results import Results
from omicweave.report.wording import p_value, stated_p
from omicweave.views.order import natural

_MOST_VARIABLES = 6
_MOST_ROWS = 40


def figures(results: Results, folder: str = "evaluation") -> Iterator[StudyFigure]:
    """Yield those that the results allow."""
    for number, outcome in enumerate(outcomes(results, folder), 1):
        drawn = {survival: "{} by cluster"} if len(outcome.rows("survival_curves")) else {}
        if len(ratios := outcome.ratios()) and ratios["hazard_ratio"].count():
            drawn[hazard_ratios] = "{}: hazard ratios"
        for draw, title in drawn.items():
            figure = draw(results, number, folder)
            yield replace(
                figure, name=numbered(figure.name, number), title=title.format(capitalised(outcome.name))
            )
    if len(results.of_lead(f"{folder}/table_1.tsv")) and len(_most_related(results, folder)):
        yield clinical_variables(results, folder)


def _cluster_key(names: pd.Index) -> Key:
    return Key.found(pd.Series(names.astype(int), names.astype(str)), "Cluster")


@study_figure("outcome", "Survival by cluster")
def survival(results: Results, end_point: int = 1, folder: str = "evaluation") -> Captioned:
    """The Kaplan-Meier curve of each cluster."""
    outcome = outcomes(results, folder)[end_point - 1]
    table = outcome.rows("survival_curves")
    numbers = pd.Index(table["cluster"].unique())
    figure, (ax,) = sheet((225 + 9 * len(numbers) * (len(numbers) <= AT_RISK_ROWS), [1]), width=340)
    tests = outcome.rows("log_rank").dropna(subset="p_value")
    test = f"Log-rank test: {stated_p(tests.iloc[0])}" if len(tests) else "Too few events to test"
    heading(ax, test if outcome.name == "survival" else _titled(ax, capitalised(outcome.name), f". {test}"))
    legend(ax, [key := _cluster_key(numbers)])
    kaplan_meier(ax, table, key, outcome.unit)
    return figure, (
        "Kaplan-Meier curves: the share of each cluster that has had no event by each time, in "
        f"{outcome.unit or 'the units of the survival file'}. Ticks mark censored {results.entities}, and up "
        "to three curves get their 95% confidence bands. A curve is unreliable where few are left at risk. "
        "The p-value comes from permutations."
    )


def _titled(ax: Axes, name: str, ending: str) -> str:
    """A heading in which a long name gives way to what follows it."""
    return shorten(name, box(ax)[2] - width(ending, HEADING) - 14, HEADING) + ending


@study_figure("outcome", "Hazard ratios")
def hazard_ratios(results: Results, end_point: int = 1, folder: str = "evaluation") -> Captioned:
    """A forest plot of the Cox models."""
    outcome = outcomes(results, folder)[end_point - 1]
    models = {name: _forest_rows(outcome, name) for name in outcome.ratios()["model"].unique()}
    heights = [HEADING_HEIGHT + FOOT + PITCH * (min(len(rows), _MOST_ROWS) + 1.2) for rows in models.values()]
    figure, cells = sheet(*((height, [1]) for height in heights), width=440)
    everything = pd.concat(models.values())
    for ax, (name, rows), letter in zip(cells, models.items(), "AB", strict=False):
        model = outcome.model(name)
        test = f"; clusters {stated_p(model)}" if model is not None and pd.notna(model["p_value"]) else ""
        ending = f", {'adjusted' if name == 'adjusted' else 'unadjusted'}{test}"
        heading(ax, _titled(ax, capitalised(outcome.name), ending), letter * (len(models) > 1))
        forest(ax, rows[:_MOST_ROWS], "Hazard ratio", everything)
    caption = (
        "Cox hazard ratios with 95% confidence intervals, on a log scale: right of the dashed line, events "
        "come sooner than in the reference (open square). A heading's p is the likelihood-ratio test of all "
        "clusters"
    )
    caption += f", in B beyond the covariates and on the {results.entities} that have them all" * (
        len(models) > 1
    )
    return figure, f"{caption}." + " The table has further terms." * any(
        len(rows) > _MOST_ROWS for rows in models.values()
    )


def _forest_rows(outcome: Outcome, name: str) -> pd.DataFrame:
    """A model's terms, each set of levels under its reference; with the columns of text last."""
    terms, model, rows = outcome.ratios(name), outcome.model(name), []
    assert model is not None
    for _, own in terms.groupby("variable", sort=False, dropna=False):
        first = own.iloc[0]
        if pd.notna(first["reference"]):
            rest = {count: model[count] - own[count].sum() for count in ("samples", "events")}
            rows.append(
                rest | {"label": first["reference"], "variable": first["variable"], "hazard_ratio": 1.0}
            )
        rows += own.to_dict("records")
    table = pd.DataFrame(rows).fillna(model[["samples", "events"]].to_dict())
    is_cluster = table["variable"].isna()
    numbers = pd.Index(table["label"][is_cluster].str.removeprefix("cluster "))
    colours = iter(_cluster_key(numbers).colours_of(numbers))
    shown = table[["hazard_ratio", "lower", "upper"]].assign(
        name=table["label"].mask(is_cluster, table["label"].str.capitalize()),
        colour=[tuple(next(colours)) if own else INK for own in is_cluster],
    )
    shown[capitalised(outcome.results.entities)] = table["samples"].map("{:,.0f}".format)
    shown["Events"] = table["events"].map("{:,.0f}".format)
    shown["Hazard ratio (95% CI)"] = [
        "reference" if pd.isna(row["term"]) else ratio_text(row) for _, row in table.iterrows()
    ]
    return shown.assign(p=["" if pd.isna(value) else p_value(value) for value in table["p_value"]])


def _most_related(results: Results, folder: str) -> pd.DataFrame:
    return results.of_lead(f"{folder}/clinical.tsv").dropna(subset="p_value")[:_MOST_VARIABLES]


@study_figure("outcome", "Clinical variables by cluster")
def clinical_variables(results: Results, folder: str = "evaluation") -> Captioned:
    """The variables of Table 1 that differ most between the clusters."""
    tests, values = _most_related(results, folder), results.of_lead(f"{folder}/table_1_values.tsv")
    values = values[values["group"] != "all"]
    values = values.assign(group=values["group"].str.removeprefix("cluster_"))
    values = values[values["share"].notna() | values["level"].eq(MEDIAN)]
    keys = {}
    for variable, own in values[values["variable"].isin(tests["variable"])].groupby("variable"):
        levels = own["level"].unique().tolist()
        keys[variable] = Key("", levels, list(GIVEN[: len(levels)]), pd.Series(dtype=int))
    columns = 2 if len(tests) == 4 else min(len(tests), 3)
    wide = WIDTH * max(columns, 1.5) / 3
    # Each line of a key takes room from its panel.
    foot = max(sum(min(width(name), 150) + 25 for name in key.names) for key in keys.values()) / 13
    figure, cells = panels([""] * len(tests), columns, 125 + foot, width=wide)
    for ax, (_, test), letter in zip(cells, tests.iterrows(), "ABCDEF", strict=False):
        own, key = values[values["variable"] == test["variable"]], keys[test["variable"]]
        title = _titled(ax, test["variable"], f", {stated_p(test, 'adjusted_p_value')}")
        heading(ax, title, letter * (len(tests) > 1))
        if key.names == [MEDIAN]:
            quantiles = own.set_index("group")[list(QUANTILES)].dropna()
            boxes(ax, quantiles, _cluster_key(quantiles.index))
        else:
            table = own.pivot(index="group", columns="level", values="share")
            shares(ax, table.loc[natural(table.index), key.names], key)
    return figure, (
        f"The clinical variables with the smallest p-values, up to {_MOST_VARIABLES}; p is corrected for the "
        "number tested. Bars are shares of the known values. Boxes show the median and the quartiles, and "
        "whiskers the 5th and 95th percentiles."
    )
