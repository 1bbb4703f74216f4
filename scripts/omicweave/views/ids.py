"""IDs that name one entity in two ways: TCGA barcodes, and spellings that programs alter."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar, cast

import pandas as pd

from omicweave.errors import InputError
from omicweave.ledger import Ledger
from omicweave.views.kinds import View, ids_of, renamed, subset

MATCHES = ("exact", "sample", "patient")

# In TCGA-02-0001-01C-01D-0182-01, the groups are the site 02, patient 0001, type 01, vial C and analyte D.
_BARCODE = re.compile(r"(?i)TCGA[-._](\w\w)[-._](\w{4})(?:[-._](\d\d)([A-Z]?)(?:[-._](?:\d\d([A-Z]))?.*)?)?")
_RNA_ANALYTES = {"H": 3, "R": 2, "T": 1}
_FIRST_NORMAL_TYPE = "10"

# Plus signs and stars tell real entities apart (CD4+, miR-191*); other punctuation does not.
_PARTS = re.compile(r"[^\W\d_]+|0*(\d+)|[+*]")
_ADDED_BY_PROGRAMS = re.compile(r"^x(?=\d)|(?<=\d)\.0$")

AnyView = TypeVar("AnyView", bound=View)


def loose(name: str) -> str:
    """What is left of an ID without case, punctuation, leading zeros and R's X prefix."""
    parts = _PARTS.finditer(_ADDED_BY_PROGRAMS.sub("", unicodedata.normalize("NFKC", name).casefold()))
    return " ".join([part[1] or part[0] for part in parts]) or name


def is_barcode(name: str) -> bool:
    """Whether an ID is the TCGA barcode of a patient, sample or aliquot."""
    return _BARCODE.fullmatch(name) is not None


def shortened(name: str, match: str) -> str:
    """A TCGA barcode cut to its sample or patient. Other IDs are returned as they are."""
    barcode = None if match == "exact" else _BARCODE.fullmatch(name)
    if barcode is None:
        return name
    parts = barcode.groups()[: 3 if match == "sample" else 2]
    return "-".join(["TCGA", *filter(None, parts)]).upper()


def loose_keys(names: Iterable[str]) -> set[str]:
    """Keys that two lists of IDs share if they concern the same entities, however they are written."""
    return {loose(shortened(name, "patient")) for name in names}


def overlap(first: set[str], second: set[str]) -> float:
    """The share of the smaller set of IDs that the other has too."""
    return len(first & second) / max(min(len(first), len(second)), 1)


def replicate_rank(name: str) -> tuple[int, str]:
    """Largest for the replicate that the Broad Institute keeps: analyte H, R, T, then the last barcode."""
    return _RNA_ANALYTES.get(_codes(name)[2], 0), name


def match_ids(view: AnyView, *, name: str, match: str, ledger: Ledger) -> AnyView:
    """The view with TCGA barcodes cut to samples or patients, and one replicate of each.

    Of several barcodes, the lowest sample type is kept (primary tumour first), then the first vial,
    then the best by `replicate_rank`. By patient, a view that has tumours loses its normal
    samples, so that no tumour is paired with normal tissue.
    """
    if match not in MATCHES:
        raise InputError(f"match cannot be {match!r}. Use one of {', '.join(MATCHES)}.")
    if match == "exact":
        return view
    chosen = _choose(ids_of(view), name, match, ledger)
    return cast(AnyView, renamed(subset(view, chosen.values()), chosen))


def kept_barcodes(ids: Iterable[str], match: str) -> dict[str, str]:
    """Each ID that `match_ids` leaves of the TCGA barcodes among these -> the barcode that it stands for."""
    barcodes = list(filter(is_barcode, ids))
    return {id_: id_ for id_ in barcodes} if match == "exact" else _choose(barcodes, "", match, Ledger())


def plate_of(barcode: str) -> str | None:
    """The plate in an aliquot's barcode; a shorter barcode has none."""
    parts = re.split("[-._]", barcode.upper())
    return parts[5] if len(parts) > 5 and len(parts[5]) == 4 else None


def _choose(given: Iterable[str], name: str, match: str, ledger: Ledger) -> dict[str, str]:
    ids = sorted(given, key=replicate_rank, reverse=True)
    ranks = {id_: _codes(id_)[:2] for id_ in ids}
    if match == "patient" and any("" < kind < _FIRST_NORMAL_TYPE for kind, _ in ranks.values()):
        normal = [id_ for id_ in ids if ranks[id_][0] >= _FIRST_NORMAL_TYPE]
        ledger.add(name, "entity", normal, "a normal sample; patients are matched by their tumours")
        ids = [id_ for id_ in ids if ranks[id_][0] < _FIRST_NORMAL_TYPE]
    chosen: dict[str, str] = {}
    for id_ in sorted(ids, key=ranks.__getitem__):
        kept = chosen.setdefault(shortened(id_, match), id_)
        if kept != id_:
            ledger.add(name, "entity", [id_], f"the same {match} as {kept}, which is kept")
    if changed := sum(short != full for short, full in chosen.items()):
        ledger.add(name, "IDs", [f"{changed:,} TCGA barcodes"], f"matched by {match}", action="shortened")
    return chosen


def _codes(name: str) -> tuple[str, ...]:
    """The sample type, vial and analyte; each is empty if the ID does not give it."""
    barcode = _BARCODE.fullmatch(name.upper())
    return barcode.groups("")[2:] if barcode else ("", "", "")


def near_matches(id_lists: list[pd.Index]) -> list[tuple[str, str]]:
    """Pairs of IDs that differ only in spelling. A list that holds both shows that they are two entities."""
    spellings: dict[str, list[str]] = {}
    for id_ in sorted(set().union(*id_lists)):
        spellings.setdefault(loose(id_), []).append(id_)
    return [
        (alike[0], alike[1])
        for alike in spellings.values()
        if len(alike) > 1 and not any(sum(id_ in ids for id_ in alike) > 1 for ids in id_lists)
    ]
