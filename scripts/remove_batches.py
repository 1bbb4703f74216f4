"""Take batches and covariates out of one entry under a study's views."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.remove_batches import correct_entry
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    correct_entry(
        snakemake.params.settings,
        snakemake.params.patterns,
        Path(snakemake.input.preprocessed).parent,
        output.folder,
    )
