"""The files that a study's ``predict`` setting names."""

from collections.abc import Iterable, Mapping
from typing import Any

from omicweave.errors import InputError, some
from omicweave.io.options import OPTION_NAMES
from omicweave.io.read import read_views
from omicweave.ledger import Ledger
from omicweave.preprocess.recipe import Recipe
from omicweave.views.checks import tidy_table
from omicweave.views.ids import match_ids
from omicweave.views.kinds import Table, View, kind_of


def read_new_samples(settings: Mapping[str, Any], recipes: Iterable[Recipe]) -> dict[str, View]:
    """Each file is read with its view's options, and transposed if its rows are the fitted features."""
    features = {name for recipe in recipes for name in recipe.inputs.tolist()}
    views, ledger = {}, Ledger()
    for entry, path in settings["predict"].items():
        options = {
            key: value for key, value in settings["views"].get(entry, {}).items() if key in OPTION_NAMES
        }
        for name, view in read_views(
            entry, path, known_features=features, keep_sparse=True, **options
        ).items():
            views[name] = match_ids(view, name=name, match=settings["match"], ledger=ledger)
    return views


def check_new_samples(
    settings: Mapping[str, Any], views: Mapping[str, View], recipes: Mapping[str, Recipe]
) -> None:
    """Refuse, before anything is fitted, new samples that do not fit the study's views."""
    for name, new in read_new_samples(settings, recipes.values()).items():
        if name not in views:
            raise InputError(
                f"Under predict, {name!r} is not a view of the study. Use one of {some(views, 10)}."
            )
        if isinstance(new, Table) != (name in recipes):
            raise InputError(
                f"Under predict, the file of {name!r} holds a {kind_of(new)}, but that view is analysed as a "
                f"{kind_of(views[name])}. Give that kind, or predict from the other views."
            )
        if isinstance(new, Table):
            recipes[name].apply(tidy_table(name, new, Ledger()))
