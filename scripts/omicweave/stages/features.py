"""The stages that say what each cluster is: its features, and the gene sets among them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicweave.cluster.ensemble import draw
from omicweave.errors import located, some
from omicweave.evaluate.feature_tables import measured_tables
from omicweave.evaluate.features import feature_statistics, loadings
from omicweave.evaluate.markers import marker_values, rank_markers
from omicweave.evaluate.mutations import mutation_tests
from omicweave.evaluate.pathways import enrich, match_gene_sets, untested_gene_sets
from omicweave.io.archive import load_views
from omicweave.io.files import matching
from omicweave.io.gene_sets import read_gene_sets
from omicweave.io.results import read_table
from omicweave.preprocess.axes import load_features
from omicweave.preprocess.blocks import dense, some_of
from omicweave.stages.clusterings import Tables, for_each, read_fusions
from omicweave.views.kinds import TRANSFORM, Table, View

_HEAT_MAP_ENTITIES = 2000
_ONCOPRINT_GENES = 25
# Of one view, in a table of all features; more would be slow to write.
_MOST_ROWS = 500_000


def describe_clusters(settings: Mapping[str, Any], prepared: Path, homes: Mapping[str, Path]) -> Tables:
    """Each method's markers and mutations; for the lead method all features, and what its figures show."""
    fusions, views = read_fusions(homes), _load(prepared)
    lead, labels = next(iter(fusions.items()))
    markers = for_each(fusions, lambda own: rank_markers(views, own))
    mutations = for_each(fusions, lambda own: mutation_tests(views, own))
    top = max(5, 20 // max(labels.nunique() - 1, 1))  # few clusters share their markers
    values = marker_values(
        _some_rows(views, labels.index), markers[markers.index == lead].reset_index(drop=True), top=top
    )
    embedding = read_table(homes[lead] / "embedding.tsv", index="id")
    return {
        "markers": markers,
        "marker_values": _by_entity(values.round(3)),
        "features": for_each({lead: labels}, lambda own: _strongest(feature_statistics(views, own), ["t"])),
        "loadings": for_each(
            {lead: labels}, lambda _: _strongest(loadings(views, embedding), list(embedding)).round(4)
        ),
        "mutations": mutations,
        "mutation_calls": _by_entity(_calls(views, mutations[mutations.index == lead])),
    }


def enrich_pathways(
    settings: Mapping[str, Any], gene_sets: Sequence[str], prepared: Path, homes: Mapping[str, Path]
) -> Tables:
    """From the paths and globs of GMT files."""
    sets, views, seed = read_gene_sets(gene_sets), _load(prepared), settings["seed"]
    with located(f"gene_sets {some(gene_sets)}"):
        return {
            "pathways": for_each(read_fusions(homes), lambda own: enrich(views, own, sets, seed=seed)),
            "pathways_untested": untested_gene_sets(views, sets),
        }


def check_gene_sets(settings: Mapping[str, Any], prepared: Path) -> None:
    """Refuse, before any fusion, the files that `enrich_pathways` would."""
    patterns = settings["gene_sets"]
    if all(map(matching, patterns)):  # another rule may have yet to write one
        sets = read_gene_sets(patterns)
        with located(f"gene_sets {some(patterns)}"):
            match_gene_sets(_load(prepared), sets)


def _load(prepared: Path) -> dict[str, View]:
    """The views, with the genes in place of a table's axes. Nothing in them is raw."""
    genes = load_features(prepared / "features.npz")
    return load_views(prepared / "views.npz") | {
        name: replace(table, attrs={TRANSFORM: "none"}) for name, table in genes.items()
    }


def _some_rows(views: Mapping[str, View], ids: pd.Index) -> Mapping[str, View]:
    """The tables of enough entities for z-scores. The markers of all cells, written out, take gigabytes."""
    if len(rows := some_of(len(ids))) == len(ids):
        return views
    tables = {name: view for name, view in views.items() if isinstance(view, Table)}
    return {name: own.take(np.flatnonzero(own.index.isin(ids[rows]))) for name, own in tables.items()}


def _strongest(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    if len(table) <= _MOST_ROWS:
        return table
    keys = [table[name] for name in ("view", "cluster") if name in table]
    ranks = table[columns].abs().max(axis=1).groupby(keys).rank(method="first", ascending=False)
    return table[ranks <= _MOST_ROWS // keys[-1].groupby(table["view"]).transform("nunique")]


def _calls(views: Mapping[str, View], tests: pd.DataFrame) -> pd.DataFrame:
    """Entities x (view, feature): the genes that differ most between the clusters, then the commonest."""
    differing = tests["p_value"].where(tests["fdr"] < 0.05)
    tests = tests.assign(differing=differing, spared=-tests["mutated"] - tests["mutated_rest"])
    # Each cluster's best gene comes before any second best, or one hypermutated cluster would fill the rows.
    tests["turn"] = tests.groupby(["view", "cluster"]).cumcount().where(differing.notna().to_numpy())
    shown = tests.sort_values(["turn", "differing", "spared", "feature"]).drop_duplicates(["view", "feature"])
    parts = {}
    for view, own in shown.head(_ONCOPRINT_GENES).groupby("view"):
        table = measured_tables({view: views[view]}, categories=False)[view]
        calls = dense(table.values[:, table.columns.get_indexer(own["feature"])])
        parts[view] = pd.DataFrame(calls, table.index, own["feature"])
    if not parts:
        return pd.DataFrame(columns=pd.MultiIndex.from_frame(shown[["view", "feature"]]))
    return pd.concat(parts, axis=1, names=["view", "feature"])


def _by_entity(values: pd.DataFrame) -> pd.DataFrame:
    """A row for each feature, with a column for each entity that a figure has room for."""
    shown = values.iloc[draw(len(values), _HEAT_MAP_ENTITIES, np.random.default_rng(0))]
    return shown.T.reset_index(allow_duplicates=True)
