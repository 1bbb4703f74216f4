"""Which clusters reappear in other cohorts, and whether their outcomes do."""

from collections.abc import Iterator

import pandas as pd

from omicweave.evaluate.validation.api import (
    ALIKE,
    FEWEST_MEMBERS,
    LEVEL,
    NOT_FOUND,
    REAPPEARS,
    UNCERTAIN,
    share_notes,
)
from omicweave.evaluate.validation.direction import DOUBTFUL, REVERSED, UNKNOWN, direction_notes
from omicweave.evaluate.validation.prognosis import OWN_COVARIATES
from omicweave.preprocess.transforms import TRANSFORMS
from omicweave.report import answer_outcomes
from omicweave.report.end_points import Outcome, outcomes
from omicweave.report.nouns import capitalised
from omicweave.report.results import Results
from omicweave.report.table import Table
from omicweave.report.wording import (
    MOST_LABELLINGS,
    Finding,
    agreement,
    count,
    listed,
    named_clusters,
    quoted,
    score,
    stated_p,
)

_HEADINGS = {"cluster": "Cluster", "verdict": "Verdict", "size": "", "share": "Share"}
_HEADINGS |= {"study_share": "Share in the study", "p_value": "p", "correlation": "Marker correlation"}
_HEADINGS |= {"marker_p_value": "Marker p"}


def cohorts(results: Results) -> list[str]:
    """The names of those that were validated."""
    return [
        name for name in results.settings.get("validate", ()) if results.has(f"validation/{name}/views.tsv")
    ]


def reappearance(results: Results, cohort: str) -> pd.DataFrame:
    """The size, tests and verdict of each cluster."""
    return results.table(f"validation/{cohort}/reappearance.tsv", "cluster")


def findings(results: Results) -> Iterator[Finding]:
    """Yield for each cohort which clusters reappear, and how they stand to its outcomes."""
    for name in cohorts(results):
        yield _reappearing(results, name)
        is_repeat = results.table(f"validation/{name}/clusters.tsv")["in_study"].any()
        is_doubted = bool(is_repeat) or DOUBTFUL in _directions(results, name).values()
        end_points = outcomes(results, folder := f"validation/{name}")
        for place, found in enumerate(answer_outcomes.findings(results, folder)):
            headline = f"In {quoted(name)}, {found.headline[0].lower()}{found.headline[1:]}"
            found = Finding(headline, found.sentences, found.caution or is_doubted)
            yield _with_order(found, end_points[place]) if place < len(end_points) else found
            if place == len(end_points) - 1:
                yield from _unadjusted(results, name)


def _directions(results: Results, name: str) -> dict[str, str]:
    return dict(results.table(f"validation/{name}/views.tsv", "view").get("direction", {}))


def _unadjusted(results: Results, name: str) -> Iterator[Finding]:
    """The study's covariates that the cohort's Cox models lack."""
    if len(rows := results.table(f"validation/{name}/dropped.tsv").query("what == 'covariate'")):
        reasons = [
            f"For {listed(map(quoted, own))}, {str(reason).removesuffix(OWN_COVARIATES).strip()}"
            for reason, own in rows["item"].groupby(rows["reason"])
        ]
        covariates = listed(map(quoted, rows["item"]), 3)
        headline = f"In {quoted(name)}, unlike in the study, nothing is adjusted for {covariates}"
        yield Finding(headline, [*reasons, OWN_COVARIATES], caution=True)


def _reappearing(results: Results, name: str) -> Finding:
    folder, verdicts = f"validation/{name}", reappearance(results, name)["verdict"]
    samples, views = results.table(f"{folder}/clusters.tsv"), results.table(f"{folder}/views.tsv")
    found, doubted, absent = (verdicts.index[verdicts == own] for own in (REAPPEARS, UNCERTAIN, NOT_FOUND))
    ways, shifts = _directions(results, name), list(share_notes(reappearance(results, name)))
    doubts = list(direction_notes(ways, lambda names: listed(map(quoted, names))))
    if REVERSED in ways.values():
        return Finding(f"{quoted(name)} could not be judged: its values seem to be reversed", doubts, True)
    if is_doubted := DOUBTFUL in ways.values():
        headline = f"There is no verdict on {quoted(name)}: its values may be reversed"
    elif len(found) == len(verdicts):
        headline = f"{'Both' if len(found) == 2 else f'All {len(found)}'} clusters reappear in {quoted(name)}"
    elif len(found):
        verb = "reappears" if len(found) == 1 else "reappear"
        headline = f"Of the {len(verdicts)} clusters, only {named_clusters(found)} {verb} in {quoted(name)}"
    else:
        headline = f"No cluster is shown to reappear in {quoted(name)}"
    used = listed(
        f"{quoted(view.view)} ({view.features:,} of the study's {count(view.study_features, 'feature')})"
        for view in views[views["used"]].itertuples()
    )
    if assigned := samples["cluster"].count():
        sentences = [f"Its {count(assigned, results.entity)} were assigned by {used}."]
        sentences += [*doubts, *shifts]
        headline += ", in very different shares" * bool(shifts and len(found) == len(verdicts))
        headline += ", if its values run the study's way" * bool(len(found) and UNKNOWN in ways.values())
        if len(doubted) and not is_doubted:
            sentences.append(
                f"Some were assigned to {named_clusters(doubted)}, but they may belong to the others."
            )
        if len(absent):
            sentences.append(f"Fewer than {FEWEST_MEMBERS} were assigned to {named_clusters(absent)}.")
    else:
        sentences = [
            f"In {used}, its {count(len(samples), results.entity)} do not differ as the clusters do, so none "
            "was assigned. They may be too few, all of one cluster, or of another kind; or the features may "
            "be misnamed."
        ]
    if len(unused := views["view"][~views["used"]]):
        sentences.append(f"{listed(map(quoted, unused))} had no weight in the clustering, and went unused.")
    if len(scores := results.table(f"{folder}/ari.tsv")[:MOST_LABELLINGS]):
        agreeing = (
            f"{agreement(row.ari)} agree with {quoted(row.labels)} (ARI {score(row.ari)})"
            for row in scores.itertuples()
        )
        sentences.append(f"The assignments {listed(agreeing)}.")
    if repeated := samples["in_study"].sum():
        headline += ", but this is no independent validation"
        sentences.append(
            f"The study has the same ID as {repeated:,} of its {count(len(samples), results.entity)}. Leave "
            "those out, or rename them if they are different."
        )
    return Finding(headline, sentences, caution=bool(repeated or shifts) or len(found) < len(verdicts))


def _with_order(found: Finding, outcome: Outcome) -> Finding:
    """A difference validates the study's only if the same clusters do well."""
    if (rows := outcome.rows("survival_order", every_method=True)).empty:
        return found
    row = rows.iloc[0]
    other = f" (for {quoted(row['study_end_point'])})" * (row["study_end_point"] != row["end_point"])
    sentence = (
        f"From best to worst, the clusters run {row['cohort_order']} here and {row['study_order']} in the "
        f"study{other}; a trend along the study's order gives {stated_p(row)}, with a concordance of "
        f"{score(row['concordance'])}."
    )
    is_shown, agrees = row["p_value"] < LEVEL, row["slope"] > 0
    is_same = row["cohort_order"] == row["study_order"]
    original = next(own for own in outcomes(outcome.results) if own.key == str(row["study_end_point"]))
    holds = is_shown and agrees
    if not _differ(original):  # so its order is not one to confirm
        holds, subject = not _differ(outcome), f" in {original.name}" * bool(other)
        ending = (
            f"the study found none{subject} either"
            if holds
            else f"the study itself found no difference{subject}"
        )
    elif holds:
        ending = "the order is the study's" if is_same else "the order broadly follows the study's"
    elif is_shown:
        ending = "the study's order is reversed"
    elif is_same:
        ending = "the order is the study's, but that may be chance"
    else:
        ending = "the study's order is not confirmed"
    return Finding(f"{found.headline}; {ending}", [sentence, *found.sentences], found.caution or not holds)


def _differ(outcome: Outcome) -> bool:
    return bool(outcome.rows("log_rank")["p_value"].iloc[0] < LEVEL)


def tables(results: Results) -> Iterator[Table]:
    """Yield the page's tables."""
    for name in cohorts(results):
        folder, clusters = f"validation/{name}", reappearance(results, name).reset_index()
        note = (
            f"A cluster reappears if it has at least {FEWEST_MEMBERS} {results.entities}, the cohort is "
            f"explained better with it than without (p < {LEVEL}), and its members show its markers "
            f"(correlation at least {ALIKE}, marker p < {LEVEL})."
        )
        headings = _HEADINGS | {"size": capitalised(results.entities)}
        shown = clusters[list(headings)].dropna(axis=1, how="all")
        title, file = f"{name}: which clusters reappear", f"{folder}/reappearance.tsv"
        yield Table("validation", title, note, file, shown, headings=[headings[own] for own in shown])
        for table in answer_outcomes.tables(results, folder):
            table.section, table.title = "validation", f"{name}: {table.title}"
            yield table
        yield Table(
            "record", f"Input files of {name}", "", file := f"{folder}/inputs.tsv", results.table(file)
        )


def methods_sentences(results: Results) -> Iterator[str]:
    """Yield what the Methods paragraph says."""
    for name in cohorts(results):
        views = results.table(f"validation/{name}/views.tsv").query("used")
        treated = listed(
            f"{quoted(view)} was {TRANSFORMS[kind].description or 'taken as given'}"
            for view, kind in zip(views["view"], views["transform"], strict=True)
        )
        cohort = results.settings["validate"][name]
        entries = (view if isinstance(view, dict) else {} for view in cohort["views"].values())
        own = ((cohort | entry).get("remove", ()) for entry in entries)
        removed = listed(map(quoted, dict.fromkeys(column for columns in own for column in columns)))
        correction = f"; the cohort was corrected for {removed}" * bool(removed)
        yield f"In the validation cohort {quoted(name)}, {treated}{correction}."
    if cohorts(results):
        yield (
            "Features were matched by name and standardised within each validation cohort, allowing for its "
            f"estimated mix of clusters, and {results.entities} were assigned by the study's classifier. A "
            "cluster was taken to reappear if a mixture with it fitted better than any without (Vuong's "
            f"test), and if {results.entities} assigned to it by half of the features showed its markers in "
            "the other half."
        )
