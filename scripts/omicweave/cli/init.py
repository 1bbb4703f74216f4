"""A study's config, drafted from its files."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from omicweave.cli.yaml_lines import comment, indented, quoted, setting
from omicweave.errors import InputError, some
from omicweave.io.files import format_of, without_gz
from omicweave.io.guess.orientation import orient
from omicweave.io.guess.roles import Entry, entries_of, holds_outcome, outcome_columns, precedence, roles_of
from omicweave.io.options import Options
from omicweave.io.read import OpenTable, open_file
from omicweave.io.tables.containers import read_cells
from omicweave.ledger import Ledger
from omicweave.views.checks import MOST_CODES
from omicweave.views.ids import is_barcode, shortened
from omicweave.views.kinds import ids_of, kind_of

_PROSE = re.compile("(?:readme|licen[cs]e|sources?|notes?|changes|changelog)$", re.IGNORECASE)
_FEWEST_COUNT_FEATURES = 20
_MANY_FEATURES, _TOP_FEATURES = 5000, 2000
_MANY_VIEWS = 20


def draft_config(paths: Iterable[str | Path], name: str) -> str:
    """The text of a config with one study of these files or folders, and a comment on each guess."""
    entries, left_out = [], []
    for entry in entries_of(paths):
        form, suffix = format_of(entry.path), without_gz(entry.path).suffix.lower()
        doubtful = form == "text" and suffix not in (".csv", ".tsv")
        if doubtful and _PROSE.match(entry.name):
            continue
        try:
            _inspect(entry)
        except InputError as error:
            if doubtful:
                left_out += comment(f"Left out: {error}")
                continue
            entry.lines += comment(f"TO DO: {error}")
        entries.append(entry)
    roles = [roles_of(entry) for entry in entries]
    if all(roles):  # then the tables of categories are what there is to study
        roles = [
            own if "survival" in own or "labels" in own or holds_outcome(entry) else []
            for entry, own in zip(entries, roles, strict=True)
        ]
    views = [entry for entry, own in zip(entries, roles, strict=True) if not own]
    if not views:
        raise InputError("None of the files holds a view. Name at least one table, tree, network or matrix.")
    annotations = [(role, entry) for entry, own in zip(entries, roles, strict=True) for role in own]
    annotations.sort(key=lambda pair: precedence(*pair))
    _describe_tables(views, entries)
    lines = ["views:"]
    for entry in views:
        options = [setting(key, quoted(value)) for key, value in entry.options.items()]
        lines += indented(
            [f"{quoted(entry.name)}:", *indented([_path("path", entry), *options, *entry.lines])]
        )
    lines += _annotation_lines(annotations) + _match_lines(entries)
    lines += _analysis_lines(sum(entry.views for entry in views), [role for role, _ in annotations])
    heading = comment(
        "Drafted by omicweave init. Each comment explains a guess: check it, then use omicweave run."
    )
    study = indented([f"{quoted(name)}:", *indented(lines)])
    return "\n".join([*heading, *left_out, "studies:", *study, ""])


def _inspect(entry: Entry) -> None:
    if format_of(entry.path) in ("h5ad", "h5mu"):
        _inspect_cells(entry)
        return
    ledger = Ledger()
    first, *others = open_file(entry.name, entry.path, Options.of(entry.options), ledger).values()
    if isinstance(first, OpenTable):
        entry.grid, entry.ids = first.grid, first.grid.rows
        return
    entry.ids, entry.views = ids_of(first), 1 + len(others)
    count = f"{entry.views:,} views, the first of " if others else ""
    entry.lines.append(setting("kind", kind_of(first), f"{count}{len(entry.ids):,} entities"))
    for action in ledger.to_frame().query("what == 'edge weights'")["action"][:1]:
        meaning = action.removeprefix("read as ").removesuffix("s")
        entry.lines.append(
            setting("weights", meaning, "length: large is far; strength: large is close; or ignore")
        )


def _inspect_cells(entry: Entry) -> None:
    cells = read_cells(entry.path, modality=entry.options.get("modality"))
    entry.ids = cells.obs_names
    sample = cells.X[:: max(cells.n_obs // 200, 1)]
    entry.lines.append(setting("kind", "table", f"{cells.n_obs:,} entities x {cells.n_vars:,} features"))
    entry.lines += _preprocessing_lines(sample.toarray() if hasattr(sample, "toarray") else sample)
    groups = [
        str(name)
        for name, column in cells.obs.items()
        if not pd.api.types.is_numeric_dtype(column) and 2 <= column.nunique() <= 2 * MOST_CODES
    ]
    if groups:
        entry.lines += comment(
            f"To compare groups of cells by a tree of genes each, split by one of {some(groups)}:"
        )
        entry.lines += [f"# split_by: {quoted(groups[0])}", "# build: tree"]


def _describe_tables(views: list[Entry], entries: list[Entry]) -> None:
    grids = {entry.name: entry.grid for entry in views if entry.grid is not None}
    sides = orient(
        grids, (id_ for entry in entries if entry.name not in grids for id_ in entry.ids), strict=False
    )
    for entry in views:
        if entry.name in grids:
            grid = grids[entry.name].turn() if sides[entry.name] == "columns" else grids[entry.name]
            entry.ids = grid.rows
            entry.lines += [
                setting("kind", "table", f"{len(grid.rows):,} entities x {len(grid.columns):,} features"),
                setting("entities", sides[entry.name], f"such as {some(grid.rows[-2:])}"),
                *_preprocessing_lines(grid.numbers),
            ]
            if outcomes := outcome_columns(grid):
                entry.lines += comment(
                    f"TO DO: {some(outcomes)} may be an outcome, which must not shape the clusters. If so, "
                    "move it to a file for clinical or survival."
                )


def _preprocessing_lines(numbers: np.ndarray) -> list[str]:
    features = numbers.shape[1]
    values = numbers[:: max(numbers.size // 1_000_000, 1)]
    values = values[np.isfinite(values)]
    lines = []
    if features >= _FEWEST_COUNT_FEATURES and values.any() and values.min() >= 0:
        whole, largest, typical = not (values % 1).any(), values.max(), np.median(values[values > 0])
        if whole and largest > 20 and (values == 0).mean() > 0.7:
            lines.append(setting("transform", "log_library", "sparse counts, as from single cells"))
        elif whole and largest > max(100, 5 * typical):
            lines.append(setting("transform", "vst", "counts; or log_normalized, log_cpm, none"))
        elif largest > max(100, 20 * typical):
            lines.append(setting("transform", "log2", "skewed values that do not look logged; or none"))
    if features > _MANY_FEATURES:
        lines.append(
            setting("top_features", str(_TOP_FEATURES), "the most variable; remove this to keep all")
        )
    return lines


def _annotation_lines(annotations: list[tuple[str, Entry]]) -> list[str]:
    lines, seen = [], set()
    for role, entry in annotations:
        if entry.options:
            lines += comment(
                f"The sheet {entry.name!r} looks like {role}. Save it as a file, and name that here."
            )
        elif role in seen:
            lines.append(f"# {_path(role, entry)}  # a study takes one such file")
        else:
            seen.add(role)
            lines.append(f"{_path(role, entry)}  # scores the clusters; only files under views shape them")
    return lines


def _match_lines(entries: list[Entry]) -> list[str]:
    barcodes = [found for entry in entries if (found := [id_ for id_ in entry.ids[:200] if is_barcode(id_)])]
    if len({re.sub(r"\w", "0", own[0]) + own[0][:4] for own in barcodes}) < 2:
        return []
    if any(shortened(own[0], "sample") == shortened(own[0], "patient") for own in barcodes):
        return [setting("match", "patient", "some files have TCGA patients; each keeps one tumour sample")]
    return [setting("match", "sample", "the TCGA barcodes differ in form, and are cut to the sample")]


def _analysis_lines(views: int, roles: list[str]) -> list[str]:
    lines = ["compare: {routes: []}  # one view has nothing to be compared with"] if views == 1 else []
    if views > _MANY_VIEWS and not {"survival", "clinical"} & set(roles):
        return [*lines, setting("methods", "[]", "so many views are compared only; [weave] also fuses them")]
    return [
        *lines,
        setting("methods", "[weave]", "add any of snf, nglf, mfa, umkl to see them side by side"),
        "# clusters: 4  # chosen from the data when absent",
    ]


def _path(key: str, entry: Entry) -> str:
    return setting(key, quoted(str(entry.path)))
