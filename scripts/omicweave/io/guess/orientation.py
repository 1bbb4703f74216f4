"""Whether a table has its entities in rows or in columns."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.guess.header import ENTITY_HEADER, FEATURE_HEADER
from omicweave.io.tables.grid import Grid
from omicweave.views.align import MIN_OVERLAP
from omicweave.views.column_names import fold
from omicweave.views.ids import loose_keys, overlap

_SAMPLE_NAME = re.compile(
    r"TCGA[-._]|GTEX[-._]|C3[LN][-.]|GSM\d|[SED]RR\d|[ACGT]{12}|(?:sample|patient|subject|case|donor|cell)[\W_]?\d",
    re.IGNORECASE,
)
_FEATURE_NAME = re.compile(
    r"ENS[A-Z]*[GTP]\d|cg\d{8}|rs\d{3}|[a-z]{3}[-.](?:mir|let)|\d+(?:_[a-z])?_at$|ILMN_"
    r"|(?:gene|feature|probe|protein|mirna|mir|cpg|otu|asv|pc|dim|axis)[\W_]?\d",
    re.IGNORECASE,
)
# Large families of genes, which any long list of symbols has members of.
_GENE_FAMILY = re.compile(
    r"(?:SLC|ZNF|ZFP|KRT|COL|TMEM|RP[LS]|CYP|CXCL|CD|IL|MMP|MAPK|HOX[A-D])\d", re.IGNORECASE
)


def _looks(names: pd.Index) -> int:
    """1 if the names look like samples, -1 if they look like features, and otherwise 0."""
    names = names[:: max(len(names) // 2000, 1)]
    if 2 * sum(bool(_SAMPLE_NAME.match(name)) for name in names) > len(names):
        return 1
    families = {found[0][:-1] for name in names if (found := _GENE_FAMILY.match(name))}
    return -int(len(families) >= 3 or 2 * sum(bool(_FEATURE_NAME.match(name)) for name in names) > len(names))


def leaning(grid: Grid) -> int:
    """Positive if a table's names suggest entities in rows, negative for columns, and otherwise 0."""
    corner = fold(grid.corner)
    by_corner = bool(ENTITY_HEADER.fullmatch(corner)) - bool(FEATURE_HEADER.fullmatch(corner))
    return (_looks(grid.rows) - _looks(grid.columns)) or by_corner


_Keys = dict[str, set[str]]
"""The names along each side of a table, in a spelling that near matches share."""


def _matching_side(keys: _Keys, known: set[str]) -> str | None:
    """The side that names known entities."""
    shares = {side: overlap(own, known) for side, own in keys.items()}
    side = max(shares, key=shares.__getitem__)
    return side if shares[side] >= MIN_OVERLAP else None


def orient(grids: Mapping[str, Grid], known_ids: Iterable[str], *, strict: bool = True) -> dict[str, str]:
    """For each table, ``"rows"`` or ``"columns"``: the side that it shares with the rest of the study.

    Parameters
    ----------
    known_ids
        Entities named by labels, or by views that are not in doubt.
    strict
        Stop if nothing decides and the rows look like features; otherwise follow the looks.
    """
    known_ids = set(known_ids)
    decided = {name: "rows" for name, grid in grids.items() if known_ids.issuperset(grid.rows)}
    waiting = {
        name: {"rows": loose_keys(grids[name].rows), "columns": loose_keys(grids[name].columns)}
        for name in sorted(grids.keys() - decided.keys())
    }
    known = loose_keys(known_ids) if waiting else set()
    while waiting:
        found = {name: side for name, keys in waiting.items() if (side := _matching_side(keys, known))}
        if not found:
            # A table that matches nothing known is left for alignment to report.
            name = max(waiting, key=lambda name: abs(leaning(grids[name])))
            found = {name: "rows" if known and strict else _first_side(name, grids[name], waiting, strict)}
        for name, side in found.items():
            decided[name] = side
            known |= waiting.pop(name)[side]
    return decided


def _first_side(name: str, grid: Grid, tables: Mapping[str, _Keys], strict: bool) -> str:
    """The side of one table that most other tables share."""
    others = [keys for other, keys in tables.items() if other != name]
    rows, columns = (sum(bool(_matching_side(keys, own)) for keys in others) for own in tables[name].values())
    lean = leaning(grid)
    # Tables of different samples may share their features, which does not make those the entities.
    if columns > rows and lean <= 0:
        return "columns"
    if rows > columns or lean >= 0:
        return "rows"
    if not strict:
        return "columns"
    raise InputError(
        f"{grid.file} seems to have features in its rows ({some(grid.rows, 2)}) and samples in its "
        f"columns ({some(grid.columns, 2)}). Set entities: columns for view {name!r} to study the "
        "columns, or entities: rows to study the rows."
    )
