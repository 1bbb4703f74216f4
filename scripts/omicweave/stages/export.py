"""The stage that hands a study back to muon and scanpy, and the same for a fusion made in Python."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.archive import load_views
from omicweave.io.h5mu import as_mudata, write_mudata
from omicweave.io.results import read_table
from omicweave.preprocess.axes import load_features
from omicweave.stages.annotations import load_end_points
from omicweave.views.kinds import by_id

if TYPE_CHECKING:
    from mudata import MuData

    from omicweave.fusion.result import Fusion


def export_study(prepared: Path, homes: Mapping[str, Path], path: Path) -> None:
    """Write the views and annotations in `prepared`, and each method's clusters, as one MuData file."""
    clusters, embeddings = [], {}
    for method, home in homes.items():
        labels, solutions, embeddings[method] = (
            read_table(home / f"{name}.tsv", index="id") for name in ("labels", "solutions", "embedding")
        )
        clusters.append(_cluster_columns(method, labels, solutions))
    views, features = load_views(prepared / "views.npz"), load_features(prepared / "features.npz")
    write_mudata(as_mudata(views, [*clusters, *_annotations(prepared)], embeddings, features), path)


def to_mudata(fusion: "Fusion", *annotations: pd.DataFrame | pd.Series) -> "MuData":
    """A fusion as a MuData, laid out like a study's ``study.h5mu``.

    Parameters
    ----------
    fusion
        Its tables, as they were fused, become the modalities.
    annotations
        Further columns for ``obs``, such as clinical variables, with IDs as their index.

    Examples
    --------
    >>> import omicweave as ow, pandas as pd
    >>> mrna = pd.DataFrame({"TP53": [1, 2, 3, 11, 12, 13]}, list("abcdef"))
    >>> fusion = ow.fuse({"mrna": mrna}, "snf", clusters=2)
    >>> mdata = ow.to_mudata(fusion, pd.Series({"f": 71, "a": 58}, name="age"))
    >>> mdata["mrna"].obs.loc["f"].to_dict(), "X_snf" in mdata.obsm
    ({'snf': '2', 'snf_2': '2', 'age': 71.0}, True)
    """
    if not hasattr(fusion, "require_origin"):
        raise InputError("Pass what ow.fuse returned. A study has its own study.h5mu, for mudata.read.")
    labels = fusion.labels.to_frame()
    if fusion.confidence is not None:
        labels["confidence"] = fusion.confidence
    clusters = by_id(_cluster_columns(fusion.method, labels, fusion.solutions), "The fusion")
    tables = [by_id(table, "An annotation", clusters.index) for table in annotations]
    embeddings = {fusion.method: by_id(fusion.embedding, "The fusion")}
    views = deepcopy(fusion.require_origin().views)  # scanpy works in place
    return as_mudata(views, [clusters, *tables], embeddings, {})


def _cluster_columns(method: str, labels: pd.DataFrame, solutions: pd.DataFrame) -> pd.DataFrame:
    """``METHOD``, ``METHOD_3`` and so on as text, then ``METHOD_confidence`` and the like."""
    clusters = pd.concat([labels["cluster"].rename(method), solutions.add_prefix(f"{method}_")], axis=1)
    return clusters.astype(str).join(labels.drop(columns="cluster").astype(float).add_prefix(f"{method}_"))


def _annotations(prepared: Path) -> Iterator[pd.DataFrame]:
    for name, _, table in load_end_points(prepared):
        yield table.add_prefix(f"{name}_")
    if (path := prepared / "labels.tsv").exists():
        yield read_table(path, index="id", text=True)
    if (path := prepared / "clinical.npz").exists():
        yield load_views(path)["clinical"]
