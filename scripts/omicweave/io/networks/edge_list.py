"""Networks from edge lists."""

import re

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.guess.header import TOTALS, below_titles, fold, header_names, shape_of
from omicweave.io.guess.numbers import decimal_mark, is_number, to_number
from omicweave.io.networks.edge_weights import first_named, make_network, weight_column
from omicweave.io.options import Options
from omicweave.io.tables.rows import Row, Sheet, clean
from omicweave.ledger import Ledger
from omicweave.views.network import Network
from omicweave.views.order import natural

_NODE = "node|gene|protein|id|vertex|interactor|actor|name|item"
_SOURCE = re.compile(f"(?:source|from|src)(?:{_NODE})?|(?:{_NODE})[1a]|u|tf|regulator")
_TARGET = re.compile(f"(?:target|to|dst)(?:{_NODE})?|(?:{_NODE})[2b]|v")
_LAYER = re.compile("(?:layer|network|view)(?:id|name)?")


def names_edges(sheet: Sheet) -> bool:
    """Whether a sheet's header names a source and a target column, and these hold nodes."""
    header, *body = below_titles(sheet)
    if len(header.cells) > 50:
        return False
    names = header_names(header, body)
    source, target = first_named(_SOURCE, names), first_named(_TARGET, names)
    if source is None or target is None:
        return False
    # A table may have features called gene1 and gene2, but it has its IDs before them.
    leads = all(not name or first_named(_LAYER, [name]) == 0 for name in names[: min(source, target)])
    plain = fold(names[source]) in ("source", "from")
    return plain or (leads and bool(names[0]))


def read_edge_list(sheet: Sheet, options: Options, name: str, ledger: Ledger) -> dict[str, Network]:
    """The networks of an edge list, one for each layer, all on the nodes of the whole file."""
    names, header_line = _edge_header(sheet)
    source, target, layer = (first_named(pattern, names) for pattern in (_SOURCE, _TARGET, _LAYER))
    lines, columns = _edge_columns(sheet, names, header_line)
    nodes, codes = _coded(np.concatenate([columns[source], columns[target]]))
    ends = codes.reshape(2, -1).T
    # A row with one end only lists a node that may have no edges.
    is_edge = (ends[:, 0] >= 0) & (ends[:, 1] >= 0)
    others = [place for place in range(len(names)) if place not in (source, target, layer) and names[place]]
    sample = columns[:, np.flatnonzero(is_edge)[:20]]
    weight = _weight_place(
        sheet, names, [place for place in others if all(map(is_number, sample[place]))], options
    )
    ledger.add(name, "column", [names[place] for place in others if place != weight], "not part of an edge")
    values, label = np.ones(len(lines)), ""
    if weight is not None:
        values[is_edge], label = (
            _weights(sheet, columns[weight][is_edge], lines[is_edge], options),
            names[weight],
        )
    layers = _layers(sheet, None if layer is None else columns[layer], lines, is_edge, options.layer)
    views = {name if len(layers) == 1 else f"{name}_{part}": rows for part, rows in layers.items()}
    return {
        view: make_network(
            nodes, ends[rows], values[rows], label, options.weights, str(sheet.path), view, ledger
        )
        for view, rows in views.items()
    }


def _coded(cells: np.ndarray) -> tuple[pd.Index, np.ndarray]:
    """The distinct names in natural order, and each cell's place among them; an empty cell has -1."""
    codes, distinct = pd.factorize(cells)
    cleaned = list(map(clean, distinct))
    names = pd.Index(natural(set(cleaned) - {""}), dtype=object)
    return names, names.get_indexer(cleaned)[codes]


def _weight_place(sheet: Sheet, names: list[str], numeric: list[int], options: Options) -> int | None:
    if options.weights == "ignore":
        return None
    place = weight_column(names, options.weights)
    if place is not None or not numeric:
        return place
    if options.weights is None or len(numeric) > 1:
        raise InputError(
            f"{sheet.path} has numbers in {some(names[place] for place in numeric)}, which may be edge "
            "weights. Name the column length or strength, or set weights: length, strength or ignore."
        )
    return numeric[0]


def _edge_header(sheet: Sheet) -> tuple[list[str], int]:
    """Column names, with the ends called source and target if need be, and the header's line."""
    header, *body = below_titles(sheet)
    names = header_names(header, body)
    if first_named(_SOURCE, names) is not None and first_named(_TARGET, names) is not None:
        return names, header.line
    ends = [place for place, name in enumerate(names) if name and not _LAYER.fullmatch(fold(name))][:2]
    if len(ends) < 2:
        raise InputError(f"{sheet.path} has one column. An edge list needs two, named source and target.")
    nodes = {shape_of(row.cells[place]) for row in body for place in ends if place < len(row.cells)}
    headless = any(shape_of(names[place]) in nodes for place in ends) or any(map(is_number, names[2:]))
    if not headless and len(names) == 2 and names != ["V1", "V2"]:
        raise InputError(
            f"{sheet.path}, line {header.line}: {some(names)} may be a header or an edge. "
            "Start the file with a header that names the columns source and target."
        )
    if headless:
        if len(names) > 3 or not all(map(is_number, names[2:])):
            raise InputError(
                f"{sheet.path} has {len(names)} columns and no header. Add one that names them: source, "
                "target and, if present, layer and length or strength."
            )
        return ["source", "target", "weight"][: len(names)], header.line - 1
    names[ends[0]], names[ends[1]] = "source", "target"
    return names, header.line


def _edge_columns(sheet: Sheet, names: list[str], header_line: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's line, and the cells by column."""
    cells = sheet.plain_cells(header_line, len(names))
    if cells is None:
        lines, cells = _checked_cells(sheet, names, header_line)
    else:
        lines = header_line + 1 + np.arange(len(cells) // len(names))
    rows = np.array(cells, dtype=object).reshape(-1, len(names))
    kept = rows[:, 0] != names[0]
    kept[~kept] = (rows[~kept] != np.array(names, dtype=object)).any(
        axis=1
    )  # joined files repeat their header
    if len(rows) and rows[-1, 0].strip().casefold() in TOTALS and "" in rows[-1]:
        kept[-1] = False
    if not kept.any():
        raise InputError(f"{sheet.path} has a header but no edges. Check that it was saved completely.")
    return (lines, rows.T) if kept.all() else (lines[kept], rows[kept].T)


def _checked_cells(sheet: Sheet, names: list[str], header_line: int) -> tuple[np.ndarray, list[str]]:
    lines, cells, width = [], [], len(names)
    for row in sheet.rows(after=header_line):
        if row.cells[0].startswith("#") and (len(row.filled) < width or sheet.delimiter == " "):
            continue
        if len(row.cells) < width or row.extent > width:
            raise InputError(
                f"{sheet.path}, line {row.line} ({row.filled[0][:40]!r}) has {row.extent} cells where "
                f"{width} are expected ({', '.join(names)}). Complete or remove the line."
            )
        lines.append(row.line)
        cells += row.cells[:width]
    return np.array(lines), cells


def _weights(sheet: Sheet, cells: np.ndarray, lines: np.ndarray, options: Options) -> np.ndarray:
    decimal = options.decimal or decimal_mark(
        sheet, [Row(line, [cell]) for line, cell in zip(lines[:1000], cells, strict=False)]
    )
    codes, distinct = pd.factorize(cells)
    values = np.array(
        [to_number(cell, decimal, options.decimal is not None) for cell in distinct], dtype=float
    )[codes]
    if not np.isfinite(values).all():
        row = np.isfinite(values).argmin()
        raise InputError(
            f"{sheet.path}, line {lines[row]}: the weight {cells[row]!r} is not a plain, finite number. "
            "Correct it, or set weights: ignore."
        )
    return values


def _layers(
    sheet: Sheet, cells: np.ndarray | None, lines: np.ndarray, is_edge: np.ndarray, wanted: str | None
) -> dict[str, np.ndarray]:
    """The rows that are edges, by layer."""
    if cells is None:
        layers = {"": np.flatnonzero(is_edge)}
    else:
        parts, codes = _coded(cells)
        if (nameless := is_edge & (codes < 0)).any():
            raise InputError(
                f"{sheet.path}, line {lines[nameless][0]}: the edge has no layer. Name it on every line."
            )
        edges = np.flatnonzero(is_edge)
        edges = edges[np.argsort(codes[edges], kind="stable")]
        layers = dict(
            zip(parts, np.split(edges, np.searchsorted(codes[edges], range(1, len(parts)))), strict=False)
        )
    if wanted is not None and wanted not in layers:
        raise InputError(
            f"{sheet.path} has no layer {wanted!r}. Its layers are: "
            f"{some(filter(None, layers), 20) or 'none'}."
        )
    return layers if wanted is None else {wanted: layers[wanted]}
