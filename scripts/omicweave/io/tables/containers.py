"""Formats that keep their own types: Parquet, .h5ad and .h5mu."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow

from omicweave.errors import InputError, some
from omicweave.io.files import format_of, reading
from omicweave.io.guess.header import find_column, names_ids
from omicweave.io.guess.numbers import to_number
from omicweave.io.options import InputFile
from omicweave.io.tables.grid import Grid, word_table
from omicweave.limits import require_room
from omicweave.views.order import natural

if TYPE_CHECKING:
    import h5py
    from anndata import AnnData


def read_parquet(file: InputFile) -> Grid:
    """A Parquet file, whose IDs are its index or, failing that, a column."""
    from pyarrow import parquet

    options = file.options
    with reading(file.path, "Parquet", pyarrow.ArrowException), parquet.ParquetFile(file.path) as stored:
        require_room(24 * stored.metadata.num_rows * stored.metadata.num_columns, file)
        # Each of Arrow's threads would take its share of a cap on address space.
        frame = stored.read(use_threads=False).to_pandas(use_threads=False)
    pyarrow.default_memory_pool().release_unused()  # or Arrow keeps as much again as the table takes
    if frame.empty:
        raise InputError(f"{file} is empty. Check that it was saved completely.")
    frame.columns = names = [str(column) for column in frame.columns]
    if options.id_column is not None:
        frame = frame.set_index(names[find_column(names, options.id_column, file, "id_column")])
    elif frame.index.name is None and pd.api.types.is_integer_dtype(frame.index):
        first = next((name for name in names if names_ids(name) and frame[name].is_unique), names[0])
        if not names_ids(first) and pd.api.types.is_numeric_dtype(frame[first]):
            raise InputError(f"{file} has no column of IDs. Add one as the first, or name it with id_column.")
        frame = frame.set_index(first)
    numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], dtype=bool)
    words = []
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
        file, corner, rows, frame.columns, numbers, word_table(words, options), lines, False, declared
    )


@contextmanager
def _hdf5(path: Path, what: str) -> Iterator["h5py.File"]:
    import h5py

    # The file systems of clusters often have no locks, and HDF5 takes none on a stream. With locking=False
    # it would refuse a file that the caller has open already.
    with reading(path, what, KeyError, ValueError), path.open("rb") as stream, h5py.File(stream) as file:
        yield file


def modalities(path: Path) -> list[str]:
    """The modalities of an .h5mu file."""
    with _hdf5(path, "MuData") as file:
        return natural(file["mod"])


def read_cells(
    path: str | Path, *, layer: str | None = None, modality: str | None = None, dense: bool = False
) -> "AnnData":
    """Read the matrix, ``obs`` and ``var`` of an .h5ad file, or of one modality of an .h5mu file.

    Parameters
    ----------
    layer
        The layer to take as ``X``; ``"raw"`` takes ``raw.X``.
    dense
        Give ``X`` as an array of doubles; otherwise a sparse matrix stays sparse.
    """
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
    # AnnData warns of repeated names, which are reported where they matter.
    with _hdf5(path, "AnnData") as file, warnings.catch_warnings(action="ignore"):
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
        obs, var = read_elem(root["obs"]), read_elem(root["raw/var" if key == "raw/X" else "var"])
        is_sparse = not hasattr(root[key], "shape")
        size = sum(array.nbytes for array in root[key].values()) if is_sparse else root[key].nbytes
        if not dense:
            require_room(size, path)
            return AnnData(read_elem(root[key]), obs=obs, var=var)
        require_room(
            size * (1 + is_sparse) + 9 * len(obs) * len(var),
            f"{path} as a table of {len(obs):,} x {len(var):,}",
            "Keep only its variable features, or use split_by, which keeps it sparse.",
        )
        matrix = read_elem(root[key]).astype(np.float64, copy=False)
        return AnnData(matrix.toarray() if is_sparse else matrix, obs=obs, var=var)


def read_anndata(file: InputFile) -> dict[str, Grid]:
    """The matrix of an .h5ad file, or of each modality of an .h5mu file."""
    options, grids = file.options, {}
    is_mudata = format_of(file.path) == "h5mu"
    parts = modalities(file.path) if is_mudata and options.modality is None else [options.modality or ""]
    for modality in parts:
        cells = read_cells(file.path, layer=options.layer, modality=modality, dense=True)
        rows, columns = (pd.Index(list(names), dtype=object) for names in (cells.obs_names, cells.var_names))
        part, words, lines = (
            file.part(modality, len(parts)),
            word_table([], options),
            np.arange(len(rows)) + 1,
        )
        grids[part.name] = Grid(part, "cell", rows, columns, cells.X, words, lines, usual_side="rows")
    return grids
