"""The stage that turns a study's source into the files that its views name."""

import json
from pathlib import Path

from omicweave.io.atomic import write_text
from omicweave.sources.registry import Settings, assemble, generate


def make_data(settings: Settings, folder: Path, receipt: Path | None = None) -> None:
    """Fill `folder` from the downloads that `receipt` lists, or by simulating, or from bundled data."""
    write_text(json.dumps(settings, indent=2), folder / "source.json")
    if receipt is None:
        generate(settings["source"], seed=settings["seed"], folder=folder)
    else:
        assemble(settings["source"], receipt=receipt, folder=folder)
