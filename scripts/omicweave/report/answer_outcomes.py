"""How the clusters stand to survival and to clinical variables."""

from collections.abc import Iterator

import pandas as pd

from omicweave.evaluate.clinical import END_POINT
from omicweave.io.patients import COUNTS_ONCE
from omicweave.report.record import unless_circular
from omicweave.report.results import Results
from omicweave.report.table import Table
from omicweave.report.wording import (
    Finding,
    count,
    duration,
    is_bound,
    listed,
    named_clusters,
    quoted,
    single_view,
    stated_p,
)

_LEVEL = 0.05
_FEWEST_AT_RISK = 10  # with fewer, each patient moves a curve by over a tenth of its height
_UNEQUAL_FOLLOW_UP = 2  # the longest median over the shortest


def findings(results: Results) -> Iterator[Finding]:
    """Yield whether the lead method's clusters differ in survival, and in which clinical variables."""
    if not results.methods:
        return
    if len(results.of_lead("evaluation/log_rank.tsv")):
        yield unless_circular(results, "survival", _survival(results))
    if len(tests := results.of_lead("evaluation/clinical.tsv")):
        yield unless_circular(results, "clinical", _clinical(tests, "survival" in results.settings))


def _survival(results: Results) -> Finding:
    tests = results.table("evaluation/log_rank.tsv", "method")
    test = tests.loc[results.lead]
    counts = f"{count(test['events'], 'event')} among {count(test['samples'], 'entity')}"
    if pd.isna(test["p_value"]):
        return Finding("Survival could not be tested", [f"The data hold {counts}."], caution=True)
    differ, unequal = test["p_value"] < _LEVEL, []
    sentences = [f"The log-rank test gives {stated_p(test)} by permutation, with {counts}."]
    if len(times := results.of_lead("evaluation/survival_medians.tsv")):
        times = times.set_index("cluster")
        unequal = list(_unequal_follow_up(times, results.of_lead("evaluation/survival_curves.tsv")))
        sentences += [*unequal, *(_medians(times) if differ else ())]
    if len(alone := tests[~tests.index.isin(results.methods)].dropna(subset="p_value")) > 1:
        sentences.append(_strongest_view(alone))
    headline = "The clusters differ in survival" if differ else "No difference in survival is found"
    return Finding(headline, sentences, caution=bool(unequal))


def _medians(times: pd.DataFrame) -> Iterator[str]:
    support = times["at_risk"].fillna(times["samples"])
    firm = support >= _FEWEST_AT_RISK
    if firm.any():
        medians = times.loc[firm, "median"].sort_values(kind="stable").map(duration, na_action="ignore")
        named = (f"{time} (cluster {cluster})" for cluster, time in medians.fillna("not reached").items())
        yield f"Median survival, in the file's units, is {listed(named)}."
    if len(thin := support[~firm]):
        span = " to ".join(f"{number:.0f}" for number in sorted({thin.min(), thin.max()}))
        yield (
            f"No median is given for {named_clusters(thin.index)}, where it would rest on only "
            f"{span} at risk."
        )


def _unequal_follow_up(times: pd.DataFrame, curves: pd.DataFrame) -> Iterator[str]:
    follow_up = times.loc[times["samples"] >= _FEWEST_AT_RISK, "follow_up"]
    if not follow_up.count():
        return
    # Where most have their event first, the median follow-up is only known to pass the last time.
    at_least = follow_up.fillna(curves.groupby("cluster")["time"].max())
    short, long = follow_up.idxmin(), at_least.idxmax()
    if at_least[long] > _UNEQUAL_FOLLOW_UP * follow_up[short]:
        yield (
            f"Follow-up is very unequal: its median is {duration(follow_up[short])} in cluster {short} and "
            f"{'over ' * pd.isna(follow_up[long])}{duration(at_least[long])} in cluster {long} (reverse "
            "Kaplan-Meier). The clusters may have been recruited at different times or places, and the "
            "permutation test assumes that they were followed alike."
        )


def _strongest_view(alone: pd.DataFrame) -> str:
    # Views differ in their numbers of clusters, so ties go by the asymptotic p and not the bare statistic.
    keys = alone.assign(p_value=[0 if is_bound(row) else row["p_value"] for _, row in alone.iterrows()])
    order = keys.sort_values(["p_value", "asymptotic_p_value"], kind="stable").index
    best, view = alone.loc[order[0]], quoted(single_view(order[0]))
    if (tied := keys["p_value"].eq(0).sum()) > 1:
        return (
            f"Of {len(alone)} single views, {tied} give {stated_p(best)}; by the asymptotic test {view} is "
            "the strongest."
        )
    return f"Of {len(alone)} single views, {view} gives the smallest p-value ({stated_p(best)})."


def _clinical(tests: pd.DataFrame, has_survival: bool) -> Finding:
    left_out = []
    if len(end_points := tests.loc[tests["kind"] == END_POINT, "variable"]):
        left_out.append(
            f"Times to an event and their flags are left out ({listed(map(quoted, end_points))}): an "
            "ordinary test ignores censoring."
        )
        left_out += ["Give the file as “survival” for a log-rank test."] * (not has_survival)
    if not (number := tests["p_value"].count()):
        return Finding(
            "No clinical variable could be tested", left_out or ["None varies among the entities."]
        )
    related = tests[tests["adjusted_p_value"] < _LEVEL].sort_values("effect", ascending=False, kind="stable")
    tested = f"{count(number, 'variable')}, corrected for their number"
    if related.empty:
        sentence = f"Of {tested}, none has p < {_LEVEL}."
        return Finding("No clinical variable differs between the clusters", [sentence, *left_out])
    found = (
        f"{quoted(row['variable'])} ({stated_p(row, 'adjusted_p_value')})" for _, row in related.iterrows()
    )
    headline = f"The clusters differ in {listed(map(quoted, related['variable']), 3)}"
    return Finding(headline, [f"Of {tested}, p is below {_LEVEL} for {listed(found)}.", *left_out])


def tables(results: Results) -> Iterator[Table]:
    """Yield the page's tables."""
    if not results.methods:
        return
    if len(medians := results.of_lead(name := "evaluation/survival_medians.tsv")):
        note = (
            "The median survival, its 95% interval, and how many are at risk when it is reached; a dash is a "
            "time that is not reached. Follow-up is by the reverse Kaplan-Meier method."
        )
        yield Table("outcome", "Survival and follow-up", note, name, medians.drop(columns="method"))
    if len(tests := results.of_lead(name := "evaluation/clinical.tsv")):
        note = "Tests of each variable against the clusters; the effect runs from 0 to 1."
        yield Table("outcome", "Clinical variables", note, name, tests.drop(columns=["method", "statistic"]))


def methods_sentences(results: Results) -> Iterator[str]:
    """Yield what the Methods paragraph says."""
    if len(results.table("evaluation/log_rank.tsv")):
        yield (
            "Survival was estimated by the Kaplan-Meier method and compared by a permutation log-rank test; "
            "follow-up was estimated by the reverse Kaplan-Meier method."
        )
        if results.table("dropped.tsv")["reason"].str.startswith(COUNTS_ONCE).any():
            yield "Each patient counted once, with a primary tumour where that was known."
    if len(tests := results.table("evaluation/clinical.tsv")) and tests["p_value"].count():
        yield (
            f"Clinical variables{' other than survival end points' * int(tests['kind'].eq(END_POINT).any())} "
            "were tested against the clusters by Kruskal-Wallis and chi-squared tests (by permutation where "
            "counts were small), with Benjamini and Hochberg's correction."
        )
