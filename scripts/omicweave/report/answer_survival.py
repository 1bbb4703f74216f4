"""Whether the clusters differ in an end point, by how much, and whether beyond the covariates."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from omicweave.evaluate.cox import TOO_FEW_EVENTS
from omicweave.evaluate.survival import log_rank
from omicweave.report.end_points import Outcome, ratio_text
from omicweave.report.nouns import capitalised
from omicweave.report.table import Table
from omicweave.report.wording import (
    Finding,
    count,
    duration,
    is_bound,
    listed,
    named_clusters,
    p_value,
    quoted,
    score,
    single_view,
    stated_p,
)

LEVEL = 0.05
_FEWEST_AT_RISK = 10  # with fewer, each patient moves a curve by over a tenth of its height
_UNEQUAL_FOLLOW_UP = 2  # the longest median over the shortest
_EVENTS_PER_TERM = 5  # below this, intervals and p-values go wrong (Vittinghoff and McCulloch, 2007)
_FEW_LOST = 0.05  # so small a share of the samples cannot explain why a difference is gone
_MANY_LACKING = 1 / 3
_CLEARLY = 0.001  # a p-value, which is that of the two clusters that differ most
_MOST_MEDIANS, _MOST_SENTENCES = 4, 5


def finding(outcome: Outcome, *, leads: bool) -> Finding:
    """The answer for one end point. The one that `leads` is also set beside the single views."""
    results, test = outcome.results, outcome.rows("log_rank").iloc[0]
    counts = f"{count(test['events'], 'event')} among {count(test['samples'], results.entity)}"
    if pd.isna(test["p_value"]):
        return Finding(f"{capitalised(outcome.name)} could not be tested", [f"The data hold {counts}."], True)
    differ = test["p_value"] < LEVEL
    doubts: list[str] = []
    sizes: list[str] = []
    headline = (
        f"The clusters differ in {outcome.name}" if differ else f"No difference in {outcome.name} is found"
    )
    opening, sentences = (
        f"The log-rank test gives {stated_p(test)} by permutation, with {counts}.",
        list[str](),
    )
    if len(times := outcome.rows("survival_medians")):
        times = times.set_index("cluster")
        doubts += _unequal_follow_up(outcome, times)
        if differ:
            opening = " ".join([opening, *_without_events(outcome, times)])
            sizes += [*_medians(outcome, times), *_widest_ratio(outcome)]
    if (lacking := (everyone := outcome.clustered) - test["samples"]) > _MANY_LACKING * everyone:
        headline += f" in the {test['samples']:,} with follow-up"
        risk = "those may not be typical" if differ else "a difference may have been missed"
        doubts.append(f"The test lacks {lacking:,} of the {count(everyone, results.entity)}, so {risk}.")
    is_qualified, alone = False, outcome.model("clusters")
    if (adjusted := outcome.model("adjusted")) is not None:
        ending, is_qualified = _verdict_after(adjusted, differ, _covariates(outcome))
        headline += ending
        sentences += _adjustment(outcome, adjusted)
    fitted = [own for own in (alone, adjusted) if own is not None and pd.notna(own["p_value"])]
    if drifting := [own for own in fitted if own["proportional_p_value"] < LEVEL]:
        headline += f"{';' if differ else ', but'} the hazard ratios change over time"
        doubts.append(
            f"The clusters' hazards are not proportional ({stated_p(drifting[0], 'proportional_p_value')}"
            f"{' after adjustment' * (drifting[0] is adjusted)}): each ratio is an average over the "
            "follow-up, and these tests can miss curves that cross. Read the curves."
        )
    elif adjusted is not None and adjusted["global_proportional_p_value"] < LEVEL:
        sentences.append(
            "Some hazards in the adjusted model are not proportional "
            f"({stated_p(adjusted, 'global_proportional_p_value')}), so the adjustment is approximate."
        )
    if fitted and (last := fitted[-1])["events"] < _EVENTS_PER_TERM * last["terms"]:
        doubts.append(
            f"The {'adjusted ' * (last is adjusted)}Cox model has only {count(last['events'], 'event')} for "
            f"{count(last['terms'], 'term')}, so its intervals and p-values are rough."
        )
    # What the tables also show gives way to the tests and the doubts.
    room = max(_MOST_SENTENCES - 1 - len(sentences) - len(doubts), 0)
    tests = outcome.rows("log_rank", every_method=True).set_index("method")
    views = tests[~tests.index.isin(results.methods)].dropna(subset="p_value")
    if leads and len(views) > 1 and room > len(sizes):
        sentences.append(_strongest_view(views))
    return Finding(
        headline, [opening, *sizes[:room], *sentences, *doubts], caution=is_qualified or bool(doubts)
    )


def _covariates(outcome: Outcome) -> str:
    """Those that the model had terms for."""
    names = outcome.ratios("adjusted")["variable"].dropna().unique()
    return listed(map(quoted, names), 3) or "the covariates"


def _verdict_after(model: pd.Series, differ: bool, covariates: str) -> tuple[str, bool]:
    """How the headline goes on, and whether that casts doubt on its start."""
    if not differ:
        found = model["p_value"] < LEVEL
        return f", except after adjustment for {covariates}" * int(found), bool(found)
    if model["p_value"] < LEVEL:
        is_minority = bool(model["left_out"] > model["samples"])
        among = f" in the {model['samples']:,} with complete data" * is_minority
        return f", also after adjustment for {covariates}{among}", is_minority
    if model["degrees_of_freedom"] == 0:
        return f", but cannot be told apart from {covariates}", True
    lost_with_them = model["left_out"] > _FEW_LOST * model["samples"] and model["unadjusted_p_value"] >= LEVEL
    if pd.isna(model["p_value"]) or lost_with_them:
        return f", but too few data are left to adjust for {covariates}", True
    return f", but not after adjustment for {covariates}", True


def _adjustment(outcome: Outcome, model: pd.Series) -> Iterator[str]:
    noun = outcome.results.entity
    if model["degrees_of_freedom"] == 0:
        yield "The covariates determine the clusters, so no model can test the clusters beyond them."
    elif pd.isna(model["p_value"]):
        held = f"{count(model['events'], 'event')} for {count(model['terms'], 'term')}"
        reason = held if model["note"] == TOO_FEW_EVENTS else model["note"]
        yield f"The adjusted model was not fitted: it has {reason}."
    else:
        yield (
            f"Beyond the covariates the clusters give {stated_p(model)} (Cox likelihood-ratio test); the "
            f"concordance is {score(model['concordance'])} with them and "
            f"{score(model['covariates_concordance'])} without."
        )
    if model["left_out"]:
        same = ""
        if pd.notna(model["unadjusted_p_value"]):
            before = stated_p(model, "unadjusted_p_value")
            same = f"; on the other {model['samples']:,}, the clusters alone give {before}"
        yield f"That model leaves out {count(model['left_out'], noun)} for lack of a covariate{same}."


def _time(outcome: Outcome, time: float) -> str:
    return f"{duration(time)} {outcome.unit}".rstrip()


def _without_events(outcome: Outcome, times: pd.DataFrame) -> Iterator[str]:
    """Such a cluster may be the main finding, and has no hazard ratio to show it."""
    if len(spared := times.loc[times["events"].eq(0) & (times["samples"] >= _FEWEST_AT_RISK), "samples"]):
        yield (
            f"There is no event among the {count(spared.sum(), outcome.results.entity)} of "
            f"{named_clusters(spared.index)}."
        )


def _medians(outcome: Outcome, times: pd.DataFrame) -> Iterator[str]:
    def median(row: pd.Series) -> str:
        span = (
            f"from {duration(row['lower'])}"
            if pd.isna(row["upper"])
            else f"{duration(row['lower'])} to {duration(row['upper'])}"
        )
        return f"{_time(outcome, row['median'])} (95% CI {span}) in cluster {row.name}"

    support = times["at_risk"].fillna(times["samples"])
    firm = times[support >= _FEWEST_AT_RISK].sort_values("median", kind="stable")
    medians = [median(row) for _, row in firm.dropna(subset="median").iterrows()]
    if len(unreached := firm.index[firm["median"].isna()]):
        medians.append(f"not reached in {named_clusters(unreached)}")
    start = "The median" + ", in the file's units of time," * (not outcome.unit)
    if len(medians) > _MOST_MEDIANS:
        yield f"{start} runs from {medians[0]} to {medians[-1]}."
    elif medians:
        yield f"{start} is {listed(medians)}."
    if len(thin := support.drop(firm.index)):
        span = " to ".join(f"{number:.0f}" for number in sorted({thin.min(), thin.max()}))
        yield (
            f"No median is given for {named_clusters(thin.index)}, where it would rest on only "
            f"{span} at risk."
        )


def _widest_ratio(outcome: Outcome) -> Iterator[str]:
    """The best-established hazard ratio, and how many pairs differ."""
    if (ratios := outcome.ratios("clusters")).empty or not ratios["p_value"].count():
        return
    best, pairs = ratios.sort_values("p_value").iloc[0], outcome.rows("survival_pairs")
    sentence = (
        f"Against {best['reference']}, {best['term']} has a hazard ratio of {ratio_text(best, '95% CI ')}"
    )
    if (tested := pairs["p_value"].count()) > 1:
        apart = pairs["adjusted_p_value"].lt(LEVEL).sum()
        verb = "differ" if apart > 1 else "differs"
        sentence += f"; {apart or 'none'} of the {tested} pairs of clusters {verb} after correction"
    yield f"{sentence}."


def _unequal_follow_up(outcome: Outcome, times: pd.DataFrame) -> Iterator[str]:
    follow_up = times.loc[times["samples"] >= _FEWEST_AT_RISK, "follow_up"]
    if not follow_up.count():
        return
    # Where most have their event first, the median follow-up is only known to pass the last time.
    at_least = follow_up.fillna(outcome.rows("survival_curves").groupby("cluster")["time"].max())
    short, long = follow_up.idxmin(), at_least.idxmax()
    if at_least[long] > _UNEQUAL_FOLLOW_UP * follow_up[short] and _censoring_differs(outcome, [short, long]):
        yield (
            f"Follow-up is very unequal: its median is {_time(outcome, follow_up[short])} in cluster {short} "
            f"and {'over ' * pd.isna(follow_up[long])}{duration(at_least[long])} in cluster {long} (reverse "
            "Kaplan-Meier). The clusters may have been recruited at different times or places, and the "
            "permutation test assumes that they were followed alike."
        )


def _censoring_differs(outcome: Outcome, clusters: list[int]) -> bool:
    """By a log-rank test in which censoring is the event. Where few are censored, a median is chance."""
    curves = outcome.rows("survival_curves").query("cluster in @clusters")
    rows = curves.melt(["cluster", "time"], ["events", "censored"])
    rows = rows.loc[rows.index.repeat(rows["value"])].reset_index()
    reverse = rows.assign(event=rows["variable"] == "censored")
    return log_rank(reverse, rows["cluster"], permutations=0).p_value < _CLEARLY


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


def tables(outcome: Outcome, suffix: str = "") -> Iterator[Table]:
    """Yield the tables of one end point, with `suffix` after each title."""

    def table(title: str, note: str, stem: str, frame: pd.DataFrame, **options: Any) -> Table:
        frame = frame.drop(columns=["method", "end_point"], errors="ignore")
        frame = frame.rename(columns={"samples": "entities"})
        return Table("outcome", title + suffix, note, outcome.file(stem), frame, **options)

    if len(medians := outcome.rows("survival_medians")):
        note = (
            f"The median time{f' in {outcome.unit}' * bool(outcome.unit)}, its 95% interval, and how many "
            "are at risk when it is reached; a dash is a time that is not reached. Follow-up is by the "
            "reverse Kaplan-Meier method."
        )
        yield table("Survival and follow-up", note, "survival_medians", medians)
    if len(ratios := outcome.ratios()):
        note = (
            "Cox hazard ratios with 95% intervals: above 1, events come sooner than in the reference. A "
            "ratio is not estimable if it is infinite, or if other terms repeat its own."
        )
        shown = ratios.assign(
            term=ratios["label"], hazard_ratio=[ratio_text(row) for _, row in ratios.iterrows()]
        )
        columns = ["model", "term", "reference", "samples", "events", "hazard_ratio", "p_value"]
        yield table("Hazard ratios", note, "cox", shown[columns], laid_out=True)
    if len(models := outcome.rows("cox_models")):
        note = (
            "p is the likelihood-ratio test of the clusters, in the adjusted model beyond the covariates. "
            "Concordance is 0.5 by chance and 1 at best. A small p for proportional hazards means that the "
            "ratios change over time."
        )
        shown = models[["model", "samples", "events", "p_value", "concordance"]].assign(
            left_out=models["left_out"].map("{:,}".format),
            proportional_hazards_p=models["proportional_p_value"].map(p_value, na_action="ignore"),
            note=models["note"],
        )
        yield table("Cox models", note, "cox_models", shown)
    if len(pairs := outcome.rows("survival_pairs")) > 1:
        note = "Log-rank tests of each pair of clusters; the adjusted p is corrected for their number."
        shown = pairs.drop(columns=["statistic", "asymptotic_p_value"]).sort_values("p_value", kind="stable")
        yield table("Pairs of clusters", note, "survival_pairs", shown, most=10)
