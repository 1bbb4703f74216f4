"""Find which way round a study's tables are."""

from typing import TYPE_CHECKING

from omicweave.stages.orient import orient_study
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    orient_study(snakemake.params.settings, output.sides)
