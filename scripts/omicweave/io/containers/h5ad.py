"""AnnData's .h5ad, in the layouts of all its releases, and MuData's .h5mu."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.errors import InputError, some
from omicweave.io.containers.hdf5 import open_hdf5, stored_bytes, texts
from omicweave.io.containers.modality import Cells, by_feature_type
from omicweave.io.containers.typed import checked
from omicweave.io.options import InputFile
from omicweave.limits import require_room
from omicweave.views.cells import SAMPLED_VALUES, raw_assay
from omicweave.views.order import natural
from omicweave.views.sparse_table import SMALL_COUNTS, stacked_rows

if TYPE_CHECKING:
    import h5py

_LARGE, _STORED_AT_ONCE = 50_000_000, 2_000_000


def open_h5ad(file: InputFile) -> dict[str, Cells]:
    """The matrix, by feature type if it has several."""
    with open_hdf5(file.path, "AnnData") as root:
        return by_feature_type(file.name, *_outline(file, root))


def open_h5mu(file: InputFile) -> dict[str, Cells]:
    """Each modality, whose cells also get the annotations of the whole. Only a chosen one needs the layer."""
    found = {}
    with open_hdf5(file.path, "MuData") as root:
        common, names = _common_obs(root), natural(root["mod"])
        for name in [file.options.modality] if file.options.modality in names else names:
            obs, var, values, sample = _outline(file, root["mod"][name])
            found[name] = Cells(_joined(obs, common), var, raw_assay(name, var, sample), values)
    return found


def read_obs(path: Path) -> pd.DataFrame:
    """The annotations of the cells of an .h5ad or .h5mu file."""
    with open_hdf5(path, "AnnData or MuData") as root:
        if "mod" not in root:
            return _frame(root, "obs")
        own = [_frame(root["mod"][name], "obs") for name in natural(root["mod"])]
        # Each cell takes the first value that any of the tables gives it.
        return pd.concat([_common_obs(root), *own]).groupby(level=0, sort=False).first()


def _common_obs(root: "h5py.Group") -> pd.DataFrame:
    """A MuData's own ``obs``, less its copies of the modalities' columns, such as ``rna:louvain``."""
    obs = _frame(root, "obs") if "obs" in root else pd.DataFrame()
    return obs[[column for column in obs if not column.startswith(tuple(f"{name}:" for name in root["mod"]))]]


def _joined(obs: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    return obs.join(other.loc[~other.index.duplicated(), ~other.columns.isin(obs.columns)])


def _outline(file: InputFile, root: "h5py.Group") -> tuple[pd.DataFrame, pd.DataFrame, Any, np.ndarray]:
    """``obs``, ``var``, what reads the chosen layer, and its first values."""
    layer, raw = file.options.layer, "raw.X" if "raw.X" in root else "raw/X"
    matrices = ({"raw": raw} if raw in root else {}) | {
        key: f"layers/{key}" for key in root.get("layers", ())
    }
    key = "X" if layer is None else matrices.get(layer)
    if key is None or key not in root:
        raise InputError(
            f"{file} has no {'matrix X' if layer is None else f'layer {layer!r}'}. "
            f"Set layer to one of those it has: {some(matrices, 20) or 'none'}."
        )
    obs, var = _frame(root, "obs"), _frame(root, raw.replace("X", "var") if key == raw else "var")
    if hasattr(stored := root[key], "shape"):
        sample = stored[: SAMPLED_VALUES // max(len(var), 1) + 1].ravel()[:SAMPLED_VALUES]
    else:
        sample = stored["data"][:SAMPLED_VALUES]
    return obs, var, partial(_matrix, file.path, stored.name), sample.astype(float)


def _matrix(path: Path, key: str) -> Any:
    from anndata.io import read_elem

    with open_hdf5(path, "AnnData") as root:
        form = (stored := root[key]).attrs.get("encoding-type")
        if form in ("csr_matrix", "csc_matrix") and stored["data"].size > _LARGE:
            require_room(8 * stored["data"].size, path)
            if form == "csr_matrix":
                return stacked_rows(_narrow_blocks(stored, *stored.attrs["shape"]))
            return stacked_rows(_narrow_blocks(stored, *stored.attrs["shape"][::-1])).T
        require_room(stored_bytes(stored), path)
        return checked(read_elem(stored))


def _narrow_blocks(stored: "h5py.Group", count: int, width: int) -> Iterator[sparse.csr_array]:
    """Runs of rows in narrow types and canonical form, which would each cost a copy of the whole."""
    starts = stored["indptr"][()]
    if len(starts) != count + 1 or starts[0] or (np.diff(starts) < 0).any():
        raise ValueError("the starts of its rows are damaged")
    for rows in np.array_split(np.arange(count), min(count, starts[-1] // _STORED_AT_ONCE + 1)):
        own = starts[rows[0] : rows[-1] + 2]
        data, indices = (stored[part][own[0] : own[-1]] for part in ("data", "indices"))
        parts = data.astype(np.float32, copy=False), indices, own - own[0]
        block = checked(sparse.csr_array(parts, (len(rows), width)))
        block.sum_duplicates()
        block.eliminate_zeros()
        with np.errstate(invalid="ignore"):
            counts = block.data.astype(SMALL_COUNTS)
        block.data = counts if (counts == block.data).all() else block.data
        yield block


def _frame(root: "h5py.Group", key: str) -> pd.DataFrame:
    """Before AnnData 0.7, a data frame was one array of records, with its categories under ``uns``."""
    from anndata.io import read_elem

    if isinstance(stored := read_elem(root[key]), pd.DataFrame):
        return stored
    frame = pd.DataFrame(stored)
    for name in frame:
        if (levels := root.get(f"uns/{name}_categories")) is not None and frame[name].dtype.kind == "i":
            frame[name] = pd.Categorical.from_codes(frame[name], texts(levels))
    return frame.set_index(frame.columns[0]).rename_axis(None)
