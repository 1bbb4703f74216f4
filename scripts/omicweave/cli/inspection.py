"""Reading each input as a run would, to learn what it is and which settings say so."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd

from omicweave.cli.entry import Entry
from omicweave.cli.yaml_lines import Settings
from omicweave.errors import InputError, some
from omicweave.io.annotation_files import BESIDE_VALUES, LAYOUTS, annotation_format, open_annotation
from omicweave.io.containers.cells import holds_cells, open_cells
from omicweave.io.formats import FORMATS, format_name
from omicweave.io.guess.counts import guess_assay
from omicweave.io.guess.notes import CLASS_NAME
from omicweave.io.guess.roles import clinical_roles, holds_outcome, outcome_columns, roles_of
from omicweave.io.options import InputFile
from omicweave.io.read import open_files
from omicweave.io.tables.columns import to_table
from omicweave.io.tables.grid import Grid
from omicweave.ledger import Ledger
from omicweave.views.align import align
from omicweave.views.assays import ASSAYS, assay_of
from omicweave.views.checks import MOST_CODES, check_view
from omicweave.views.column_names import fold
from omicweave.views.encoding import is_categorical, numbers_of
from omicweave.views.kinds import ids_of, kind_of
from omicweave.views.order import union_of

_MANY_FEATURES = 5000
MOST_VARIABLE: Settings = {"top_features": (2000, "the most variable; remove this to keep all")}
# Their rare features are the informative ones, or are weighed by the transform.
_KEPT_WHOLE = ("atac", "mutations", "composition")
_MEANINGS = {
    "format": "going by the file",
    "decimal": "the decimal mark",
    "weights": "length: large is far; strength: large is close; or ignore",
    "directed": "whether an edge leads only from its source to its target",
}


def inspect(found: list[Entry]) -> list[Entry]:
    """The entries as read, with one for each sheet or modality, and each under a name of its own.

    Of one content only the first sound entry is taken, and those in subfolders only for want of views.
    """
    entries: dict[str, Entry] = {}
    for nested in (False, True):
        has_views = any(entry.is_view for entry in entries.values())
        for whole in (entry for entry in found if entry.is_nested == nested and not entry.reason):
            rivals = (own for own in entries.values() if own.is_view and own.content == whole.content)
            if nested and has_views and not _is_known_annotation(whole):
                whole.reason = "in a subfolder; name that beside the folder to use it"
            elif whole.content and (rival := next(rivals, None)):
                whole.reason = f"{rival.path.name} is taken for the {whole.content}"
            for entry in () if whole.reason else _parts(whole):
                names = chain([entry.name], (f"{entry.name}-{number}" for number in count(2)))
                entry.name = next(name for name in names if name not in entries)
                entries[entry.name] = entry
                with entry.refused_on_fault():
                    _read(entry)
    if not any(entry.kind for entry in entries.values()):  # then the tables of categories are what there is
        for entry in entries.values():
            if entry.grid and [*entry.roles] == ["clinical"] and not holds_outcome(entry.grid):
                entry.kind, entry.tables, entry.roles, entry.grid = "table", [entry.grid], {}, None
    return list(dict.fromkeys([*entries.values(), *(entry for entry in found if entry.reason)]))


def _is_known_annotation(entry: Entry) -> bool:
    with suppress(InputError):
        return annotation_format(entry.file()) in LAYOUTS
    return False


def _parts(entry: Entry) -> list[Entry]:
    option, parts_of = FORMATS[format_name(entry.file())].parts or ("", lambda _: [])
    with suppress(InputError):  # reading it will name the fault
        if len(parts := parts_of(entry.path)) > 1:
            return [Entry.of(entry.path, **{option: part}) for part in parts]
    return [entry]


def _read(entry: Entry) -> None:
    file = entry.file()
    if holds_cells(entry.path):
        _read_cells(entry, file)
        return
    if entry.path.is_file() and (layout := annotation_format(file)):
        grid = open_annotation(entry.file())
        is_class = layout in BESIDE_VALUES and len(grid.columns) == 1
        roles = ["labels"] if is_class else clinical_roles(grid)
        entry.roles = {role: {"format": layout} for role in roles}
        entry.grid, entry.ids = grid, grid.rows
        if layout not in BESIDE_VALUES:
            return
    try:
        first, *_ = (views := open_files(file)).values()
    except InputError as error:
        if not entry.roles:
            raise
        entry.fault_of_values = str(error)  # GEO's series of sequencing runs describe samples, and have none
        return
    known = {"format": form} if FORMATS[form := format_name(file)].recognises else {}
    chosen = file.ledger.choices().groupby("setting")["value"].agg(["size", "nunique"])
    # A setting is stated for all files of a glob, so they must all have had it.
    uneven = chosen.index[(chosen["size"] < len(views)) | (chosen["nunique"] > 1)]
    guessed = {key: value for key, value in (known | file.guessed).items() if key not in uneven}
    entry.settings = {key: (value, _MEANINGS.get(key, "")) for key, value in guessed.items()}
    entry.views = len(views)
    if not isinstance(first, Grid):
        entry.ids = union_of(map(ids_of, align(views, ledger=Ledger()).values()))
        entry.kind = kind_of(first)
        entry.settings = {"kind": (entry.kind, entry.size), **entry.settings}
    elif not first.side and (roles := roles_of(first)):
        entry.roles = {
            role: {key: own for key, own in file.guessed.items() if key == "decimal"} for role in roles
        }
        entry.grid, entry.ids = first, first.rows
    else:
        entry.kind, entry.tables = "table", [grid for grid in views.values() if isinstance(grid, Grid)]


def _read_cells(entry: Entry, file: InputFile) -> None:
    (cells,) = open_cells(file).values()
    entry.ids, entry.features, entry.kind = cells.obs.index, cells.features, "table"
    entry.fingerprint = (frozenset(entry.ids), frozenset(entry.features))
    entry.settings = {"kind": ("table", entry.size), "format": (format_name(file), _MEANINGS["format"])}
    _add_assay(entry, cells.assay, None if cells.assay else cells.values())
    entry.groups = [
        str(name)
        for name, column in cells.obs.items()
        if not pd.api.types.is_numeric_dtype(column)
        and 2 <= column.nunique() <= min(2 * MOST_CODES, len(column) / 2)
    ]
    if entry.groups and format_name(file) in ("h5ad", "h5mu"):
        entry.roles = {"labels": {"variables": entry.groups}}


def settle_tables(entry: Entry, side: str) -> None:
    """Make an entry's grids into tables with their entities on this side, and let go of their values."""
    grids, entry.tables = entry.tables, []
    with entry.refused_on_fault():
        tables = [to_table(grid, side) for grid in grids]
        for table in tables:
            check_view(entry.name, table)
    if entry.reason:
        return
    table, numbers = tables[0], numbers_of(tables[0])
    entry.ids, entry.features = union_of(table.index for table in tables), table.columns
    entry.fingerprint = (frozenset(entry.ids), frozenset(entry.features), f"{np.nansum(numbers):.6g}")
    entry.settings = {"kind": ("table", entry.size), **entry.settings}
    entry.settings["entities"] = side, f"where the samples are, such as {some(entry.ids[-2:])}"
    if len(tables) == 1:
        _add_assay(entry, assay_of(table), None if is_categorical(table).any() else numbers)
    if outcomes := outcome_columns(table.columns):
        entry.settings["exclude_features"] = (
            outcomes,
            "named like an outcome, which must not shape the clusters",
        )
    if not entry.roles and (classes := _classes_beside(grids[0], side, table.columns)):
        stated = {"entities": side} if side == "columns" else {}
        entry.roles = {"labels": stated | {"variables": classes}}


def _classes_beside(grid: Grid, side: str, features: Iterable[str]) -> list[str]:
    """The columns of classes that the reader has taken out of a plain table's features."""
    grid, kept = grid.transposed() if side == "columns" else grid, set(features)
    return [name for name in grid.columns if name not in kept and re.fullmatch(CLASS_NAME, fold(name))]


def _add_assay(entry: Entry, told: str | None, values: Any) -> None:
    if assay := told or (None if values is None else guess_assay(values)):
        why = f"{ASSAYS[assay].description}, going by {'the file' if told else 'the values'}"
        entry.settings["assay"] = assay, why
    if len(entry.features) > _MANY_FEATURES and assay not in _KEPT_WHOLE:
        entry.settings |= MOST_VARIABLE
