"""The stage that assigns new samples with the saved fit of each method."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.fusion.fit import load_fit
from omicweave.io.results import write_table
from omicweave.stages.new_samples import read_new_samples
from omicweave.views.kinds import ids_of
from omicweave.views.order import union_of


def predict_study(settings: Mapping[str, Any], fusions: Sequence[Path], path: Path) -> None:
    """Assign the samples that the setting ``predict`` names, by the fit in each method's folder."""
    fits = {folder.name: load_fit(folder / "fit.npz") for folder in fusions}
    lead = fits[fusions[0].name]
    views = read_new_samples(settings, filter(None, map(lead.recipe, lead.axes)))
    given = union_of(map(ids_of, views.values()))
    predictions = pd.concat(
        {method: fit.assign(views)[0].reindex(given) for method, fit in fits.items()}, names=["method"]
    )
    predictions = predictions.astype({"cluster": "Int64", "views": "Int64"})
    predictions["warning"] = predictions["warning"].fillna("Too little was measured to assign it.")
    write_table(predictions.round(4).reset_index(), path)
