"""The two forms in which the mouse gastrulation atlas is published, read into the same three parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.sources import r_data
from omicweave.sources.http.receipt import naming
from omicweave.sources.http.remote import expect, parsing
from omicweave.sources.mouse_atlas.matrix_market import matrix_shape, read_matrix_columns
from omicweave.sources.registry import Settings

# By file name: a function that reads the file and holds it against the published dimensions.
Readers = dict[str, Callable[[Path], Any]]

_GENE_COLUMNS = ["ENSEMBL", "SYMBOL"]
_CELL_COLUMNS = ["cell", "sample", "stripped", "celltype"]
_MATRIX = "raw_counts.mtx.gz"


@dataclass(frozen=True)
class Atlas:
    """Counts as genes x cells, with a row of `genes` and of `cells` for each, in the same order."""

    counts: sparse.csc_matrix
    genes: pd.DataFrame
    cells: pd.DataFrame


def hub_readers(settings: Settings) -> Readers:
    """ExperimentHub's files: the genes, and three files for each sample."""

    def genes(path: Path) -> pd.DataFrame:
        table = r_data.read_columns(path, _GENE_COLUMNS)
        expect(len(table), settings["genes"], "genes", "genes")
        return table

    def per_cell(read: Callable[[Path], Any], cells: int, path: Path) -> Any:
        values = read(path)
        expect(len(values), cells, "cells", "sample_cells")
        return values

    def counts(cells: int, path: Path) -> sparse.csc_matrix:
        matrix = r_data.read_sparse(path)
        expect(matrix.shape[0], settings["genes"], "genes", "genes")
        expect(matrix.shape[1], cells, "cells", "sample_cells")
        return matrix

    readers: Readers = {"rowdata.rds": genes}
    for sample, cells in zip(settings["samples"], settings["sample_cells"], strict=True):
        readers[f"counts-processed-sample{sample}.rds"] = partial(counts, cells)
        readers[f"coldata-sample{sample}.rds"] = partial(
            per_cell, partial(r_data.read_columns, names=_CELL_COLUMNS), cells
        )
        readers[f"sizefac-sample{sample}.rds"] = partial(per_cell, r_data.read_numbers, cells)
    return readers


def read_hub(settings: Settings, files: Mapping[str, Path]) -> Atlas:
    """Join the samples' files."""
    genes, *parts = _read_each(hub_readers(settings), files)
    counts, cells, size_factors = parts[0::3], parts[1::3], parts[2::3]
    table = pd.concat(cells, ignore_index=True).assign(sizeFactor=np.concatenate(size_factors))
    return Atlas(sparse.hstack(counts, format="csc"), genes, table)


def lab_readers(settings: Settings) -> Readers:
    """The lab's text files, which hold every stage. Of the matrix, only the header is read here."""

    def table(setting: str, things: str, path: Path, **options: Any) -> pd.DataFrame:
        with parsing(f"a gzipped table of {things}"):
            rows = pd.read_csv(path, sep="\t", compression="gzip", **options)
        expect(len(rows), settings[setting], things, setting)
        return rows

    def cells(path: Path) -> pd.DataFrame:
        rows = table(
            "atlas_cells", "cells", path, usecols=_CELL_COLUMNS, dtype={"stripped": bool, "celltype": str}
        )
        for sample, count in zip(settings["samples"], settings["sample_cells"], strict=True):
            expect(int((rows["sample"] == sample).sum()), count, f"cells of sample {sample}", "sample_cells")
        return rows

    def matrix(path: Path) -> None:
        rows, columns = matrix_shape(path)
        expect(rows, settings["genes"], "genes", "genes")
        expect(columns, settings["atlas_cells"], "cells", "atlas_cells")

    return {
        "genes.tsv.gz": partial(table, "genes", "genes", names=_GENE_COLUMNS, dtype=str, na_filter=False),
        "meta.tab.gz": cells,
        "sizefactors.tab.gz": partial(
            table, "atlas_cells", "size factors", names=["sizeFactor"], dtype=float
        ),
        _MATRIX: matrix,
    }


def read_lab(settings: Settings, files: Mapping[str, Path]) -> Atlas:
    """Pick the samples' cells out of the whole atlas."""
    genes, cells, size_factors, _ = _read_each(lab_readers(settings), files)
    cells["sizeFactor"] = size_factors["sizeFactor"].to_numpy()
    wanted = np.concatenate([np.flatnonzero(cells["sample"] == sample) for sample in settings["samples"]])
    with naming(files[_MATRIX]):
        return Atlas(read_matrix_columns(files[_MATRIX], wanted), genes, cells.iloc[wanted])


def _read_each(readers: Readers, files: Mapping[str, Path]) -> list[Any]:
    parts = []
    for name, read in readers.items():
        with naming(files[name]):
            parts.append(read(files[name]))
    return parts
