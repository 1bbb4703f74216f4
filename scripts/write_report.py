"""Write a study's page, and the settings it ran with."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.report import write_report
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    write_report(
        Path(snakemake.input.figures).parent, snakemake.params.settings, output.page, output.settings
    )
