"""A cohort's table under the study's feature names, with a transform of its own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.guess.counts import FEWEST_FEATURES, guess_assay
from omicweave.ledger import Ledger
from omicweave.limits import require_memory
from omicweave.preprocess.options import TableOptions
from omicweave.preprocess.recipe import Recipe
from omicweave.preprocess.treatment import LARGEST_LOG, Treatment
from omicweave.views.assays import ASSAYS, AXES
from omicweave.views.encoding import as_text, is_categorical, numbers_of
from omicweave.views.feature_names import match_features
from omicweave.views.kinds import Table, View, kind_of, stated_transform

FEWEST_SAMPLES = 10
"""Fewer cannot be standardised on their own."""
ENOUGH_FEATURES = 50
"""A cohort needs this many of a view's features, or half of them."""

_ASSAY_OF_TRANSFORM = {
    kind: name
    for name, assay in ASSAYS.items()
    for kind in (assay.transform, *assay.unless.values())
    if name not in ("counts", "expression") and kind not in ("none", "log2_floored")
}


def fitted_features(recipe: Recipe) -> list[str]:
    """The names of the features that a view's recipe keeps."""
    return [*recipe.inputs[recipe.kept].tolist(), *recipe.categorical.tolist()]


def checked_recipe(name: str, view: View, recipes: Mapping[str, Recipe | None]) -> Recipe:
    """The study's recipe for a cohort's view, which must be a table in both."""
    tables = [name for name, recipe in recipes.items() if recipe]
    remedy = f"Use any of the study's tables: {some(tables, 10)}." if tables else "The study has no table."
    if name not in recipes:
        raise InputError(f"{name!r} is not a view that the clusters were found in. {remedy}")
    if (recipe := recipes[name]) is None:
        raise InputError(
            f"The study analyses view {name!r} as a tree, network or matrix, which has no features to find "
            f"in another cohort. {remedy}"
        )
    if not isinstance(view, Table):
        raise InputError(f"View {name!r} holds a {kind_of(view)}, and the study's is a table. Give a table.")
    if recipe.given_axes and view.attrs.get(AXES) != recipe.given_axes:
        raise InputError(
            f"View {name!r} was fitted as principal axes, which another cohort does not share. Fit on the "
            "features themselves."
        )
    return recipe


def is_transposed(view: object, recipe: Recipe | None) -> bool:
    """Whether a DataFrame has the study's features in its rows, and too few of them in its columns."""
    if not recipe or not isinstance(view, pd.DataFrame):
        return False
    wanted = fitted_features(recipe)
    rows, columns = (len(match_features(wanted, map(str, names))) for names in view.axes)
    return columns < min(rows, _needed(wanted))


def shared_table(
    table: Table,
    recipe: Recipe,
    options: Mapping[str, Any],
    ledger: Ledger,
    remove: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The features that a checked table shares with the study, preprocessed by its own `options`."""
    name, wanted = recipe.name, fitted_features(recipe)
    if len(table) < FEWEST_SAMPLES:
        raise InputError(
            f"View {name!r} has {len(table)} samples, and a cohort needs at least {FEWEST_SAMPLES} to be "
            "standardised on its own. For a few samples from the study's platform, use predict."
        )
    names = match_features(wanted, table.columns)
    _require_features(name, len(names), wanted, table.columns)
    require_memory(
        40.0 * len(table) * len(names), f"Validating view {name!r}", "Give a random part of the cohort."
    )
    ledger.add(name, "feature", pd.Index(wanted).difference(names), "the cohort lacks it", "absent")
    options = _suited(table, recipe, TableOptions.checked(name, options)) | dict(options)
    listed = set(options.pop("keep_features", names.values()))
    kept = [given for given in names.values() if given in listed]
    if isinstance(table, pd.DataFrame):  # a category may hold only numbers here, such as stages 1 and 2
        coded = [names[variable] for variable in recipe.categorical if variable in names]
        table = table.assign(**{own: _as_category(table[own]) for own in coded}) if coded else table
    # The transform sees all features, since they measure depth. That most are not needed is no loss.
    own, options = Ledger(), options | {"keep_features": kept, "axes": 0}
    learnt, prepared = Recipe.fit(table, name=name, ledger=own, remove=remove, **options)
    ledger.ran(name, "transform", learnt.transform.kind)
    ledger.extend((rows := own.to_frame())[rows["reason"] != "not in keep_features"])
    prepared = prepared.rename(columns={given: fitted for fitted, given in names.items()})
    if len(text := prepared.columns[is_categorical(prepared)].difference(recipe.categorical)):
        raise InputError(
            f"In view {name!r}, {some(text)} hold text where the study has numbers. Correct those cells, or "
            "leave them empty."
        )
    _require_features(name, prepared.shape[1], wanted, table.columns)
    return prepared


def _as_category(values: pd.Series) -> pd.Series:
    return values.astype(object).map(as_text, na_action="ignore").astype("category")


def _needed(wanted: list[str]) -> int:
    return min(ENOUGH_FEATURES, -(-len(wanted) // 2))


def _require_features(name: str, count: int, wanted: list[str], given: pd.Index) -> None:
    if count < (needed := _needed(wanted)):
        raise InputError(
            f"View {name!r} has usable values for {count:,} of the study's {len(wanted):,} features, and "
            f"needs {needed}. The study's are named like {some(wanted[:3])}, and the cohort's like "
            f"{some(given[:3])}. Use the same kind of name in both, such as gene symbols."
        )


def _suited(table: Table, recipe: Recipe, stated: TableOptions) -> dict[str, Any]:
    """What brings values to the study's kind of scale, where neither a setting nor the file says."""
    if stated.assay or stated.transform or stated_transform(table):
        return {}
    if assay := _ASSAY_OF_TRANSFORM.get(recipe.transform.kind):  # each looks at the values before it acts
        return {"assay": assay}
    if np.abs(recipe.means).max(initial=0) > LARGEST_LOG:  # the study took no logarithm
        return {"transform": "none"}
    if Treatment.of(table, stated).assay or len(recipe.kept) < FEWEST_FEATURES:
        return {}
    values = numbers_of(table) if isinstance(table, pd.DataFrame) else table.values
    return {"assay": "expression"} if guess_assay(values) in ("expression", "intensities", "counts") else {}
