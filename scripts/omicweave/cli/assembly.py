"""Which inputs make one study: the side of each table, and the views that share their entities."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from omicweave.cli.annotation_choice import Choice, choose_annotations, find_ids, join_patients
from omicweave.cli.entry import Entry
from omicweave.cli.inspection import settle_tables
from omicweave.errors import InputError
from omicweave.io.formats import format_name
from omicweave.io.guess.orientation import orient
from omicweave.io.guess.roles import describes_features
from omicweave.ledger import Ledger
from omicweave.views.align import MIN_OVERLAP, align
from omicweave.views.ids import is_barcode, loose_keys, shortened


class Study(NamedTuple):
    """What will run, and what waits for an answer."""

    views: list[Entry]
    waiting: list[Entry]
    annotations: list[Choice]
    match: str
    gene_sets: tuple[str, ...] = ()

    @property
    def used(self) -> dict[str, Choice]:
        return {choice.role: choice for choice in self.annotations if choice.table is not None}


def assemble(entries: list[Entry]) -> Study:
    """The study of entries that have been read. Those that are no part of it get their reason."""
    known = _orient(entries)
    _leave_out_copies(entries)
    views = _gather(entries, known)
    ids = pd.Index([id_ for entry in views for id_ in entry.ids], dtype=object).unique()
    find_ids(entries, ids)
    join_patients(entries, ids)
    match = _match([entry for entry in entries if not entry.reason])
    matched = pd.Index([shortened(id_, match) for id_ in ids], dtype=object).unique()
    study = Study(views, [], list(choose_annotations(entries, matched, match)), match)
    match = _match([*views, *(choice.entry for choice in study.used.values())])
    return study._replace(waiting=[entry for entry in entries if entry.is_open], match=match)


def _orient(entries: list[Entry]) -> list[pd.Index]:
    """Settle each table by the IDs that surely name samples, and return those."""
    known, unsure = list[pd.Index](), list[pd.Index]()
    for entry in entries:
        if entry.tables and (side := entry.tables[0].side):
            settle_tables(entry, side)
        # A tree or a taxonomy may well be one of features.
        is_sure = entry.kind == "table" or (entry.grid and not describes_features(entry.grid))
        if len(entry.ids):
            (known if is_sure else unsure).append(entry.ids)
    unsettled = [entry for entry in entries if entry.tables]
    grids = {entry.name: entry.tables[0] for entry in unsettled}
    sides = orient(grids, (id_ for ids in known or unsure for id_ in ids), strict=False)
    for entry in unsettled:
        settle_tables(entry, sides[entry.name])
    return known


def _leave_out_copies(entries: list[Entry]) -> None:
    """Cell Ranger and QIIME give one table in two formats, and Cell Ranger's runs reuse their barcodes."""
    firsts: dict[object, Entry] = {}
    runs: dict[object, Entry] = {}
    for entry in (entry for entry in entries if entry.is_view and entry.fingerprint):
        if (first := firsts.setdefault(entry.fingerprint, entry)).path.suffix != entry.path.suffix:
            entry.reason = f"it holds the same table as {first.path}"
        elif format_name(entry.file()) in ("10x", "10x_h5") and (
            (run := runs.setdefault(entry.fingerprint[1], entry)) is not entry
        ):
            entry.is_open, entry.reason = (
                True,
                (
                    f"{entry.path} has the features of {run.path}, so it is another sample. "
                    "Name their folders in one glob, or join them into one .h5ad."
                ),
            )


def _gather(entries: list[Entry], known: list[pd.Index]) -> list[Entry]:
    """The most views that align with each other, and at best with `known` IDs."""

    def standing(group: list[Entry]) -> tuple[bool, int]:
        return any(_overlap(group[0].ids, ids) for ids in known), len(group)

    views = [entry for entry in entries if entry.is_view]
    study = max(_groups(views, match := _match(views)), key=standing, default=[])
    for entry in (entry for entry in entries if entry not in study and not entry.reason):
        table = next((own for own in study if _overlap(own.features, entry.ids)), None)
        if table and not _overlap(table.ids, entry.ids):
            entry.reason = f"it describes the features of {table.name!r}, and not the samples"
        elif entry.is_view and (error := _fault([*study, entry], match)):
            entry.reason, entry.is_open = str(error), True
    return [entry for entry in views if entry.is_view]


def _groups(views: list[Entry], match: str) -> Iterator[list[Entry]]:
    """Sets of views that align, each grown from its largest view."""
    rest = sorted(views, key=lambda entry: -len(entry.ids))
    while rest:
        group, size = rest[:1] if _fault(rest, match) else rest, 0
        while size < (size := len(group)):
            for entry in rest:
                if entry not in group and not _fault([*group, entry], match):
                    group.append(entry)
        rest = [entry for entry in rest if entry not in group]
        yield group


def _fault(views: list[Entry], match: str) -> InputError | None:
    """What a run would say of these views' IDs."""
    stand_ins = {entry.name: pd.DataFrame({"": range(len(entry.ids))}, entry.ids) for entry in views}
    try:
        align(stand_ins, match=match, ledger=Ledger())
    except InputError as error:
        return error
    return None


def _overlap(first: pd.Index, second: pd.Index) -> bool:
    return len(loose_keys(first) & loose_keys(second)) >= max(MIN_OVERLAP * min(len(first), len(second)), 1)


def _match(entries: list[Entry]) -> str:
    """How TCGA barcodes must be cut for the entries to match."""
    firsts = (next(filter(is_barcode, (entry.samples or entry).ids[:200]), None) for entry in entries)
    barcodes = list(filter(None, firsts))
    if len({re.sub(r"\w", "0", own) + own[:4] for own in barcodes}) < 2:
        return "exact"
    has_patients = any(shortened(own, "sample") == shortened(own, "patient") for own in barcodes)
    return "patient" if has_patients else "sample"
