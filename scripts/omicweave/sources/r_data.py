"""R's saved objects, read without R."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
from scipy import sparse

from omicweave.sources.checks import reading_download

# Objects of these S4 classes are wanted as their bare slots. DFrame was called DataFrame until 2019.
_S4_CLASSES = ("DFrame", "DataFrame", "dgTMatrix", "dgCMatrix")
_CONSTRUCTORS: dict[Any, Any] = {
    **rdata.conversion.DEFAULT_CLASS_MAP,
    **dict.fromkeys(_S4_CLASSES, lambda slots, _: slots),
}


def read_data_frame(path: Path) -> pd.DataFrame:
    """The one data frame in an .RData file."""
    with reading_download(path, "an .RData file of one data frame"):
        (table,) = _load(path).values()
        return table.rename(index=str, columns=str)


def read_columns(path: Path, names: list[str]) -> pd.DataFrame:
    """Some columns of the S4Vectors data frame in an .rds file."""
    with reading_download(path, f"an .rds file of a table with the columns {', '.join(names)}"):
        columns = _load(path).listData
        return pd.DataFrame({name: columns[name] for name in names})


def read_numbers(path: Path) -> np.ndarray:
    """The numeric vector in an .rds file."""
    with reading_download(path, "an .rds file of numbers"):
        return np.asarray(_load(path), dtype=float).ravel()


def read_sparse(path: Path) -> sparse.csc_matrix:
    """The dgTMatrix or dgCMatrix in an .rds file."""
    with reading_download(path, "an .rds file of a sparse matrix"):
        slots = _load(path)
        shape = tuple(int(length) for length in slots.Dim)
        if hasattr(slots, "j"):
            return sparse.csc_matrix((slots.x, (slots.i, slots.j)), shape=shape)
        matrix = sparse.csc_matrix((slots.x, slots.i, slots.p), shape=shape)
        matrix.check_format()
        return matrix


def _load(path: Path) -> Any:
    return rdata.conversion.convert(rdata.parser.parse_file(path), _CONSTRUCTORS, default_encoding="utf8")
