"""A table's assay, transform and handling of gaps: as stated, or else as its assay or its values suggest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from omicweave.io.guess.counts import are_abundances, are_counts, are_sparse, guess_assay, some_rows
from omicweave.ledger import Ledger
from omicweave.preprocess.blocks import Matrix, blocks, drawn
from omicweave.preprocess.content import content_factors
from omicweave.preprocess.options import TableOptions
from omicweave.preprocess.transforms import TRANSFORMS
from omicweave.views.assays import ASSAYS, Assay, assay_of, holds_axes
from omicweave.views.encoding import numbers_of
from omicweave.views.factors import Factors
from omicweave.views.kinds import Table, stated_transform
from omicweave.views.sparse_table import SparseTable

APPLIED = "applied"
"""The ledger's action for a transform of raw counts that no setting asked for."""
LOGGED = "logged"
"""The same for the logarithm of other values that are plainly unlogged."""
ASSUMED = "assumed"
"""The ledger's action for any other assay that no setting named."""
LARGEST_LOG = 50

TRAITS: dict[str, Callable[[np.ndarray], Any]] = {
    "sparse": are_sparse,
    "signed": lambda rows: np.nanmin(rows) < 0,
    "logged": lambda rows: np.nanmax(rows) <= LARGEST_LOG and np.mean(rows[rows > 0] % 1 > 0) > 0.1,
    "large": lambda rows: np.nanmin(rows) >= 0 and np.nanmax(rows) > LARGEST_LOG,
    "less background": lambda rows: np.nanmedian(rows) > 20 and np.nanmax(rows) > 1000,
    "skewed": lambda rows: np.nanmin(rows) >= 0 and np.nanmax(rows) > 20 * np.median(rows[rows > 0]),
    "copies": lambda rows: np.nanmin(rows) >= 0 and np.nanmedian(rows) > 1.5,
}
"""What an assay's transform may depend on, as tests of some rows of a table."""


@dataclass(frozen=True)
class Treatment:
    """What is done to a table's values before any feature is chosen."""

    assay: str | None
    transform: str
    missing: str
    of_counts: bool
    """Whether the samples' totals are sequencing depths."""
    is_lsi: bool
    """Whether the table is reduced to its leading axes, less those that follow depth."""
    absent_is_zero: bool
    chosen_by: dict[str, str]
    """For the assay, the transform and the gaps: "config", "file", "values" or "assay"."""

    @classmethod
    def of(cls, table: Table, stated: TableOptions) -> "Treatment":
        """Settle what is not `stated`, for a checked table."""
        if isinstance(table, SparseTable):
            return cls.of_values(table, drawn(table).values, stated, of_cells=True)
        return cls.of_values(table, numbers_of(table), stated, of_cells=False)

    @classmethod
    def of_values(cls, table: object, values: Matrix, stated: TableOptions, *, of_cells: bool) -> "Treatment":
        """The same for the numeric `values` of anything that may know its assay and an earlier transform."""
        earlier, assay = stated_transform(table), stated.assay or assay_of(table)
        chosen_by = {"assay": "config" if stated.assay else "file"}
        chosen_by |= {key: "config" if getattr(stated, key) else "assay" for key in ("transform", "missing")}
        may_be_raw = assay == "counts" or (assay in (None, "expression") and not stated.assay)
        # Cells may be so shallow that only their being whole shows the values to be counts.
        is_raw = may_be_raw and not earlier and ((of_cells and _are_whole(values)) or are_counts(values))
        if is_raw and assay != "counts" and not stated.transform:
            assay, chosen_by["assay"] = "counts", "values"
        elif not (assay or earlier or stated.transform or of_cells) and are_abundances(values):
            assay = "intensities" if guess_assay(values) == "intensities" else "expression"
            chosen_by["assay"] = "values"
        # No assay acts twice. One that was not stated leaves prepared tables and stated transforms alone.
        acts = earlier in (None, "none") if stated.assay else not (earlier or stated.transform)
        declared = ASSAYS[assay] if assay and acts else Assay("")
        usual = "log_library" if of_cells and declared is ASSAYS["counts"] else declared.transform
        suited = (kind for trait, kind in declared.unless.items() if _has_trait(values, trait))
        transform = stated.transform or next(suited, usual)
        # Ratios and centred values have no lower limit: theirs are gaps of a batch or a failed assay.
        missing = "low" if declared.gaps_are_low and not _has_trait(values, "signed") else "mean"
        depth = TRANSFORMS[transform].depth
        return cls(
            assay,
            transform,
            stated.missing or missing,
            of_counts=is_raw or bool(depth and depth.of_reads),
            is_lsi=declared.axes_follow_depth and not holds_axes(table),
            absent_is_zero=declared.absent_is_zero and transform == usual,
            chosen_by=chosen_by,
        )

    @property
    def zero_is_gap(self) -> bool:
        """Whether a zero stands for a value that was not measured."""
        return self.missing == "low" or TRANSFORMS[self.transform].zero_is_gap

    def factors(self, name: str, table: Table) -> Factors:
        """What clusters are checked against: the gaps and the depth of the table before preprocessing."""
        return content_factors(name, table, of_counts=self.of_counts, zero_is_gap=self.zero_is_gap)

    def record(self, name: str, ledger: Ledger) -> None:
        """Tell the ledger what was chosen, and by what."""
        if not self.assay:
            return
        for setting, by in self.chosen_by.items():
            ledger.chose(name, setting, getattr(self, setting), by)
        if self.chosen_by["assay"] == "config" or self.chosen_by["transform"] == "config":
            return
        if self.assay == "counts" and self.of_counts:
            reason = "the values look like raw counts, so they are normalised"
            ledger.add(name, "transform", [self.transform], reason, APPLIED)
        elif self.chosen_by["assay"] == "values":
            ledger.add(name, "transform", [self.transform], "the values look unlogged, as TPM are", LOGGED)
        elif done := TRANSFORMS[self.transform].description:
            ledger.add(name, "assay", [self.assay], f"{done} ({self.transform})", ASSUMED)


def _has_trait(values: Matrix, trait: str) -> bool:
    return bool(((rows := some_rows(values)) > 0).any() and TRAITS[trait](rows))


def _are_whole(values: Matrix) -> bool:
    stored = values if isinstance(values, np.ndarray) else values.data
    parts = (stored[part] for part in blocks(len(stored), stored.size // max(len(stored), 1)))
    return all(part.min(initial=0) >= 0 and np.array_equal(part, part.round()) for part in parts)
