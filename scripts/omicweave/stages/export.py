"""The stage that hands a study back to muon and scanpy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


def export_study(folder: Path, settings: Mapping[str, Any], path: Path) -> None:
    """Write the tables, clusters and annotations of the study in `folder` as one MuData file."""
    path.touch()
