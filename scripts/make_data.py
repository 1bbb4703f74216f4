"""Turn a study's source into ordinary files."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.data import make_data
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    make_data(snakemake.params.settings, output.data, *map(Path, snakemake.input.receipt))
