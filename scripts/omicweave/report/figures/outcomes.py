"""Figures of the clusters against survival."""

from collections.abc import Iterator

import pandas as pd

from omicweave.plot.curves import AT_RISK_ROWS, kaplan_meier
from omicweave.plot.key import Key, legend
from omicweave.plot.sheet import heading, sheet
from omicweave.report.figures.figure import Captioned, StudyFigure, study_figure
from omicweave.report.results import Results
from omicweave.report.wording import stated_p


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield those that the results allow."""
    if len(results.of_lead("evaluation/survival_curves.tsv")):
        yield survival(results)


@study_figure("outcome", "Survival by cluster")
def survival(results: Results) -> Captioned:
    """The Kaplan-Meier curve of each cluster."""
    table = results.of_lead("evaluation/survival_curves.tsv")
    numbers = table["cluster"].unique()
    key = Key.found(pd.Series(numbers, numbers.astype(str)), "Cluster")
    figure, (ax,) = sheet((225 + 9 * len(numbers) * (len(numbers) <= AT_RISK_ROWS), [1]), width=340)
    tests = results.of_lead("evaluation/log_rank.tsv").dropna(subset="p_value")
    heading(ax, f"Log-rank test: {stated_p(tests.iloc[0])}" if len(tests) else "Too few events to test")
    legend(ax, [key])
    kaplan_meier(ax, table, key)
    return figure, (
        "Kaplan-Meier curves: the share of each cluster that has had no event by each time, in the units "
        "of the survival file. Ticks mark censored entities, and up to three curves get their 95% "
        "confidence bands. A curve is unreliable where few are left at risk. The p-value comes from "
        "permutations."
    )
