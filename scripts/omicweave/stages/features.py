"""The stages that say what each cluster is: its features, and the gene sets among them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from omicweave.cluster.ensemble import draw
from omicweave.evaluate.markers import marker_values, rank_markers
from omicweave.io.archive import load_views
from omicweave.preprocess.axes import load_features
from omicweave.stages.clusterings import Tables, for_each, read_fusions

_HEAT_MAP_ENTITIES = 2000


def describe_clusters(settings: Mapping[str, Any], prepared: Path, homes: Mapping[str, Path]) -> Tables:
    """The features behind the clusters, and the lead method's markers entity by entity."""
    fusions = read_fusions(homes)
    views = load_views(prepared / "views.npz") | load_features(prepared / "features.npz")  # genes, not axes
    markers = for_each(fusions, lambda labels: rank_markers(views, labels))
    values = marker_values(views, markers[markers.index == next(iter(fusions))].reset_index(drop=True))
    shown = values.iloc[draw(len(values), _HEAT_MAP_ENTITIES, np.random.default_rng(0))]
    return {"markers": markers, "marker_values": shown.round(3).T.reset_index(allow_duplicates=True)}


def enrich_pathways(
    settings: Mapping[str, Any], gene_sets: Sequence[str], prepared: Path, homes: Mapping[str, Path]
) -> Tables:
    """From the paths and globs of GMT files."""
    raise NotImplementedError
