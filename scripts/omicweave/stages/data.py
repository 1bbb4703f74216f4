"""The stage that turns a study's source into the files that its views name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omicweave.io.atomic import atomic_folder
from omicweave.sources import bundled, registry, simulation


def make_data(settings: Mapping[str, Any], folder: Path, receipt: Path | None = None) -> None:
    """Fill `folder` from the downloads that `receipt` lists, or by simulating, or from bundled data."""
    source = settings["source"]
    with atomic_folder(folder) as data:
        if receipt is not None:
            registry.assemble(source, receipt=receipt, folder=data)
        elif source["name"] == "simulated_tables":
            simulation.write_simulated_tables(source, settings["seed"], data)
        elif source["name"] == "simulated_networks":
            simulation.write_simulated_networks(source, settings["seed"], data)
        else:
            {"wisconsin": bundled.write_wisconsin, "pbmc": bundled.write_pbmc}[source["name"]](data)
