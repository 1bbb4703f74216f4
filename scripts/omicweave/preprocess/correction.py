"""The effects of batches and covariates on a table, fitted as limma's removeBatchEffect does, and frozen."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from omicweave.cluster.ensemble import draw
from omicweave.ledger import Ledger
from omicweave.preprocess.blocks import Matrix, blocks
from omicweave.preprocess.design import UNSTATED, Design, Model
from omicweave.views.factors import SMALLEST_BATCH
from omicweave.views.sparse_table import Removed

ESTIMATED = "corrected by estimate"
"""The ledger's action for a sample whose correction does not follow from a fitted batch of its own."""
LEFT_ALONE = "not corrected"
"""The ledger's action for a factor that was not removed from a view."""
CALLS = "it holds calls, such as mutations, which regression would spoil"
FEWEST_NEW = 10
"""A new batch of this many samples is taken to have the fitted mix of subtypes, and is centred."""
_UNSTATED = "No {!r} is given, so it was estimated from the values"
_SMALL = "Its {!r} has too few samples to measure, so it was estimated from the values"
_NEW = "Its {!r} is new, and was centred as if it had the usual mix of subtypes"
_WIDEST_CALLS = 4  # from deep loss to amplification
_RIDGE = 1e-9  # settles what collinear columns leave open
_ROWS_FOR_COVARIANCE = 200


def holds_calls(values: np.ndarray) -> bool:
    """Whether all values are a few whole numbers: mutated or not, alleles, or lost and gained copies."""
    span = np.fmax.reduce(values, axis=None, initial=0) - np.fmin.reduce(values, axis=None, initial=0)
    return bool(span <= _WIDEST_CALLS and not (values % 1 > 0).any())


def removed_from(model: Model, values: Matrix) -> Removed:
    """The factors' part of sparse values, by least squares."""
    axes = model.basis.astype(values.dtype)
    return Removed(axes, axes.T @ values)


def explained_squares(model: Model, values: Matrix, means: np.ndarray) -> np.ndarray:
    """The part of each feature's sum of squares that the factors account for."""
    if not isinstance(values, np.ndarray):
        return (removed_from(model, values).effects ** 2).sum(axis=0)
    parts = (np.nan_to_num(values[:, part] - means[part]) for part in blocks(len(means), len(values)))
    return np.concatenate([((model.basis.T @ part) ** 2).sum(axis=0) for part in parts])


@dataclass(frozen=True)
class Correction:
    """What each batch and covariate adds to each feature."""

    design: Design
    effects: np.ndarray
    """The design's columns x features."""
    means: np.ndarray
    """Each feature in a sample of average batch."""
    signatures: np.ndarray
    """The effects, weighted so as to tell a sample's batch from its values, whatever its subtype."""

    @classmethod
    def learn(cls, model: Model, values: np.ndarray) -> "Correction":
        """Fit each feature by least squares on the samples that have it."""
        values = values if model.usable.all() else values[model.usable]
        rows = np.column_stack([np.ones(len(values)), model.design.matrix(model.factors[model.usable])])
        gaps = np.isnan(values)
        is_gapped = gaps.any(axis=0)
        filled = np.where(gaps, 0, values) if is_gapped.any() else values
        products, sums = rows.T @ rows + np.diag([0] + [_RIDGE] * (rows.shape[1] - 1)), rows.T @ filled
        fitted = np.linalg.solve(products, sums)
        for feature in np.flatnonzero(is_gapped & ~gaps.all(axis=0)):
            absent = rows[gaps[:, feature]]
            fitted[:, feature] = np.linalg.solve(products - absent.T @ absent, sums[:, feature])
        some = draw(len(values), min(len(values), _ROWS_FOR_COVARIANCE), np.random.default_rng(0))
        residuals = filled[some] - rows[some] @ fitted
        residuals[gaps[some]] = 0
        return cls(model.design, fitted[1:], fitted[0], _whitened(fitted[1:], residuals))

    def of_features(self, kept: np.ndarray) -> "Correction":
        """The correction of some features, by a mask."""
        return replace(
            self, effects=self.effects[:, kept], means=self.means[kept], signatures=self.signatures[:, kept]
        )

    def apply(self, name: str, values: np.ndarray, factors: pd.DataFrame, ledger: Ledger) -> np.ndarray:
        """The values less their effects. `factors` has a row for each sample, and may lack any column.

        A sample of no fitted batch is corrected as the batch that it resembles, if any, unless its batch is
        large enough to be centred on its own.
        """
        design, unplaced, new_batches = self.design, {}, []
        rest = values - self.means
        # Samples without a batch need not share one, so their fitted mean is only one of the candidates.
        rest -= design.matrix(factors, with_unstated=False) @ self.effects
        for variable in design.names:
            given, own = design.values(factors, variable), design.variables == variable
            if design.is_amount(variable):
                reason = f"No {variable!r} is given, so the average was assumed"
                ledger.add(name, "entity", given.index[given.isna()], reason, ESTIMATED)
                continue
            is_unstated, is_fitted = given == UNSTATED, given.isin(design.levels[own])
            is_new = ~is_unstated & ~is_fitted & (given.map(given.value_counts()) >= FEWEST_NEW)
            is_small = ~(is_unstated | is_fitted | is_new)
            new_batches += [(given == level).to_numpy() for level in given[is_new].unique()]
            unplaced[variable] = (is_unstated | is_small).to_numpy()
            for reason, chosen in {_UNSTATED: is_unstated, _SMALL: is_small, _NEW: is_new}.items():
                ledger.add(name, "entity", given.index[chosen], reason.format(variable), ESTIMATED)
        for variable, rows in unplaced.items():
            rest[rows] -= self._likeliest_shifts(design.variables == variable, rest[rows])
        for rows in new_batches:
            counts = (~np.isnan(rest[rows])).sum(axis=0)
            rest[rows] -= np.where(
                counts >= SMALLEST_BATCH, np.nansum(rest[rows], axis=0) / counts.clip(1), 0
            )
        rest += self.centre
        return rest

    @property
    def centre(self) -> np.ndarray:
        """Each feature's mean once corrected."""
        return self.means + self.design.origin @ self.effects

    def _shifts(self, own: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """How each batch of one factor differs from the average."""
        return effects[own] - self.design.centres[own] @ effects[own]

    def _likeliest_shifts(self, own: np.ndarray, rest: np.ndarray) -> np.ndarray:
        """Linear discriminant analysis, in which no shift at all competes with the batches."""
        shifts, signatures = self._shifts(own, self.effects), self._shifts(own, self.signatures)
        gains = np.nan_to_num(rest) @ signatures.T - ~np.isnan(rest) @ (shifts * signatures).T / 2
        return shifts[gains.argmax(axis=1)] * (gains.max(axis=1, keepdims=True) > 0)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The correction as plain arrays."""
        parts = vars(self.design) | {key: own for key, own in vars(self).items() if key != "design"}
        return {f"batch_{key}": own for key, own in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Correction | None":
        """The correction that `to_arrays` put among these arrays, if there is one."""
        if "batch_effects" not in arrays:
            return None
        design = Design(*(arrays[f"batch_{part.name}"] for part in fields(Design)))
        return cls(design, *(arrays[f"batch_{part.name}"] for part in fields(cls)[1:]))


def _whitened(effects: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """The effects over the covariance within batches, shrunk halfway to its diagonal."""
    spreads = np.sqrt(np.einsum("ij,ij->j", residuals, residuals) / len(residuals))
    spreads[spreads == 0] = np.inf
    scaled, residuals = effects / spreads, residuals / spreads
    inner = residuals @ residuals.T + len(residuals) * np.eye(len(residuals))
    return (scaled - np.linalg.solve(inner, residuals @ scaled.T).T @ residuals) / spreads
