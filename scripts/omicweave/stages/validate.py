"""The stage that looks for a study's clusters in another cohort."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from omicweave.errors import InputError, located
from omicweave.evaluate.covariates import as_covariates
from omicweave.evaluate.cox import cox
from omicweave.evaluate.survival import with_clusters
from omicweave.evaluate.validation.api import validate_tables
from omicweave.evaluate.validation.prognosis import ORDER_COLUMNS, OWN_COVARIATES, survival_order
from omicweave.evaluate.validation.tables import fitted_features
from omicweave.fusion.fit import load_fit
from omicweave.io.annotations import Annotation, read_annotations
from omicweave.io.named_paths import cohort_paths
from omicweave.io.results import read_table, write_table
from omicweave.ledger import Ledger
from omicweave.stages.annotations import EndPoint, covariate_columns, load_end_points, write_annotations
from omicweave.stages.cohorts import Recipes, Settings, cohort_settings, read_cohort
from omicweave.stages.evaluate import label_scores
from omicweave.stages.outcomes import analyse_survival, tabulate_clinical
from omicweave.stages.preprocess import checksums


def validate_cohort(
    settings: Settings, name: str, prepared: Path, homes: Mapping[str, Path], folder: Path
) -> None:
    """Fill the folder of one cohort under ``validate``, by the fit of the first method."""
    (method, home), cohort, ledger = next(iter(homes.items())), cohort_settings(settings, name), Ledger()
    fit, study = load_fit(home / "fit.npz"), read_table(home / "labels.tsv", index="id")["cluster"]
    recipes = {view: fit.recipe(view) for view in fit.axes}
    with located(f"Under validate, {name}"):
        views = read_cohort(cohort, recipes, ledger)
        found = validate_tables(fit, views, study)
        annotations = read_annotations(cohort, ledger)
        if "adjust" not in cohort and "survival" in cohort:
            cohort["adjust"] = _inherited(settings.get("adjust", []), annotations, ledger)
        write_annotations(annotations, cohort, found.assignments.index, own := folder / "prepared")
    tables = {
        "clusters": found.assignments.round(4).rename_axis("id"),
        "reappearance": found.clusters,
        "views": _described(views, recipes, ledger).assign(
            used=lambda table: table.index.isin(found.views), direction=pd.Series(found.directions)
        ),
        "features": pd.concat(
            pd.DataFrame({"view": view, "feature": views[view].columns}) for view in found.views
        ),
        "dropped": ledger.to_frame(),
        "inputs": checksums(cohort_paths(cohort)),
    }
    if len(found.labels):
        labels = {method: found.labels}
        if "labels" in cohort:
            tables["ari"] = label_scores(labels, own / "labels.tsv")
        if "clinical" in cohort:
            tables |= tabulate_clinical(cohort, own, labels)
        if "survival" in cohort:
            pairs = _paired(load_end_points(prepared), load_end_points(own))
            tables |= analyse_survival(cohort, own, labels, {}, _references(pairs, study, found.labels))
            tables["survival_order"] = _orders(pairs, study, found.labels)
    for key, table in tables.items():
        write_table(table, folder / f"{key}.tsv")


def _inherited(names: list[str], annotations: Mapping[str, Annotation], ledger: Ledger) -> list[str]:
    """Those of the study's covariates that the cohort has in a usable form. The others are recorded."""
    usable = []
    for name in names:
        reason = "the cohort has no clinical table"
        try:
            if "clinical" in annotations:
                reason = "the cohort's clinical table has no such column"
                column = covariate_columns(annotations["clinical"].table, [name])
                reason = "the cohort's values are all alike, or cannot serve as a covariate"
                as_covariates(column)
                usable.append(name)
        except InputError:
            pass
        if name not in usable:
            ledger.add("clinical", "covariate", [name], f"{reason}. {OWN_COVARIATES}", "left out")
    return usable


def _described(views: Mapping[str, pd.DataFrame], recipes: Recipes, ledger: Ledger) -> pd.DataFrame:
    transforms = ledger.steps().query("step == 'transform'").set_index("view")["value"]
    rows = [
        (name, *views[name].shape, len(fitted_features(recipe)), transforms[name])
        for name, recipe in recipes.items()
        if recipe and name in views
    ]
    columns = ["view", "entities", "features", "study_features", "transform"]
    return pd.DataFrame(rows, columns=columns).set_index("view")


def _paired(ours: list[EndPoint], theirs: list[EndPoint]) -> list[tuple[EndPoint, EndPoint]]:
    """The study's end points with the cohort's, by name; if no names agree, the first with the first."""
    pairs = [(one, other) for other in theirs for one in ours if one.name.casefold() == other.name.casefold()]
    return pairs or list(zip(ours[:1], theirs, strict=False))


def _references(
    pairs: list[tuple[EndPoint, EndPoint]], study: pd.Series, labels: pd.Series
) -> dict[str, int]:
    """By end point, the cluster that the study's hazard ratios refer to, if it has events in the cohort."""
    references = {}
    for one, other in pairs:
        used = set(cox(one.table, study).terms["reference"])
        for cluster in with_clusters(other.table, labels).query("event == 1")["cluster"].unique():
            if f"cluster {cluster}" in used:
                references[other.name] = cluster
    return references


def _orders(pairs: list[tuple[EndPoint, EndPoint]], study: pd.Series, labels: pd.Series) -> pd.DataFrame:
    rows = [
        {"end_point": other.name, "study_end_point": one.name} | order
        for one, other in pairs
        if (order := survival_order(one.table, study, other.table, labels))
    ]
    return pd.DataFrame(rows, columns=["end_point", "study_end_point", *ORDER_COLUMNS])
