"""Write the page that lists the studies."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.report import write_index
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    results, studies = Path(snakemake.output.page).parent, list(snakemake.params.finished)
    write_index(results, output.page, studies, *map(Path, snakemake.input.scorecard))
