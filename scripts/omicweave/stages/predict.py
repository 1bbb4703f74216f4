"""The stage that assigns new samples with the saved fit of each method."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.fusion.fit import load_fit
from omicweave.io.results import write_table
from omicweave.stages.new_samples import read_new_samples


def predict_study(folder: Path, settings: Mapping[str, Any]) -> None:
    """Write ``predictions.tsv`` for the files that the setting ``predict`` names."""
    fits = {method: load_fit(folder / "fusion" / method / "fit.npz") for method in settings["methods"]}
    lead = fits[settings["methods"][0]]
    views = read_new_samples(settings, filter(None, map(lead.recipe, lead.axes)))
    predictions = pd.concat({method: fit.assign(views)[0] for method, fit in fits.items()}, names=["method"])
    write_table(predictions.round(4).reset_index(), folder / "predictions.tsv")
