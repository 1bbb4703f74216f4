"""Views from users' files."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omicweave.errors import InputError, some
from omicweave.io.files import decode, expand, format_of, load_bytes, without_gz
from omicweave.io.guess.header import below_titles
from omicweave.io.guess.orientation import orient
from omicweave.io.networks.edge_list import names_edges, read_edge_list
from omicweave.io.networks.graphml import read_graphml
from omicweave.io.networks.sif import read_sif
from omicweave.io.options import OPTION_NAMES, Options
from omicweave.io.tables.columns import to_table
from omicweave.io.tables.containers import cells_grid, modalities, parquet_grid
from omicweave.io.tables.grid import Grid, read_grid
from omicweave.io.tables.matrices import pair_kind, to_pairs
from omicweave.io.tables.rows import Sheet, open_sheet
from omicweave.io.trees.newick import parse_trees
from omicweave.ledger import Ledger
from omicweave.views.ids import loose
from omicweave.views.kinds import View, ids_of

_TREE_TEXT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#NEXUS|(?:\[[^\]]*\]\s*)?\([^\t]*;\s*\Z)", re.IGNORECASE)


def read(path: str | Path, kind: str | None = None, **options: Any) -> View:
    """Read a file that holds one view.

    Parameters
    ----------
    path
        A table, matrix, edge list, tree, GraphML, SIF or AnnData file.
    kind
        ``"table"``, ``"tree"``, ``"network"``, ``"distance"`` or ``"kernel"``; by default the file decides.
    **options
        ``entities``, ``id_column``, ``decimal``, ``missing_values``, ``categorical``, ``sheet``,
        ``layer``, ``modality`` and ``weights``, as docs/inputs.md describes them.

    Returns
    -------
    A DataFrame with entities in rows, or a Tree, Network, Distances or Kernel.
    """
    views = read_views(without_gz(Path(path)).stem, path, kind=kind, **options)
    if len(views) > 1:
        raise InputError(
            f"{path} holds {len(views):,} views ({some(views, 3)}). Use read_views to get them all."
        )
    return next(iter(views.values()))


def read_views(
    name: str,
    path: str | Path,
    *,
    kind: str | None = None,
    ledger: Ledger | None = None,
    known_ids: Iterable[str] = (),
    known_features: Iterable[str] = (),
    sides: Mapping[str, str] | None = None,
    **options: Any,
) -> dict[str, View]:
    """Read every view of a file or glob: each tree, layer, modality or file is one.

    One view is called `name`, and several ``name_part``. A table is turned if its columns are among
    `known_ids` or its rows among `known_features`, or if `sides`, from `orient_tables`, says so. Other
    arguments are those of `read`.
    """
    ledger = ledger or Ledger()
    opened = _open_all(name, path, Options.of({"kind": kind, **options}), ledger)
    grids = _in_doubt(opened)
    known_ids, features = list(known_ids), set(map(loose, known_features))
    sides = {**(orient(grids, known_ids) if known_ids else {}), **(sides or {})}
    for view, grid in grids.items() if features else ():
        rows, columns = (len(features.intersection(map(loose, names))) for names in (grid.rows, grid.columns))
        sides[view] = "columns" if rows > columns else "rows"
    return _finish(opened, sides, ledger)


def orient_tables(specs: Mapping[str, Mapping[str, Any]], known_ids: Iterable[str] = ()) -> dict[str, str]:
    """For each table of a study that does not say so, whether its entities are ``"rows"`` or ``"columns"``.

    Parameters
    ----------
    specs
        By name, a ``path`` and any reader options; other keys are ignored. An entry that cannot be read is
        passed over, since reading it with `read_views` reports the fault.
    known_ids
        The entities that labels and other annotations name.
    """
    known = set(known_ids)
    grids: dict[str, Grid] = {}
    for name, spec in specs.items():
        with suppress(InputError):
            opened = _open_all(name, spec["path"], Options.of(_reader_options(spec)), Ledger())
            grids |= _in_doubt(opened)
            known.update(
                *(item.ids if isinstance(item, OpenTable) else ids_of(item) for item in opened.values())
            )
    return orient(grids, known)


def read_together(
    specs: Mapping[str, Mapping[str, Any]], *, ledger: Ledger, known_ids: Iterable[str] = ()
) -> dict[str, dict[str, View]]:
    """Read the views of a study, turning the tables whose columns are the study's entities."""
    sides = orient_tables(specs, known_ids)
    return {
        name: read_views(name, spec["path"], ledger=ledger, sides=sides, **_reader_options(spec))
        for name, spec in specs.items()
    }


def _reader_options(spec: Mapping[str, Any]) -> dict[str, Any]:
    return {key: spec.get(key) for key in OPTION_NAMES}


@dataclass(frozen=True)
class OpenTable:
    """A table that is read but not yet turned or typed."""

    grid: Grid
    options: Options
    entities: str | None

    @property
    def ids(self) -> Iterable[str]:
        """The entities, if their side is known."""
        return {"rows": self.grid.rows, "columns": self.grid.columns, None: ()}[self.entities]


Opened = dict[str, View | OpenTable]


def _in_doubt(opened: Opened) -> dict[str, Grid]:
    return {
        name: item.grid for name, item in opened.items() if isinstance(item, OpenTable) and not item.entities
    }


def _finish(opened: Opened, sides: Mapping[str, str], ledger: Ledger) -> dict[str, View]:
    views = {}
    for name, item in opened.items():
        if isinstance(item, OpenTable):
            side = item.entities or sides.get(name, "rows")
            if side == "columns" and not item.entities:
                reason = "its column names are the study's entities"
                ledger.add(name, "table", [item.grid.path.name], reason, action="transposed")
            item = to_table(item.grid, side, item.options.categorical, name, ledger)
        views[name] = item
    return views


def _merged(parts: Iterable[Opened]) -> Opened:
    merged: Opened = {}
    for part in parts:
        if clashes := merged.keys() & part.keys():
            raise InputError(
                f"Two views would both be called {some(sorted(clashes))}. Rename one view or file."
            )
        merged |= part
    return merged


def _open_all(name: str, pattern: str | Path, options: Options, ledger: Ledger) -> Opened:
    paths = expand(pattern)
    if len(paths) == 1:
        return open_file(name, paths[0], options, ledger)
    # Files are named by the least of their path that tells them apart.
    pieces = [(*path.parent.parts, without_gz(path).stem, path.name) for path in paths]
    differing = [
        place for place in range(2, min(map(len, pieces)) + 1) if len({p[-place] for p in pieces}) > 1
    ]
    parts = ["_".join(piece[-place] for place in reversed(differing)) for piece in pieces]
    if len(set(parts)) < len(parts):
        parts = [path.as_posix().replace("/", "_") for path in paths]
    return _merged(
        open_file(f"{name}_{part}", path, options, ledger) for part, path in zip(parts, paths, strict=True)
    )


def open_file(name: str, path: Path, options: Options, ledger: Ledger) -> Opened:
    """The views of one file, with its tables not yet turned."""
    form, kind = format_of(path), options.kind
    only = {"newick": "tree", "graphml": "network", "sif": "network"}.get(form)
    if kind and ((only and kind != only) or (kind == "tree" and form not in ("newick", "text"))):
        raise InputError(f"{path} cannot hold a {kind}, going by its suffix. Correct kind, or leave it out.")
    if form == "graphml":
        return {name: read_graphml(path, options, name, ledger)}
    if form == "sif":
        return {name: read_sif(path, name, ledger)}
    if form == "newick" or kind == "tree":
        return dict(parse_trees(decode(load_bytes(path), path), str(path), name, ledger))
    if form == "parquet":
        return {name: _from_grid(parquet_grid(path, options), options, name, ledger)}
    if form in ("h5ad", "h5mu"):
        parts = modalities(path) if form == "h5mu" and options.modality is None else [options.modality]
        views = {name if len(parts) == 1 else f"{name}_{part}": part for part in parts}
        return {
            view: _from_grid(cells_grid(path, options.layer, part, options), options, view, ledger, "rows")
            for view, part in views.items()
        }
    sheet = open_sheet(path, options.sheet)
    if kind is None and isinstance(sheet.content, bytes) and _TREE_TEXT.match(sheet.content):
        return dict(parse_trees(decode(sheet.content, path), str(path), name, ledger))
    if (kind is None and names_edges(sheet)) or (kind == "network" and not _is_matrix(sheet)):
        return dict(read_edge_list(sheet, options, name, ledger))
    return {name: _from_grid(read_grid(sheet, options, name, ledger), options, name, ledger)}


def _is_matrix(sheet: Sheet) -> bool:
    """Whether a network's header lists nodes, as that of an adjacency matrix does."""
    header, *body = below_titles(sheet)
    nodes = {loose(cell) for cell in header.filled}
    listed = len(body) >= 2 and all(loose(row.filled[0]) in nodes for row in body)
    return not names_edges(sheet) and (len(header.filled) > 8 or (listed and len(body) <= len(nodes)))


def _from_grid(
    grid: Grid, options: Options, name: str, ledger: Ledger, usual: str | None = None
) -> View | OpenTable:
    kind = options.kind
    if kind is None and options.entities is None and (kind := pair_kind(grid)):
        reason = "its rows and columns have the same IDs; the option kind changes this"
        ledger.add(name, "file", [grid.path.name], reason, action=f"read as a {kind} matrix")
    if kind is None or kind == "table":
        return OpenTable(grid, options, options.entities or usual)
    return to_pairs(grid, kind, options, name, ledger)
