"""The matrices, data frames and distances in R's .rds and .RData files."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.errors import InputError, located, some
from omicweave.io.containers.r_objects import RObject, load, reading_r
from omicweave.io.containers.typed import checked, distance_grid, frame_grid, matrix_table, part_of
from omicweave.io.files import without_gz
from omicweave.io.format import Content
from omicweave.io.options import InputFile
from omicweave.io.tables.grid import Grid
from omicweave.io.tables.rows import HEAD_ROWS, Row, Sheet, sheet_of
from omicweave.limits import require_room
from omicweave.views.encoding import as_text
from omicweave.views.sparse_table import SparseTable

# By a part of a class's name, the R code that gives the object's values and its annotations.
_EXPORTS = {
    "Seurat": ('GetAssayData(x, "RNA", "counts")', "x[[]]"),
    "MultiAssayExperiment": ("as.list(assays(x))", "as.data.frame(colData(x))"),
    "Experiment": ("assay(x)", "as.data.frame(colData(x))"),
    "DESeqDataSet": ("counts(x)", "as.data.frame(colData(x))"),
    "ExpressionSet": ("exprs(x)", "pData(x)"),
    "DGEList": ("x$counts", "x$samples"),
    "phyloseq": ('as(otu_table(x), "matrix")', "data.frame(sample_data(x))"),
}


def is_r_data(path: Path) -> bool:
    """Whether a file has one of R's suffixes. Its first bytes would only tell how it is compressed."""
    return without_gz(path).suffix.lower() in (".rds", ".rdata", ".rda")


def table_names(path: Path) -> list[str]:
    """The parts of a file that are views."""
    with reading_r(path):
        return list(_chosen(InputFile(path)))


def read_r(file: InputFile) -> dict[str, Content]:
    """Each table of a file, or the one that `modality` names."""
    tables = {}
    with reading_r(file.path):
        chosen = _chosen(file)
        for name, (read, table) in chosen.items():
            part = part_of(file, name, len(chosen))
            with located(f"Object {name!r}") if name else nullcontext():
                tables[part.name] = read(part, table)
    return tables


def _chosen(file: InputFile) -> dict[str, tuple[Callable[..., Content], RObject]]:
    """The objects to read, by name, each with its reader."""
    objects: dict[str, RObject] = {}
    for name, item in _objects(load(file.path), ""):
        if objects.setdefault(name, item) is not item:
            raise InputError(f"{file} holds two objects named {name!r}. Give each its own name.")
    readable = {name: (read, item) for name, item in objects.items() if (read := _reader(item))}
    if not readable:
        raise _no_table(file, list(objects.values()))
    if (wanted := file.options.modality) is not None:
        if wanted not in readable:
            raise InputError(f"{file} needs modality set to one of {some(readable, 20)}.")
        return {wanted: readable[wanted]}
    # A vector beside tables is usually their classes, which must not become a view.
    tables = {name: own for name, own in readable.items() if own[0] is not _vector} or readable
    file.note("object", objects.keys() - tables.keys(), "it is not a matrix, data frame or dist")
    return tables


def _objects(item: RObject, name: str) -> Iterator[tuple[str, RObject]]:
    """What a plain list holds, at any depth."""
    if item.type not in ("VEC", "LIST") or item.classes not in ([], ["list"]):
        yield name, item
        return
    elements = item.items()
    for key, element in elements:
        # The name of a list that stands alone in its file would only lengthen those of its parts.
        if len(elements) == 1 and not name and element.type == "VEC" and not element.classes:
            key = ""
        yield from _objects(element, f"{name}_{key}" if name else key)


def _reader(item: RObject) -> Callable[..., Content] | None:
    if "data.frame" in item.classes and item.type == "VEC":
        return _data_frame
    if item.classes in (["dgCMatrix"], ["dgTMatrix"]):
        return _sparse_matrix
    if not item.is_vector:
        return None
    if "dist" in item.classes:
        return _distances
    if len(item.texts("dim")) == 2:
        return _matrix
    return _vector if item.texts("names") else None


def _no_table(file: InputFile, objects: list[RObject]) -> InputError:
    classes = [name for item in objects for name in item.classes[:1]]
    for name in classes:
        if exports := next((code for part, code in _EXPORTS.items() if part in name), None):
            return InputError(
                f"{file} holds an object of class {name}. In R, save its values with saveRDS({exports[0]}, "
                f'"values.rds") and its annotations with saveRDS({exports[1]}, "clinical.rds").'
            )
    found = f", only {some(classes)}" if classes else ""
    return InputError(
        f"{file} holds no matrix, data frame, dgCMatrix or dist{found}. In R, convert the table with "
        "as.matrix or as.data.frame, and save it with saveRDS."
    )


def _data_frame(file: InputFile, table: RObject) -> Grid | Sheet:
    columns = []
    for name, column in table.items():
        if column.is_vector and column.texts("dim")[1:] in ([], ["1"]):
            columns.append(pd.Series(column.values(), name=name))
        else:
            file.note("column", [name], "it is a list or a matrix")
    frame = pd.concat(columns, axis=1) if columns else pd.DataFrame()
    if table.attributes["row.names"].type == "STR":  # otherwise the rows are merely numbered
        frame.index = pd.Index(table.texts("row.names"))
    is_numbered = all(str(name).isdigit() for name in frame.index[:HEAD_ROWS])
    first = frame.iloc[:, 0] if frame.size else pd.Series()
    if is_numbered and first.dtype.kind == "O" and not first.is_unique:  # records, such as edges or mutations
        cells = [frame.columns, *frame.astype(object).map(as_text, na_action="ignore").fillna("").to_numpy()]
        return sheet_of(file, (Row(line, list(row)) for line, row in enumerate(cells)))
    return frame_grid(file, frame)


def _vector(file: InputFile, vector: RObject) -> Grid:
    return frame_grid(file, pd.DataFrame({file.name: vector.values()}, vector.texts("names")))


def _matrix(file: InputFile, matrix: RObject) -> Grid | SparseTable:
    values = np.asarray(matrix.values()).reshape(matrix.attributes["dim"].values(), order="F")
    rows, columns = _names(file, matrix.attributes.get("dimnames"), values.shape)
    if values.dtype == object:
        return frame_grid(file, pd.DataFrame(values, rows, columns))
    return matrix_table(file, values, rows, columns, None)


def _sparse_matrix(file: InputFile, matrix: RObject) -> Grid | SparseTable:
    """Seurat and Bioconductor keep cells in columns."""
    slots = {name: slot.values() for name, slot in matrix.attributes.items() if slot.is_vector}
    shape = tuple(slots["Dim"])
    if "p" in slots:
        values = checked(sparse.csc_array((slots["x"], slots["i"], slots["p"]), shape))
    else:
        values = sparse.csc_array((slots["x"], (slots["i"], slots["j"])), shape)
    return matrix_table(file, values, *_names(file, matrix.attributes["Dimnames"], shape), "columns")


def _names(file: InputFile, dimnames: RObject | None, shape: tuple[int, ...]) -> tuple[Any, Any]:
    """Row and column names. Features may go without, once it is said which side they are."""
    rows, columns = (names.texts() for _, names in dimnames.items()) if dimnames else ([], [])
    if not {"rows": rows, "columns": columns}.get(file.options.entities or "", rows and columns):
        raise InputError(
            f"{file}: the matrix has no {'column' if rows else 'row'} names. Set its dimnames in R; or, if "
            "only its features lack names, set entities to rows or columns, wherever the samples are. The "
            "option modality picks one of several objects."
        )
    return rows or range(1, shape[0] + 1), columns or range(1, shape[1] + 1)


def _distances(file: InputFile, distances: RObject) -> Grid:
    from scipy.spatial.distance import squareform

    if not (ids := distances.texts("Labels")):
        raise InputError(f"{file}: the distances have no labels. Compute them from a table with row names.")
    require_room(8 * len(ids) ** 2, file, "Keep fewer samples.")
    return distance_grid(file, squareform(distances.values()), ids)
