"""Find the features behind a study's clusters."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.clusterings import homes_of, write_tables
from omicweave.stages.features import describe_clusters
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    tables = describe_clusters(
        snakemake.params.settings, Path(snakemake.input.prepared), homes_of(snakemake.input.fusions)
    )
    write_tables(tables, vars(output))
