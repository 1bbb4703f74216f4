"""The entry point of preprocessing."""

from typing import Any

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.ledger import Ledger
from omicweave.preprocess.correction import CALLS, Correction, holds_calls
from omicweave.preprocess.defaults import input_notes
from omicweave.preprocess.design import Model, factor_table
from omicweave.preprocess.measurements import checked_table
from omicweave.preprocess.options import TableOptions
from omicweave.preprocess.recipe import Recipe
from omicweave.preprocess.treatment import Treatment
from omicweave.views.align import align, original_order
from omicweave.views.encoding import is_categorical, numbers_of
from omicweave.views.kinds import ids_of


def prepare(table: Any, *, remove: pd.Series | pd.DataFrame | None = None, **options: Any) -> pd.DataFrame:
    """A DataFrame (samples in rows) or an AnnData, as a study would analyse it.

    The options are a view's keys: `assay`, `missing`, `transform`, `keep_features`, `exclude_features`,
    `min_mean`, `variable_fdr`, `top_features` and `axes`. The rows keep their order and index, less those
    that are dropped. A large sparse matrix comes back as its leading axes.

    `remove` holds batches and covariates by ID, as for `remove_batches`. They are removed after the
    transform, and features are chosen by the variance that is left.

    Raw counts are normalised unless `transform` is given. The result's ``attrs`` name its assay and the
    transform that it had, and hold notes on what was done unasked; nothing in omicweave transforms it again.

    Examples
    --------
    >>> import omicweave as ow, pandas as pd
    >>> counts = pd.DataFrame({"TP53": [0, 3, 15], "ACTB": [9, 9, 9]}, index=[30, 10, 20])
    >>> ow.prepare(counts, transform="log2").to_dict()
    {'TP53': {30: 0.0, 10: 2.0, 20: 4.0}}
    """
    settings = vars(TableOptions.checked("table", options))  # a slip should not wait for the table's checks
    ledger = Ledger()
    aligned, *others = (views := align({"table": table}, ledger=ledger)).values()
    if others:
        raise InputError(f"These cells hold several views ({some(views)}). Prepare each modality on its own.")
    factors = None if remove is None else factor_table(remove, ids_of(aligned))
    _, prepared = Recipe.fit(aligned, name="table", ledger=ledger, remove=factors, **settings)
    prepared.attrs["omicweave_notes"] = input_notes(ledger.to_frame(), 'give transform="none"')
    return original_order({"table": table}, prepared.index).restore(prepared)


def remove_batches(table: pd.DataFrame, factors: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """A table less the effects of batches and covariates, as limma's ``removeBatchEffect`` gives it.

    Parameters
    ----------
    table
        Samples in rows, already transformed. Its gaps and its categorical columns stay as they are.
    factors
        By ID. Text and recurring whole numbers are batches; other numbers, and ages, are covariates. A sample
        with no batch, or in one of fewer than three, is corrected as the batch that it resembles.

    Examples
    --------
    >>> import omicweave as ow, pandas as pd
    >>> protein = pd.DataFrame({"p53": [1.5, 2.5, 3.5, 11.5, 12.5, 13.5]}, index=list("abcdef"))
    >>> plate = pd.Series(list("BBBAAA"), index=list("fedcba"))
    >>> ow.remove_batches(protein, plate)["p53"].round(6).tolist()
    [6.5, 7.5, 8.5, 6.5, 7.5, 8.5]
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table is a {type(table).__name__}. Use omicweave.prepare(table, remove=...).")
    checked = checked_table(table, "table")
    if (kind := Treatment.of(checked, TableOptions()).transform) not in ("none", "presence"):
        raise InputError(
            f"The table holds raw values, and batches are removed after their transform ({kind}). Use "
            "omicweave.prepare(table, remove=...), which does both."
        )
    if np.isinf(values := numbers_of(checked)).any():
        raise InputError("The table has infinite values. Replace them with numbers, or with NaN.")
    if kind == "presence" or holds_calls(values):
        raise InputError(f"Batches cannot be removed from the table: {CALLS}. Use it as it is.")
    given = factor_table(factors, checked.index)
    values = Correction.learn(Model.of("table", given), values).apply("table", values, given, Ledger())
    categorical = is_categorical(checked)
    corrected = pd.DataFrame(values, table.index, table.columns[~categorical], copy=False)
    if categorical.any():
        corrected = pd.concat([corrected, table.loc[:, categorical]], axis=1)[table.columns]
    corrected.attrs = dict(table.attrs)
    return corrected
