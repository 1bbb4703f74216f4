"""The files that a study's ``validate`` setting names."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from omicweave.errors import InputError, located, some
from omicweave.evaluate.validation.tables import checked_recipe, shared_table
from omicweave.io.annotations import read_annotations
from omicweave.io.files import matching, read_names
from omicweave.io.named_paths import cohort_paths
from omicweave.io.options import OPTION_NAMES
from omicweave.io.read import read_views
from omicweave.ledger import Ledger
from omicweave.preprocess.recipe import Recipe
from omicweave.stages.annotations import write_annotations
from omicweave.stages.remove_batches import read_factors
from omicweave.views.align import align, all_entities
from omicweave.views.kinds import View, ids_of

Settings = Mapping[str, Any]
Recipes = Mapping[str, Recipe | None]
"""For each view of the study; None if it is no table."""

_LISTS = ("keep_features", "exclude_features")
_TREATMENT = ("assay", "transform", "missing", *_LISTS)


def cohort_settings(settings: Settings, name: str) -> dict[str, Any]:
    """One cohort's settings. It takes ``match`` and the seed from the study, but nothing about its files."""
    cohort = settings["validate"][name]
    views = {key: {"path": view} if isinstance(view, str) else view for key, view in cohort["views"].items()}
    return {"match": settings["match"], "seed": settings["seed"], **cohort, "views": views}


def read_cohort(cohort: Settings, recipes: Recipes, ledger: Ledger) -> dict[str, pd.DataFrame]:
    """The cohort's tables, aligned, transformed and corrected, under the study's feature names."""
    features = {name for recipe in recipes.values() if recipe for name in recipe.inputs.tolist()}
    views: dict[str, View] = {}
    entries: dict[str, Settings] = {}
    for entry, given in cohort["views"].items():
        if unused := given.keys() - {"path", "remove", *OPTION_NAMES, *_TREATMENT}:
            raise InputError(
                f"View {entry!r} has {some(sorted(unused))}, but a cohort is judged on the features that the "
                "study chose. Remove that."
            )
        reading = {key: given[key] for key in OPTION_NAMES if key in given}
        own = read_views(
            entry, given["path"], ledger=ledger, known_features=features, keep_sparse=True, **reading
        )
        views, entries = views | own, entries | dict.fromkeys(own, given)
    checked = {name: checked_recipe(name, view, recipes) for name, view in views.items()}
    tables = {}
    for name, view in align(views, match=cohort["match"], ledger=ledger).items():
        options = {key: value for key, value in entries[name].items() if key in _TREATMENT}
        options |= {key: read_names(options[key]) for key in _LISTS if isinstance(options.get(key), str)}
        names = entries[name].get("remove", cohort.get("remove"))
        factors = read_factors(cohort["clinical"], names, ids_of(view), cohort["match"]) if names else None
        tables[name] = shared_table(view, checked[name], options, ledger, factors)
    return tables


def check_cohorts(settings: Settings, recipes: Recipes) -> None:
    """Refuse, before anything is fitted, a cohort that does not fit the study's views."""
    for name in settings.get("validate", ()):
        cohort = cohort_settings(settings, name)
        # Another rule may still have to write them.
        if all(matching(path) or Path(path).expanduser().exists() for path in cohort_paths(cohort)):
            with located(f"Under validate, {name}"), TemporaryDirectory() as scratch:
                ids = all_entities(read_cohort(cohort, recipes, Ledger()))
                write_annotations(read_annotations(cohort, Ledger()), cohort, ids, Path(scratch))
