"""The memory that preparing a file of cells takes. The workflow asks before any job runs."""

import math
from pathlib import Path
from typing import Any

# For each value: a sparse one is held with its column, and up to all of them again as features.
_SPARSE_BYTES, _DENSE_BYTES = 13, 24
_CELL_BYTES = 1000


def preparing_bytes(path: Path) -> float | None:
    """From the shapes in an .h5ad or .h5mu, since compression and layers hide them in its size."""
    if path.suffix not in (".h5ad", ".h5mu"):
        return None
    import h5py

    try:
        with path.open("rb") as stream, h5py.File(stream) as root:
            parts = root["mod"].values() if "mod" in root else [root]
            return sum(max(map(_bytes_of, _matrices(part))) for part in parts)
    except (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError):
        return None  # the job that reads it will say what is wrong


def _matrices(part: Any) -> list[Any]:
    return [part[key] for key in ("X", "raw/X") if key in part] + list(part.get("layers", {}).values())


def _bytes_of(matrix: Any) -> float:
    shape = matrix.shape if hasattr(matrix, "shape") else matrix.attrs["shape"].tolist()
    size = math.prod(shape)
    is_sparse = not hasattr(matrix, "shape") and size > 2 * (stored := matrix["data"].size)
    return _CELL_BYTES * shape[0] + (_SPARSE_BYTES * stored if is_sparse else _DENSE_BYTES * size)
