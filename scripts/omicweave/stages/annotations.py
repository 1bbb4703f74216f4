"""A cohort's labels, clinical variables and survival, as the stages after alignment find them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.annotations import Annotation
from omicweave.io.archive import save_views
from omicweave.io.results import write_table
from omicweave.views.factors import Factors, batch_factors


def write_annotations(
    annotations: Mapping[str, Annotation], settings: Mapping[str, Any], ids: pd.Index, prepared: Path
) -> Factors:
    """Write what `read_annotations` gave for these entities, and return the factors that ``batch`` names."""
    factors: Factors = {}
    for role, annotation in annotations.items():
        own = annotation.aligned(ids, settings["match"])
        if role == "clinical":  # text would lose which numbers are categories
            save_views({role: own.once_per_patient()}, prepared / "clinical.npz")
            factors = batch_factors(_batch_columns(own, settings.get("batch", [])).reindex(ids))
        else:
            write_table(own.once_per_patient(), prepared / f"{role}.tsv", exact=True)
    return factors


def _batch_columns(clinical: Annotation, names: list[str]) -> pd.DataFrame:
    if absent := [name for name in names if name not in clinical.table]:
        raise InputError(
            f"batch names {some(absent)}, but {clinical.file} has no such column that groups the "
            f"entities. Use any of {some(clinical.table.columns, 20)}."
        )
    return clinical.table[names]
