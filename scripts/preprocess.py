"""Read, check and preprocess one entry under a study's views."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.preprocess import preprocess_entry
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    preprocess_entry(
        snakemake.params.view,
        snakemake.params.patterns,
        output.folder,
        *map(Path, snakemake.input.orientation),
    )
