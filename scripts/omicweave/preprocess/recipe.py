"""The preprocessing of one table, frozen so that new samples get exactly the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.guess.counts import are_counts, are_sparse
from omicweave.ledger import Ledger
from omicweave.preprocess.blocks import Matrix
from omicweave.preprocess.content import Content, Floor
from omicweave.preprocess.measurements import Measurements, checked_table
from omicweave.preprocess.options import TableOptions
from omicweave.preprocess.transforms import TRANSFORMS, Transform
from omicweave.views.encoding import as_text, is_categorical, numbers_of
from omicweave.views.kinds import TRANSFORM, stated_transform

OPTIONS = tuple(TableOptions.schemas())
"""The keys of a view that `Recipe.fit` takes."""
APPLIED = "applied"
"""The ledger's action for a transform that no setting asked for."""


def holds_raw_counts(table: pd.DataFrame) -> bool:
    """Whether a checked table looks like raw counts, and has not been preprocessed."""
    return not stated_transform(table) and are_counts(numbers_of(table))


def has_depth(table: pd.DataFrame, transform: str | None = None) -> bool:
    """Whether a table's totals are sequencing depths: its stated transform says so, or it looks raw."""
    return bool(transform and TRANSFORMS[transform].depth) or holds_raw_counts(table)


def default_transform(name: str, counts: Matrix, ledger: Ledger, kind: str | None = None) -> str:
    """Record the transform of raw counts that have none stated: `kind`, or the one that suits them."""
    kind = kind or ("log_library" if are_sparse(counts) else "log_normalized")
    ledger.add(name, "transform", [kind], "the values look like raw counts, so they are normalised", APPLIED)
    return kind


@dataclass(frozen=True)
class Recipe:
    """A transform, a choice of features and the values that fill their gaps.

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

    @classmethod
    def fit(
        cls, table: pd.DataFrame, *, name: str, ledger: Ledger, **options: Any
    ) -> tuple["Recipe", pd.DataFrame]:
        """Learn a recipe by the `OPTIONS` from samples in rows, and return it with the preprocessed table.

        Categorical columns pass through, after the numeric ones.
        """
        settings, earlier = TableOptions.checked(name, options), stated_transform(table)
        kind, table = settings.transform, checked_table(table, name)
        of_counts, content = has_depth(table, kind), Content.of(table)
        floor = Floor.learn(content, of_counts=of_counts)
        table = floor.apply(name, table, content, ledger)
        if of_counts and not kind:
            kind = default_transform(name, numbers_of(table), ledger)
        data = Measurements.of_table(name, table, ledger, fewest=1)
        numeric = data.features.index
        transform, factors = data.learn_transform(kind or "none", settings.missing)
        data.keep_listed(table.columns, settings)
        data.apply_transform(transform, factors)
        if settings.min_mean is not None:
            data.keep_expressed(settings.min_mean)
        if settings.variable_fdr:
            data.keep_variable(settings.variable_fdr)
        if settings.top_features:
            data.keep_top(settings.top_features)
        data.fill_gaps()

        inputs = numeric if len(transform.profile) else data.features.index
        kept, means = inputs.get_indexer(data.features.index), data.features["mean"].to_numpy()
        categorical = data.categories.columns.to_numpy(dtype=str)
        if len(inputs) < len(numeric):  # the depth of a few features is not that of the library
            floor = Floor(floor.share)
        prepared = data.to_frame()
        prepared.attrs[TRANSFORM] = earlier if earlier and transform.kind == "none" else transform.kind
        return cls(name, inputs.to_numpy(dtype=str), transform, kept, means, categorical, floor), prepared

    @classmethod
    def unchanged(
        cls, name: str, numeric: np.ndarray, means: np.ndarray, categorical: np.ndarray, floor: Floor
    ) -> "Recipe":
        """The recipe that takes these columns as they are, and fills their gaps with these means."""
        untouched = Transform("none", np.empty(0), np.empty(0))
        return cls(name, numeric, untouched, np.arange(len(numeric)), means, categorical, floor)

    def apply(self, table: pd.DataFrame, *, ledger: Ledger | None = None) -> pd.DataFrame:
        """Preprocess new samples, each on its own, finding features by name.

        Gaps and absent features take the fitted mean. Samples that are empty, or nearly so beside the
        fitted ones, are left out.
        """
        ledger = ledger or Ledger()
        earlier = stated_transform(table)
        if earlier not in (None, "none") and TRANSFORMS[self.transform.kind].changes_values:
            raise InputError(
                f"The new samples of view {self.name!r} have been through {earlier}, and the fit would apply "
                f"its own {self.transform.kind} on top. Give their raw values."
            )
        table = checked_table(table, self.name)
        needed = pd.Index([*self.inputs[self.kept], *self.categorical])
        absent = needed.difference(table.columns, sort=False)
        if len(absent) > len(needed) / 2:
            raise InputError(
                f"The new samples of view {self.name!r} lack {len(absent):,} of its {len(needed):,} features "
                f"({some(absent, 3)}); their columns are {some(table.columns, 3)}. Use the same feature "
                "names, with samples in rows."
            )
        ledger.add(self.name, "feature", absent, "absent from the new samples", action="filled")
        is_read = table.columns.isin([*self.inputs, *self.categorical])
        content = Content.of(table if is_read.all() else table.loc[:, is_read])
        table = self.floor.apply(self.name, table, content, ledger)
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
        data.drop_empty_samples(self.transform.kind)
        factors = self.transform.size_factors(data.values)
        if not factors.all():
            raise InputError(
                f"The new samples {some(data.samples[factors == 0])} of view {self.name!r} have no counts in "
                "the features that measure sequencing depth. Remove them."
            )
        data.features = data.features.iloc[self.kept].assign(mean=self.means)
        data.values = self.transform.apply(data.matrix(), factors)
        data.fill_gaps(recorded=False)
        return data.to_frame()

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The recipe as plain arrays, which need no pickle."""
        fields = dict(vars(self))
        learnt = fields.pop("transform")
        fields |= {"kind": learnt.kind, "profile": learnt.profile, "dispersion": learnt.parameters}
        return {key: np.asarray(value) for key, value in fields.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Recipe":
        """The recipe that `to_arrays` described."""
        name, kind = str(arrays["name"]), str(arrays["kind"])
        TableOptions.checked(name, {"transform": kind})  # a later release may have saved another
        transform = Transform(kind, arrays["profile"], arrays["dispersion"])
        floor = Floor(*map(float, arrays.get("floor", ())))  # format 1 has none
        kept, means = arrays["kept"], arrays["means"]
        return cls(name, arrays["inputs"], transform, kept, means, arrays["categorical"], floor)
