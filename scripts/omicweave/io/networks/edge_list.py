"""Networks from edge lists."""

import numpy as np
import pandas as pd
import pyarrow

from omicweave.errors import InputError, some
from omicweave.io.guess.edges import LAYER, SOURCE, TARGET, edge_header, named, weight_column
from omicweave.io.guess.header import TOTALS
from omicweave.io.guess.numbers import decimal_mark, is_number, to_numbers
from omicweave.io.networks.edge_weights import make_network
from omicweave.io.options import InputFile
from omicweave.io.tables.rows import Row, Sheet, clean
from omicweave.limits import require_room
from omicweave.views.network import Network
from omicweave.views.order import natural

_CELL_BYTES = 200


def read_edge_list(sheet: Sheet) -> dict[str, Network]:
    """The networks of an edge list, one for each layer, all on the nodes of the whole file."""
    file, (names, header_line) = sheet.file, edge_header(sheet)
    source, target, layer = (named(names, pattern) for pattern in (SOURCE, TARGET, LAYER))
    lines, columns = _edge_columns(sheet, names, header_line)
    nodes, codes = _coded(np.concatenate([columns[source], columns[target]]))
    ends = codes.reshape(2, -1).T
    # A row with one end only lists a node that may have no edges.
    is_edge = ends.min(axis=1) >= 0
    layers = None if layer is None else columns[layer]
    lines, columns, ends = lines[is_edge], columns[:, is_edge], ends[is_edge]
    others = [place for place in range(len(names)) if place not in (source, target, layer) and names[place]]
    weight = weight_column(
        file, names, [place for place in others if all(map(is_number, columns[place, :20]))]
    )
    file.note("column", [names[place] for place in others if place != weight], "not part of an edge")
    values = np.ones(len(lines)) if weight is None else _weights(sheet, columns[weight], lines)
    label = "" if weight is None else names[weight]
    rows_of = _layers(file, layers, lines, is_edge)
    parts = [(file.part(name, len(rows_of)), rows) for name, rows in rows_of.items()]
    return {part.name: make_network(part, nodes, ends[rows], values[rows], label) for part, rows in parts}


def _coded(cells: np.ndarray) -> tuple[pd.Index, np.ndarray]:
    """The distinct names in natural order, and each cell's place among them; an empty cell has -1."""
    codes, distinct = pd.factorize(cells)
    cleaned = list(map(clean, distinct))
    names = pd.Index(natural(set(cleaned) - {""}), dtype=object)
    return names, names.get_indexer(cleaned)[codes]


def _edge_columns(sheet: Sheet, names: list[str], header_line: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's line, and the cells by column."""
    width = len(names)

    def check(row: Row) -> bool:
        if row.cells[0].startswith("#") and (len(row.filled) < width or sheet.delimiter == " "):
            return False
        if len(row.cells) < width or row.extent > width:
            raise InputError(
                f"{sheet.file}, line {row.line} ({row.filled[0][:40]!r}) has {row.extent} cells where "
                f"{width} are expected ({', '.join(names)}). Complete or remove the line."
            )
        return True

    require_room(_CELL_BYTES * sheet.height * width, sheet.file, "Keep fewer edges.")
    lines, cells = zip(*sheet.blocks(header_line, width, check), strict=True)
    rows = pyarrow.chunked_array(cells).to_numpy().reshape(-1, width)
    kept = (rows != np.array(names, dtype=object)).any(axis=1)  # joined files repeat their header
    if len(rows) and rows[-1, 0].strip().casefold() in TOTALS and "" in rows[-1]:
        kept[-1] = False
    if not kept.any():
        raise InputError(f"{sheet.file} has a header but no edges. Check that it was saved completely.")
    return np.concatenate(lines)[kept], rows[kept].T


def _weights(sheet: Sheet, cells: np.ndarray, lines: np.ndarray) -> np.ndarray:
    decimal = decimal_mark(
        sheet, [Row(line, [cell]) for line, cell in zip(lines[:1000], cells, strict=False)]
    )
    values, _ = to_numbers(pyarrow.array(cells, "string"), decimal, sheet.file.options.decimal is not None)
    if not np.isfinite(values).all():
        row = np.isfinite(values).argmin()
        raise InputError(
            f"{sheet.file}, line {lines[row]}: the weight {cells[row]!r} is not a plain, finite number. "
            "Correct it, or set weights: ignore."
        )
    return values


def _layers(
    file: InputFile, cells: np.ndarray | None, lines: np.ndarray, is_edge: np.ndarray
) -> dict[str, np.ndarray]:
    """The places of the edges in each layer that is wanted. A layer of lone nodes has none."""
    layers = {"": np.arange(len(lines))}
    if cells is not None:
        names, codes = _coded(cells)
        if (nameless := codes[is_edge] < 0).any():
            raise InputError(
                f"{file}, line {lines[nameless][0]}: the edge has no layer. Name it on every line."
            )
        edges = pd.Series(layers[""]).groupby(codes[is_edge]).indices
        layers = {name: edges.get(code, np.arange(0)) for code, name in enumerate(names)}
    wanted = file.options.layer
    if wanted is not None and wanted not in layers:
        raise InputError(
            f"{file} has no layer {wanted!r}. Its layers are: {some(filter(None, layers), 20) or 'none'}."
        )
    return layers if wanted is None else {wanted: layers[wanted]}
