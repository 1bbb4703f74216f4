"""What counts as a view, and the operations that every kind has."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from omicweave.errors import InputError, located, some
from omicweave.views.cells import is_anndata, table_of_cells
from omicweave.views.matrices import Distances, Kernel
from omicweave.views.network import Network
from omicweave.views.order import as_ids, positions
from omicweave.views.sparse_table import SparseTable
from omicweave.views.tree import Tree

Table: TypeAlias = pd.DataFrame | SparseTable
View: TypeAlias = Table | Tree | Network | Distances | Kernel

KINDS: dict[str, type] = {
    "table": pd.DataFrame,
    "tree": Tree,
    "network": Network,
    "distance": Distances,
    "kernel": Kernel,
}


TRANSFORM = "omicweave_transform"
"""The key, in the ``attrs`` of a table that has been preprocessed, of the transform that it had."""


def stated_transform(given: object) -> str | None:
    """The transform of a table that has been preprocessed, which may be "none"; None for anything else."""
    return given.attrs.get(TRANSFORM) if isinstance(given, Table) else None


def kind_of(view: View) -> str:
    """The kind's name, as a config spells it."""
    return next((kind for kind, holder in KINDS.items() if isinstance(view, holder)), "table")


def ids_of(view: View) -> pd.Index:
    """The entities of a view."""
    return view.index if isinstance(view, pd.DataFrame) else view.ids


def describe(views: Mapping[str, View]) -> pd.DataFrame:
    """Each view's kind and size, and whether it is an ultrametric tree."""
    rows = [
        (
            kind_of(view),
            len(ids_of(view)),
            view.shape[1] if isinstance(view, Table) else 0,
            isinstance(view, Tree) and view.is_ultrametric,
        )
        for view in views.values()
    ]
    return pd.DataFrame(rows, pd.Index(views, name="view"), ["kind", "entities", "features", "ultrametric"])


def subset(view: View, ids: Iterable[str]) -> View:
    """The view of these entities, in this order."""
    ids = ids if isinstance(ids, pd.Index) else pd.Index(ids)
    if ids_of(view).equals(ids):
        return view
    return view.take(positions(view.index, ids)) if isinstance(view, pd.DataFrame) else view.subset(ids)


def renamed(view: View, ids: Iterable[object]) -> View:
    """The same view with new IDs, given in the order of the old."""
    if not isinstance(view, pd.DataFrame):
        return view.renamed(ids)
    table = view.copy(deep=False)
    table.index = as_ids(ids, "The table")
    return table


def as_view(name: str, given: object, *, keep_sparse: bool = False) -> View:
    """A view from what a Python user holds: a DataFrame, AnnData or NetworkX graph, or a view.

    A table is a DataFrame, unless it is large and sparse and the caller can `keep_sparse`.
    """
    with located(f"View {name!r}"):
        if is_anndata(given):
            given = table_of_cells(name, given)
        if isinstance(given, SparseTable):
            return given if keep_sparse else given.to_frame()
        if isinstance(given, pd.DataFrame):
            return _as_table(given)
        if isinstance(given, Tree | Network | Distances | Kernel):
            return given
        if hasattr(given, "nodes") and hasattr(given, "edges"):
            return Network.from_networkx(given)
        if hasattr(given, "obs_names"):
            raise InputError("A MuData holds several tables. Pass one of them, such as mdata['rna'].")
    raise InputError(
        f"View {name!r} is a {type(given).__name__}, which has no IDs to match samples by. Pass a DataFrame "
        "with samples in rows, an AnnData, a NetworkX graph, or a Tree, Network, Distances or Kernel."
    )


def by_id(given: object, holder: str, among: pd.Index | None = None) -> pd.DataFrame:
    """A Python user's table or column with its IDs as text, of which some must be `among` these."""
    if not isinstance(given, pd.DataFrame | pd.Series):
        raise InputError(
            f"{holder} is a {type(given).__name__}, which has no IDs to match by. Pass a DataFrame or a "
            "Series with IDs as its index."
        )
    table = pd.DataFrame(given).set_axis(as_ids(given.index, holder))
    if table.isna().all(axis=None):
        raise InputError(f"{holder} holds no values. Check how it was read.")
    if among is not None and not table.index.isin(among).any():
        raise InputError(
            f"{holder} has IDs such as {some(table.index, 3)}, and the clusters {some(among, 3)}. Make "
            "the same IDs its index."
        )
    return table


def _as_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with text for IDs and feature names, and every column either float or categorical."""
    table = frame.copy(deep=False)
    table.index = as_ids(frame.index, "The table")
    table.columns = pd.Index([str(column) for column in frame.columns], dtype=object)
    dtypes = set(table.dtypes)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in dtypes):
        return table if dtypes <= {np.dtype("float32"), np.dtype("float64")} else table.astype(np.float64)
    table = pd.concat([_as_column(column) for _, column in table.items()], axis=1)
    table.attrs = frame.attrs
    return table


def _as_column(column: pd.Series) -> pd.Series:
    column = column.infer_objects()
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(np.float64)
    return column.astype(object).map(str, na_action="ignore").astype("category")
