"""The steps of preprocessing, for dense and sparse values alike."""

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.errors import InputError, some
from omicweave.ledger import Ledger
from omicweave.limits import require_memory
from omicweave.preprocess.blocks import Matrix, blocks, row_blocks
from omicweave.preprocess.correction import CALLS, LEFT_ALONE, Correction, explained_squares, holds_calls
from omicweave.preprocess.design import Model
from omicweave.preprocess.gene_variance import model_gene_variance
from omicweave.preprocess.moderated_t import SPARSE_ROUNDING
from omicweave.preprocess.options import TableOptions
from omicweave.preprocess.ranking import highest
from omicweave.preprocess.transforms import TRANSFORMS, Transform
from omicweave.preprocess.treatment import LARGEST_LOG, Treatment
from omicweave.views.encoding import CONSTANT
from omicweave.views.kinds import Table, as_view
from omicweave.views.sparse_table import SparseTable, written_out

SELDOM_SEEN = 1 / 5
"""Where gaps mean low, a feature that fewer samples have would be mostly made up."""


def checked_table(table: Table, name: str) -> Table:
    """The table with text for IDs, distinct feature names, and float or categorical columns."""
    view = as_view(name, table, keep_sparse=True)
    if not isinstance(view, Table):
        raise InputError(f"View {name!r} is not a table, and only tables can be preprocessed.")
    if view.columns.has_duplicates:
        repeated = view.columns[view.columns.duplicated()].unique()
        raise InputError(f"View {name!r} has several columns named {some(repeated)}. Give each its own name.")
    return view


class Measurements:
    """Samples by features on their way through the steps, each of which tells the ledger what it drops.

    No step changes the caller's values, or may leave fewer than `fewest` samples or features.
    """

    def __init__(
        self, name: str, values: Matrix, ids: pd.Index, categories: pd.DataFrame, ledger: Ledger, fewest: int
    ) -> None:
        self.name, self.values, self.ledger, self.fewest = name, values, ledger, fewest
        self.categories = categories
        """The categorical features, if any, by sample. They pass through the steps that need numbers."""
        self.features = pd.DataFrame({"column": np.arange(len(ids))}, ids)
        """The numeric features left: each one's column in `values`, so that dropping it copies nothing.
        The transform adds its mean, and its sum of squares about that."""
        self._pending: tuple[Transform, np.ndarray] | None = None
        """Sparse values are transformed only once it is known which features are kept."""

    @classmethod
    def of_table(cls, name: str, table: Table, ledger: Ledger, fewest: int) -> "Measurements":
        """Take a checked table, without a copy if it holds only numbers."""
        if isinstance(table, SparseTable):
            return cls(name, table.values, table.columns, pd.DataFrame(index=table.index), ledger, fewest)
        categories = table.select_dtypes("category")
        numbers = table.drop(columns=categories.columns) if categories.shape[1] else table
        values = numbers.to_numpy(dtype=None if numbers.shape[1] else np.float64)
        return cls(name, values, numbers.columns, categories, ledger, fewest)

    @property
    def samples(self) -> pd.Index:
        """The IDs of the samples left."""
        return self.categories.index

    def matrix(self) -> Matrix:
        """The values of the numeric features left."""
        columns = self.features["column"].to_numpy()
        if len(columns) < self.values.shape[1]:
            self.values = self.values[:, columns]
            self.features = self.features.assign(column=np.arange(len(columns)))
        if self._pending:
            (transform, factors), self._pending = self._pending, None
            self.values = transform.apply(self.values, factors, columns)
        return self.values

    def dense_matrix(self) -> np.ndarray:
        """The same as an array."""
        return written_out(matrix) if sparse.issparse(matrix := self.matrix()) else matrix

    def to_frame(self) -> pd.DataFrame:
        """The values as a dense table, with the categorical columns last."""
        numbers = pd.DataFrame(self.dense_matrix(), self.samples, self.features.index, copy=False)
        return pd.concat([numbers, self.categories], axis=1) if self.categories.shape[1] else numbers

    def to_table(self) -> Table:
        """The same, but sparse values stay so."""
        values = self.matrix()
        return (
            SparseTable(values, self.samples, self.features.index)
            if sparse.issparse(values)
            else self.to_frame()
        )

    def drop_samples(self, unwanted: np.ndarray, reason: str, what: str = "entity") -> None:
        """Drop samples by a mask; `what` is the ledger's word for them."""
        self.ledger.add(self.name, what, self.samples[unwanted], reason)
        if unwanted.any():
            values, self.categories = self.values, self.categories[~unwanted]
            # Dense work goes by columns, so an array that is stored by columns stays so.
            by_columns = isinstance(values, np.ndarray) and values.flags.f_contiguous
            self.values = values.T.compress(~unwanted, axis=1).T if by_columns else values[~unwanted]
        self._require_enough("sample", len(self.samples), len(unwanted), reason)

    def drop_features(self, unwanted: pd.Index, reason: str) -> None:
        """Drop numeric or categorical features by name."""
        self.ledger.add(self.name, "feature", unwanted, reason)
        before = len(self.features) + self.categories.shape[1]
        self.features = self.features[~self.features.index.isin(unwanted)]
        self.categories = self.categories.drop(columns=unwanted, errors="ignore")
        self._require_enough("feature", len(self.features) + self.categories.shape[1], before, reason)

    def drop_empty_samples(self, kind: str) -> None:
        """Refuse values that the transform cannot take, and drop the samples that hold nothing for it."""
        values, declared, is_sparse = self.values, TRANSFORMS[kind], sparse.issparse(self.values)
        if not values.shape[1] and declared.changes_values:
            raise InputError(f"View {self.name!r} has no numeric column to transform. Set `transform: none`.")
        for extreme in (np.fmin, np.fmax):
            value = extreme.reduce(values.data if is_sparse else values, axis=None, initial=0)
            if np.isinf(value) or (value < 0 and not declared.takes_negative):
                rows, columns = (values == value).nonzero()
                place = f"{self.samples[rows[0]]!r} in {self.features.index[columns[0]]!r}"
                remedy = (
                    "Replace it with a number, or leave the cell empty."
                    if np.isinf(value)
                    else "The transform needs counts or other values from 0 up. If these are already logged "
                    "or scaled, set `transform: none`."
                )
                raise InputError(f"View {self.name!r} has the value {value:g} for {place}. {remedy}")
        if is_sparse and declared.depth:
            self.drop_samples(values.sum(axis=1) == 0, "no counts", what="sample")
        elif declared.depth:
            self.drop_samples(np.fmax.reduce(values, axis=1, initial=0) == 0, "no counts")
        elif not is_sparse:
            self._drop_blank_samples(np.isnan(values), "no values")

    def zeros_to_gaps(self) -> None:
        """Take each zero of dense values for one that was not measured."""
        self.values = np.where(self.values == 0, np.nan, self.values)

    def learn_transform(self, treatment: Treatment) -> tuple[Transform, np.ndarray]:
        """Deal with empty samples and gaps, then learn the transform and size factors from all features."""
        values, kind = self.values, treatment.transform
        treatment.record(self.name, self.ledger)
        stays_sparse = TRANSFORMS[kind].stays_sparse and not treatment.zero_is_gap
        if sparse.issparse(values) and (not stays_sparse or np.isnan(values.data).any()):
            require_memory(
                24.0 * values.shape[0] * values.shape[1],
                f"View {self.name!r}, made dense for missing values or for the transform {kind!r},",
                "Use `transform: log_library` on complete counts, which stay sparse.",
            )
            self.values = values.astype(np.promote_types(values.dtype, np.float32), copy=False).toarray()
        if treatment.zero_is_gap:
            self.zeros_to_gaps()
        self.drop_empty_samples(kind)
        if (count := len(self.samples)) < 2:
            raise InputError(f"View {self.name!r} has {count} sample(s) with values; it needs at least 2.")
        if not sparse.issparse(self.values):
            self._treat_gaps(treatment.missing)
        return Transform.fit(
            kind, self.values, lambda why: self.ledger.add(self.name, "transform", [kind], why, "changed")
        )

    def apply_transform(self, transform: Transform, factors: np.ndarray) -> None:
        """Transform the features left, take their moments, and drop those that are constant."""
        self.ledger.ran(self.name, "transform", transform.kind)
        columns = self.features["column"].to_numpy()
        if sparse.issparse(self.values):
            self._pending = transform, factors
            means, squares = _sparse_moments(self.values, transform, factors)[:, columns]
            varies = squares > SPARSE_ROUNDING * len(factors) * means**2
        else:
            self.values, varies, means, squares = _transformed(self.values, columns, transform, factors)
            self.features = self.features.assign(column=varies.cumsum() - 1)
        self.features = self.features.assign(mean=means, squares=squares)
        uniform = self.categories.columns[self.categories.nunique() < 2]
        if len(constant := self.features.index[~varies].append(uniform)):
            self.ledger.ran(self.name, "drop_constant")
        self.drop_features(constant, "constant")

    def fill_low(self) -> None:
        """Give each gap half of its feature's least amount, before features are chosen by their variance."""
        values = self.matrix()
        gaps, least = np.isnan(values), np.fmin.reduce(values)
        lows = least - 1 if np.fmax.reduce(values, axis=None, initial=0) <= LARGEST_LOG else least / 2
        np.copyto(values, lows, where=gaps)
        squares = values.var(axis=0) * len(values)
        self.features = self.features.assign(low=lows, mean=values.mean(axis=0), squares=squares)
        self.ledger.ran(self.name, "fill_low")
        reason = "missing values and zeros set to half of the feature's least amount"
        self.ledger.add(self.name, "feature", self.features.index[gaps.any(axis=0)], reason, "filled low")

    def fill_gaps(self, *, recorded: bool = True) -> None:
        """Give each gap its feature's mean, and drop the samples that would hold nothing else."""
        if sparse.issparse(self.values):
            return
        gaps = np.isnan(self.matrix())
        if len(filled := self.features.index[gaps.any(axis=0)]):
            np.copyto(self.values, self.features["mean"].to_numpy(), where=gaps)
        if recorded:
            self.ledger.add(
                self.name, "feature", filled, "missing values set to the feature's mean", "filled"
            )
        self._drop_blank_samples(gaps, "no values in the features kept")

    def model_of(self, factors: pd.DataFrame) -> Model | None:
        """The batches and covariates of the samples left; None if there is nothing to remove."""
        if not len(self.features):
            why = "it holds only categories"
        elif isinstance(values := self.matrix(), np.ndarray) and holds_calls(values):
            why = CALLS
        else:
            model = Model.of(self.name, factors.reindex(self.samples))
            same = factors.columns.difference(model.design.names)
            self.ledger.add(self.name, "factor", same, "its samples do not differ in that", LEFT_ALONE)
            return model if model.design.names else None
        self.ledger.add(self.name, "factor", factors.columns, why, LEFT_ALONE)
        return None

    def discount(self, model: Model) -> None:
        """Count only the variance within batches, or the features that they move would be chosen."""
        means, squares = self.features["mean"].to_numpy(), self.features["squares"].to_numpy()
        left = squares - explained_squares(model, self.matrix(), means)
        self.features = self.features.assign(squares=left)
        reason = "it varies only with what is removed"
        self.drop_features(self.features.index[left <= SPARSE_ROUNDING * squares], reason)

    def remove(self, model: Model) -> Correction:
        """Learn the correction of the features left, and apply it."""
        self.values = self.dense_matrix()
        self.correct(correction := Correction.learn(model, self.values), model.factors)
        return correction

    def correct(self, correction: Correction, factors: pd.DataFrame | None) -> None:
        """Remove batches and covariates. Gaps are still open, since a filled one holds no batch effect."""
        given = (pd.DataFrame() if factors is None else factors).reindex(self.samples)
        self.values = correction.apply(self.name, self.matrix(), given, self.ledger)
        self.features = self.features.assign(mean=correction.centre)

    def keep_listed(self, features: pd.Index, options: TableOptions) -> None:
        """Drop those of `features` that `keep_features` and `exclude_features` rule out."""
        if options.keep_features is not None or options.exclude_features:
            self.ledger.ran(self.name, "listed_features")
        if options.keep_features is not None:
            keep = [str(feature) for feature in options.keep_features]
            if not (listed := features.isin(keep)).any():
                raise InputError(
                    f"View {self.name!r} has none of its `keep_features` ({some(keep, 3)}); its features are "
                    f"{some(features, 3)}. Use the same kind of name in both."
                )
            self.drop_features(features[~listed], "not in keep_features")
            features = features[listed]
        excluded = features.isin([str(feature) for feature in options.exclude_features])
        self.drop_features(features[excluded], "in exclude_features")

    def keep_expressed(self, min_mean: float) -> None:
        """Keep the features whose transformed mean is above `min_mean`."""
        self.ledger.ran(self.name, "min_mean", min_mean)
        low = self.features["mean"] <= min_mean
        self.drop_features(self.features.index[low], f"mean at most {min_mean:g}")

    def keep_variable(self, fdr: float) -> pd.DataFrame:
        """Keep the genes above scran's trend, and return the test of every gene."""
        self.ledger.ran(self.name, "variable_fdr", fdr)
        means, squares = self.features["mean"].to_numpy(), self.features["squares"].to_numpy()
        tests = model_gene_variance(means, squares / (len(self.samples) - 1), name=self.name)
        tests.insert(0, "feature", self.features.index)
        reason = f"not variable at a false discovery rate of {fdr:g}"
        self.drop_features(self.features.index[~(tests["fdr"] < fdr)], reason)
        return tests

    def keep_top(self, count: int, scores: np.ndarray | None = None) -> None:
        """Keep the `count` numeric features that vary most, by these scores or else by variance."""
        if count < len(ids := self.features.index):
            self.ledger.ran(self.name, "top_variance" if scores is None else "top_dispersion", count)
            best = highest(self.features["squares"].to_numpy() if scores is None else scores, ids, count)
            self.drop_features(ids.delete(best), f"not among the {count:,} most variable")

    def _treat_gaps(self, policy: str) -> None:
        """Refuse or drop what has gaps; the policies "mean" and "low" leave them to be filled."""
        gaps, ids = np.isnan(self.values), self.features.index
        if not gaps.any():
            return
        if policy == "refuse":
            row, column = np.unravel_index(gaps.argmax(), gaps.shape)
            raise InputError(
                f"View {self.name!r} has {gaps.sum():,} missing value(s), the first for "
                f"{self.samples[row]!r} in {ids[column]!r}. Fill them in, or set `missing` to mean, "
                "drop_features or drop_samples."
            )
        blank = gaps.all(axis=0)
        self.drop_features(ids[blank], "no values")
        if policy == "low":
            seldom = ids[~blank & (gaps.mean(axis=0) > 1 - SELDOM_SEEN)]
            self.drop_features(seldom, f"detected in under {SELDOM_SEEN:.0%} of the samples")
        if policy in ("mean", "low"):
            return
        by_sample = policy == "drop_samples"
        if (gapped := gaps[:, ~blank].any(axis=1 if by_sample else 0)).all():
            raise InputError(
                f"In view {self.name!r}, `missing: {policy}` leaves nothing, since each has a missing value. "
                "Set `missing: mean` to impute them."
            )
        if by_sample:
            self.drop_samples(gapped, "has missing values")
        else:
            self.ledger.ran(self.name, "drop_gapped")
            self.drop_features(self.features.index[gapped], "has missing values")

    def _drop_blank_samples(self, gaps: np.ndarray, reason: str) -> None:
        self.drop_samples(gaps.all(axis=1) & self.categories.isna().to_numpy(dtype=bool).all(axis=1), reason)

    def _require_enough(self, what: str, left: int, before: int, reason: str) -> None:
        if left < self.fewest:
            raise InputError(
                f"View {self.name!r} is left with {left} of {before:,} {what}s and needs at least "
                f"{self.fewest}; the rest were dropped as: {reason}. Relax that setting, or check the data."
            )


def _sparse_moments(values: Matrix, transform: Transform, factors: np.ndarray) -> np.ndarray:
    """The mean and the sum of squares of each transformed column, without holding them all at once."""
    sums, columns = np.zeros((2, values.shape[1])), np.arange(values.shape[1])
    for part, block in row_blocks(values):
        block, ones = transform.apply(block, factors[part], columns), np.ones(block.shape[0])
        block.data = block.data.astype(np.float64, copy=False)
        sums[0] += ones @ block
        block.data **= 2
        sums[1] += ones @ block
    return np.array([sums[0] / len(factors), (sums[1] - sums[0] ** 2 / len(factors)).clip(0)])


def _transformed(
    values: np.ndarray, columns: np.ndarray, transform: Transform, factors: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The transform of those `columns` that vary; and for each, whether it does, its mean and its squares."""
    result, count = np.empty((len(values), len(columns)), order="F"), 0
    varies, (means, squares) = np.empty(len(columns), dtype=bool), np.empty((2, len(columns)))
    levels = transform.levels(values, factors)
    for part in blocks(len(columns), len(values)):
        block = transform.apply(values[:, columns[part]], factors, columns[part])
        largest = np.fmax.reduce(block)
        varies[part] = kept = largest - np.fmin.reduce(block) > CONSTANT * np.abs(largest)
        if levels is not None:  # only now, or a feature that no sample has would vary with them
            block -= levels
        result[:, count : count + kept.sum()] = block if kept.all() else block[:, kept]
        count += kept.sum()
        gaps = np.unravel_index(np.flatnonzero(np.isnan(block.T)), block.shape, order="F")
        block[gaps] = 0
        means[part] = block.sum(axis=0) / (len(block) - np.bincount(gaps[1], minlength=len(kept))).clip(1)
        block -= means[part]
        block[gaps] = 0
        squares[part] = np.einsum("ij,ij->j", block, block)
    return result[:, :count], varies, means, squares
