"""The stage that looks for a study's clusters in another cohort."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from omicweave.errors import InputError, located
from omicweave.evaluate.covariates import as_covariates
from omicweave.evaluate.validation.api import validate_tables
from omicweave.evaluate.validation.prognosis import ORDER_COLUMNS, survival_order
from omicweave.evaluate.validation.tables import fitted_features
from omicweave.fusion.fit import load_fit
from omicweave.io.annotations import Annotation, read_annotations
from omicweave.io.named_paths import cohort_paths
from omicweave.io.results import read_table, write_table
from omicweave.ledger import Ledger
from omicweave.stages.annotations import covariate_columns, load_end_points, write_annotations
from omicweave.stages.clusterings import Tables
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
        found = validate_tables(fit, views, study.index)
        annotations = read_annotations(cohort, ledger)
        cohort.setdefault("adjust", _inherited(settings.get("adjust", []), annotations))
        write_annotations(annotations, cohort, found.assignments.index, own := folder / "prepared")
    tables = {
        "clusters": found.assignments.round(4).rename_axis("id"),
        "reappearance": found.clusters.assign(study_share=study.value_counts(normalize=True)),
        "views": _described(views, recipes, ledger).assign(used=lambda table: table.index.isin(found.views)),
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
            tables |= analyse_survival(cohort, own, labels, {}) | _orders(prepared, study, own, found.labels)
    for key, table in tables.items():
        write_table(table, folder / f"{key}.tsv")


def _inherited(names: list[str], annotations: Mapping[str, Annotation]) -> list[str]:
    """Those of the study's covariates that the cohort has in a usable form."""

    def is_usable(name: str) -> bool:
        try:
            as_covariates(covariate_columns(annotations["clinical"].table, [name]))
        except InputError:
            return False
        return True

    return list(filter(is_usable, names)) if {"clinical", "survival"} <= annotations.keys() else []


def _described(views: Mapping[str, pd.DataFrame], recipes: Recipes, ledger: Ledger) -> pd.DataFrame:
    transforms = ledger.steps().query("step == 'transform'").set_index("view")["value"]
    rows = [
        (name, *views[name].shape, len(fitted_features(recipe)), transforms[name])
        for name, recipe in recipes.items()
        if recipe and name in views
    ]
    columns = ["view", "entities", "features", "study_features", "transform"]
    return pd.DataFrame(rows, columns=columns).set_index("view")


def _orders(prepared: Path, study: pd.Series, own: Path, labels: pd.Series) -> Tables:
    """Each end point against the study's of its name; if no names agree, the first against the first."""
    ours, theirs = load_end_points(prepared), load_end_points(own)
    pairs = [(one, other) for other in theirs for one in ours if one.name.casefold() == other.name.casefold()]
    rows = [
        {"end_point": other.name, "study_end_point": one.name} | order
        for one, other in pairs or zip(ours[:1], theirs, strict=False)
        if (order := survival_order(one.table, study, other.table, labels))
    ]
    return {"survival_order": pd.DataFrame(rows, columns=["end_point", "study_end_point", *ORDER_COLUMNS])}
