"""GDC's files of counts, one a sample, joined into a matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from omicweave.errors import some
from omicweave.sources.http.receipt import naming
from omicweave.sources.http.remote import WrongFile, expect, parsing


@dataclass(frozen=True)
class _Layout:
    title: str
    ids: str
    counts: str
    setting: str


_STAR = _Layout("STAR gene counts", "gene_id", "unstranded", "genes")
_MIRNA = _Layout("miRNA counts", "miRNA_ID", "read_count", "mirnas")


def read_gene_counts(paths: Mapping[str, Path], expected: int) -> tuple[pd.DataFrame, list[str]]:
    """Genes x samples, under Ensembl IDs without a version, and the genes that code for proteins."""
    first = next(iter(paths.values()))
    with naming(first):
        table = _read(first, _STAR, {"gene_id": pa.string(), "gene_type": pa.string()}).to_pandas()
        table = table[~table["gene_id"].str.startswith("N_")]  # STAR's totals of unassigned reads
        expect(len(table), expected, "genes", _STAR.setting)
    # The Y chromosome's copies of pseudoautosomal genes would collide with X's once the version is cut off.
    table = table[~table["gene_id"].str.endswith("_PAR_Y")]
    counts = _join(paths, _STAR, pd.Index(table["gene_id"]))
    counts.index = counts.index.str.replace(r"\.[0-9]+$", "", regex=True)
    return counts, list(counts.index[(table["gene_type"] == "protein_coding").to_numpy()])


def read_mirna_counts(paths: Mapping[str, Path], expected: int) -> pd.DataFrame:
    """miRNAs x samples."""
    first = next(iter(paths.values()))
    with naming(first):
        ids = pd.Index(_read(first, _MIRNA, {_MIRNA.ids: pa.string()})[_MIRNA.ids].to_pylist())
        expect(len(ids), expected, "miRNAs", _MIRNA.setting)
    return _join(paths, _MIRNA, ids)


def _join(paths: Mapping[str, Path], layout: _Layout, features: pd.Index) -> pd.DataFrame:
    counts = np.empty((len(paths), len(features)), dtype=np.uint32)
    known = None
    for row, path in zip(counts, paths.values(), strict=True):
        with naming(path):
            table = _read(path, layout, {layout.ids: pa.string(), layout.counts: pa.uint32()})
            # Files nearly always list the same IDs in the same order, which is quick to confirm.
            if known is None or not known.equals(table[layout.ids]):
                known = table[layout.ids]
                places = _places(pd.Index(known.to_pylist()), features)
            row[:] = table[layout.counts].to_numpy()[places]
    return pd.DataFrame(counts.T, index=features, columns=list(paths), copy=False)


def _places(ids: pd.Index, features: pd.Index) -> np.ndarray:
    if not ids.is_unique:
        raise WrongFile(f"it lists {some(ids[ids.duplicated()])} more than once")
    places = ids.get_indexer(features)
    if (places < 0).any():
        raise WrongFile(f"it lacks {some(features[places < 0])}, which the cohort's first file has")
    return places


def _read(path: Path, layout: _Layout, types: Mapping[str, pa.DataType]) -> pa.Table:
    with parsing(layout.title):
        with path.open("rb") as stream:
            comment_lines = int(stream.read(1) == b"#")
        return csv.read_csv(
            path,
            csv.ReadOptions(skip_rows=comment_lines, use_threads=False),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
        )
