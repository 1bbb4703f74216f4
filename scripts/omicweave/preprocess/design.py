"""The batches and covariates of one table's samples, as the columns of a linear model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.ledger import Ledger
from omicweave.views.align import align_annotation
from omicweave.views.encoding import as_text
from omicweave.views.factors import SMALLEST_BATCH, amounts_of, is_amount
from omicweave.views.ids import match_ids
from omicweave.views.kinds import as_view
from omicweave.views.order import natural

AMOUNT, UNSTATED = "(amount)", ""
"""The level of a covariate's one column, and that of the samples whose batch is not given."""


def factor_table(given: object, ids: pd.Index, match: str = "exact", *, of_new: bool = False) -> pd.DataFrame:
    """A Series or DataFrame of factors in the order of `ids`. It may lack every one `of_new` samples."""
    if isinstance(given, pd.Series):
        given = given.to_frame("batch" if given.name is None else given.name)
    if not isinstance(given, pd.DataFrame):
        raise InputError(
            f"The batches are given as a {type(given).__name__}, which has no IDs. Pass a Series or a "
            "DataFrame, such as clinical[['plate']]."
        )
    table = pd.DataFrame(as_view("batch", given.loc[:, ~given.columns.duplicated()]))
    listed = match_ids(table, name="batch", match=match, ledger=Ledger()).index if of_new else ids[:0]
    everyone = ids.append(listed.difference(ids))
    return align_annotation(table, everyone, name="batch", match=match, ledger=Ledger()).iloc[: len(ids)]


@dataclass(frozen=True)
class Design:
    """An indicator for each batch and a standardised column for each covariate, all with a mean of zero."""

    variables: np.ndarray
    levels: np.ndarray
    centres: np.ndarray
    scales: np.ndarray

    @property
    def names(self) -> list[str]:
        """The factors."""
        return list(dict.fromkeys(self.variables.tolist()))

    def is_amount(self, variable: str) -> bool:
        """Whether a factor is a covariate, not a set of batches."""
        return bool(self.levels[self.variables == variable][0] == AMOUNT)

    @property
    def origin(self) -> np.ndarray:
        """The row to which all samples are moved: the plain average of the batches, as in limma."""
        counts = (self.variables[:, None] == self.variables).sum(axis=1)
        return np.where(self.levels == AMOUNT, 0, 1 / counts - self.centres)

    def values(self, factors: pd.DataFrame, variable: str) -> pd.Series:
        """A factor as the design reads it, even if `factors` lacks it: numbers, or the names of batches."""
        column = factors.get(variable, pd.Series(np.nan, factors.index))
        return amounts_of(column) if self.is_amount(variable) else level_names(column)

    def matrix(self, factors: pd.DataFrame, *, with_unstated: bool = True) -> np.ndarray:
        """Samples x columns. A missing amount, or a batch that is not among the levels, counts as average."""
        rows = np.zeros((len(factors), len(self.levels)))
        for variable in self.names:
            own, values = self.variables == variable, self.values(factors, variable).to_numpy()
            if self.is_amount(variable):
                rows[:, own] = np.nan_to_num((values[:, None] - self.centres[own]) / self.scales[own])
            else:
                codes, given = pd.factorize(values)
                hits = (
                    (given[:, None] == self.levels[own]) & (with_unstated | (given != UNSTATED)[:, None])
                )[codes]
                rows[:, own] = hits - self.centres[own] * hits.any(axis=1, keepdims=True)
        return rows


@dataclass(frozen=True)
class Model:
    """A design, and the samples that it was made from."""

    design: Design
    factors: pd.DataFrame
    usable: np.ndarray
    """Which samples are in no small batch. Only they are fitted."""

    @classmethod
    def of(cls, name: str, factors: pd.DataFrame) -> "Model":
        """Read those factors of a view's samples that vary, or refuse them."""
        if len(blank := factors.columns[factors.isna().all()]):
            raise InputError(
                f"No sample of view {name!r} has a value for {some(blank)}, which is to be removed. Fill it "
                "in, or give this view its own `remove`."
            )
        amounts = {key: amounts_of(column) for key, column in factors.items() if is_amount(column)}
        batches = {key: level_names(column) for key, column in factors.items() if key not in amounts}
        usable = _in_large_batches(list(batches.values()), len(factors))
        if usable.mean() < 1 / 2:
            _refuse(name, factors, f"most are in batches of fewer than {SMALLEST_BATCH}")
        columns = []
        for key in factors:
            if key in batches and len(shares := batches[key][usable].value_counts(normalize=True)) > 1:
                columns += [(key, level, shares[level], 1.0) for level in natural(shares.index)]
            elif key in amounts and (known := amounts[key][usable]).nunique() > 1:
                columns.append((key, AMOUNT, known.mean(), known.std()))
        variables, levels, centres, scales = zip(*columns, strict=True) if columns else [()] * 4
        design = Design(np.array(variables, str), np.array(levels, str), np.array(centres), np.array(scales))
        if (rank := basis(design.matrix(factors)[usable]).shape[1]) >= usable.sum() / 2:
            _refuse(name, factors, f"{rank:,} would be used up in estimating the effects")
        return cls(design, factors, usable)

    @cached_property
    def basis(self) -> np.ndarray:
        """Samples x orthonormal columns that span the design; 0 for those that are not fitted."""
        return basis(self.design.matrix(self.factors) * self.usable[:, None])


def basis(rows: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span those of a design, which are collinear if its factors are nested."""
    vectors, sizes, _ = np.linalg.svd(rows, full_matrices=False)
    return vectors[:, sizes > 1e-9 * sizes.max(initial=0)]


def level_names(column: pd.Series) -> pd.Series:
    """Each sample's batch as text."""
    codes, levels = pd.factorize(column.astype(object))
    return pd.Series(
        np.array([*map(as_text, levels), UNSTATED], object)[codes], column.index, name=column.name
    )


def _in_large_batches(batches: list[pd.Series], count: int) -> np.ndarray:
    """Leaving out the samples of one factor's small batches may make another's small."""
    usable, codes = np.ones(count, dtype=bool), [pd.factorize(column)[0] for column in batches]
    while True:
        before = usable.sum()
        for own in codes:
            usable &= np.bincount(own, usable)[own] >= SMALLEST_BATCH
        if usable.sum() == before:
            return usable


def _refuse(name: str, factors: pd.DataFrame, why: str) -> None:
    raise InputError(
        f"{some(factors.columns)} cannot be removed from view {name!r}: of its {len(factors):,} samples, "
        f"{why}. Such batches are confounded with everything, and the biology would go with them. Remove "
        "fewer factors, or a coarser one."
    )
