"""Checks of a view's values, made before any long job starts."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NoReturn

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.ledger import Ledger
from omicweave.views.encoding import is_categorical, numbers_of
from omicweave.views.kinds import Table, View, ids_of, kind_of
from omicweave.views.network import Network
from omicweave.views.sparse_table import SparseTable
from omicweave.views.tree import Tree

MIN_ENTITIES = 3

# More distinct numbers than this are measurements, not codes such as grades or chromosomes.
MOST_CODES = 25
# Among fewer entities than this, a real category may well differ for each.
_FEWEST_NAMES = 6


def check_view(name: str, view: View) -> None:
    """Refuse a view that is too small, holds a value that is not usable, or tells no entities apart."""
    size = len(ids_of(view))
    if size < MIN_ENTITIES:
        raise InputError(
            f"View {name!r} has {size} IDs ({some(ids_of(view)) or 'none'}), and at least "
            f"{MIN_ENTITIES} are needed. If it is a table, it may need transposing."
        )
    if isinstance(view, pd.DataFrame):
        varies = _check_table(name, view)
    elif isinstance(view, SparseTable):
        varies = _check_sparse(name, view)
    elif isinstance(view, Tree):
        varies = bool(view.lengths.any())
    else:
        varies = isinstance(view, Network) or bool(np.ptp(view.values) > 0)
    if not varies:
        raise InputError(
            f"View {name!r} is constant: this {kind_of(view)} does not tell any two samples apart. "
            "Check its values, or leave it out."
        )


def _check_table(name: str, table: pd.DataFrame) -> bool:
    """Refuse faulty values, and say whether any column varies."""
    categorical, values = is_categorical(table), numbers_of(table)
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if (infinite := np.isinf(lowest) | np.isinf(highest)).any():
        column = infinite.argmax()
        entity = table.index[np.isinf(values[:, column]).argmax()]
        _refuse_infinite(name, entity, table.columns[~categorical][column])
    categories = [table.iloc[:, place] for place in np.flatnonzero(categorical)]
    for category in categories:
        _check_category(name, category)
    return bool((lowest < highest).any()) or any(category.nunique() > 1 for category in categories)


def _check_sparse(name: str, table: SparseTable) -> bool:
    values = table.values
    if (infinite := np.flatnonzero(np.isinf(values.data))).size:
        row = np.searchsorted(values.indptr, infinite[0], side="right") - 1
        _refuse_infinite(name, table.index[row], table.columns[values.indices[infinite[0]]])
    lengths = np.diff(values.indptr)
    if (lengths != lengths[0]).any():
        return True
    rows = (part.reshape(len(table), lengths[0]) for part in (values.indices, values.data))
    return any((own != own[0]).any() for own in rows)


def _refuse_infinite(name: str, entity: str, feature: str) -> NoReturn:
    raise InputError(
        f"View {name!r} has an infinite value for sample {entity!r} in feature {feature!r}. "
        "The logarithm of zero is a common cause: add 1 before taking it, or mark the value as missing."
    )


def _check_category(name: str, column: pd.Series) -> None:
    levels = pd.Series(column.dropna().unique(), dtype=object)
    words = levels[pd.to_numeric(levels, errors="coerce").isna()]
    numbers = len(levels) - len(words)
    if 0 < len(words) < numbers and (numbers > MOST_CODES or numbers > len(column) / 2):
        entity = column.index[column == words.iloc[0]][0]
        raise InputError(
            f"View {name!r} has the word {words.iloc[0]!r} for sample {entity!r} in feature {column.name!r}, "
            "which otherwise holds numbers. Convert the column with pandas.to_numeric(errors='coerce')."
        )
    if is_name_column(column):
        raise InputError(
            f"In view {name!r}, the column {column.name!r} has a different text for each sample. If these "
            "are IDs, make them the index; if they are numbers, convert them; otherwise remove the column."
        )


def is_name_column(column: pd.Series) -> bool:
    """Whether a column of text differs for each entity, and so groups none."""
    return len(column) >= _FEWEST_NAMES and column.nunique() == len(column)


def distinct_features(name: str, features: Iterable[str], ledger: Ledger) -> pd.Index:
    """Feature names with repeats numbered, since features are found by name: ``A``, ``A (2)``."""
    index = pd.Index(features, dtype=object)
    if index.is_unique:
        return index
    names, taken, seen = index.tolist(), set(index), Counter[str]()
    for place in np.flatnonzero(index.duplicated()):
        while names[place] in taken:
            seen[index[place]] += 1
            names[place] = f"{index[place]} ({seen[index[place]] + 1})"
        taken.add(names[place])
        ledger.add(name, "feature", [names[place]], "its name is repeated", action="renamed")
    return pd.Index(names, dtype=object)


def tidy_table(name: str, table: Table, ledger: Ledger) -> Table:
    """The table with distinct feature names, and without entities that have no value at all."""
    if isinstance(table, SparseTable):
        return replace(table, columns=distinct_features(name, table.columns, ledger))
    if not table.columns.is_unique:
        table = table.copy(deep=False)
        table.columns = distinct_features(name, table.columns, ledger)
    if table.shape[1] == 0:
        raise InputError(f"View {name!r} has no features. Give it at least one column of values.")
    suspects = table[table.iloc[:, 0].isna().to_numpy()]
    empty = suspects.index[suspects.isna().to_numpy().all(axis=1)]
    ledger.add(name, "entity", empty, "it has no values in this view")
    return table.drop(index=empty) if len(empty) else table


def note_oddities(views: Mapping[str, View], ledger: Ledger) -> None:
    """Record views that are valid but seldom meant: copies, and square matrices given as tables."""
    seen: dict[bytes, list[str]] = {}
    for name, view in views.items():
        values = _values(view)
        if (
            isinstance(view, pd.DataFrame)
            and len(view) == view.shape[1]
            and view.index.isin(view.columns).all()
        ):
            reason = "its rows and columns have the same IDs; distances or a kernel must be declared as such"
            ledger.add(name, "view", [name], reason, action="read as a table")
        candidates = seen.setdefault(values.flat[:: max(values.size // 64, 1)].tobytes(), [])
        if original := next((other for other in candidates if _same(views[other], view)), None):
            ledger.add(name, "view", [name], f"identical to {original}, so it counts twice", action="kept")
        elif len(candidates) < 8:  # bounds the work when many views look alike
            candidates.append(name)


def _values(view: View) -> np.ndarray:
    if isinstance(view, pd.DataFrame):
        return view.select_dtypes("number").to_numpy() if is_categorical(view).any() else view.to_numpy()
    if isinstance(view, Tree):
        return np.concatenate([view.parents, view.lengths])
    if isinstance(view, Network):
        edges = view.values
        return np.concatenate([[view.weights == "strength"], edges.indptr, edges.indices, edges.data])
    return view.values.data if isinstance(view, SparseTable) else view.values


def _same(first: View, second: View) -> bool:
    if type(first) is not type(second) or not ids_of(first).equals(ids_of(second)):
        return False
    if isinstance(first, pd.DataFrame) and is_categorical(first).any():
        return bool(first.equals(second))
    if isinstance(first, SparseTable) and isinstance(second, SparseTable):
        return first.shape == second.shape and not (first.values != second.values).nnz
    return np.array_equal(_values(first), _values(second), equal_nan=True)


def cluster_counts(clusters: int | Iterable[int] | None, entities: int) -> list[int] | None:
    """The numbers of clusters that are asked for, in rising order, if this many entities can form them."""
    if clusters is None:
        return None
    counts = sorted(set(map(int, clusters if isinstance(clusters, Iterable) else [clusters])))
    # To weigh a number against others takes one entity to spare.
    if counts[-1] > (most := entities - (len(counts) > 1)):
        raise InputError(
            f"{entities:,} samples cannot form {counts[-1]:,} clusters. Set clusters between 2 and "
            f"{most:,}, or leave it out to have it chosen from the data."
        )
    return counts
