"""The assays, each with the treatment that its analysts give it. To add one, add it to `ASSAYS`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicweave.views.encoding import numbers_of

ASSAY = "omicweave_assay"
"""The key of its assay in the ``attrs`` of a table."""
AXES = "omicweave_axes"
"""The key, in the ``attrs`` of a table of leading axes, of a checksum that tells them from other axes."""


class Colours(NamedTuple):
    """How a heat map shows values in their own unit."""

    label: str
    ramp: str
    """A key of `plot.style.RAMPS`."""
    low: float = -np.inf
    high: float = np.inf
    """Without limits, the scale is symmetric about 0."""


@dataclass(frozen=True)
class Assay:
    """What is done to a table of one assay, where its view says nothing else."""

    description: str
    """What the Methods text says that the values were taken as."""
    transform: str = "none"
    unless: Mapping[str, str] = field(default_factory=dict)
    """One of `preprocess.treatment.TRAITS` -> the transform for such values; the first that holds."""
    gaps_are_low: bool = False
    """Whether a gap or a zero means an amount below detection."""
    absent_is_zero: bool = False
    """Whether a file lists only the features that some sample has, so that new samples may lack most."""
    standardised: bool = True
    """False if a feature that hardly varies is only noise, which standardising would blow up."""
    axes_follow_depth: bool = False
    """Whether the table is always reduced to its leading axes, less those that only measure depth."""
    colours: Colours | None = None
    """None for z-scores."""


ASSAYS = {
    "counts": Assay("counts", "log_normalized", {"logged": "none", "sparse": "log_library"}),
    "expression": Assay("normalised expression", unless={"large": "log2", "less background": "log2_floored"}),
    "methylation": Assay("DNA methylation", standardised=False, colours=Colours("Beta value", "beta", 0, 1)),
    "mutations": Assay(
        "mutations",
        "presence",
        absent_is_zero=True,
        standardised=False,
        colours=Colours("Mutated", "ink", 0, 1),
    ),
    "copy_number": Assay(
        "copy number",
        unless={"copies": "copy_ratio"},
        standardised=False,
        colours=Colours("Loss or gain", "change"),
    ),
    "genotypes": Assay("allele dosages", colours=Colours("Copies of the allele", "green", 0, 2)),
    "intensities": Assay(
        "intensities",
        unless={"large": "log_intensity", "skewed": "log_intensity", "less background": "log2_floored"},
        gaps_are_low=True,
    ),
    "composition": Assay("compositions", "clr", {"signed": "none"}, absent_is_zero=True, standardised=False),
    "antibody_tags": Assay("counts of antibody tags", "clr_tags", {"signed": "none", "logged": "none"}),
    "atac": Assay("chromatin accessibility", "tf_idf", {"logged": "none"}, axes_follow_depth=True),
}


def assay_of(view: object) -> str | None:
    """The assay that a reader or preprocessing gave a table or an AnnData; None for any other view."""
    return (view.attrs if hasattr(view, "attrs") else getattr(view, "uns", {})).get(ASSAY)


def holds_axes(view: object) -> bool:
    """Whether preprocessing reduced a table to its leading axes."""
    return isinstance(view, pd.DataFrame) and AXES in view.attrs


def keeps_spreads(view: object) -> bool:
    """Whether a table's columns share a unit in which their spreads matter, and are never standardised."""
    assay = assay_of(view)
    return holds_axes(view) or (assay in ASSAYS and not ASSAYS[assay].standardised)


def own_colours(table: object) -> Colours | None:
    """The colours of a table's assay, if it has any and the values lie on their scale, as M values do not."""
    assay = ASSAYS.get(assay_of(table) or "")
    if not (assay and assay.colours and isinstance(table, pd.DataFrame)) or holds_axes(table):
        return None
    # Removing a batch effect pushes some values a little past the ends.
    values, (*_, low, high) = numbers_of(table), assay.colours
    margin = (high - low) / 10
    outside = np.count_nonzero((values < low - margin) | (values > high + margin))
    return None if outside > values.size / 20 else assay.colours
