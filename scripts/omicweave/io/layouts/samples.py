"""Samples that are named by paths, and the view of many files that each hold one sample."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.containers.companions import gdc_sample_sheet
from omicweave.io.files import load_bytes
from omicweave.io.guess.header import find_header
from omicweave.io.layouts.layout import places
from omicweave.io.options import InputFile
from omicweave.io.tables.columns import numbers_only
from omicweave.io.tables.delimited import open_delimited
from omicweave.io.tables.grid import Grid, read_body, word_table
from omicweave.ledger import Ledger
from omicweave.limits import require_room
from omicweave.views.checks import distinct_features

# What aligners, counters and instruments add to a sample's name.
_EXTENSION = r"\.(?:gz|txt|tsv|csv|tab|xlsx|[bs]am|cram|sf|(?-i:d)|raw|wiff|dia|mzml|out|results|counts?)"
_WORD = (
    r"sort(?:ed|edbycoord)?|markdup|dedup|quant|abundance|genes?|isoforms|rsem|htseq|(?:feature)?counts?"
    r"|metaphlan\d?|profile|rna_seq|augmented_star|mirbase21|mirnas|quantification"
)
_ADDED = re.compile(rf"(?i)(?:{_EXTENSION}|(?:^|[._-])(?:{_WORD})|[._-]?(?:aligned|readspergene))+$")
# What a feature is in a sample whose file does not list it. Other assays list all features.
_UNLISTED = {"mutations": 0.0, "composition": 0.0, "copy_number": np.nan, "methylation": np.nan}


def is_file_name(name: str) -> bool:
    """Whether a column is named after a file."""
    return bool(re.search(f"(?i){_EXTENSION}$", name))


def sample_names(paths: Sequence[str]) -> list[str]:
    """The files' names without what tools add, or if these are empty or alike, their folders' names."""
    pieces = [[_ADDED.sub("", piece) for piece in reversed(re.split(r"[/\\]+", path))] for path in paths]
    telling = (names for names in zip(*pieces, strict=False) if all(names) and len(set(names)) == len(names))
    return list(next(telling, paths))


def _gdc_barcodes(file: InputFile) -> dict[str, str]:
    """The GDC names files by UUID, and its sample sheet gives the sample of each. A MAF has two there."""
    if not (path := gdc_sample_sheet(file.path)):
        return {}
    sheet = open_delimited(InputFile(path), load_bytes(path))
    header = find_header(sheet)
    if len(columns := places(header, "filename sampleid")) != 2:
        raise InputError(f"{path} lacks the columns File Name and Sample ID. Download it again, or move it.")
    listed = zip(*read_body(sheet, header, columns, [])[1], strict=True)
    return {name: sample for name, sample in listed if "," not in sample}


def join_samples(file: InputFile, samples: Iterable[Grid]) -> Grid:
    """One grid of many, which each have one column: a sample."""
    grids: list[Grid] = []
    # The names of the features take ten times the room of a sample's values, so the grids share them.
    for grid in samples:
        alike = grids and grid.rows.equals(grids[0].rows)
        grids.append(replace(grid, rows=grids[0].rows, lines=grids[0].lines) if alike else grid)
    first, assay = grids[0], grids[0].assay
    names, barcodes = [grid.columns[0] for grid in grids], _gdc_barcodes(first.file)
    if first.usual_side == "columns" and len(set(names)) < len(names):
        names = sample_names([str(grid.file.path) for grid in grids])
    names = [barcodes.get(grid.file.path.name, name) for grid, name in zip(grids, names, strict=True)]
    features = first.rows
    if others := [grid for grid in grids if grid.rows is not features]:
        grids = [replace(grid, rows=distinct_features("", grid.rows, Ledger())) for grid in grids]
        features = pd.Index(dict.fromkeys(name for grid in grids for name in grid.rows).keys(), dtype=object)
    require_room(8 * len(features) * len(grids), file)
    numbers = np.full((len(grids), len(features)), _UNLISTED.get(assay or "", np.nan))
    for sample, grid in zip(numbers, grids, strict=True):
        if assay not in _UNLISTED and len(grid.rows) < len(features):
            raise InputError(
                f"{grid.file} lacks {some(features.difference(grid.rows), 3)}, which other files of {file} "
                "have. Count all samples against one annotation, and check that the file is complete."
            )
        sample[features.get_indexer(grid.rows) if others else slice(None)] = numbers_only(grid)[:, 0]
    columns, words = pd.Index(names, dtype=object), word_table([], file.options)
    lines = np.arange(len(features)) + 1
    joined = Grid(
        file, first.corner, features, columns, numbers.T, words, lines, usual_side="columns", assay=assay
    )
    again = columns.duplicated()
    file.note("file", compress((grid.file for grid in grids), again), "an earlier file is of the same sample")
    joined = joined.with_columns(~again)
    # The files' own side stays, since that is what the option entities speaks of.
    return joined if first.usual_side == "columns" else replace(joined.transposed(), usual_side="rows")
