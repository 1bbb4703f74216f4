"""Files of single cells, whatever their format: as views, and as AnnData."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.errors import InputError, some
from omicweave.io.containers import tenx
from omicweave.io.containers.h5ad import open_h5ad, open_h5mu
from omicweave.io.containers.modality import Cells
from omicweave.io.containers.typed import matrix_table, part_of
from omicweave.io.files import format_of
from omicweave.io.options import InputFile, Options
from omicweave.io.tables.grid import Grid
from omicweave.ledger import Ledger
from omicweave.views.assays import ASSAY
from omicweave.views.cells import FEATURE_TYPES, measured
from omicweave.views.checks import distinct_features
from omicweave.views.sparse_table import SparseTable, as_floats

if TYPE_CHECKING:
    from anndata import AnnData

CELL_FORMATS = {"h5ad": open_h5ad, "h5mu": open_h5mu, "10x": tenx.open_folder, "10x_h5": tenx.open_h5}


def _format(file: InputFile) -> str:
    if file.options.format:
        return file.options.format
    return "10x" if tenx.is_folder(file.path) else "10x_h5" if tenx.is_h5(file.path) else format_of(file.path)


def holds_cells(path: str | Path) -> bool:
    """Whether a file or folder is in one of the `CELL_FORMATS`."""
    return _format(InputFile(Path(path))) in CELL_FORMATS


def open_cells(file: InputFile) -> dict[str, Cells]:
    """The modality that the options name, or else all that measure the cells; values are not yet read."""
    if (form := _format(file)) not in CELL_FORMATS:
        raise InputError(f"{file} is not an .h5ad, .h5mu or 10x matrix. Save the cells with write_h5ad.")
    found, wanted = CELL_FORMATS[form](file), file.options.modality
    if wanted is None or list(found) == [""]:
        return measured(file.name, found, file.ledger)
    spellings = (own.names for kind, own in FEATURE_TYPES.items() if wanted in (kind, *own.names))
    for name in (wanted, *next(spellings, ())):
        if name in found:
            return {name: found[name]}
    raise InputError(f"{file} needs modality set to one of {some(found, 20)}.")


def modalities(path: Path) -> list[str]:
    """The parts of a file that are views."""
    return list(open_cells(InputFile(path)))


def read_modalities(file: InputFile) -> dict[str, Grid | SparseTable]:
    """The table of each modality."""
    found, tables = open_cells(file), {}
    for modality, cells in found.items():
        part = part_of(file, modality, len(found))
        names = cells.obs.index, cells.features
        tables[part.name] = matrix_table(part, cells.values(), *names, "rows", cells.assay)
    return tables


def read_cells(
    path: str | Path, *, layer: str | None = None, modality: str | None = None, ledger: Ledger | None = None
) -> "AnnData":
    """One modality with its annotations; a sparse matrix stays sparse. The layer ``"raw"`` is ``raw.X``."""
    from anndata import AnnData

    file = InputFile(Path(path), Path(path).stem, Options(layer=layer, modality=modality), ledger or Ledger())
    if len(found := open_cells(file)) > 1:
        raise InputError(f"{path} needs modality set to one of {some(found, 20)}.")
    (cells,) = found.values()
    var = cells.var.set_axis(distinct_features(file.name, cells.features, file.ledger))
    with warnings.catch_warnings(action="ignore"):  # of repeated IDs, which are reported where they matter
        return AnnData(
            as_floats(cells.values()), cells.obs, var, uns={ASSAY: cells.assay} if cells.assay else {}
        )
