"""The two forms in which the mouse gastrulation atlas is published, read into the same three parts."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.sources.checks import expect, reading_download
from omicweave.sources.mouse_atlas.matrix_market import read_header, read_matrix_columns
from omicweave.sources.r_data import read_columns, read_numbers, read_sparse
from omicweave.sources.registry import Settings

# A function that reads a file and holds it against the published dimensions.
Reader = Callable[[Path], Any]
# Counts as genes x cells, a table of the genes and one of the cells, in the same order.
Atlas = tuple[sparse.csc_matrix, pd.DataFrame, pd.DataFrame]

_GENE_COLUMNS = ["ENSEMBL", "SYMBOL"]
_CELL_COLUMNS = ["cell", "sample", "stripped", "celltype"]
_MATRIX = "raw_counts.mtx.gz"


def hub_readers(settings: Settings) -> dict[str, Reader]:
    """ExperimentHub's files: the genes, and three files for each sample."""
    genes = (settings["genes"], "genes", "genes")
    readers = {"rowdata.rds": _sized(partial(read_columns, names=_GENE_COLUMNS), genes)}
    for sample, count in zip(settings["samples"], settings["sample_cells"], strict=True):
        cells = (count, "cells", "sample_cells")
        readers[f"counts-processed-sample{sample}.rds"] = _sized(read_sparse, genes, cells)
        readers[f"coldata-sample{sample}.rds"] = _sized(partial(read_columns, names=_CELL_COLUMNS), cells)
        readers[f"sizefac-sample{sample}.rds"] = _sized(read_numbers, cells)
    return readers


def read_hub(settings: Settings, files: Mapping[str, Path]) -> Atlas:
    """Join the samples' files."""
    genes, *parts = (read(files[name]) for name, read in hub_readers(settings).items())
    counts, cells, size_factors = parts[0::3], parts[1::3], parts[2::3]
    table = pd.concat(cells, ignore_index=True).assign(sizeFactor=np.concatenate(size_factors))
    return sparse.hstack(counts, format="csc"), genes, table


def lab_readers(settings: Settings) -> dict[str, Reader]:
    """The lab's text files, which hold every stage. Of the matrix, only the header is read here."""

    def read_cells(path: Path) -> pd.DataFrame:
        table = _read_text(path, usecols=_CELL_COLUMNS, dtype={"stripped": bool, "celltype": str})
        for sample, count in zip(settings["samples"], settings["sample_cells"], strict=True):
            expect(path, sum(table["sample"] == sample), count, f"cells of sample {sample}", "sample_cells")
        return table

    genes, cells = (settings["genes"], "genes", "genes"), (settings["atlas_cells"], "cells", "atlas_cells")
    return {
        "genes.tsv.gz": _sized(partial(_read_text, names=_GENE_COLUMNS, dtype=str, na_filter=False), genes),
        "meta.tab.gz": _sized(read_cells, cells),
        "sizefactors.tab.gz": _sized(partial(_read_text, names=["sizeFactor"], dtype=float), cells),
        _MATRIX: _sized(read_header, genes, cells),
    }


def read_lab(settings: Settings, files: Mapping[str, Path]) -> Atlas:
    """Pick the samples' cells out of the whole atlas."""
    genes, cells, size_factors, _ = (read(files[name]) for name, read in lab_readers(settings).items())
    cells["sizeFactor"] = size_factors["sizeFactor"].to_numpy()
    wanted = np.concatenate([np.flatnonzero(cells["sample"] == sample) for sample in settings["samples"]])
    return read_matrix_columns(files[_MATRIX], wanted), genes, cells.iloc[wanted]


def _sized(read: Reader, *axes: tuple[int, str, str]) -> Reader:
    """`read`, with a check of its result's first axes: each one's length, what it counts, and the setting."""

    def read_and_check(path: Path) -> Any:
        content = read(path)
        for length, axis in zip(content.shape, axes, strict=False):
            expect(path, length, *axis)
        return content

    return read_and_check


def _read_text(path: Path, **options: Any) -> pd.DataFrame:
    with reading_download(path, "a gzipped table"):
        return pd.read_csv(path, sep="\t", compression="gzip", **options)
