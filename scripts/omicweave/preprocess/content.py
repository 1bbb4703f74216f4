"""How much each sample of a table holds, and the least with which it counts as present."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from omicweave.ledger import Ledger
from omicweave.preprocess.blocks import blocks, row_blocks
from omicweave.views.encoding import is_categorical, numbers_of
from omicweave.views.factors import Factor, Factors, varying
from omicweave.views.kinds import Table, subset
from omicweave.views.sparse_table import SparseTable

ABSENT = "counted as absent"
"""The ledger's action for a sample that is nearly empty."""

# A sample is nearly empty below these parts of the median sample's values, or of its counts.
_OF_VALUES, _OF_COUNTS = 1 / 5, 1 / 20
# With this many counts for each feature a library is usable, however much deeper the others are.
_AMPLE_DEPTH = 10
_FEWEST_AMOUNTS = 50
# The totals of proportions differ this much by rounding, which is no depth.
_ROUNDED_TOTALS = 0.01
# Three standard deviations, in median absolute deviations.
_OUTLYING = 3 * 1.4826


class Content(NamedTuple):
    """For each sample, the share of the features that have a value, and the sum and mean of its numbers."""

    share: np.ndarray
    total: np.ndarray
    depth: np.ndarray

    @classmethod
    def of(cls, table: Table, *, zero_is_gap: bool = False) -> "Content":
        """Measure a checked table."""
        if isinstance(table, SparseTable):
            rows = slice(None) if table.rows is None else table.rows
            total = np.concatenate([[], *(block.sum(axis=1) for _, block in row_blocks(table.stored))])[rows]
            share = (
                np.diff(table.stored.indptr)[rows] / table.shape[1] if zero_is_gap else np.ones(len(table))
            )
            return cls(share, total, total / table.shape[1])
        values = numbers_of(table)
        with np.errstate(invalid="ignore"):  # infinite values are refused later, by name
            total, present = values.sum(axis=1, dtype=np.float64), np.full(len(values), values.shape[1])
            if np.isnan(total).any():
                total[:] = 0
                for part in blocks(values.shape[1], len(values)):
                    gaps = np.isnan(values[:, part])
                    total += values[:, part].sum(axis=1, where=~gaps, dtype=np.float64)
                    present -= gaps.sum(axis=1)
        present -= (values == 0).sum(axis=1) if zero_is_gap else 0
        stated = table.loc[:, is_categorical(table)].notna().to_numpy().sum(axis=1)
        depth = total / np.where(present, present, np.nan)
        return cls((present + stated) / max(table.shape[1], 1), total, depth)


class Floor(NamedTuple):
    """The share of values, and the mean count, below which a sample is nearly empty."""

    share: float = 0.0
    depth: float = 0.0

    @classmethod
    def learn(cls, content: Content, *, of_counts: bool) -> "Floor":
        """Judge by the view's own samples, so that data that are sparse throughout lose none."""
        shares, depths = content.share[content.share > 0], content.depth[content.depth > 0]
        share = float(_OF_VALUES * np.median(shares)) if len(shares) else 0.0
        if not of_counts or not len(depths := depths[np.isfinite(depths)]):
            return cls(share)
        typical = np.median(depths)
        outlying = np.exp(-_OUTLYING * np.median(np.abs(np.log(depths / typical))))
        return cls(share, float(min(typical * min(_OF_COUNTS, outlying), _AMPLE_DEPTH)))

    def apply(self, name: str, table: Table, content: Content, ledger: Ledger) -> Table:
        """The table without its nearly empty samples."""
        gapped = (content.share > 0) & (content.share < self.share)
        shallow = (content.depth >= 0) & (content.depth < self.depth) & ~gapped
        for empty, reason in (
            (gapped, "nearly empty: almost all of its values are missing"),
            (shallow & (content.depth > 0), "nearly empty: it has far fewer counts than the other samples"),
            (shallow & (content.depth == 0), "no counts"),
        ):
            ledger.add(name, "entity", table.index[empty], reason, ABSENT)
        return subset(table, table.index[~(gapped | shallow)])


def content_factors(name: str, table: Table, *, of_counts: bool, zero_is_gap: bool = False) -> Factors:
    """The share of missing values, and the depth or the share of zeros, in a table not yet preprocessed."""
    content = Content.of(table, zero_is_gap=zero_is_gap)
    factors = {Factor("missing", name): pd.Series(1 - content.share, table.index)}
    if of_counts:
        if np.ptp(content.total) > _ROUNDED_TOTALS * content.total.max():
            factors[Factor("depth", name)] = pd.Series(content.total, table.index)
    elif (
        isinstance(table, pd.DataFrame)
        and not zero_is_gap
        and _zeros_are_dropouts(values := numbers_of(table))
    ):
        factors[Factor("zeros", name)] = pd.Series((values == 0).mean(axis=1), table.index)
    return varying(factors)


def _zeros_are_dropouts(values: np.ndarray) -> bool:
    """Whether a wide table of amounts, such as CPM, has samples that only lose features to zero.

    A type of cell that lacks some features has others of its own; a shallow sample has none.
    """
    rows = values[:: max(len(values) // 200, 1)]
    if rows.shape[1] < _FEWEST_AMOUNTS or (rows < 0).any() or not (rows % 1 > 0).any():
        return False
    zeros = (rows == 0) - (rows == 0).mean(axis=0)
    shares, varying_features = zeros.mean(axis=1), zeros.any(axis=0).sum()
    by_chance = np.linalg.norm(shares) * np.linalg.norm(zeros, axis=0) / np.sqrt(len(rows))
    return bool((shares @ zeros < -3 * by_chance).sum() < varying_features / 100)


def nearly_empty(ledger: pd.DataFrame) -> dict[str, list[str]]:
    """View -> the samples that a ledger's table counts as absent from it."""
    return {view: ids.tolist() for view, ids in ledger[ledger["action"] == ABSENT].groupby("view")["item"]}
