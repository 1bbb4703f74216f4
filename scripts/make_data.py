"""Turn a study's source into ordinary files."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.data import make_data
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    make_data(snakemake.params.settings, Path(snakemake.output.data), *map(Path, snakemake.input.receipt))
