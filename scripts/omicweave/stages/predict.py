"""The stage that assigns new samples with the saved fit of each method."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.fusion.fit import load_fit
from omicweave.io.results import write_table
from omicweave.stages.new_samples import read_new_samples
from omicweave.stages.remove_batches import read_factors
from omicweave.views.kinds import ids_of
from omicweave.views.order import union_of


def predict_study(settings: Mapping[str, Any], fusions: Sequence[Path], path: Path) -> None:
    """Assign the samples that the setting ``predict`` names, by the fit in each method's folder."""
    fits = {folder.name: load_fit(folder / "fit.npz") for folder in fusions}
    lead = fits[fusions[0].name]
    recipes = list(filter(None, map(lead.recipe, lead.axes)))
    views = read_new_samples(settings, recipes)
    given = union_of(map(ids_of, views.values()))
    batches = None
    if removed := {name for own in recipes if own.correction for name in own.correction.design.names}:
        batches = read_factors(settings["clinical"], sorted(removed), given, settings["match"], of_new=True)
    predictions = pd.concat(
        {method: fit.assign(views, batches)[0].reindex(given) for method, fit in fits.items()},
        names=["method"],
    )
    predictions = predictions.astype({"cluster": "Int64", "views": "Int64"})
    predictions["warning"] = predictions["warning"].fillna("Too little was measured to assign it.")
    write_table(predictions.round(4).reset_index(), path)
