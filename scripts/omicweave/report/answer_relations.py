"""How the clusters stand to labels, other methods, survival, clinical variables and new samples."""

from collections.abc import Iterator

import pandas as pd

from omicweave.report.record import unless_circular
from omicweave.report.results import Results
from omicweave.report.wording import (
    MOST_LABELLINGS,
    Finding,
    agreement,
    count,
    listed,
    method_name,
    p_value,
    quoted,
    score,
    single_view,
)

_LEVEL = 0.05
_REAL_GAIN = 0.02  # of the adjusted Rand index; less is within what a seed changes


def findings(results: Results) -> Iterator[Finding]:
    """Yield how the lead method's clusters stand against everything else."""
    if not results.methods:
        return
    if len(results.of_lead("ari.tsv").dropna()):
        yield unless_circular(results, "labels", _labels(results))
    elif len(results.table("methods.tsv")) > 1 and len(results.views) > 1:
        yield _others(results)
    if len(results.of_lead("evaluation/log_rank.tsv")):
        yield unless_circular(results, "survival", _survival(results))
    if len(tests := results.of_lead("evaluation/clinical.tsv")):
        yield unless_circular(results, "clinical", _clinical(tests))
    if len(assigned := results.of_lead("predictions.tsv")):
        yield _predictions(assigned)


def _scored(scores: pd.Series) -> str:
    return listed(f"{name} {score(value)}" for name, value in scores.items())


def _labels(results: Results) -> Finding:
    scores = results.table("ari.tsv").dropna(subset="ari")
    own = scores[scores["method"] == results.lead].set_index("labels")["ari"].nlargest(MOST_LABELLINGS)
    labels, ari = own.index[0], own.iloc[0]
    sentences = [f"The adjusted Rand index is {score(ari)}, where 1 is the same classes and 0 is chance."]
    rivals = scores[scores["labels"] == labels].set_index("method").drop(results.lead)
    alone, fusions = rivals[~rivals.index.isin(results.methods)], rivals[rivals.index.isin(results.methods)]
    if len(alone) and len(results.views) > 1:
        best = alone.loc[alone["ari"].idxmax()]
        gain = ari - best["ari"]
        verdict = "did about as well" if abs(gain) < _REAL_GAIN else "helped" if gain > 0 else "did worse"
        sentences.append(
            f"The best single view, {quoted(single_view(best.name))}, reaches {score(best['ari'])} "
            f"with {count(best['clusters'], 'cluster')}"
            + (f", so fusing {verdict}." if max(ari, best["ari"]) >= 0.1 else ".")
        )
    if len(fusions):
        sentences.append(f"Other fusions: {_scored(fusions['ari'].rename(method_name))}.")
    if len(own) > 1:
        sentences.append(f"Other labels: {_scored(own.iloc[1:].rename(quoted))}.")
    return Finding(f"The clusters {agreement(ari)} match {quoted(labels)}", sentences)


def _others(results: Results) -> Finding:
    """Without labels, say which methods and single views find the same clusters."""
    alike = results.table("methods.tsv", "method")["agreement"].drop(results.lead).dropna()
    nearest = alike.sort_values(ascending=False, kind="stable").head(4).rename(method_name)
    sentence = f"By the adjusted Rand index (1 is the same, 0 chance) the nearest are {_scored(nearest)}."
    return Finding(f"The clusters are most like those of {nearest.index[0]}", [sentence])


def _time(time: float) -> str:
    return "not reached" if pd.isna(time) else f"{time:.3g}" if time < 100 else f"{time:,.0f}"


def _survival(results: Results) -> Finding:
    tests = results.table("evaluation/log_rank.tsv", "method")
    test = tests.loc[results.lead]
    counts = f"{count(test['events'], 'event')} among {count(test['samples'], 'entity')}"
    if pd.isna(p := test["p_value"]):
        return Finding("Survival could not be tested", [f"The data hold {counts}."], caution=True)
    sentences = [f"The log-rank test gives p = {p_value(p)} by permutation, with {counts}."]
    curves = results.of_lead("evaluation/survival_curves.tsv")
    if p < _LEVEL and len(curves):
        halved = curves[curves["survival"] <= 0.5].groupby("cluster")["time"].min()
        medians = halved.reindex(curves["cluster"].unique()).sort_values(kind="stable")
        times = (f"{_time(time)} (cluster {cluster})" for cluster, time in medians.items())
        sentences.append(f"Median survival, in the file's units, is {listed(times)}.")
    if len(alone := tests["p_value"].drop(results.methods).dropna()) > 1:
        best, least = quoted(single_view(alone.idxmin())), p_value(alone.min())
        sentences.append(f"Of {len(alone)} single views, {best} gives the smallest p, {least}.")
    headline = "The clusters differ in survival" if p < _LEVEL else "No difference in survival is found"
    return Finding(headline, sentences)


def _clinical(tests: pd.DataFrame) -> Finding:
    related = tests[tests["adjusted_p_value"] < _LEVEL].sort_values("effect", ascending=False, kind="stable")
    tested = f"{count(len(tests), 'variable')}, corrected for their number"
    if related.empty:
        sentence = f"Of {tested}, none has p < {_LEVEL}."
        return Finding("No clinical variable differs between the clusters", [sentence])
    found = (f"{quoted(row.variable)} (p = {p_value(row.adjusted_p_value)})" for row in related.itertuples())
    headline = f"The clusters differ in {listed(map(quoted, related['variable']), 3)}"
    return Finding(headline, [f"Of {tested}, p is below {_LEVEL} for {listed(found)}."])


def _predictions(assigned: pd.DataFrame) -> Finding:
    sizes = assigned["cluster"].dropna().astype(int).value_counts().sort_index()
    warned = assigned.loc[assigned["warning"].notna(), "id"]
    sentences = [
        f"By cluster: {listed(f'{size:,} in cluster {cluster}' for cluster, size in sizes.items())}.",
        f"The median confidence is {score(assigned['confidence'].median())}.",
    ]
    if len(warned):
        sentences.append(f"There is a warning on {len(warned):,} of them: {listed(warned)}.")
    headline = f"{count(len(assigned), 'new sample')} assigned to the clusters"
    return Finding(headline, sentences, caution=len(warned) > 0)
