"""Files of labels, clinical data and survival, and the layouts in which portals and tools write them."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.files import expand
from omicweave.io.formats import FORMATS, format_name, open_table
from omicweave.io.guess.header import below_titles, find_column
from omicweave.io.layouts.registry import LAYOUTS as VIEW_LAYOUTS
from omicweave.io.layouts.registry import recognise, sample_annotations
from omicweave.io.options import InputFile, Options
from omicweave.io.tables.grid import Grid, read_grid
from omicweave.io.tables.rows import Row, Sheet, clean, sheet_of
from omicweave.ledger import Ledger
from omicweave.views.checks import MOST_CODES
from omicweave.views.column_names import fold

NOT_KNOWN = ("not reported", "not available", "not applicable", "not collected", "not provided", "unknown")
_GDC_CASES = ("cases.submitter_id", "case_submitter_id", "submitter_id")
_GDC_TREATMENT = re.compile(r"treatments?[._]|therapeutic_|regimen_|days_to_treatment|initial_disease_status")


class Layout(NamedTuple):
    """How a portal or tool writes its annotations."""

    recognises: Callable[[list[str], list[str]], bool]
    """Takes the names in the header and the first cell of each of the first rows, both folded."""
    rows: Callable[[Sheet], list[Row]] | None = None
    """The header and the rows of a plain table, if the file is not one."""
    ids: tuple[str, ...] = ()
    """The IDs are in the first of these columns that it has, or else in its first."""
    entities: str = "rows"


def _header(sheet: Sheet) -> Row:
    """QIIME's may look like one of the comments around it."""
    marked = (row for row in sheet.head if row.cells[0].startswith("#") and fold(row.cells[0]) == "sampleid")
    has_types = any(fold(row.cells[0]) == "string" for row in sheet.head)  # then they are cBioPortal's titles
    return (None if has_types else next(marked, None)) or below_titles(sheet)[0]


def _table(sheet: Sheet) -> list[Row]:
    """The header and all rows below it, without comments."""
    header = _header(sheet)
    width = len(header.cells)
    rows = [Row(header.line, list(map(clean, header.cells)))]
    for lines, cells in sheet.blocks(header.line, width, lambda row: not row.cells[0].startswith("#")):
        texts = list(map(clean, cells.to_pylist()))
        rows += [
            Row(line, texts[place * width : (place + 1) * width]) for place, line in enumerate(lines.tolist())
        ]
    return rows


def _gdc_cases(sheet: Sheet) -> list[Row]:
    """One row for each case, of a file that has one for each treatment of each diagnosis."""
    header, *body = _table(sheet)
    names = header.cells
    at = find_column(names, sheet.file.options.id_column or _GDC_CASES[0], sheet.file, "id_column")
    primary = [place for place, name in enumerate(names) if name.endswith("diagnosis_is_primary_disease")]
    kept = [place for place, name in enumerate(names) if not _GDC_TREATMENT.match(name)]
    sheet.file.note(
        "column", set(names) - {names[place] for place in kept}, "it describes a treatment, and not a case"
    )
    of_case = defaultdict(list)
    for row in body:
        of_case[row.cells[at]].append(row)
    cases = [Row(header.line, [names[place] for place in kept])]
    for case, rows in of_case.items():
        rows = [row for row in rows if any(fold(row.cells[place]) == "true" for place in primary)] or rows
        values = {names[place]: {row.cells[place] for row in rows} - {"'--", "--"} for place in kept}
        differing = [f"{case}: {name}" for name, own in values.items() if len(own) > 1]
        sheet.file.note("value", differing, "the case's rows disagree on it")
        cases.append(Row(rows[0].line, [min(own) if len(own) == 1 else "" for own in values.values()]))
    return cases


def _firehose_variables(sheet: Sheet) -> list[Row]:
    header, *body = _table(sheet)
    barcodes = Row(header.line, ["id", *map(str.upper, header.cells[1:])])
    return [barcodes, *(row for row in body if fold(row.cells[0]) != "compositeelementref")]


LAYOUTS = {
    "firehose": Layout(
        lambda names, firsts: names[0] == "hybridizationref" and "vitalstatus" in firsts,
        _firehose_variables,
        entities="columns",
    ),
    "xena": Layout(
        lambda names, _: (
            names[0] == "submitteridsamples"
            or "vitalstatusdemographic" in names
            or (names[0] in ("sample", "sampleid") and "_patient" in names)
        ),
        ids=("sample", "sampleID", "submitter_id.samples"),
    ),
    "gdc": Layout(
        lambda names, _: (
            bool({"caseid", "casescaseid"} & set(names))
            and bool({"vitalstatus", "demographicvitalstatus"} & set(names))
            and bool(set(map(fold, _GDC_CASES)) & set(names))
        ),
        _gdc_cases,
        ids=_GDC_CASES,
    ),
    "cbioportal": Layout(
        lambda names, firsts: (
            "patientid" in names and ("string" in firsts[:4] or ("sampleid" in names and "studyid" in names))
        ),
        ids=("SAMPLE_ID", "PATIENT_ID"),
    ),
    "qiime": Layout(lambda names, firsts: names[0] == "#sampleid" or "q2types" in firsts, _table),
}
BESIDE_VALUES = tuple(name for name, layout in VIEW_LAYOUTS.items() if layout.annotations)
"""The layouts of views that also describe their samples, apart from their values."""
ANNOTATION_FORMATS = ("table", *LAYOUTS, *BESIDE_VALUES)


def annotation_file(role: str, setting: str | Path | Mapping[str, Any], ledger: Ledger | None) -> InputFile:
    """The file behind a setting, which is a path or has one beside the reader's options."""
    options = dict(setting) if isinstance(setting, Mapping) else {"path": setting}
    path, *others = expand(pattern := options.pop("path"))
    if others:
        raise InputError(f"{pattern} matches several files, and the {role} must be in one. Name that file.")
    return InputFile(path, role, Options.of(options), ledger or Ledger())


def _layout_of(sheet: Sheet) -> str | None:
    # Xena marks its own columns with an underscore, and QIIME its IDs with a hash.
    names = [name[:1] * name.startswith(("_", "#")) + fold(name) for name in _header(sheet).cells]
    firsts = [fold(row.cells[0]) for row in sheet.head]
    return next((name for name, layout in LAYOUTS.items() if layout.recognises(names, firsts)), None)


def annotation_format(file: InputFile) -> str | None:
    """The file's layout, if it is one that has annotations. No value is parsed."""
    sheet = _sheet(file)
    return _format(sheet) if sheet else None


def _sheet(file: InputFile) -> Sheet | None:
    form = format_name(_with(file, format=None))
    found = FORMATS[form].read(file) if form in ("text", "excel") else None
    return found if isinstance(found, Sheet) else None


def _format(sheet: Sheet) -> str | None:
    if stated := sheet.file.options.format:
        if stated not in ANNOTATION_FORMATS:
            raise InputError(
                f"{sheet.file}: format cannot be {stated!r}. Use one of {some(ANNOTATION_FORMATS, 20)}."
            )
        return None if stated == "table" else stated
    if own := _layout_of(sheet):
        return own
    known = recognise(sheet)
    return known[0] if known and sample_annotations(sheet, *known) else None


def open_annotation(file: InputFile, *, as_text: bool = False) -> Grid:
    """The file's table, with the entities in rows. With `as_text`, text is not read as numbers."""
    sheet = _sheet(file)
    if not (sheet and (name := _format(sheet))):
        grid = read_grid(sheet, as_text=as_text) if sheet else open_table(file, as_text=as_text)
        return grid.transposed() if file.options.entities == "columns" else grid
    if not file.options.format:
        file.note("file", [file.path.name], "it has that format's signature", action=f"read as {name}")
    file = _with(file, missing_values=[*file.options.missing_values, *NOT_KNOWN])
    if name not in LAYOUTS:
        return _without_stray_words(open_table(file, as_text=as_text))
    layout, names = LAYOUTS[name], {fold(name): clean(name) for name in _header(sheet).cells}
    ids = [file.options.id_column, *(names.get(fold(name)) for name in layout.ids)]
    sheet = replace(sheet, file=_with(file, id_column=next(filter(None, ids), None)))
    grid = read_grid(sheet_of(sheet.file, layout.rows(sheet)) if layout.rows else sheet, as_text=as_text)
    return _without_stray_words(grid.transposed() if layout.entities == "columns" else grid)


def _with(file: InputFile, **options: Any) -> InputFile:
    return replace(file, options=replace(file.options, **options))


def _without_stray_words(grid: Grid) -> Grid:
    """No one edits a download: ``>89`` among ages is missing, and ``3a`` among stages is a class."""
    is_measured = pd.DataFrame(grid.numbers).nunique().to_numpy() > MOST_CODES
    is_stray = is_measured[grid.words["column"]]
    strays, words = grid.words[is_stray], grid.words[~is_stray]
    cells = grid.rows[strays["row"]] + ": " + grid.columns[strays["column"]]
    grid.file.note("value", cells, "text in a numeric column")
    return replace(grid, words=words, categorical=tuple(grid.columns[words["column"].unique()]))
