"""Removal of results that a study's settings no longer ask for, and that nothing would keep current."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omicweave.fusion.registry import METHODS
from omicweave.io.atomic import remove

_OF_FUSION = ("fusion/single_views", "evaluation", "clusters.tsv", "ari.tsv", "methods.tsv")


def remove_unasked(settings: Mapping[str, Any], folder: Path) -> None:
    """Remove the outputs of routes, methods and predictions that were taken out of the config."""
    routes, methods = settings["compare"]["routes"], settings["methods"]
    unasked = [f"compare/{route}" for route in ("mfa", "kernel") if route not in routes]
    unasked += [f"fusion/{method}" for method in METHODS if method not in methods]
    unasked += [] if routes else ["view_groups.tsv"]
    unasked += [] if methods else _OF_FUSION
    unasked += [] if "predict" in settings else ["predictions.tsv"]
    for name in unasked:
        remove(folder / name)
