"""Write the page that lists the studies."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.report import write_index
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    studies = list(snakemake.params.finished)
    write_index(Path("results"), Path(snakemake.output.page), studies, *map(Path, snakemake.input.scorecard))
