"""Set the routes' groups of views side by side."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.compare import write_view_groups
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_view_groups(snakemake.params.routes, Path("results", snakemake.wildcards.study))
