"""What is done to the views that a Python user passes, as a study would do it unasked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.ledger import Ledger
from omicweave.preprocess.content import Content, Floor, nearly_empty
from omicweave.preprocess.correction import ESTIMATED, LEFT_ALONE
from omicweave.preprocess.design import factor_table
from omicweave.preprocess.options import TableOptions
from omicweave.preprocess.recipe import Recipe
from omicweave.preprocess.transforms import TRANSFORMS, mean_profile
from omicweave.preprocess.treatment import APPLIED, ASSUMED, LOGGED, Treatment
from omicweave.views.align import align, all_entities
from omicweave.views.assays import ASSAYS, AXES
from omicweave.views.encoding import is_categorical, numbers_of
from omicweave.views.factors import Factors, batch_factors, plate_factors
from omicweave.views.kinds import Table, View, as_view, ids_of, stated_transform
from omicweave.views.repeats import REPEATED, note_repeats
from omicweave.views.sparse_table import SparseTable


@dataclass(frozen=True)
class Inputs:
    """Aligned views with raw values transformed and nearly empty samples left out, and what was done."""

    views: dict[str, View]
    recipes: dict[str, Recipe]
    factors: Factors
    notes: list[str]

    @classmethod
    def of(cls, given: Mapping[str, Any], remove: Any = None) -> "Inputs":
        """Take anything that `align` does. A table that is already prepared stays as it is."""
        ledger, recipes = Ledger(), {}
        factors: Factors = {}
        views = align(given, ledger=ledger)
        removed = _by_view(remove, views)
        for name, table in views.items():
            factors |= plate_factors(name, ids_of(table))
            if (own := removed.get(name)) is not None:
                factors |= batch_factors(own)
            if not isinstance(table, Table):
                ledger.add(name, "factor", () if own is None else own, "it is not a table", LEFT_ALONE)
                continue
            treatment = Treatment.of(table, TableOptions())
            factors |= treatment.factors(name, table)
            if own is not None or _needs_work(table, treatment):
                recipes[name], views[name] = Recipe.fit(table, name=name, ledger=ledger, remove=own)
            else:
                recipes[name], views[name] = _as_it_is(name, table, ledger)
        note_repeats(views, ledger)
        opt_out = 'pass it through omicweave.prepare(table, transform="none")'
        return cls(views, recipes, factors, input_notes(ledger.to_frame(), opt_out))


def _by_view(remove: Any, views: Mapping[str, View]) -> dict[str, pd.DataFrame]:
    if remove is None:
        return {}
    if not isinstance(remove, Mapping):
        return dict.fromkeys(views, factor_table(remove, all_entities(views)))
    if unknown := [name for name in remove if str(name) not in views]:
        raise InputError(f"remove names {some(unknown)}, but the views are {some(views, 10)}. Use those.")
    return {str(name): factor_table(own, ids_of(views[str(name)])) for name, own in remove.items()}


def _needs_work(table: Table, treatment: Treatment) -> bool:
    return isinstance(table, SparseTable) or bool(treatment.assay and not stated_transform(table))


def _as_it_is(name: str, table: pd.DataFrame, ledger: Ledger) -> tuple[Recipe, pd.DataFrame]:
    """A table that needs no transform, less its nearly empty samples, and its recipe."""
    content = Content.of(table)
    floor = Floor.learn(content, of_counts=False)
    table = floor.apply(name, table, content, ledger)
    categorical, names = is_categorical(table), table.columns.to_numpy(dtype=str)
    means = mean_profile(numbers_of(table), lambda _: None)
    recipe = Recipe.unchanged(name, names[~categorical], means, names[categorical], floor)
    return replace(recipe, given_axes=table.attrs.get(AXES, "")), table


def normalised(name: str, given: Any) -> View:
    """One view, treated as its assay asks."""
    view = as_view(name, given, keep_sparse=True)
    if isinstance(view, Table) and _needs_work(view, Treatment.of(view, TableOptions())):
        return Inputs.of({name: view}).views[str(name)]
    return view


def input_notes(ledger: pd.DataFrame, opt_out: str) -> list[str]:
    """Sentences on a ledger's unasked transforms, nearly empty samples, corrections and repeats."""
    notes = [
        f"Taken as {what}, and {TRANSFORMS[kind].description} ({kind}): {some(views)}. To use a table "
        f"as it is, {opt_out}."
        for action, what in ((APPLIED, "raw counts"), (LOGGED, "unlogged abundances"))
        for kind, views in ledger[ledger["action"] == action].groupby("item")["view"]
    ]
    notes += [
        f"Taken as {ASSAYS[assay].description}, as the input says, and {done}: {some(views)}. To use a table "
        f"as it is, {opt_out}."
        for (assay, done), views in ledger[ledger["action"] == ASSUMED].groupby(["item", "reason"])["view"]
    ]
    notes += [
        f"Nearly empty samples ({len(ids):,}) count as absent from view {view!r}: {some(ids, 10)}."
        for view, ids in nearly_empty(ledger).items()
    ]
    notes += [
        f"{some(factors)} was not removed from view {view!r}: {reason}."
        for (view, reason), factors in ledger[ledger["action"] == LEFT_ALONE].groupby(["view", "reason"])[
            "item"
        ]
    ]
    notes += [
        f"{reason}, in view {view!r}: {some(ids)}."
        for (view, reason), ids in ledger[ledger["action"] == ESTIMATED].groupby(["view", "reason"])["item"]
    ]
    if len(repeats := ledger[ledger["action"] == REPEATED]):
        named = some(repeats["item"].map(repr) + " is " + repeats["reason"], 10, quote=False)
        notes.append(
            f"Repeated samples ({len(repeats):,}) are kept, but are no independent evidence: {named}."
        )
    return notes
