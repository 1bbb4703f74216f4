"""Views, and what is known of their entities, as a MuData that muon and scanpy open."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from scipy import sparse

from omicweave.io.atomic import atomic
from omicweave.io.trees.newick import to_newick
from omicweave.views.encoding import as_text, is_categorical
from omicweave.views.kinds import View, ids_of, kind_of
from omicweave.views.matrices import PairMatrix
from omicweave.views.network import Network
from omicweave.views.order import natural
from omicweave.views.sparse_table import SparseTable
from omicweave.views.tree import Tree

if TYPE_CHECKING:
    from anndata import AnnData
    from mudata import MuData

_MOST_MODALITIES = 24  # MuData's time and size grow with the square of their number
_MANY = "tables"  # the one modality that more tables share
_MOST_PAIRS = 20_000_000  # values in all of ``obsp``


def as_mudata(
    views: Mapping[str, View],
    annotations: Iterable[pd.DataFrame],
    embeddings: Mapping[str, pd.DataFrame],
    features: Mapping[str, SparseTable],
) -> "MuData":
    """Make each table a modality, and give the whole and each of them the annotations and coordinates.

    `features` are the values behind the tables that hold principal axes. `embeddings` are by method.
    """
    from mudata import MuData

    keys = dict(zip(views, _keys(views), strict=True))
    tables = {
        keys[name]: (view, features.get(name))
        for name, view in views.items()
        if isinstance(view, pd.DataFrame)
    }
    ids = pd.Index(natural({entity for view in views.values() for entity in ids_of(view)}), dtype=object)
    if len(tables) > _MOST_MODALITIES:
        side_by_side = {key: view.add_prefix(f"{key}:") for key, (view, _) in tables.items()}
        tables = {_MANY: (pd.concat(side_by_side.values(), axis=1), None)}
    # MuData knows only the entities of its modalities, and trees and networks may hold others, or all.
    if len({entity for table, _ in tables.values() for entity in table.index}) < len(ids):
        tables[_keys([*keys.values(), "embedding"])[-1]] = next(iter(embeddings.values())).reindex(ids), None
    obs = _joined(annotations, ids)
    with _quietly():
        modalities = {key: _modality(*own) for key, own in tables.items()}
        whole = MuData(modalities)
        for data in (whole, *modalities.values()):
            data.obs = obs.reindex(data.obs_names)
            for method, points in embeddings.items():
                data.obsm[f"X_{method}"] = points.reindex(data.obs_names).to_numpy(dtype=float)
    whole.uns["views"] = _add_other_views(whole, views, keys)
    return whole


def write_mudata(whole: "MuData", path: Path) -> None:
    """Write an .h5mu file."""
    with _quietly(), atomic(path) as draft:
        whole.write(draft)


@contextmanager
def _quietly() -> Iterator[None]:
    """Keep MuData from copying each modality's columns, and from warning that views share features."""
    import mudata

    with mudata.set_options(pull_on_update=False), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(var_names|Variable names).*")
        yield


def _keys(names: Iterable[object]) -> list[str]:
    """Distinct names that HDF5 can hold, for which a slash would open a group. Those that it can, stay."""
    texts, keys = list(map(str, names)), dict[str, None]()
    taken = set(texts)
    for name in texts:
        key = stem = re.sub(r"[/\0]|^\.?$|^(?=_index$)", "_", name)
        number = 1
        while key in keys or (key != name and key in taken):
            key = f"{stem} ({(number := number + 1)})"
        keys[key] = None
    return list(keys)


def _joined(annotations: Iterable[pd.DataFrame], ids: pd.Index) -> pd.DataFrame:
    """All columns side by side, with text as categories. One that two tables share is there once."""
    columns: list[pd.Series] = []
    for table in annotations:
        for name, given in table.reindex(ids).items():
            column = given if given.dtype.kind in "fiu" else _categories(given)
            if not any(earlier.name == name and earlier.equals(column) for earlier in columns):
                columns.append(column)
    return pd.concat(columns, axis=1, keys=_keys(column.name for column in columns))


def _categories(column: pd.Series) -> pd.Series:
    texts = column.astype(object).map(as_text, na_action="ignore")
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
    levels = list(map(as_text, column.cat.categories)) if is_ordered else natural(texts.dropna().unique())
    return texts.astype(pd.CategoricalDtype(pd.Index(levels, dtype=object), is_ordered))


def _modality(table: pd.DataFrame, features: SparseTable | None) -> "AnnData":
    from anndata import AnnData

    shown: pd.DataFrame | SparseTable = table
    axes = {}
    if features is not None:
        shown = features if features.index.equals(table.index) else features.subset(table.index)
        axes = {"X_pca": table.to_numpy()}
    values: Any
    if isinstance(shown, SparseTable):  # as a matrix, which more of scanpy takes than an array
        values, names = sparse.csr_matrix(shown.values), shown.columns
    elif (categorical := is_categorical(shown)).any():
        indicators = (_indicators(column) for _, column in shown.loc[:, categorical].items())
        numbers = pd.concat([shown.loc[:, ~categorical], *indicators], axis=1)
        values, names = numbers.to_numpy(dtype=float), numbers.columns
    else:
        values, names = shown.to_numpy(), shown.columns
    obs, var = (pd.DataFrame(index=index.rename(None)) for index in (table.index, names))
    return AnnData(values, obs, var, obsm=axes)


def _indicators(column: pd.Series) -> pd.DataFrame:
    """A column of categories as one of 0 and 1 for each, named ``COLUMN=CATEGORY``."""
    return pd.get_dummies(column, column.name, prefix_sep="=", dtype=float).where(column.notna(), axis=0)


def _add_other_views(whole: "MuData", views: Mapping[str, View], keys: Mapping[str, str]) -> pd.DataFrame:
    """Store the trees, networks and matrices, and return a table that says where each view is."""
    places, trees, room, size = [], {}, _MOST_PAIRS, whole.n_obs
    for name, view in views.items():
        key, rows = keys[name], whole.obs_names.get_indexer(ids_of(view))
        place = "mod" if isinstance(view, pd.DataFrame) else "left out for its size"
        if isinstance(view, Tree):
            trees[key], place = to_newick(view), "uns['trees']"
        elif isinstance(view, Network) and (room := room - view.values.nnz - size) >= 0:
            edges = view.values[: len(rows), : len(rows)].tocoo()
            whole.obsp[key] = sparse.csr_matrix(
                (edges.data, (rows[edges.row], rows[edges.col])), (size, size)
            )
            place = "obsp"
        elif isinstance(view, PairMatrix) and (room := room - size**2) >= 0:
            whole.obsp[key] = (
                view.to_frame().reindex(index=whole.obs_names, columns=whole.obs_names).to_numpy()
            )
            place = "obsp"
        places.append((name, kind_of(view), view.weights if isinstance(view, Network) else "", place))
    if trees:
        whole.uns["trees"] = trees
    return pd.DataFrame(places, list(keys.values()), ["view", "kind", "weights", "place"])
