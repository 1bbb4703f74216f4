"""A study's results, read from its folder as they are needed."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.io.results import read_table
from omicweave.views.tree import Tree


def leading_first(routes: Collection[str]) -> list[str]:
    """The routes of a comparison, starting with the one that the answer and the figures are about."""
    return [route for route in ("mfa", "kernel") if route in routes]


class Results:
    """The result tables of one study. The settings say what ran, so leftovers are never shown."""

    def __init__(self, folder: Path, settings: Mapping[str, Any]) -> None:
        self.folder, self.settings = Path(folder), settings
        self.title: str = settings.get("title") or self.folder.name
        self.methods: list[str] = list(settings["methods"])
        routes = settings["compare"]["routes"] if len(self.views) > 1 else ()
        self.routes = leading_first(routes)
        self._tables: dict[tuple[str, str | None], pd.DataFrame] = {}

    def has(self, name: str) -> bool:
        """Say whether the study has this file."""
        return (self.folder / name).is_file()

    def table(self, name: str, index: str | None = None) -> pd.DataFrame:
        """Return a table, or an empty one if the study has no such file. Do not change it."""
        if (name, index) not in self._tables:
            table = read_table(self.folder / name, index=index) if self.has(name) else pd.DataFrame()
            self._tables[name, index] = table
        return self._tables[name, index]

    def of_lead(self, name: str) -> pd.DataFrame:
        """Return the lead method's rows of a table that has a column ``method``."""
        table = self.table(name)
        return table[table["method"] == self.lead] if len(table) else table

    def tree(self, name: str) -> Tree:
        """Return the tree in a Newick file."""
        from omicweave.io.trees.newick import parse_newick

        return parse_newick((self.folder / name).read_text(encoding="utf-8"), name)[0]

    @cached_property
    def views(self) -> pd.DataFrame:
        """Each view's kind and size."""
        return read_table(self.folder / "views.tsv", index="view")

    @cached_property
    def membership(self) -> pd.DataFrame:
        """Entities x views, 1 where the view has the entity."""
        return self._matrix("membership.tsv")

    @cached_property
    def labels(self) -> pd.DataFrame:
        """Entities x the labellings that the user gave, as text."""
        if not self.has(name := "prepared/labels.tsv"):
            return pd.DataFrame(index=self.membership.index)
        return read_table(self.folder / name, index="id", text=True).reindex(self.membership.index)

    @cached_property
    def compared(self) -> int:
        """The number of entities that every view has, on which the views are compared."""
        return int(self.membership.all(axis=1).sum())

    def groups(self, route: str) -> pd.Series:
        """View -> group."""
        return self.table(f"compare/{route}/view_groups.tsv", "view")["group"]

    def similarity(self, route: str) -> pd.DataFrame:
        """Views x views."""
        count = len(self.views)
        return self._matrix(f"compare/{route}/similarity.tsv").iloc[:count, :count]

    def _matrix(self, name: str) -> pd.DataFrame:
        """Read a table with a column for each view, by position: a view may be called ``id``."""
        table = self.table(name)
        values = table.iloc[:, 1:].set_axis(table.iloc[:, 0]).astype(float)
        return values.set_axis([*self.views.index, *values.columns[len(self.views) :]], axis=1)

    @property
    def lead(self) -> str:
        """The first fusion method, whose clusters the report is about."""
        return self.methods[0]

    def clusters(self, method: str) -> pd.Series:
        """Entity -> cluster, for the entities that a method labelled."""
        return self.table(f"fusion/{method}/labels.tsv", "id")["cluster"]

    def summary(self, method: str) -> pd.Series:
        """A fusion's number of clusters, stability and so on."""
        return self.table(f"fusion/{method}/summary.tsv").iloc[0].dropna()
