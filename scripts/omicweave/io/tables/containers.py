"""Formats that keep their own types: Parquet, .h5ad and .h5mu."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.files import format_of, reading
from omicweave.io.guess.header import find_column, names_ids
from omicweave.io.guess.numbers import to_number
from omicweave.io.options import Options
from omicweave.io.tables.grid import Grid, Word, word_table
from omicweave.limits import require_memory
from omicweave.views.order import natural

if TYPE_CHECKING:
    from anndata import AnnData


def parquet_grid(path: Path, options: Options) -> Grid:
    """A Parquet file, whose IDs are its index or, failing that, a column."""
    import pyarrow
    from pyarrow import parquet

    with reading(path, "Parquet", pyarrow.ArrowException), parquet.ParquetFile(path) as file:
        cells = file.metadata.num_rows * file.metadata.num_columns
        require_memory(16 * cells, f"Reading {path}", "Keep fewer features or entities.")
        frame = file.read().to_pandas()
    pyarrow.default_memory_pool().release_unused()  # or Arrow keeps as much again as the table takes
    if frame.empty:
        raise InputError(f"{path} is empty. Check that it was saved completely.")
    frame.columns = names = [str(column) for column in frame.columns]
    if options.id_column is not None:
        frame = frame.set_index(names[find_column(names, options.id_column, path, "id_column")])
    elif frame.index.name is None and pd.api.types.is_integer_dtype(frame.index):
        first = next((name for name in names if names_ids(name) and frame[name].is_unique), names[0])
        if not names_ids(first) and pd.api.types.is_numeric_dtype(frame[first]):
            raise InputError(f"{path} has no column of IDs. Add one as the first, or name it with id_column.")
        frame = frame.set_index(first)
    numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], dtype=bool)
    words: list[Word] = []
    if numeric.all():
        numbers = frame.to_numpy(dtype=np.float64, na_value=np.nan)
    else:
        numbers = np.full(frame.shape, np.nan)
        numbers[:, numeric] = frame.loc[:, numeric].to_numpy(dtype=np.float64, na_value=np.nan)
        for column in np.flatnonzero(~numeric).tolist():
            for row, cell in frame.iloc[:, column].reset_index(drop=True).dropna().items():
                if (number := to_number(str(cell), options.decimal or ".")) is None:
                    words.append((row, column, str(cell).strip()))
                else:
                    numbers[row, column] = number
    declared = tuple(frame.columns[[isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes]])
    rows = pd.Index([str(id_) for id_ in frame.index], dtype=object)
    corner, lines = str(frame.index.name or ""), np.arange(len(rows)) + 1
    return Grid(
        path, corner, rows, frame.columns, numbers, word_table(words, options), lines, False, declared
    )


def modalities(path: Path) -> list[str]:
    """The modalities of an .h5mu file."""
    import h5py

    with reading(path, "MuData", KeyError), h5py.File(path) as file:
        return natural(file["mod"])


def read_cells(path: str | Path, *, layer: str | None = None, modality: str | None = None) -> "AnnData":
    """Read the matrix, ``obs`` and ``var`` of an .h5ad file, or of one modality of an .h5mu file.

    Parameters
    ----------
    layer
        The layer to take as ``X``; ``"raw"`` takes ``raw.X``. A sparse matrix stays sparse.
    """
    import h5py
    from anndata import AnnData
    from anndata.io import read_elem

    path = Path(path)
    if format_of(path) not in ("h5ad", "h5mu"):
        raise InputError(f"{path} is not an .h5ad or .h5mu file. Save the cells with AnnData's write_h5ad.")
    if format_of(path) == "h5mu":
        present = modalities(path)
        modality = present[0] if modality is None and len(present) == 1 else modality
        if modality not in present:
            raise InputError(f"{path} needs modality set to one of {some(present, 20)}.")
    with reading(path, "AnnData", KeyError, ValueError), h5py.File(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # repeated names are reported where they matter
        root = file["mod"][modality] if format_of(path) == "h5mu" else file
        matrices = {key: f"layers/{key}" for key in root.get("layers", ())}
        if "raw/X" in root:
            matrices.setdefault("raw", "raw/X")
        key = "X" if layer is None else matrices.get(layer)
        if key is None or key not in root:
            raise InputError(
                f"{path} has no {'matrix X' if layer is None else f'layer {layer!r}'}. "
                f"Set layer to one of those it has: {some(matrices, 20) or 'none'}."
            )
        features = read_elem(root["raw/var" if key == "raw/X" else "var"])
        return AnnData(read_elem(root[key]), obs=read_elem(root["obs"]), var=features)


def cells_grid(path: Path, layer: str | None, modality: str | None, options: Options) -> Grid:
    """The matrix of an .h5ad file or a modality, made dense."""
    cells = read_cells(path, layer=layer, modality=modality)
    require_memory(
        12 * cells.n_obs * cells.n_vars,
        f"Reading {path} as a table of {cells.n_obs:,} x {cells.n_vars:,}",
        "Keep only its variable features, or use split_by, which keeps it sparse.",
    )
    matrix = cells.X.astype(np.float64)
    numbers = matrix.toarray() if hasattr(matrix, "toarray") else matrix
    rows, columns = (pd.Index(list(names), dtype=object) for names in (cells.obs_names, cells.var_names))
    return Grid(path, "cell", rows, columns, numbers, word_table([], options), np.arange(len(rows)) + 1)
