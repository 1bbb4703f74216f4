"""GDC's files of counts, one a sample, joined into a matrix."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from omicweave.errors import some
from omicweave.sources.checks import WrongFile, expect, reading_download

_STAR, _MIRNA = "STAR gene counts", "miRNA counts"
_VERSION = r"\.[0-9]+$"


def read_gene_counts(paths: Mapping[str, Path], expected: int) -> tuple[pd.DataFrame, list[str]]:
    """Genes x samples, under Ensembl IDs without a version, and the genes that code for proteins."""
    first = next(iter(paths.values()))
    table = _read(first, _STAR, {"gene_id": pa.string(), "gene_type": pa.string()}).to_pandas()
    table = table[~table["gene_id"].str.startswith("N_")]  # STAR's totals of unassigned reads
    expect(first, len(table), expected, "genes", "genes")
    # The Y chromosome's copies of pseudoautosomal genes would collide with X's once the version is cut off.
    table = table[~table["gene_id"].str.endswith("_PAR_Y")]
    counts = _join(paths, _STAR, pd.Index(table["gene_id"]), "unstranded")
    counts.index = counts.index.str.replace(_VERSION, "", regex=True)
    return counts, list(counts.index[(table["gene_type"] == "protein_coding").to_numpy()])


def gene_symbols(path: Path, genes: list[str]) -> pd.Index:
    """The symbols that a STAR file gives these genes. Of several with one symbol, the first bears it."""
    table = _read(path, _STAR, dict.fromkeys(("gene_id", "gene_name"), pa.string())).to_pandas()
    symbols = table["gene_name"].set_axis(table["gene_id"].str.replace(_VERSION, "", regex=True)).loc[genes]
    return pd.Index(symbols.mask(symbols.duplicated() | (symbols == ""), symbols.index.to_series()))


def read_mirna_counts(paths: Mapping[str, Path], expected: int) -> pd.DataFrame:
    """miRNAs x samples."""
    first = next(iter(paths.values()))
    table = _read(first, _MIRNA, {"miRNA_ID": pa.string()}).to_pandas()
    expect(first, len(table), expected, "miRNAs", "mirnas")
    return _join(paths, _MIRNA, pd.Index(table["miRNA_ID"]), "read_count")


def _join(paths: Mapping[str, Path], layout: str, features: pd.Index, column: str) -> pd.DataFrame:
    """Each file's `column`, for the `features`, which are named after the column of their IDs."""
    counts = np.empty((len(paths), len(features)), dtype=np.uint32)
    read = partial(_read, layout=layout, types={features.name: pa.string(), column: pa.uint32()})
    for row, values in zip(counts, values_of(paths.values(), read, features), strict=True):
        row[:] = values
    return pd.DataFrame(counts.T, index=features, columns=list(paths), copy=False)


def values_of(
    paths: Iterable[Path], read: Callable[[Path], pa.Table], features: pd.Index
) -> Iterator[np.ndarray]:
    """Each file's values of the `features`. `read` gives a column of IDs and one of values."""
    known = None
    for path in paths:
        ids, values = read(path).columns
        # Files nearly always list the same IDs in the same order, which is quick to confirm.
        if known is None or not known.equals(ids):
            known, places = ids, _places(path, pd.Index(ids.to_pylist()), features)
        yield values.to_numpy()[places]


def _places(path: Path, ids: pd.Index, features: pd.Index) -> np.ndarray:
    if not ids.is_unique:
        raise WrongFile(f"{path} lists {some(ids[ids.duplicated()])} more than once.")
    places = ids.get_indexer(features)
    if (places < 0).any():
        raise WrongFile(f"{path} lacks {some(features[places < 0])}, which the cohort's first file has.")
    return places


def _read(path: Path, layout: str, types: Mapping[str, pa.DataType]) -> pa.Table:
    with reading_download(path, layout), path.open("rb") as stream:
        return csv.read_csv(
            path,
            csv.ReadOptions(skip_rows=int(stream.read(1) == b"#"), use_threads=False),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
        )
