"""The matrices of data portals: cBioPortal, Firehose, Xena, GEO and GCT."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.io.containers.companions import cbioportal_meta, cbioportal_meta_file
from omicweave.io.layouts.layout import Layout, Top, either, has_columns, places, split_below
from omicweave.io.layouts.long import Long
from omicweave.io.layouts.wide import Wide
from omicweave.io.options import InputFile
from omicweave.io.tables.grid import Grid
from omicweave.io.tables.numbers import is_number
from omicweave.io.tables.rows import Header, Sheet
from omicweave.views.column_names import fold

# By the genetic_alteration_type or generic_assay_type of a meta file, or else by a data file's standard name.
_CBIOPORTAL_ASSAYS = {
    "mrna_expression|data_(?:mrna|mirna|expression|rna_seq)": "expression",
    "methylation|data_methylation": "methylation",
    "copy_number_alteration|data_(?:log2_?|linear_?)?cna": "copy_number",
}
_GENES = "hugosymbol entrezgeneid"


def _by_symbol(_: InputFile, calls: pd.DataFrame) -> pd.DataFrame:
    return calls.assign(feature=calls["feature"].mask(calls["feature"] == "", calls.get("entrez", "")))


_LONG_CALLS = Long(
    texts={"entity": "sampleid", "feature": _GENES},
    numbers={"value": "value"},
    optional={"entrez": "entrezgeneid"},
    tidy=_by_symbol,
    assay="copy_number",
)


def _read_cbioportal(sheet: Sheet, header: Header) -> Grid | dict[str, Grid]:
    if len(places(header, "sampleid value")) == 2:
        return _LONG_CALLS(sheet, header)
    path = sheet.file.path
    meta = cbioportal_meta(described) if (described := cbioportal_meta_file(path)) else {}
    kind = meta.get("generic_assay_type") or meta.get("genetic_alteration_type") or path.name
    assay = next((own for start, own in _CBIOPORTAL_ASSAYS.items() if re.match(start, kind.casefold())), None)
    listed = " ".join(map(fold, meta.get("generic_entity_meta_properties", "").split(",")))
    notes = f"name description url cytoband transcriptid genesymbol phosphosites? {listed}"
    matrix = Wide(ids=f"entitystableid compositeelementref genesetid {_GENES}", notes=notes, assay=assay)
    grid = matrix(sheet, header)
    is_from_gistic = not assay and places(header, "cytoband") and np.nanmin(grid.numbers) < 0
    return replace(grid, assay="copy_number") if is_from_gistic else grid


_FIREHOSE_QUANTITIES = {
    "normalized_count": "expression",
    "raw_count": "counts",
    "raw_counts": "counts",
    "read_count": "counts",
    "Beta_value": "methylation",
    "scaled_estimate": "expression",
    "RPKM": "expression",
    "reads_per_million_miRNA_mapped": "expression",
}


def _read_firehose(sheet: Sheet, header: Header) -> Grid:
    """A second header, if there is one, says which quantity each of a sample's columns holds."""
    second = [cell.strip() for row in header.body[:1] for cell in row.cells]
    if len(second) < len(header.names) or any(map(is_number, second[1:])) or fold(second[1]) in ("", "na"):
        return Wide()(sheet, header)
    names = [f"{quantity} {sample}" for quantity, sample in zip(second, header.names, strict=False)]
    quantities = _FIREHOSE_QUANTITIES | {second[1]: _FIREHOSE_QUANTITIES.get(second[1])}
    return Wide(quantities=quantities)(sheet, Header(header.body[0].line, names, header.body[1:]))


def _series_lines(sheet: Sheet, *keys: str) -> list[list[str]]:
    """GEO's lines above the table that start with one of these keys."""
    return [list(map(str.strip, cells)) for _, cells in sheet.head if cells[0].casefold().startswith(keys)]


def _read_series(sheet: Sheet, header: Header) -> Grid:
    if all(row.is_comment for row in header.body):
        raise InputError(
            f"{sheet.file} describes its samples but holds no values, as is usual for sequencing. Use it as "
            "clinical, and take the view from the series' supplementary files."
        )
    types = {"".join(cells[1:]).casefold() for cells in _series_lines(sheet, "!series_type")}
    assays = {
        "expression" if "expression profiling" in own else "methylation" if "methylation" in own else None
        for own in types
    }
    return Wide(ids="idref", assay=assays.pop() if len(assays) == 1 else None)(sheet, header)


def _series_traits(sheet: Sheet, header: Header) -> list[list[str]]:
    """Characteristics are written as "key: value", and a sample that lacks one has the rest moved up."""
    samples: list[dict[str, str]] = [{"id": name} for name in header.names[1:]]
    for key, *cells in _series_lines(sheet, "!sample_source_name", "!sample_characteristics"):
        for traits, cell in zip(samples, cells, strict=False):
            has_name = ":" in cell and "source" not in key
            name, value = cell.split(":", 1) if has_name else (key.partition("_")[2], cell)
            if value:
                traits.setdefault(name.strip(), value)
    names = list(dict.fromkeys(name for traits in samples for name in traits))
    return [names, *([traits.get(name, "") for name in names] for traits in samples)]


def _gct_sizes(sheet: Sheet, line: int) -> list[int]:
    """The numbers of features, of samples, and of annotations of each, from the lines above `line`."""
    above = [row.filled for row in sheet.head if row.line < line]
    for version, sizes in pairwise(above):
        if re.fullmatch(r"#1[.,][23]", version[0]) and all(map(str.isdigit, sizes)):
            return {2: [*map(int, sizes), 1, 0], 4: [*map(int, sizes)]}.get(len(sizes), [])
    return []


def _is_gct(top: Top) -> Header | None:
    row = top.sheet.head[top.place]
    return top.header() if row.extent > 1 and not row.is_comment and _gct_sizes(top.sheet, row.line) else None


def _read_gct(sheet: Sheet, header: Header) -> Grid:
    if not (sizes := _gct_sizes(sheet, header.line)):
        raise InputError(
            f"{sheet.file} does not start as GCT does, with #1.2 or #1.3 and its size. Correct format."
        )
    features, samples, notes, traits = sizes
    if len(header.names) != 1 + notes + samples or sheet.height < 3 + traits + features:
        raise InputError(
            f"{sheet.file} does not have the {features:,} rows and {samples:,} samples that its second line "
            "states. Check that it is complete, or correct that line."
        )
    rows, below = split_below(sheet, header, traits)
    sheet.file.note("row", [row[0] for row in rows], "it describes the samples, and is no feature")
    return Wide(leading_notes=notes)(sheet, below)


def _gct_traits(sheet: Sheet, header: Header) -> list[list[str]]:
    _, _, notes, traits = _gct_sizes(sheet, header.line)
    columns = list(map(list, zip(header.names, *split_below(sheet, header, traits)[0], strict=True)))
    return [
        ["id", *columns[0][1:]],
        *(["" if cell == "-666" else cell for cell in own] for own in columns[1 + notes :]),
    ]


_XENA_CORNER = "(?:xena)?samples?(?:id|description)?|ensemblid|mirnaid|probe|genesymbol"
_BARCODE = "(?:tcga|target|gtex|c3[ln])[a-z0-9]+"

LAYOUTS = {
    "gct": Layout(_is_gct, _read_gct, _gct_traits),
    "geo": Layout(has_columns("^idref gsm[0-9]+"), _read_series, _series_traits),
    "firehose": Layout(has_columns("^(?:hybridizationr(?:ef)?|sampleref)"), _read_firehose),
    # Xena's first cell may be "sample", which says what the rest of the header holds.
    "xena": Layout(has_columns(f"^(?:{_XENA_CORNER}) {_BARCODE} {_BARCODE}"), Wide()),
    "cbioportal": Layout(
        either(
            has_columns("^(?:hugosymbol|entrezgeneid|compositeelementref|genesetid)", numbers=True),
            has_columns(
                "^hugosymbol (?:entrezgeneid )?sampleid value|^entrezgeneid sampleid value|^entitystableid"
            ),
        ),
        _read_cbioportal,
    ),
}
