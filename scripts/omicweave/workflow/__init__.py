"""The config, the plan of a run, its jobs' resources, and the care of the results folder."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

SNAKEFILE = (_PACKAGE / "checkout" if (_PACKAGE / "checkout").is_dir() else _PACKAGE.parents[1]) / "Snakefile"
"""The workflow: inside an installed package, or at the top of a checkout."""
