"""The stage that reads one entry under ``views``, checks it, and preprocesses its tables."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.build.cost import building_memory
from omicweave.errors import InputError, some
from omicweave.io.annotations import read_clinical
from omicweave.io.archive import load_groups, load_views, save_groups, save_views
from omicweave.io.containers.cells import holds_cells, read_cells
from omicweave.io.containers.companions import files_of
from omicweave.io.factors import save_factors
from omicweave.io.file_names import file_names
from omicweave.io.files import checksum, expand, read_names
from omicweave.io.options import OPTION_NAMES
from omicweave.io.read import read, read_views
from omicweave.io.results import write_table
from omicweave.ledger import Ledger
from omicweave.preprocess import groups, recipe
from omicweave.preprocess.axes import feature_arrays
from omicweave.preprocess.options import TableOptions
from omicweave.preprocess.treatment import Treatment
from omicweave.stages.orient import read_sides, write_sides
from omicweave.views.align import align
from omicweave.views.assays import keeps_spreads, own_colours
from omicweave.views.factors import Factors, plate_factors
from omicweave.views.kinds import Table, View, ids_of, kind_of

Settings = Mapping[str, Any]

# The copies for people to open. Text is slow to write, and a sparse matrix may not fit once it is dense.
_MOST_CELLS_AS_TEXT, _MOST_CELLS_MADE_DENSE = 500_000, 20_000_000


def preprocess_entry(
    view: Settings,
    patterns: Iterable[str],
    folder: Path,
    orientation: Path | None = None,
    remove: pd.DataFrame | None = None,
) -> None:
    """Fill an entry's folder. `view` has its settings and ``name``, and `patterns` name all its files.

    `remove` holds the batches and covariates to take out of its tables.
    """
    ledger = Ledger()
    if "split_by" in view:
        shapes = _preprocess_groups(view, ledger, folder)
    else:
        shapes = _preprocess_views(view, read_sides(orientation), remove, ledger, folder)
    needs = {kind: needed / 1e6 for kind, needed in building_memory(shapes).items()}
    write_table(
        pd.Series(needs, name="megabytes").rename_axis("step").round(1).to_frame(), folder / "needs.tsv"
    )
    write_table(ledger.to_frame(), folder / "dropped.tsv")
    if len(steps := ledger.steps()):
        write_table(steps.assign(entry=view["name"]), folder / "details" / "applied.tsv")
    if len(choices := ledger.choices()):
        write_table(choices, folder / "details" / "choices.tsv")
    write_table(checksums(patterns), folder / "inputs.tsv")


def load_preprocessed(view: Settings, folder: Path) -> dict[str, pd.DataFrame] | groups.Groups:
    """What an entry's trees or networks are built from."""
    if "split_by" in view:
        return groups.Groups.from_arrays(load_groups(folder / "values.npz")[view["name"]])
    views = load_views(folder / "values.npz")
    for name, table in views.items():
        require_table(name, table, view, ["build"])
    return views


def checksums(patterns: Iterable[str]) -> pd.DataFrame:
    """The size and SHA-256 of each file that matches."""
    files = {file for pattern in patterns for path in expand(pattern) for file in files_of(path)}
    rows = sorted((str(file), file.stat().st_size, checksum(file)) for file in files)
    return pd.DataFrame(rows, columns=["file", "bytes", "sha256"])


def _preprocess_views(
    view: Settings, sides: Mapping[str, str], remove: pd.DataFrame | None, ledger: Ledger, folder: Path
) -> list[tuple[int, int]]:
    """Write the entry's views and the recipes of its tables, and return the tables' shapes."""
    reading = _chosen(view, OPTION_NAMES)
    views = read_views(view["name"], view["path"], ledger=ledger, sides=sides, keep_sparse=True, **reading)
    factors: Factors = {}
    for name in views:  # before matching cuts the plates off the barcodes
        factors |= plate_factors(name, ids_of(views[name]), view["match"])
    views = align(views, match=view["match"], ledger=ledger)
    options, recipes, features, shapes = _chosen(view, recipe.OPTIONS), {}, {}, []
    for name, file in file_names(views).items():
        if isinstance(raw := views[name], Table):
            factors |= Treatment.of(raw, TableOptions.checked(name, options)).factors(name, raw)
            learnt, table, behind = recipe.Recipe.fit_with_features(
                raw, name=name, ledger=ledger, remove=remove, **options
            )
            views[name], recipes[name] = table, learnt.to_arrays()
            if learnt.loadings.size:
                features[name] = feature_arrays(behind)
            if keeps_spreads(table):
                ledger.chose(name, "scaling", "centred", "assay")
            if colours := own_colours(table):
                ledger.chose(name, "colours", colours.label, "assay")
            shapes.append(table.shape)
            _write_copy(table, folder / "tables" / file)
        elif options:
            require_table(name, views[name], view, options)
    save_views(views, folder / "values.npz")
    save_factors(factors, folder / "technical.npz")
    save_groups(recipes, folder / "recipes.npz")
    save_groups(features, folder / "features.npz")
    write_sides({name: sides[name] for name in views if name in sides}, folder / "orientation.tsv")
    return shapes


def _preprocess_groups(view: Settings, ledger: Ledger, folder: Path) -> list[tuple[int, int]]:
    """Write the values that each group's view will be built from, and return their shape, features first."""
    name, path = view["name"], view["path"]
    annotations = read_clinical(view["annotations"], ledger=ledger) if "annotations" in view else None
    if holds_cells(path):
        data = read_cells(expand(path)[0], ledger=ledger, **_chosen(view, ("layer", "modality")))
    else:
        known_ids = () if annotations is None else annotations.index
        data = read(
            path, ledger=ledger, known_ids=known_ids, **_chosen(view, OPTION_NAMES) | {"kind": "table"}
        )
    options = _chosen(view, groups.OPTIONS)
    split = groups.split_into_groups(
        data, name=name, split_by=view["split_by"], annotations=annotations, ledger=ledger, **options
    )
    save_groups({name: split.to_arrays()}, folder / "values.npz")
    for key, table in split.details.items():
        write_table(table.assign(view=name), folder / "details" / f"{key}.tsv")
    samples, features = split.shape
    if samples * features <= _MOST_CELLS_MADE_DENSE:
        _write_copy(split.to_frame(), folder / "tables" / file_names([name])[name])
    return [(features, samples)]


def require_table(name: str, given: View, view: Settings, keys: Iterable[str]) -> None:
    """Refuse settings that only a table can have."""
    if not isinstance(given, pd.DataFrame):
        raise InputError(
            f"View {name!r} ({view['path']}) is a {kind_of(given)}, and {some(keys)} applies to tables only. "
            "Remove that setting."
        )


def _write_copy(table: pd.DataFrame, stem: Path) -> None:
    if table.size <= _MOST_CELLS_AS_TEXT:
        write_table(table.rename_axis("id"), stem.with_suffix(".tsv"))
    else:
        stem.parent.mkdir(parents=True, exist_ok=True)
        table.to_parquet(stem.with_suffix(".parquet"), use_dictionary=False, write_statistics=False)


def _chosen(view: Settings, keys: Iterable[str]) -> dict[str, Any]:
    """The settings among `keys` that the entry has, with a file of feature names read into a list."""
    chosen = {key: view[key] for key in keys if key in view}
    for key in ("keep_features", "exclude_features"):
        if isinstance(chosen.get(key), str):
            chosen[key] = read_names(chosen[key])
    return chosen
