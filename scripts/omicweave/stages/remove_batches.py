"""The stage that takes batches and covariates out of the tables of one entry under ``views``."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.evaluate.batches import batch_map, batch_shares
from omicweave.io.annotations import IDENTIFIERS, Annotation
from omicweave.io.archive import load_groups, load_views
from omicweave.io.guess.missing_codes import refuse_missing_codes
from omicweave.io.results import write_table
from omicweave.ledger import Ledger
from omicweave.preprocess.design import factor_table
from omicweave.preprocess.recipe import Recipe
from omicweave.stages.preprocess import preprocess_entry, require_table
from omicweave.views.align import all_entities
from omicweave.views.factors import is_amount


def correct_entry(
    settings: Mapping[str, Any], patterns: Iterable[str], preprocessed: Path, folder: Path
) -> None:
    """Fill a folder like the `preprocessed` one, and describe the change.

    `settings` has the entry as ``view``, the columns to ``remove``, and the study's ``clinical``. The files
    are preprocessed anew, since the correction belongs before gaps are filled and features are chosen.
    """
    view = settings["view"]
    if "split_by" in view:
        raise InputError(
            f"View {view['name']!r}: `split_by` makes views of the features, which have no batches. Take "
            "`remove` from this view."
        )
    before = load_views(preprocessed / "values.npz")
    for name in before if "remove" in view else ():
        require_table(name, before[name], view, ["remove"])
    factors = read_factors(settings["clinical"], settings["remove"], all_entities(before), view["match"])
    preprocess_entry(view, patterns, folder, preprocessed / "orientation.tsv", factors)
    after, shares, maps = load_views(folder / "values.npz"), {}, {}
    for name, arrays in load_groups(folder / "recipes.npz").items():
        if correction := Recipe.from_arrays(arrays).correction:
            shares[name] = own = batch_shares(before[name], after[name], correction.design, factors)
            strongest = correction.design.values(factors, own["share_before"].idxmax())
            maps[name] = batch_map(before[name], after[name], strongest)
    if shares:
        write_table(pd.concat(shares, names=["view"]).reset_index(), folder / "details" / "batches.tsv")
        write_table(pd.concat(maps, names=["view"]).reset_index(), folder / "details" / "batch_maps.tsv")


def read_factors(
    clinical: str | Mapping[str, Any],
    names: Sequence[str],
    ids: pd.Index,
    match: str,
    *,
    of_new: bool = False,
) -> pd.DataFrame:
    """The columns of a clinical file that ``remove`` names, for these samples or these new ones."""
    read = Annotation.read("clinical", clinical, ledger := Ledger())
    if absent := [name for name in names if name not in read.table]:
        notes = ledger.to_frame()
        fault = f"but {read.file} has no such column with values"
        if unique := set(absent) & set(notes.loc[notes["reason"] == IDENTIFIERS, "item"]):
            absent = sorted(unique)
            fault = f"which differs for each sample of {read.file}, and so is confounded with everything"
        raise InputError(f"remove names {some(absent)}, {fault}. Use any of {some(read.table.columns, 20)}.")
    for name in names:
        if is_amount(read.table[name]):
            refuse_missing_codes(read.table[name], f"remove names {name!r}, which", "clinical")
    if of_new:
        return factor_table(read.table[list(names)], ids, match, of_new=True)
    return read.aligned(ids, match).table[list(dict.fromkeys(names))].reindex(ids)
