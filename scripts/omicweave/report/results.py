"""A study's results, read from its folder as they are needed."""

import json
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicweave.comparison.routes import ROUTES, leading_first
from omicweave.errors import InputError
from omicweave.io.files import format_of
from omicweave.io.patients import COUNTS_ONCE
from omicweave.io.results import read_table
from omicweave.report.nouns import plural, reworded, singular
from omicweave.views.tree import Tree

# A study has these results only if it has the setting.
_ASKED_BY = {
    "source": ("data/facts.tsv",),
    "labels": ("prepared/labels.tsv", "compare/*/ari_over_cuts.tsv"),
    "methods": ("clusters.tsv", "ari.tsv", "methods.tsv"),
    "survival": (
        "prepared/end_points.tsv",
        "evaluation/log_rank.tsv",
        "evaluation/survival_*.tsv",
        "evaluation/cox*.tsv",
    ),
    "clinical": ("evaluation/clinical.tsv", "evaluation/table_1*.tsv", "prepared/clinical.npz"),
    "gene_sets": ("evaluation/pathways*.tsv",),
    "validate": ("validation/*",),
    "predict": ("predictions.tsv",),
}
# Only some data and some methods give these. Any other result must be there.
_OPTIONAL = (
    *("data/facts.tsv", "data/cells.h5ad", "evaluation/markers.tsv", "evaluation/marker_values.tsv"),
    *("prepared/details/steps.tsv", "prepared/details/groups.tsv", "prepared/details/gene_variances.tsv"),
    *("prepared/details/applied.tsv", "prepared/details/choices.tsv", "evaluation/survival_medians.tsv"),
    *("evaluation/technical.tsv", "evaluation/cox*.tsv", "evaluation/survival_pairs.tsv", "validation/*"),
    *("evaluation/table_1*.tsv", "evaluation/features.tsv", "evaluation/loadings.tsv", "corrected/*"),
    *("evaluation/mutation*.tsv", "evaluation/heat_map*.tsv", "prepared/details/batch*.tsv"),
    *("compare/*/consensus/all.tsv", "compare/*/consensus/group_*.tsv", "compare/*/edge_rates.tsv"),
    *("compare/*/other_scaling.tsv", "fusion/*/evidence.tsv", "fusion/*/view_weights.tsv"),
    *("compare/*/pairs.tsv", "compare/*/outliers.tsv", "compare/*/particular_edges.tsv"),
    *("fusion/*/similarity.npz", "fusion/*/loss.tsv", "fusion/*/layers.tsv"),
    *("fusion/*/by_clusters.tsv", "fusion/*/gaps.tsv", "prepared/end_points.tsv"),
    "evaluation/pathways_untested.tsv",
)
_SINGLE_CELL_FORMATS = {"h5ad", "h5mu", "10x", "10x_h5"}
_FEWEST_CELLS = 1000  # bulk cohorts come as AnnData too, and a cell is also a sample


def _among(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


class Results:
    """The result files of one study, each named by its path within the study's folder.

    The settings, by default those saved in the folder, say what ran, so leftovers are never shown.
    """

    def __init__(self, folder: Path, settings: Mapping[str, Any] | None = None) -> None:
        self.folder = Path(folder)
        self.settings = settings or json.loads((self.folder / "settings.json").read_text(encoding="utf-8"))
        self._tables: dict[tuple[str, str | None], pd.DataFrame] = {}
        self.title: str = self.settings.get("title") or self.folder.name
        self.methods: list[str] = list(self.settings["methods"])
        self.views = read_table(self.folder / "views.tsv", index="view")
        self.routes = leading_first(self.settings["compare"]["routes"] if len(self.views) > 1 else ())

    def has(self, name: str) -> bool:
        """Say whether the study has a result. One that is misspelt, or promised but missing, is an error."""
        if any(name.startswith(f"compare/{route}/") for route in ROUTES if route not in self.routes):
            raise KeyError(f"The study did not run the route of {name}.")
        if any(_among(name, names) and not self.settings.get(key) for key, names in _ASKED_BY.items()):
            return False
        if not (found := (self.folder / name).is_file()) and not _among(name, _OPTIONAL):
            raise InputError(f"The result {self.folder / name} is missing. Run its study again.")
        return found

    def path(self, name: str) -> Path:
        """Return the path of a result; it is a KeyError if the study rightly lacks it."""
        if not self.has(name):
            raise KeyError(f"The study has no {name}.")
        return self.folder / name

    def table(self, name: str, index: str | None = None) -> pd.DataFrame:
        """Return a table, or an empty one if the study rightly lacks it. Do not change it."""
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

        return parse_newick(self.path(name).read_text(encoding="utf-8"), name)[0]

    def choices(self, setting: str) -> pd.Series:
        """Return, by view, the value that a reader or preprocessing chose for a setting."""
        if not len(table := self.table("prepared/details/choices.tsv", "view")):
            return pd.Series(dtype=object)
        return table.loc[table["setting"] == setting, "value"]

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
    def in_every_view(self) -> int:
        """The number of entities that every view has."""
        return int(self.membership.all(axis=1).sum())

    @property
    def is_published(self) -> bool:
        """Whether the views were compared by the paper's recipe, as all were before there was another."""
        return self.settings["compare"].get("recipe", "published") == "published"

    @property
    def compared(self) -> int:
        """The number of entities on which the views are compared."""
        return self.in_every_view if self.is_published else len(self.membership)

    @property
    def comparison(self) -> pd.Series:
        """The ``verdict`` on the views and the ``measure`` of their similarity; empty if as published."""
        if self.is_published or not self.routes:
            return pd.Series()
        return self.table(f"compare/{self.routes[0]}/summary.tsv").iloc[0]

    @property
    def are_phylogenies(self) -> bool:
        """Whether the views were compared as phylogenies."""
        return bool(self.comparison.get("phylogenies"))

    @property
    def view_noun(self) -> str:
        """What to call a view: "tree" or "network" if all are."""
        kind, *others = self.views["kind"].unique()
        return kind if kind in ("tree", "network") and not others else "view"

    @property
    def is_subtyping(self) -> bool:
        """Whether the fusion's clusters are the study's one answer, with no consensus tree beside them.

        Not so in a paper's study, nor for trees or networks without outcomes, whose consensus is the point.
        """
        if not self.methods or self.settings.get("paper_figures") or (self.routes and self.is_published):
            return False
        return self.view_noun == "view" or any(map(self.settings.get, ("survival", "clinical")))

    @cached_property
    def entity(self) -> str:
        """What to call one entity: the setting ``noun``, or what the data suggest, such as "patient"."""
        if noun := " ".join(self.settings.get("noun", "").split()):
            return singular(noun)
        if self.are_phylogenies:
            return "taxon"
        entries = self.settings["views"].values()
        formats = {*self.choices("format"), *(e.get("format") or format_of(Path(e["path"])) for e in entries)}
        of_cells = bool(formats & _SINGLE_CELL_FORMATS)
        if any("split_by" in entry for entry in entries):
            return "gene" if of_cells or {"counts", "expression"} & set(self.choices("assay")) else "feature"
        if self.settings.get("match") == "patient":
            return "patient"
        if self.settings.get("survival"):
            reasons = self.table("dropped.tsv")["reason"].astype(str)
            return "sample" if reasons.str.startswith(COUNTS_ONCE).any() else "patient"
        if self.view_noun == "network":
            return "node"
        return "cell" if of_cells and len(self.membership) >= _FEWEST_CELLS else "sample"

    @property
    def entities(self) -> str:
        """What to call several."""
        return plural(self.entity)

    def worded(self, text: str) -> str:
        """A note or a reason from the library, with this study's noun. Users' names stay as they are."""
        return reworded(text, self.entity, self._names_like_entity) if "ntit" in text else text

    @cached_property
    def _names_like_entity(self) -> set[str]:
        items = self.table("dropped.tsv")["item"].dropna()
        return {
            name for name in (*self.membership.index, *self.views.index, *items) if "ntit" in name.lower()
        }

    @property
    def outgroup(self) -> list[object]:
        """The taxa on which consensus phylogenies are rooted."""
        given = self.settings["compare"].get("outgroup", [])
        return given if isinstance(given, list) else [given]

    def outliers(self, route: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows of ``outliers.tsv`` for whole views, and those for an entity in a view."""
        table = self.table(f"compare/{route}/outliers.tsv").reindex(columns=["view", "entity", "score"])
        return table[table["entity"].isna()], table[table["entity"].notna()]

    def groups(self, route: str) -> pd.Series:
        """View -> group; 0 for a view that agrees with nothing."""
        return self.table(f"compare/{route}/view_groups.tsv", "view")["group"]

    def similarity(self, route: str) -> pd.DataFrame:
        """Views x views."""
        count = len(self.views)
        return self._matrix(f"compare/{route}/similarity.tsv").iloc[:count, :count]

    def between_views(self, route: str) -> pd.DataFrame:
        """The same, with NaN for a view and itself."""
        return self.similarity(route).mask(np.eye(len(self.views), dtype=bool))

    def best_cuts(self, route: str) -> pd.DataFrame:
        """The rows of ``ari_over_cuts.tsv`` that hold each tree's best cut for each labelling."""
        if (scores := self.table(f"compare/{route}/ari_over_cuts.tsv").dropna()).empty:
            return scores
        return scores.loc[scores.groupby(["labels", "tree"], sort=False)["ari"].idxmax()]

    def _matrix(self, name: str) -> pd.DataFrame:
        """Read a table with a column for each view, by position: a view may be called ``id``."""
        table = self.table(name)
        values = table.iloc[:, 1:].set_axis(table.iloc[:, 0]).astype(float)
        return values.set_axis([*self.views.index, *values.columns[len(self.views) :]], axis=1)

    @property
    def lead(self) -> str:
        """The first fusion method, whose clusters the report is about."""
        return self.methods[0]

    @property
    def evidence(self) -> pd.DataFrame:
        """The lead method's score for each number of clusters; empty if the number was given."""
        return self.table(f"fusion/{self.lead}/evidence.tsv", "clusters")

    @property
    def leading_number(self) -> int:
        """The number of clusters that names the lead method's leading solution."""
        return self.leading_number_of(self.lead)

    def leading_number_of(self, method: str) -> int:
        """The same for any method."""
        if len(evidence := self.table(f"fusion/{method}/evidence.tsv", "clusters")):
            return int(evidence.query("chosen").index[0])
        judged = self.table(f"fusion/{method}/by_clusters.tsv", "clusters")
        return int(
            judged.index[0] if len(judged) else self.table(f"fusion/{method}/solutions.tsv").columns[1]
        )

    @property
    def by_clusters(self) -> pd.DataFrame:
        """The lead method's verdict and scores for each number of clusters; empty if none was tested."""
        return self.table(f"fusion/{self.lead}/by_clusters.tsv", "clusters")

    @property
    def gaps(self) -> pd.DataFrame:
        """Whether a gap parts each pair of neighbouring clusters in the leading solution."""
        table = self.table(f"fusion/{self.lead}/gaps.tsv")
        return table[table["clusters"] == self.leading_number] if len(table) else table

    def methods_with(self, name: str) -> list[str]:
        """The methods that left this file in their folder."""
        return [method for method in self.methods if self.has(f"fusion/{method}/{name}")]

    def clusters(self, method: str) -> pd.Series:
        """Entity -> cluster, for the entities that a method labelled."""
        return self.table(f"fusion/{method}/labels.tsv", "id")["cluster"]

    def summary(self, method: str) -> pd.Series:
        """A fusion's number of clusters, stability and so on."""
        return self.table(f"fusion/{method}/summary.tsv").iloc[0].dropna()
