"""Compare a study's views by one route."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.compare import compare_study
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    compare_study(
        snakemake.params.settings, snakemake.wildcards.route, Path(snakemake.input.prepared), output.folder
    )
