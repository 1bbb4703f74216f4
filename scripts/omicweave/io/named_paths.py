"""The paths and globs that the settings of views and cohorts name."""

from collections.abc import Iterable, Mapping
from typing import Any

from omicweave.io.annotations import annotation_paths

_FILE_KEYS = ("path", "annotations", "keep_features", "exclude_features")


def view_paths(views: Iterable[str | Mapping[str, Any]]) -> list[str]:
    """Those of entries under ``views``, which in a cohort may be bare paths."""
    entries = ({"path": view} if isinstance(view, str) else view for view in views)
    return [entry[key] for entry in entries for key in _FILE_KEYS if isinstance(entry.get(key), str)]


def cohort_paths(cohort: Mapping[str, Any]) -> list[str]:
    """Those of a cohort under ``validate``."""
    return [*view_paths(cohort["views"].values()), *annotation_paths(cohort)]
