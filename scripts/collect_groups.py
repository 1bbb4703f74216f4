"""Set the routes' groups of views side by side."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.compare import write_view_groups
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    write_view_groups(
        dict(zip(snakemake.params.routes, map(Path, snakemake.input.routes), strict=True)), output.groups
    )
