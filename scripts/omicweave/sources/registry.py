"""Every source of data, by name. The Snakefile reads this module, so a source is imported only to run.

The module of a source that downloads has `download` and `assemble`. That of any other has `write_NAME`.
"""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from omicweave.errors import InputError
from omicweave.sources.checks import WrongFile
from omicweave.sources.receipt import Receipt

Settings = Mapping[str, Any]

SOURCES = {
    "brca_proteins": "omicweave.sources.brca_proteins",
    "firehose": "omicweave.sources.firehose.source",
    "gdc": "omicweave.sources.gdc.source",
    "mouse_atlas": "omicweave.sources.mouse_atlas.source",
    "simulated_tables": "omicweave.sources.simulation",
    "simulated_networks": "omicweave.sources.simulation",
    "simulated_cohort": "omicweave.sources.simulated_cohort",
    "wisconsin": "omicweave.sources.bundled",
    "pbmc": "omicweave.sources.bundled",
}


def user_files(settings: Settings) -> list[str]:
    """The user's own files that a download reads."""
    return [settings["manifest"]] if settings.get("manifest") else []


def download(settings: Settings, *, store: Path, mirror: Path | None, receipt: Path) -> None:
    """Find a source's files in `mirror` or `store`, fetch the others into `store`, and write `receipt`."""
    import_module(SOURCES[settings["name"]]).download(settings, store, mirror, receipt).write(receipt)


def assemble(settings: Settings, *, receipt: Path, folder: Path) -> None:
    """Turn the files that `receipt` lists into a study's input files in `folder`, without the network."""
    try:
        import_module(SOURCES[settings["name"]]).assemble(settings, Receipt.read(receipt), folder)
    except WrongFile as fault:
        raise InputError(
            f"{fault} To have it fetched again, delete it and {receipt}. Or correct the source's settings."
        ) from fault


def generate(settings: Settings, *, seed: int, folder: Path) -> None:
    """Write the files of a simulated or bundled source into `folder`."""
    name = settings["name"]
    getattr(import_module(SOURCES[name]), f"write_{name}")(settings, seed, folder)
