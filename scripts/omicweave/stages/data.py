"""The stage that turns a study's source into the files that its views name."""

from pathlib import Path

from omicweave.io.atomic import atomic_folder
from omicweave.sources.registry import Settings, assemble, generate


def make_data(settings: Settings, folder: Path, receipt: Path | None = None) -> None:
    """Fill `folder` from the downloads that `receipt` lists, or by simulating, or from bundled data."""
    with atomic_folder(folder) as data:
        if receipt is None:
            generate(settings["source"], seed=settings["seed"], folder=data)
        else:
            assemble(settings["source"], receipt=receipt, folder=data)
