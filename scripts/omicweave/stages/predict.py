"""The stage that assigns new samples with the saved fit of each method."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.fusion.fit import load_fit
from omicweave.io.results import write_table
from omicweave.stages.new_samples import read_new_samples


def predict_study(settings: Mapping[str, Any], fusions: Sequence[Path], path: Path) -> None:
    """Assign the samples that the setting ``predict`` names, by the fit in each method's folder."""
    fits = {folder.name: load_fit(folder / "fit.npz") for folder in fusions}
    lead = fits[fusions[0].name]
    views = read_new_samples(settings, filter(None, map(lead.recipe, lead.axes)))
    predictions = pd.concat({method: fit.assign(views)[0] for method, fit in fits.items()}, names=["method"])
    write_table(predictions.round(4).reset_index(), path)
