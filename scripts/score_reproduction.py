"""Set each published value beside the one obtained."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.io.results import write_table
from omicweave.papers.scorecard import scorecard
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    write_table(
        scorecard(Path(snakemake.output.scorecard).parent, snakemake.params.finished), output.scorecard
    )
