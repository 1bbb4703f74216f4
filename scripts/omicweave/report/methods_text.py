"""A Methods paragraph, filled in from what ran."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

import omicweave
from omicweave.build.trees import GROUP_LINKAGE
from omicweave.fusion.registry import DEFAULT_METHOD, method_named
from omicweave.io.files import ANNOTATIONS
from omicweave.io.results import read_table
from omicweave.preprocess.axes import FOLLOWS_DEPTH
from omicweave.preprocess.content import ABSENT
from omicweave.preprocess.transforms import TRANSFORMS
from omicweave.report import answer_batches, answer_features, answer_outcomes, answer_validation
from omicweave.report.answer_technical import methods_sentences
from omicweave.report.methods_comparison import comparison_sentences
from omicweave.report.nouns import capitalised
from omicweave.report.record import overview, views_from
from omicweave.report.results import Results
from omicweave.report.wording import clipped, count, listed, method_name, numbers, quoted
from omicweave.views.assays import ASSAYS

_MOST_RECIPES = 8
# Readings that go without saying.
_PLAIN = ["text", "newick", "rows", "."]
_DEFAULT_EDGES = "as many edges as nodes (at most a quarter of all pairs)"
_MARKERS = "reduced to the {} best markers of each group by the moderated t statistic against the "
# The words for each step that `Ledger.ran` records, around its value.
_STEPS = {
    "drawn": "prepared by steps fitted to {} random samples",
    "drop_gapped": "restricted to the features without missing values",
    "fill_low": "imputed by setting missing values and zeros to half the feature's minimum",
    "axes": "reduced to their {} leading principal components",
    "depth_axes": f"stripped of the components that correlate above {FOLLOWS_DEPTH} with log depth",
    "size_factors": "normalised by the given size factors",
    "listed_features": "restricted by a list of features",
    "min_mean": "filtered to features with a mean above {}",
    "variable_fdr": "reduced to the genes above the mean-variance trend at a false discovery rate of {}",
    "top_variance": "reduced to the {} features of highest variance",
    "top_dispersion": "reduced to the {} genes of highest normalised dispersion (scanpy)",
    "top_markers_mean": _MARKERS + "mean of the other groups",
    "top_markers_sum": _MARKERS + "sum of the other groups",
}


def methods_paragraph(results: Results) -> str:
    """Describe the analysis as a paper would."""
    version, seed = omicweave.__version__, results.settings["seed"]
    opening = f"We analysed {overview(results)} with omicweave {version} (seed {seed})."
    parts = [_preparation, answer_batches.methods_sentences, _fusion, methods_sentences, _evaluation]
    parts.insert(len(parts) if results.is_subtyping else 2, comparison_sentences)
    return " ".join([opening, *(sentence for part in parts for sentence in part(results))])


def _step(step: str, value: str) -> str | None:
    """Word a step as a participle; None if it changed nothing."""
    if step == "transform":
        return TRANSFORMS[value].description
    return _STEPS[step].format(f"{int(value):,}" if value.isdecimal() else value)


def _building(view: Mapping[str, Any]) -> Iterator[str]:
    each = f" of the features for each value of {quoted(view['split_by'])}" if "split_by" in view else ""
    if view.get("build") == "network":
        edges = view.get("edges") if each else "bic"
        wanted = count(edges, "edge") if isinstance(edges, int) else _DEFAULT_EDGES
        lowered = f"lowered until it gave {wanted}, and weaker edges beyond that number removed"
        penalty = "chosen by BIC" if edges == "bic" else lowered
        yield f"turned into a network{each} by the graphical lasso, with the penalty {penalty}"
    elif view.get("build") or each:
        linkage = view.get("linkage", GROUP_LINKAGE if each else "ward").replace("ward", "Ward's")
        yield f"turned into a tree{each} by {linkage} linkage on Euclidean distances"


def _readings(results: Results) -> Iterator[str]:
    """Yield what the readers made of the files, and the assay of each view."""
    if len(choices := results.table("prepared/details/choices.tsv", "view")):
        read = choices[~choices["value"].isin(_PLAIN)].query("chosen_by == 'file' and setting != 'assay'")
        joints = np.where(read["setting"] == "entities", f"{results.entities} in ", read["setting"] + " = ")
        settings = (joints + read["value"].astype(str)).groupby("view", sort=False).agg(", ".join)
        for chosen, views in _views_by(settings)[:_MOST_RECIPES]:
            yield f"The files of {views} were read with {chosen}."
    assays = _views_by(results.choices("assay"))
    if taken := [f"{views} as {ASSAYS[assay].description}" for assay, views in assays]:
        yield f"We took {listed(taken, len(taken))}."


def _views_by(choices: pd.Series) -> list[tuple[str, str]]:
    return [(value, listed(map(quoted, own.index))) for value, own in choices.groupby(choices.to_numpy())]


def _preparation(results: Results) -> Iterator[str]:
    yield from _readings(results)
    if results.has(name := "prepared/details/applied.tsv"):
        applied = read_table(results.path(name), text=True).fillna("")
        yield from _recipes(applied[applied["step"] != "drop_constant"], results.settings["views"])
        if applied["step"].eq("drop_constant").any():
            yield "Constant features were removed."
        dropped = results.table("dropped.tsv")
        yield from _changes(results, dropped[dropped["view"].isin(applied["view"])])
    for _, views in _views_by(results.choices("scaling")):
        yield f"The features of {views} were centred, and never standardised."
    if (match := results.settings["match"]) != "exact":
        yield f"TCGA barcodes were matched by {match}."


def _recipes(applied: pd.DataFrame, entries: Mapping[str, Any]) -> Iterator[str]:
    recipes: dict[str, list[str]] = {}
    for (entry, name), own in applied.groupby(["entry", "view"], sort=False):
        if steps := [*filter(None, map(_step, own["step"], own["value"])), *_building(entries[entry])]:
            recipes.setdefault(", then ".join(steps), []).append(name)
    for recipe, names in list(recipes.items())[:_MOST_RECIPES]:
        yield f"The data of {listed(map(quoted, names))} were {recipe}."
    if len(recipes) > _MOST_RECIPES:
        yield "The steps of the other views are listed in prepared/details/applied.tsv."


def _changes(results: Results, dropped: pd.DataFrame) -> Iterator[str]:
    """Yield what the data themselves made necessary, from the tables' rows of ``dropped.tsv``."""
    for reason, rows in dropped.query("what == 'transform' and action == 'changed'").groupby("reason"):
        yield f"In {listed(map(quoted, rows['view'].unique()))}, {reason}."
    lost = dropped["what"].isin(["entity", "sample"]) & dropped["action"].isin(["dropped", ABSENT])
    if len(samples := dropped[lost]):
        numbers = samples.groupby(["view", "reason"]).size().items()
        losses = (
            f"{count(number, 'sample')} of {quoted(view)} ({results.worded(why)})"
            for (view, why), number in numbers
        )
        yield f"We left out {listed(losses)}."
    if dropped["action"].eq("filled").any():
        yield "Missing values were replaced by their feature's mean."


def _described(results: Results, method: str) -> str:
    options = results.table(f"fusion/{method}/options.tsv").itertuples(index=False)
    values = ", ".join(f"{option} = {value}" for option, value in options)
    return method_named(method).description + (f" ({clipped(values, 300)})" if values else "")


def _fusion(results: Results) -> Iterator[str]:
    if not results.methods:
        return
    yield f"{capitalised(results.entities)} were clustered by {_described(results, results.lead)}."
    summary = results.summary(results.lead)
    number, tried = f"The number of clusters, {summary['clusters']},", results.evidence.index
    if len(tried) == 1:
        yield f"{number} was the only one that so few {results.entities} allow."
    elif len(tried):
        criterion = method_named(results.lead).criterion
        yield f"{number} had the highest {criterion} among {numbers(tried)}."
    else:
        yield f"The number of clusters was set to {numbers(np.unique(results.settings['clusters']))}."
    if others := [_described(results, method) for method in results.methods[1:]]:
        yield f"For comparison they were clustered by {', and by '.join(others)}."
    if len(results.views) > 1:
        yield f"Single views were clustered by {method_name(DEFAULT_METHOD)}."
    if "stability" in summary:
        yield (
            "A solution counted as reproducible if its mean adjusted Rand index with the clusters of "
            f"{count(summary['subsamples'], 'subsample')} was at least 0.75, as was each cluster's mean "
            "Jaccard index. It was called stable if, in addition, every pair of neighbouring clusters was "
            "separated by a significant density valley below a third of the lower peak, among "
            f"{results.entities} left out of the subsamples that gave the discriminant; and a continuum if "
            "not. The data were also tested against a single Gaussian of the same covariance."
        )


def _evaluation(results: Results) -> Iterator[str]:
    if labels := listed(map(quoted, results.labels.columns)):
        yield f"Agreement with {labels} was measured by the adjusted Rand index."
    if not results.methods:
        return
    for topic in (answer_features, answer_outcomes, answer_validation):
        yield from topic.methods_sentences(results)
    if circular := [role for role in ANNOTATIONS if views_from(results, role)]:
        yield f"The {listed(circular)} data were also a view, so they are not independent of the clusters."
    elif any(role in results.settings for role in ANNOTATIONS):
        yield "Labels and outcomes played no part in the clustering."
