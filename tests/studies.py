"""Run a study's stages in this process, as the workflow would."""

from pathlib import Path

from omicweave.stages.compare import compare_study, write_view_groups
from omicweave.stages.data import make_data
from omicweave.stages.evaluate import evaluate_study
from omicweave.stages.fuse import fuse_single_views, fuse_study
from omicweave.stages.predict import predict_study
from omicweave.stages.prepare import prepare_study
from omicweave.workflow.studies import load_studies

CONFIG = Path(__file__).resolve().parents[1] / "config"


def analyse(folder, study):
    """Write a study's result tables into the folder that is named after it; return its settings."""
    settings = load_studies({"seed": 0, "studies": {folder.name: study}}, CONFIG).settings[folder.name]
    if "source" in settings:
        make_data(settings, folder / "data")
    prepare_study(settings, folder)
    for route in (routes := settings["compare"]["routes"]):
        compare_study(settings | settings["compare"], route, folder)
    if routes:
        write_view_groups(routes, folder)
    for method in settings["methods"]:
        fuse_study(folder, method, settings)
    if settings["methods"]:
        fuse_single_views(folder, settings)
        evaluate_study(folder, settings)
    if "predict" in settings:
        predict_study(folder, settings)
    return settings
