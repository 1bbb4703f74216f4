"""What can be done with a study's views, and how much memory each step will hold."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from omicweave.comparison.cost import comparison_memory, require_comparable
from omicweave.comparison.options import check_tree_options
from omicweave.comparison.routes import ROUTES
from omicweave.evaluate.effort import subsample_memory
from omicweave.fusion.registry import METHODS, SINGLE_VIEWS, base_memory, method_named
from omicweave.views.checks import cluster_counts

# Figures draw a bounded sample of a large study.
_MOST_FOR_FIGURES = 3e9


def check_analyses(settings: Mapping[str, Any], views: pd.DataFrame, members: pd.DataFrame) -> None:
    """Refuse a route or method that these views (described, and who is in which) do not allow."""
    recipe = settings["compare"]["recipe"]
    for route in settings["compare"]["routes"]:
        require_comparable(route, views, _compared(members, recipe), recipe)
        check_tree_options(settings["compare"], views, members.index)
    for method in settings["methods"]:
        counts = cluster_counts(settings["clusters"], len(members))
        method_named(method).require_feasible(views, len(members), counts)


def step_sizes(views: pd.DataFrame, members: pd.DataFrame, recipe: str) -> pd.DataFrame:
    """Step -> ``megabytes`` of data, for every route and method, whether asked for or not."""
    entities = _compared(members, recipe)
    needs = {f"compare/{route}": comparison_memory(route, views, entities, recipe) for route in ROUTES}
    needs |= {f"fusion/{method}": method_named(method).memory(views, len(members)) for method in METHODS}
    needs |= {f"subsample/{method}": subsample_memory(method, views, len(members)) for method in METHODS}
    needs[f"fusion/{SINGLE_VIEWS}"] = needs["evaluation"] = base_memory(views, len(members))
    needs["figures"] = min(needs["fusion/snf"], _MOST_FOR_FIGURES)
    return (pd.Series(needs, name="megabytes").rename_axis("step") / 1e6).round(1).to_frame()


def _compared(members: pd.DataFrame, recipe: str) -> int:
    return int(members.all(axis=1).sum()) if recipe == "published" else len(members)
