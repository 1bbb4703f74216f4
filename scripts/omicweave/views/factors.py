"""Technical factors: what is known of how each entity was measured, which clusters may merely follow."""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from omicweave.views.align import membership, shared_entities
from omicweave.views.encoding import as_text
from omicweave.views.ids import kept_barcodes, plate_of
from omicweave.views.kinds import View

SMALLEST_BATCH = 3
"""Less its own mean, a smaller batch would lie at the centre, and such batches would make a false cluster."""
BATCH_NAME = re.compile(r"(?i)(batch|plate|lane|run|site|cent(er|re)|chip|slide|plex)[\W_]*(id|no|number)?$")
FEW_VALUES = 10


class Factor(NamedTuple):
    """A `kind` of factor in one `view`; or the kind "batch" and the `variable` that gives it."""

    kind: str
    """One of "depth", "missing", "zeros", "membership", "plate" and "batch"."""
    view: str = ""
    variable: str = ""


Factors: TypeAlias = dict[Factor, pd.Series]
"""The known values by ID: numbers for an amount, and text for levels."""


def varying(factors: Mapping[Factor, pd.Series]) -> Factors:
    """Those that tell some entities apart, without their gaps."""
    return {factor: values.dropna() for factor, values in factors.items() if values.nunique() > 1}


def membership_factors(views: Mapping[str, View]) -> Factors:
    """Who is in each view that lacks someone."""
    if not len(shared_entities(views)[1]):
        return {}
    who = membership(views)
    partial = who.loc[:, ~who.all()]
    return {Factor("membership", name): own.map({0: "absent", 1: "present"}) for name, own in partial.items()}


def plate_factors(name: str, ids: pd.Index, match: str = "exact") -> Factors:
    """The plates in a view's TCGA barcodes, by the IDs that `match` leaves."""
    if "TCGA" not in "".join(ids).upper():
        return {}
    plates = {short: plate_of(full) for short, full in kept_barcodes(ids, match).items()}
    return varying({Factor("plate", name): pd.Series(plates, dtype=object)})


def batch_factors(batches: pd.DataFrame) -> Factors:
    """One for each column."""
    factors = {}
    for name, column in batches.items():
        known = column.dropna()
        values = amounts_of(known) if is_amount(known) else known.astype(object).map(as_text)
        factors[Factor("batch", variable=name)] = values
    return varying(factors)


def is_amount(column: pd.Series) -> bool:
    """Whether a column is a covariate, such as age or a date. Otherwise its values name batches."""
    known = column.dropna()
    sizes = known.astype(object).value_counts()
    seldom_recur = len(sizes) > len(known) / 2
    if not pd.api.types.is_numeric_dtype(known):
        return bool(seldom_recur and amounts_of(known).notna().all())
    if (known % 1).any() or seldom_recur:
        return True
    # Ages in years recur as the numbers of batches do, but thin out at their ends.
    has_tails = len(sizes) > FEW_VALUES and sizes.sort_index().iloc[[0, -1]].mean() < sizes.mean() / 2
    is_thin = len(sizes) > FEW_VALUES and sizes.median() < 2 * SMALLEST_BATCH
    return bool(has_tails or is_thin) and not BATCH_NAME.search(str(column.name))


def amounts_of(column: pd.Series) -> pd.Series:
    """Numbers, or dates as days; anything else is a gap."""
    numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
    if numbers.isna().all():
        dates = pd.to_datetime(column.astype(str), format="ISO8601", errors="coerce", utc=True)
        numbers = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds() / 86_400
    return numbers.where(np.isfinite(numbers))
