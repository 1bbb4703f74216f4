"""Figures of the clusters against survival and clinical variables.

`folder` holds the tables, which may be those of a second cohort. `end_point` counts from 1.
"""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from omicweave.evaluate.table_one import MEDIAN, QUANTILES
from omicweave.io.annotations import numbered
from omicweave.plot.by_cluster import boxes, shares
from omicweave.plot.curves import AT_RISK_ROWS, kaplan_meier
from omicweave.plot.forest import DRAWN, FOOT, PITCH, forest
from omicweave.plot.key import Key, legend
from omicweave.plot.sheet import HEADING_HEIGHT, WIDTH, box, heading, sheet
from omicweave.plot.style import GIVEN, HEADING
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
    fitted = outcome.rows("cox_models").dropna(subset="concordance").set_index("model", drop=False)
    models = {name: _forest_rows(outcome, model) for name, model in fitted.iterrows()}
    heights = [HEADING_HEIGHT + FOOT + PITCH * (min(len(rows), _MOST_ROWS) + 1.2) for rows in models.values()]
    figure, cells = sheet(*((height, [1]) for height in heights))
    everything = pd.concat(models.values())
    for ax, (name, rows), letter in zip(cells, models.items(), "AB", strict=False):
        model = fitted.loc[name]
        test = f"; clusters {stated_p(model)}" if pd.notna(model["p_value"]) else ""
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


def _forest_rows(outcome: Outcome, model: pd.Series) -> pd.DataFrame:
    """A model's terms, with the levels of a category under its name and the reference among them."""
    rows: list[dict[str, object]] = []
    for variable, own in outcome.ratios(model["model"]).groupby("variable", sort=False, dropna=False):
        terms = {row["label"]: dict(row, text=ratio_text(row)) for _, row in own.iterrows()}
        if pd.isna(reference := own["reference"].iloc[0]):
            rows += [term | {"name": label, **model[["samples", "events"]]} for label, term in terms.items()]
            continue
        rest = {count: model[count] - own[count].sum() for count in ("samples", "events")}
        terms[reference] = rest | {"hazard_ratio": 1.0, "text": "reference"}
        if pd.isna(variable):
            numbers = pd.Index(labels := natural(terms)).str.removeprefix("cluster ")
            for label, colour in zip(labels, _cluster_key(numbers).colours_of(numbers), strict=True):
                rows.append(terms[label] | {"name": label.capitalize(), "colour": to_hex(colour)})
        else:
            rows.append({"name": variable})
            for label in (reference, *own["label"]):
                rows.append(terms[label] | {"name": label.removeprefix(f"{variable}: "), "is_level": True})
    table = pd.DataFrame(rows)
    texts = {
        capitalised(outcome.results.entities): table["samples"].map("{:,.0f}".format, na_action="ignore"),
        "Events": table["events"].map("{:,.0f}".format, na_action="ignore"),
        "Hazard ratio (95% CI)": table["text"],
        "p": table["p_value"].map(p_value, na_action="ignore"),
    }
    return table.reindex(columns=DRAWN).join(pd.DataFrame(texts, dtype=object).where(pd.notna, ""))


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
    # Each line of a key takes room from its panel.
    foot = max(sum(min(width(name), 150) + 25 for name in key.names) for key in keys.values()) / 13
    figure, cells = panels([""] * len(tests), columns, 125 + foot, width=WIDTH if columns > 1 else WIDTH / 2)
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
        "whiskers the 5th and 95th percentiles. A cluster without values is left out."
    )
