"""The stage that looks for a study's clusters in another cohort."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


def validate_cohort(
    settings: Mapping[str, Any], name: str, prepared: Path, homes: Mapping[str, Path], folder: Path
) -> None:
    """Fill the folder of one cohort under ``validate``."""
    raise NotImplementedError
