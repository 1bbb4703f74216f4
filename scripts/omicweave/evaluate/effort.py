"""How many subsamples test a fusion, and how large they are. The workflow sizes its jobs by this."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from omicweave.fusion.registry import SINGLE_VIEWS, method_named

FOLDS = 5
LARGEST_SUBSAMPLE = 2000


def is_large(entities: int) -> bool:
    """Whether a subsample is capped, so that most entities may never be drawn."""
    return entities * (FOLDS - 1) / FOLDS > LARGEST_SUBSAMPLE


def subsample_count(settings: Mapping[str, Any], method: str) -> int:
    """As many as a study asks for, unless the method is too slow."""
    asked = settings["stability"]
    return 0 if method == SINGLE_VIEWS else min(asked, method_named(method).most_subsamples or asked)


def subsample_memory(method: str, views: pd.DataFrame, entities: int) -> float:
    """The bytes that a method needs for one subsample of views (as `describe` lists them)."""
    share = LARGEST_SUBSAMPLE / entities if is_large(entities) else (FOLDS - 1) / FOLDS
    return method_named(method).memory(
        views.assign(entities=views["entities"] * share), int(entities * share)
    )
