"""How the clusters stand to survival and to clinical variables.

Each function reads the tables in `folder`, which may be those of a second cohort.
"""

from collections.abc import Iterator

import pandas as pd

from omicweave.evaluate.clinical import END_POINT
from omicweave.evaluate.table_one import MEDIAN, TESTS
from omicweave.io.patients import COUNTS_ONCE
from omicweave.report import answer_survival
from omicweave.report.answer_survival import LEVEL
from omicweave.report.end_points import outcomes
from omicweave.report.nouns import capitalised
from omicweave.report.record import unless_circular
from omicweave.report.results import Results
from omicweave.report.table import Table
from omicweave.report.wording import Finding, count, is_bound, listed, p_value, quoted, stated_p

_OWN = "evaluation"


def findings(results: Results, folder: str = _OWN) -> Iterator[Finding]:
    """Yield whether the lead method's clusters differ in each end point, and in which clinical variables."""
    end_points = outcomes(results, folder)
    found = [("survival", answer_survival.finding(own, leads=own is end_points[0])) for own in end_points]
    if results.methods and len(tests := results.of_lead(f"{folder}/clinical.tsv")):
        found.append(("clinical", _clinical(tests, bool(end_points), results.entities)))
    for role, finding in found:
        yield unless_circular(results, role, finding) if folder == _OWN else finding


def _clinical(tests: pd.DataFrame, has_survival: bool, entities: str) -> Finding:
    left_out = []
    if len(end_points := tests.loc[tests["kind"] == END_POINT, "variable"]):
        left_out.append(
            f"Survival times and statuses are left out ({listed(map(quoted, end_points))}): an "
            "ordinary test ignores censoring."
        )
        left_out += ["Give the file as “survival” for a log-rank test."] * (not has_survival)
    if not (number := tests["p_value"].count()):
        return Finding(
            "No clinical variable could be tested", left_out or [f"None varies among the {entities}."]
        )
    related = tests[tests["adjusted_p_value"] < LEVEL].sort_values("effect", ascending=False, kind="stable")
    tested = f"{count(number, 'variable')}, corrected for their number"
    if related.empty:
        headline, sentence = (
            "No clinical variable differs between the clusters",
            f"Of {tested}, none has p < {LEVEL}.",
        )
        if len(near := tests[tests["p_value"] < LEVEL]):
            headline += " after correction"
            named = listed((f"{quoted(row['variable'])} ({stated_p(row)})" for _, row in near.iterrows()), 3)
            sentence += f" Uncorrected, it is below that for {named}."
        return Finding(headline, [sentence, *left_out])
    found = (
        f"{quoted(row['variable'])} ({stated_p(row, 'adjusted_p_value')})" for _, row in related.iterrows()
    )
    headline = f"The clusters differ in {listed(map(quoted, related['variable']), 3)}"
    return Finding(headline, [f"Of {tested}, p is below {LEVEL} for {listed(found)}.", *left_out])


def tables(results: Results, folder: str = _OWN) -> Iterator[Table]:
    """Yield the page's tables."""
    if not results.methods:
        return
    for outcome in (end_points := outcomes(results, folder)):
        yield from answer_survival.tables(outcome, f": {outcome.name}" * (len(end_points) > 1))
    if len(table := results.of_lead(name := f"{folder}/table_1.tsv")) > 1:
        note = (
            "Counts with their share of the known values, or medians with the first and third quartile. The "
            "adjusted p is corrected for the number of variables."
        )
        shown, title = _table_one(table, results.entities), "Table 1: clinical variables by cluster"
        yield Table("outcome", title, note, name, shown, headings=list(shown), laid_out=True)
    if len(tests := results.of_lead(name := f"{folder}/clinical.tsv")):
        note = "Tests of each variable against the clusters; the effect runs from 0 to 1."
        shown = tests.drop(columns=["method", "statistic"]).rename(columns={"samples": "entities"})
        yield Table("outcome", "Clinical variables", note, name, shown)


def _table_one(table: pd.DataFrame, entities: str) -> pd.DataFrame:
    """As in a journal: each variable heads its levels, and the counts head the columns."""
    cells = table.drop(columns=["method", "variable", "level", *TESTS]).dropna(axis=1, how="all")
    rows = [[capitalised(entities), *cells.iloc[0], "", ""]]
    for variable, own in table.iloc[1:].groupby("variable", sort=False):
        first = own.iloc[0]
        tests = [
            p_value(first[name], is_bound(first, name)) if pd.notna(first[name]) else "–"
            for name in TESTS[:2]
        ]
        lines = [[f"  {level}", *cells.loc[place], "", ""] for place, level in own["level"].items()]
        if first["level"] == MEDIAN:
            rows += [[f"{variable}, {MEDIAN}", *lines[0][1:-2], *tests], *lines[1:]]
        else:
            rows += [[variable, *[""] * cells.shape[1], *tests], *lines]
    groups = (name.replace("_", " ").capitalize() for name in cells)
    return pd.DataFrame(rows, columns=["Variable", *groups, "p", "Adjusted p"])


def methods_sentences(results: Results) -> Iterator[str]:
    """Yield what the Methods paragraph says."""
    if end_points := outcomes(results):
        yield (
            "Survival was estimated by the Kaplan-Meier method and compared by a permutation log-rank test; "
            "follow-up was estimated by the reverse Kaplan-Meier method."
        )
        if len(end_points) > 1:
            names = listed(own.name for own in end_points)
            yield f"The end points were {names}, without correction for their number."
        if len(end_points[0].rows("survival_pairs")) > 1:
            yield (
                "Pairs of clusters were compared by log-rank tests (by permutation where events were few), "
                "with Benjamini and Hochberg's correction."
            )
        if len(results.table("evaluation/cox.tsv")):
            adjusted = ""
            if names := listed(map(quoted, results.settings.get("adjust", ())), 20):
                adjusted = f", alone and adjusted for {names} on the {results.entities} with all covariates"
            yield (
                f"Hazard ratios came from Cox models with Efron's method for ties{adjusted}. Clusters were "
                "tested by the likelihood ratio, discrimination was measured by Harrell's concordance, and "
                "proportional hazards were checked by Grambsch and Therneau's score test."
            )
        if results.table("dropped.tsv")["reason"].str.startswith(COUNTS_ONCE).any():
            yield "Each patient counted once, with a primary tumour where that was known."
    if len(tests := results.table("evaluation/clinical.tsv")) and tests["p_value"].count():
        yield (
            f"Clinical variables{' other than survival end points' * int(tests['kind'].eq(END_POINT).any())} "
            "were tested against the clusters by Kruskal-Wallis tests for amounts, stages and grades, and "
            "chi-squared tests for other categories (by permutation where counts were small), "
            "with Benjamini and Hochberg's correction."
        )
