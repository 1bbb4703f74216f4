"""The preprocessing of one table, frozen so that new samples get exactly the same."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.ledger import Ledger
from omicweave.preprocess.axes import reduced, scores_on
from omicweave.preprocess.blocks import Matrix, drawn
from omicweave.preprocess.content import Content, Floor
from omicweave.preprocess.correction import Correction, removed_from
from omicweave.preprocess.design import Model
from omicweave.preprocess.measurements import Measurements, checked_table
from omicweave.preprocess.options import TableOptions
from omicweave.preprocess.transforms import TRANSFORMS, Transform
from omicweave.preprocess.treatment import Treatment
from omicweave.views.assays import ASSAY, AXES
from omicweave.views.encoding import as_text, is_categorical
from omicweave.views.kinds import TRANSFORM, Table, stated_transform
from omicweave.views.sparse_table import SparseTable, stacked_rows

OPTIONS = tuple(TableOptions.schemas())
"""The keys of a view that `Recipe.fit` takes."""
AXES_BY_DEFAULT, FEATURES_BY_DEFAULT = 50, 2000
FEW_FEATURES = 500
"""A sparse table that keeps no more features than this is written out, not reduced."""


@dataclass(frozen=True)
class Recipe:
    """A transform, a choice of features, the values that fill their gaps, and perhaps their leading axes.

    Examples
    --------
    >>> import pandas as pd
    >>> from omicweave.ledger import Ledger
    >>> counts = pd.DataFrame({"TP53": [0, 3, 15], "XIST": [9, 0, 7]})
    >>> recipe, _ = Recipe.fit(counts, name="mrna", transform="log2", top_features=1, ledger=Ledger())
    >>> recipe.apply(pd.DataFrame({"XIST": [1], "TP53": [7]})).to_dict("list")
    {'TP53': [3.0]}
    """

    name: str
    inputs: np.ndarray
    """The names of the numeric features that are read: those kept, and those that measure depth."""
    transform: Transform
    kept: np.ndarray
    """The positions in `inputs` of the features kept."""
    means: np.ndarray
    categorical: np.ndarray
    floor: Floor = Floor()  # noqa: RUF009
    lows: np.ndarray = field(default_factory=partial(np.empty, 0))
    """What fills each kept feature's gaps and zeros; empty unless those mean low."""
    loadings: np.ndarray = field(default_factory=partial(np.empty, (0, 0)))
    """Kept features x axes; empty unless the table is reduced to them."""
    absent_is_zero: bool = False
    """Whether a feature that the new samples lack is zero, not unknown."""
    given_axes: str = ""
    """If the fitted table came as axes, their ``attrs[AXES]``."""
    correction: Correction | None = None
    """What is removed from the kept features."""
    corrects_axes: bool = False
    """Whether it is removed from their axes instead, so that a sparse table stays so."""

    @classmethod
    def fit(
        cls, table: Table, *, name: str, ledger: Ledger, remove: pd.DataFrame | None = None, **options: Any
    ) -> tuple["Recipe", pd.DataFrame]:
        """Learn a recipe by the `OPTIONS` from samples in rows, and return it with the preprocessed table.

        Categorical columns pass through, after the numeric ones. `remove` holds batches and covariates by ID.
        """
        return cls.fit_with_features(table, name=name, ledger=ledger, remove=remove, **options)[:2]

    @classmethod
    def fit_with_features(
        cls, table: Table, *, name: str, ledger: Ledger, remove: pd.DataFrame | None = None, **options: Any
    ) -> tuple["Recipe", pd.DataFrame, Table]:
        """The same, and then the kept features: those behind the axes, if there are any."""
        settings, table = TableOptions.checked(name, options), checked_table(table, name)
        treatment = Treatment.of(table, settings)
        content = Content.of(table, zero_is_gap=treatment.zero_is_gap)
        floor = Floor.learn(content, of_counts=treatment.of_counts)
        totals = pd.Series(content.total, table.index)
        table = floor.apply(name, table, content, ledger)
        if treatment.of_counts and len(table) < len(totals):  # the empty ones made the counts look sparse
            suited = Treatment.of(table, replace(settings, assay=treatment.assay))
            treatment = replace(treatment, transform=suited.transform)
        stays_sparse = TRANSFORMS[treatment.transform].stays_sparse and not treatment.zero_is_gap
        fitted = drawn(table) if isinstance(table, SparseTable) and stays_sparse else table
        if isinstance(table, SparseTable) and fitted is not table:
            ledger.ran(name, "drawn", len(fitted))
        data = Measurements.of_table(name, fitted, ledger, fewest=1)
        numeric = data.features.index
        transform, factors = data.learn_transform(treatment)
        data.keep_listed(table.columns, settings)
        data.apply_transform(transform, _as_precise(factors, data.values))
        if treatment.missing == "low":
            data.fill_low()
        if model := None if remove is None else data.model_of(remove):
            data.discount(model)
        axes = _choose_features(
            data, settings, is_lsi=treatment.is_lsi, is_sparse=isinstance(table, SparseTable)
        )
        corrected, correction, is_sparse = data.features.index, None, not isinstance(data.values, np.ndarray)
        if model and not is_sparse:
            correction = data.remove(model)
        data.fill_gaps()
        depths = totals if treatment.is_lsi else None
        loadings, prepared = reduced(data, axes, depths) if axes else (np.empty((0, 0)), data.to_frame())
        if correction and axes:  # which leave out some features
            correction = correction.of_features(corrected.isin(data.features.index))

        inputs = numeric if len(transform.profile) else data.features.index
        recipe = cls(
            name,
            inputs.to_numpy(dtype=str),
            transform,
            kept=inputs.get_indexer(data.features.index),
            means=data.features["mean"].to_numpy(),
            categorical=data.categories.columns.to_numpy(dtype=str),
            # The depth of a few features is not that of the library.
            floor=Floor(floor.share) if len(inputs) < len(numeric) else floor,
            lows=np.asarray(data.features.get("low", ())),
            loadings=loadings,
            absent_is_zero=treatment.absent_is_zero,
            given_axes=table.attrs.get(AXES, ""),
            correction=correction,
        )
        features: Table = data.to_table() if axes else prepared
        if isinstance(table, SparseTable) and fitted is not table:
            features = recipe._sparse_features(table, ledger)
            prepared = recipe._from_features(features)
        if remove is not None and model and is_sparse:  # batches are measured on all their samples
            data = Measurements.of_table(name, prepared, ledger, fewest=1)
            model = model if fitted is table else Model.of(name, remove.reindex(data.samples))
            recipe = replace(recipe, correction=data.remove(model), corrects_axes=bool(axes))
            prepared = data.to_frame()
            if axes and isinstance(features, SparseTable):
                features = replace(features, removed=removed_from(model, features.values))
            else:
                recipe, features = replace(recipe, means=data.features["mean"].to_numpy()), prepared
        prepared.attrs = _marks(table, treatment, loadings)
        return recipe, prepared, features

    @classmethod
    def unchanged(
        cls, name: str, numeric: np.ndarray, means: np.ndarray, categorical: np.ndarray, floor: Floor
    ) -> "Recipe":
        """The recipe that takes these columns as they are, and fills their gaps with these means."""
        untouched = Transform("none", np.empty(0), np.empty(0))
        return cls(name, numeric, untouched, np.arange(len(numeric)), means, categorical, floor)

    def apply(
        self, table: Table, *, ledger: Ledger | None = None, batches: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Preprocess new samples, finding features by name and their `batches` by ID.

        Gaps are filled as the fitted ones were, and absent features take the fitted mean. Samples that are
        empty, or nearly so beside the fitted ones, are left out.
        """
        table, declared = self._checked(table, ledger := ledger or Ledger()), TRANSFORMS[self.transform.kind]
        zero_is_gap = declared.zero_is_gap or bool(len(self.lows))
        if not (is_read := table.columns.isin([*self.inputs, *self.categorical])).all():
            places = np.flatnonzero(is_read)
            table = table.iloc[:, places] if isinstance(table, pd.DataFrame) else table.with_columns(places)
        table = self.floor.apply(self.name, table, Content.of(table, zero_is_gap=zero_is_gap), ledger)
        corrects_features = self.correction and not self.corrects_axes
        is_dense = zero_is_gap or len(self.categorical) or corrects_features or not declared.stays_sparse
        if isinstance(table, SparseTable) and not is_dense:
            prepared = self._from_features(self._sparse_features(table, ledger))
        else:
            table = table.to_frame() if isinstance(table, SparseTable) else table
            prepared = self._from_features(self._dense_features(table, zero_is_gap, ledger, batches))
        if not (self.correction and self.corrects_axes):
            return prepared
        data = Measurements.of_table(self.name, prepared, ledger, fewest=0)
        data.correct(self.correction, batches)
        return data.to_frame()

    def _from_features(self, features: Table) -> pd.DataFrame:
        """The transformed features on the axes, or else written out."""
        if not self.loadings.size:
            return self._written_out(features) if isinstance(features, SparseTable) else features
        rows = pd.Index(self.inputs[self.kept]).get_indexer(features.columns)
        return scores_on(self.loadings[rows], features.values, self.means[rows], features.index)

    def _sparse_features(self, table: SparseTable, ledger: Ledger) -> SparseTable:
        """The kept features that the table has, transformed in blocks so that nothing else is copied."""
        places, profile = pd.Index(self.inputs).get_indexer(table.columns), self.transform.profile
        of_present = replace(self.transform, profile=profile[places] if len(profile) else profile)
        kept, samples = np.flatnonzero(np.isin(places, self.kept)), []

        def transformed() -> Iterator[Matrix]:
            for block in table.blocks():
                data = Measurements.of_table(self.name, block, ledger, fewest=0)
                data.drop_empty_samples(self.transform.kind)
                samples.append(data.samples)
                factors = _as_precise(of_present.size_factors(data.values), data.values)
                yield self.transform.apply(data.values[:, kept], factors, places[kept])

        return SparseTable(stacked_rows(transformed()), samples[0].append(samples[1:]), table.columns[kept])

    def _checked(self, table: Table, ledger: Ledger) -> Table:
        earlier = stated_transform(table)
        if earlier not in (None, "none") and TRANSFORMS[self.transform.kind].changes_values:
            raise InputError(
                f"The new samples of view {self.name!r} have been through {earlier}, and the fit would apply "
                f"its own {self.transform.kind} on top. Give their raw values."
            )
        if self.given_axes and (
            table.attrs.get(AXES, self.given_axes) != self.given_axes
            or not table.columns.isin(self.inputs).any()
        ):
            raise InputError(
                f"The new samples of view {self.name!r} do not lie on the fitted axes. "
                "Prepare old and new samples together; or fit on the raw values, as an AnnData named rna or "
                "atac, and predict from raw values."
            )
        table = checked_table(table, self.name)
        if self.absent_is_zero and isinstance(table, pd.DataFrame) and table.columns.isin(self.inputs).any():
            table = table.reindex(columns=table.columns.union(self.inputs, sort=False), fill_value=0.0)
        needed = pd.Index([*self.inputs[self.kept], *self.categorical])
        absent = needed.difference(table.columns, sort=False)
        if len(absent) > len(needed) / 2:
            raise InputError(
                f"The new samples of view {self.name!r} lack {len(absent):,} of its {len(needed):,} features "
                f"({some(absent, 3)}); their columns are {some(table.columns, 3)}. Use the same feature "
                "names, with samples in rows."
            )
        ledger.add(self.name, "feature", absent, "absent from the new samples", action="filled")
        return table

    def _dense_features(
        self, table: pd.DataFrame, zero_is_gap: bool, ledger: Ledger, batches: pd.DataFrame | None
    ) -> pd.DataFrame:
        numbers = table.reindex(columns=self.inputs)
        if len(text := numbers.columns[is_categorical(numbers)]):
            raise InputError(
                f"In the new samples of view {self.name!r}, {some(text)} hold text where numbers were "
                "fitted. Correct those cells, or leave them empty."
            )
        data = Measurements.of_table(self.name, numbers, ledger, fewest=0)
        # A fitted category may hold only numbers in the new samples, such as stages 1 and 2.
        categories = table.reindex(columns=self.categorical).astype(object)
        data.categories = categories.map(as_text, na_action="ignore").astype("category")
        if zero_is_gap:
            data.zeros_to_gaps()
        data.drop_empty_samples(self.transform.kind)
        factors = self.transform.size_factors(data.values)
        if not factors.all():
            raise InputError(
                f"The new samples {some(data.samples[factors == 0])} of view {self.name!r} have no counts in "
                "the features that measure sequencing depth. Remove them."
            )
        levels = self.transform.levels(data.values, factors)
        data.features = data.features.iloc[self.kept].assign(mean=self.means)
        data.values = self.transform.apply(data.matrix(), factors, self.kept)
        if levels is not None:
            data.values -= levels
        if len(self.lows):
            undetected = np.isnan(data.values) & data.features.index.isin(table.columns)
            np.copyto(data.values, self.lows, where=undetected)
        if self.correction and not self.corrects_axes:
            data.correct(self.correction, batches)
        data.fill_gaps(recorded=False)
        return data.to_frame()

    def _written_out(self, features: SparseTable) -> pd.DataFrame:
        means = pd.Series(self.means, self.inputs[self.kept].astype(object))
        return features.to_frame().reindex(columns=means.index).fillna(means)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The recipe as plain arrays, which need no pickle."""
        fields = dict(vars(self))
        learnt, correction = fields.pop("transform"), fields.pop("correction")
        fields |= correction.to_arrays() if correction else {}
        fields |= {"kind": learnt.kind, "profile": learnt.profile, "dispersion": learnt.parameters}
        return {key: np.asarray(value) for key, value in fields.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Recipe":
        """The recipe that `to_arrays` described."""
        name, kind = str(arrays["name"]), str(arrays["kind"])
        TableOptions.checked(name, {"transform": kind})  # a later release may have saved another
        transform = Transform(kind, arrays["profile"], arrays["dispersion"])
        floor = Floor(*map(float, arrays.get("floor", ())))  # format 1 has none
        kept, means, categorical = arrays["kept"], arrays["means"], arrays["categorical"]
        recipe = cls(name, arrays["inputs"], transform, kept, means, categorical, floor)
        if "loadings" not in arrays:  # before format 3
            return recipe
        flags = {key: arrays[key].item() for key in ("absent_is_zero", "given_axes")}
        if correction := Correction.from_arrays(arrays):  # from format 4
            flags |= {"correction": correction, "corrects_axes": arrays["corrects_axes"].item()}
        return replace(recipe, lows=arrays["lows"], loadings=arrays["loadings"], **flags)


def _choose_features(data: Measurements, settings: TableOptions, *, is_lsi: bool, is_sparse: bool) -> int:
    """Apply the settings that select by moments, and return how many axes the features are reduced to."""
    if settings.min_mean is not None:
        data.keep_expressed(settings.min_mean)
    if settings.variable_fdr:
        data.keep_variable(settings.variable_fdr)
    keeps_all = is_lsi or settings.axes == 0 or settings.variable_fdr or settings.keep_features is not None
    if count := settings.top_features or (FEATURES_BY_DEFAULT if is_sparse and not keeps_all else 0):
        data.keep_top(count)
    if settings.axes is not None:
        return settings.axes
    return AXES_BY_DEFAULT if is_lsi or (is_sparse and len(data.features) > FEW_FEATURES) else 0


def _marks(table: Table, treatment: Treatment, loadings: np.ndarray) -> dict[str, str]:
    """The ``attrs`` of the preprocessed table."""
    earlier, kind = stated_transform(table), treatment.transform
    axes = f"{zlib.crc32(loadings.tobytes()):08x}" if loadings.size else table.attrs.get(AXES)
    marks = {TRANSFORM: earlier if earlier and kind == "none" else kind, ASSAY: treatment.assay, AXES: axes}
    return {key: value for key, value in marks.items() if value}


def _as_precise(factors: np.ndarray, values: Matrix) -> np.ndarray:
    """Sparse values keep their precision, which is mostly single and then halves the time and the memory."""
    return factors if isinstance(values, np.ndarray) else factors.astype(values.dtype)
