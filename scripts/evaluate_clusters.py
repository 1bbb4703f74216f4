"""Set a study's clusterings side by side, and score them."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.clusterings import homes_of, write_tables
from omicweave.stages.evaluate import evaluate_study
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    tables = evaluate_study(
        prepared=Path(snakemake.input.prepared),
        members=Path(snakemake.input.members),
        homes=homes_of(snakemake.input.fusions),
        single_views=Path(snakemake.input.single_views),
        log_rank=next(map(Path, snakemake.input.log_rank), None),
    )
    write_tables(tables, vars(output))
