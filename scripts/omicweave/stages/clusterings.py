"""What the stages after fusion share: the clusterings that they read, and their tables by method."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pandas as pd

from omicweave.io.results import read_table, write_table

Clusterings = Mapping[str, pd.Series]
Tables = dict[str, pd.DataFrame]
"""A stage's results, each under the name of its rule's output."""


def homes_of(labels: Iterable[str]) -> dict[str, Path]:
    """Each method's folder, from the paths of their ``labels.tsv``. The first method leads."""
    return {Path(path).parent.name: Path(path).parent for path in labels}


def read_fusions(homes: Mapping[str, Path]) -> dict[str, pd.Series]:
    """Method -> entity -> cluster."""
    return {method: read_table(home / "labels.tsv", index="id")["cluster"] for method, home in homes.items()}


def read_single_views(path: Path) -> dict[str, pd.Series]:
    """The same for each view alone, as ``view:NAME``."""
    alone = read_table(path, index="id").groupby("view", sort=False)
    return {f"view:{name}": own["cluster"] for name, own in alone}


def for_each(clusterings: Clusterings, table_of: Callable[[pd.Series], pd.DataFrame]) -> pd.DataFrame:
    """The tables of all clusterings in one, with the method as its index."""
    tables = {method: table_of(labels) for method, labels in clusterings.items()}
    filled = {method: table for method, table in tables.items() if len(table)}
    return pd.concat(filled or tables, names=["method"]).droplevel(1)


def write_tables(tables: Tables, paths: Mapping[str, Path]) -> None:
    """Write each table to the path of its name."""
    for name, table in tables.items():
        write_table(table, paths[name])
