"""Alignment of views and annotations by ID."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.ledger import COUNTED, Ledger
from omicweave.views.cells import named_views
from omicweave.views.checks import MIN_ENTITIES, check_view, note_oddities, tidy_table
from omicweave.views.ids import is_barcode, loose, loose_keys, match_ids, near_matches, shortened
from omicweave.views.kinds import Table, View, as_view, ids_of, renamed, subset
from omicweave.views.order import natural, union_of
from omicweave.views.sparse_table import SparseTable
from omicweave.views.tree import Tree

# Two lists of IDs belong to one study if they share this much of the shorter list.
MIN_OVERLAP = 0.2
_FEW_STRAYS = 20

ByEntity = TypeVar("ByEntity", pd.Series, pd.DataFrame)


class OriginalOrder(NamedTuple):
    """What undoes alignment: the rows of a result in the caller's order, and the caller's index for them."""

    rows: np.ndarray
    labels: pd.Index

    def restore(self, result: ByEntity) -> ByEntity:
        """The result as the caller would index it."""
        return result.iloc[self.rows].set_axis(self.labels)

    def among(self, ids: pd.Index, part: pd.Index) -> "OriginalOrder":
        """The same for a result that has only a `part` of the `ids`."""
        rows = part.get_indexer(ids[self.rows])
        return OriginalOrder(rows[rows >= 0], self.labels[rows >= 0])


def align(views: Mapping[str, object], *, match: str = "exact", ledger: Ledger) -> dict[str, View]:
    """Check the views and put them, and the entities of each, in natural order. Each keeps its own entities.

    Parameters
    ----------
    views
        Anything that `as_view` takes, by name. A MuData may stand for all or some of them.
    match
        ``"exact"``, or ``"sample"`` or ``"patient"`` to match TCGA barcodes of different lengths.
    """
    given = named_views(views, ledger)
    # A file of gene trees often has a few with too few taxa to tell anything.
    tiny = {name for name, view in given.items() if isinstance(view, Tree) and len(view.ids) < MIN_ENTITIES}
    tiny = tiny if len(tiny) < len(given) else set()
    for name in tiny:
        ledger.add(name, "view", [name], f"a tree of fewer than {MIN_ENTITIES} leaves")
    checked = {name: _checked(name, given[name], match, ledger) for name in natural(given.keys() - tiny)}
    everyone, places = _places(checked)
    if any(len(own) < len(everyone) for own in places.values()):
        _refuse_near_matches({f"view {name!r}": ids_of(view) for name, view in checked.items()})
        _refuse_poor_overlap(checked, everyone, places, match)
    aligned = {name: _sorted(checked[name], own, everyone) for name, own in places.items()}
    large = {name: checked[name] for name, view in aligned.items() if isinstance(view, SparseTable)}
    note_oddities(aligned | large, ledger)  # looking into a sorted sparse table would copy it
    return aligned


def _sorted(view: View, places: np.ndarray, everyone: pd.Index) -> View:
    ids = everyone if len(places) == len(everyone) else everyone[np.sort(places)]
    # Thousands of gene trees would each look their taxa up once more.
    return view.of_leaves(np.argsort(places), ids) if isinstance(view, Tree) else subset(view, ids)


def membership(views: Mapping[str, View]) -> pd.DataFrame:
    """Who is in which view: a row for each entity and a column of 0 and 1 for each view."""
    everyone, places = _places(views)
    present = np.zeros((len(views), len(everyone)), dtype=np.int8)
    for row, own in zip(present, places.values(), strict=True):
        row[own] = 1
    return pd.DataFrame(present.T, index=everyone, columns=list(views))


def all_entities(views: Mapping[str, View]) -> pd.Index:
    """The entities that are in any of the aligned views, in natural order."""
    first, *others = id_lists = list(map(ids_of, views.values()))
    return first if all(ids.equals(first) for ids in others) else union_of(id_lists)


def shared_entities(views: Mapping[str, View]) -> tuple[pd.Index, pd.Index]:
    """The entities that are in every one of the aligned views, and the others, both in natural order."""
    first, *others = map(ids_of, views.values())
    if all(ids.equals(first) for ids in others):
        return first, first[:0]
    complete = membership(views).all(axis=1)
    return complete.index[complete], complete.index[~complete]


def original_order(views: Mapping[str, Any], ids: pd.Index) -> OriginalOrder:
    """`ids` in the order in which the caller's views first name them, with the views' own index values."""
    first, *others = indexes = list(map(_original_index, named_views(views).values()))
    given = first.append([index[~index.isin(first)] for index in others if not index.isin(first).all()])
    rows = ids.get_indexer([str(value) for value in given])
    kept = (rows >= 0) & ~pd.Index(rows).duplicated()
    labels, typed = given[kept], [index for index in indexes if index.inferred_type != "string"]
    # A tree or a matrix holds its IDs as text, so it sets the order but not the type.
    if typed and first.inferred_type == "string":
        values = {str(value): value for index in typed for value in index}
        labels = pd.Index([values.get(str(value), value) for value in labels], tupleize_cols=False)
    return OriginalOrder(rows[kept], labels)


def align_annotation(
    frame: pd.DataFrame,
    ids: pd.Index,
    *,
    name: str,
    match: str = "exact",
    patients: Iterable[str] = (),
    ledger: Ledger,
) -> pd.DataFrame:
    """Labels, clinical data or survival in the order of `ids`, with gaps where an entity has no row.

    When barcodes are matched by sample, a patient's row applies to each of the patient's samples.
    Rows that concern neither `ids` nor their `patients` are counted, and what the ledger said of them goes.
    """
    ids = pd.Index(ids, dtype=object, name="id")
    given = pd.DataFrame(renamed(frame, frame.index))
    frame = match_ids(given, name=name, match=match, ledger=ledger)
    keys = ids
    if match == "sample":
        keys = pd.Index([id_ if id_ in frame.index else shortened(id_, "patient") for id_ in ids])
    found = keys.isin(frame.index)
    if not found.all():
        _refuse_near_matches({"the views": ids, f"the {name}": frame.index})
    if found.sum() < max(MIN_OVERLAP * min(len(ids), len(frame)), 1):
        raise _poor_overlap(f"The {name} table", frame, "the views", ids, match)
    _note_strays(given.index, {*ids, *keys, *patients}, ids[~found], name, match, ledger)
    ledger.add(name, "entity", ids[~found], f"it has no row in the {name} table", action="not scored")
    return frame.reindex(keys).set_axis(ids)


def _note_strays(
    rows: pd.Index, ours: set[str], unmatched: pd.Index, name: str, match: str, ledger: Ledger
) -> None:
    """Count the rows of other cohorts, and list only those that may have been meant for `unmatched` IDs."""
    wanted = loose_keys(unmatched)

    def is_stray(id_: str) -> bool:
        return id_ not in ours and shortened(id_, match) not in ours

    def is_near(id_: str) -> bool:
        return bool(wanted) and loose(shortened(id_, "patient")) in wanted

    noted = ledger.forget(name, "entity", lambda id_: is_stray(id_) and not is_near(id_))
    strays = noted.union(filter(is_stray, rows))
    near = strays if wanted and len(strays) <= _FEW_STRAYS else set(filter(is_near, strays))
    ledger.add(name, "row", near, "no view has exactly this ID", action="not used")
    if others := len(strays - near):
        ledger.add(name, "rows", [others], "they belong to no view", action=COUNTED)


def _checked(name: str, given: object, match: str, ledger: Ledger) -> View:
    view = as_view(name, given, keep_sparse=True)
    if isinstance(view, Table):
        view = tidy_table(name, view, ledger)
    view = match_ids(view, name=name, match=match, ledger=ledger)
    check_view(name, view)
    return view


def _original_index(view: Any) -> pd.Index:
    if isinstance(view, pd.DataFrame):
        return view.index
    if hasattr(view, "obs_names"):
        return view.obs_names
    return view.ids if hasattr(view, "ids") else pd.Index(list(view.nodes), tupleize_cols=False)


def _places(views: Mapping[str, View]) -> tuple[pd.Index, dict[str, np.ndarray]]:
    """All entities in natural order, and where each view's own stand among them."""
    everyone = union_of(map(ids_of, views.values()))
    return everyone, {name: everyone.get_indexer(ids_of(view)) for name, view in views.items()}


def _refuse_near_matches(id_lists: Mapping[str, pd.Index]) -> None:
    pairs = near_matches(list(id_lists.values()))
    if not pairs:
        return

    def placed(id_: str) -> str:
        return f"{id_!r} in {next(holder for holder, ids in id_lists.items() if id_ in ids)}"

    examples = "; ".join(f"{placed(first)} and {placed(second)}" for first, second in pairs[:3])
    advice = " For TCGA barcodes, match: sample does that." if is_barcode(pairs[0][0]) else ""
    raise InputError(
        f"Some IDs ({len(pairs):,}) nearly match, differing only in punctuation, case, leading zeros or R's "
        f"X prefix: {examples}. Spell each ID the same way everywhere.{advice}"
    )


def _refuse_poor_overlap(
    views: Mapping[str, View], everyone: pd.Index, places: Mapping[str, np.ndarray], match: str
) -> None:
    """Grow the study from its largest view, and stop at a view that never joins."""
    joined = [max(places, key=lambda name: len(places[name]))]
    waiting = [name for name in places if name not in joined]
    covered = np.zeros(len(everyone), dtype=bool)
    covered[places[joined[0]]] = True
    while waiting:
        apart = []
        for name in waiting:
            if covered[places[name]].sum() >= max(MIN_OVERLAP * len(places[name]), 2):
                covered[places[name]] = True
                joined.append(name)
            else:
                apart.append(name)
        if len(apart) == len(waiting):
            others = f"{'view' if len(joined) == 1 else 'views'} {some(joined, 3)}"
            hints = [views[name] for name in joined[:1]]
            raise _poor_overlap(
                f"View {apart[0]!r}", views[apart[0]], others, everyone[covered], match, *hints
            )
        waiting = apart


def _poor_overlap(
    subject: str, view: View, others: str, other_ids: pd.Index, match: str, other: View | None = None
) -> InputError:
    ids = ids_of(view)
    keys, other_keys = loose_keys(ids), loose_keys(other_ids)
    shared = ids.isin(other_ids)
    if match != "patient" and len(keys & other_keys) > shared.sum():
        level = "patient" if match == "sample" else "sample or match: patient"
        remedy = f"These are TCGA barcodes of different lengths: set match: {level}."
    elif any(
        isinstance(table, Table) and len(loose_keys(table.columns) & wanted) > shared.sum()
        for table, wanted in ((view, other_keys), (other, keys))
    ):
        remedy = "The columns of one table match the other IDs: transpose it, or set entities: columns."
    else:
        remedy = "Use the same IDs everywhere, with a table's IDs in its first column or its index."
    return InputError(
        f"{subject} shares only {shared.sum():,} of its {len(ids):,} IDs with {others}. It has "
        f"{some(ids[~shared], 3)}, against {some(other_ids[~other_ids.isin(ids)], 3)}. {remedy}"
    )
