"""The stage that finds which way round a study's tables are, from the IDs of all its files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.annotations import read_annotations
from omicweave.io.read import orient_tables
from omicweave.io.results import read_table, write_table
from omicweave.ledger import Ledger


def orient_study(settings: Mapping[str, Any], path: Path) -> None:
    """Write, for each table that does not say so, whether its ``entities`` are in rows or columns."""
    known_ids = [id_ for read in read_annotations(settings, Ledger()).values() for id_ in read.table.index]
    write_sides(orient_tables(settings["views"], known_ids), path)


def write_sides(sides: Mapping[str, str], path: Path) -> None:
    """Write view -> "rows" or "columns"."""
    write_table(pd.DataFrame(sorted(sides.items()), columns=["view", "entities"]), path)


def read_sides(path: Path | None) -> dict[str, str]:
    """What `write_sides` wrote; nothing, without a file."""
    return read_table(path, index="view")["entities"].to_dict() if path else {}


def check_sides(used: Path, current: Path | None) -> None:
    """Refuse a table that was preprocessed one way round, if other files now suggest the other."""
    now = read_sides(current)
    for view, side in read_sides(used).items():
        if now.get(view, side) != side:
            raise InputError(
                f"View {view!r} was read with its samples in {side}, but other files now suggest "
                f"{now[view]}. Set entities: {now[view]} for it, or entities: {side} if that was right."
            )
