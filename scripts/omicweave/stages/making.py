"""From a view as it was read to the view that is analysed, as its entry in the config asks."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.annotations import read_clinical
from omicweave.io.options import OPTION_NAMES
from omicweave.io.read import read
from omicweave.io.tables.containers import read_cells
from omicweave.ledger import Ledger
from omicweave.preprocess.groups import OPTIONS as _GROUP_KEYS
from omicweave.preprocess.recipe import OPTIONS as _RECIPE_KEYS
from omicweave.preprocess.recipe import Recipe
from omicweave.views.kinds import View, kind_of

_BUILD_KEYS = ("build", "linkage")


class ViewMaker:
    """Makes views, and keeps the recipes and the tables of details that arise on the way."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.recipes: dict[str, Recipe] = {}
        self.details: dict[str, list[pd.DataFrame]] = defaultdict(list)
        self.built: set[str] = set()

    def from_view(self, name: str, view: View, spec: Mapping[str, Any]) -> View:
        """A table preprocessed and, if asked, built into a tree or network; any other kind as it is."""
        if not isinstance(view, pd.DataFrame):
            if misplaced := _chosen(spec, (*_RECIPE_KEYS, *_BUILD_KEYS)):
                raise InputError(
                    f"View {name!r} ({spec['path']}) is a {kind_of(view)}, and {some(misplaced)} applies to "
                    "tables only. Remove that setting."
                )
            return view
        recipe, table = Recipe.fit(view, name=name, ledger=self.ledger, **_chosen(spec, _RECIPE_KEYS))
        if "build" not in spec:
            self.recipes[name] = recipe
            return table
        self.built.add(name)
        if spec["build"] == "tree":
            from omicweave.build.trees import tree_from_table

            return tree_from_table(table, name=name, **_chosen(spec, ("linkage",)))
        from omicweave.build.networks import network_from_table

        network, path = network_from_table(table, name=name, ledger=self.ledger)
        self.details["lasso_paths"].append(path.assign(view=name))
        return network

    def by_group(self, entry: str, spec: Mapping[str, Any]) -> dict[str, View]:
        """One tree or network of the features for each group of samples, named after the group."""
        from omicweave.build.groups import views_by_group

        column = spec["split_by"]
        annotations = (
            read_clinical(spec["annotations"], ledger=self.ledger) if "annotations" in spec else None
        )
        if Path(spec["path"]).suffix.lower() in (".h5ad", ".h5mu"):
            data = read_cells(spec["path"], **_chosen(spec, ("layer", "modality")))
        else:
            known_ids = () if annotations is None else annotations.index
            data = read(
                spec["path"], "table", ledger=self.ledger, known_ids=known_ids, **_reader_options(spec)
            )
        options = _chosen(spec, (*_GROUP_KEYS, "linkage"))
        made = views_by_group(
            data, name=entry, split_by=column, annotations=annotations, ledger=self.ledger, **options
        )
        for key, table in made.details.items():
            self.details[key].append(table.assign(view=entry))
        # A second file split into the same groups needs its entry's name to tell its views apart.
        prefix = f"{entry}_" if self.built & set(made.views) else ""
        views: dict[str, View] = {f"{prefix}{group}": view for group, view in made.views.items()}
        self.built.update(views)
        return views


def _reader_options(spec: Mapping[str, Any]) -> dict[str, Any]:
    return _chosen(spec, tuple(key for key in OPTION_NAMES if key != "kind"))


def _chosen(spec: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    """The settings among `keys` that the entry has, with a file of feature names read into a list."""
    chosen = {key: spec[key] for key in keys if key in spec}
    for key in ("keep_features", "exclude_features"):
        if isinstance(chosen.get(key), str):
            lines = Path(chosen[key]).read_text(encoding="utf-8-sig").splitlines()
            chosen[key] = [line.strip() for line in lines if line.strip()]
    return chosen
