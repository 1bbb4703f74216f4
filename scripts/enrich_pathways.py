"""Find the gene sets that are high or low in each cluster."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.clusterings import homes_of, write_tables
from omicweave.stages.features import enrich_pathways
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    tables = enrich_pathways(
        snakemake.params.settings,
        snakemake.params.patterns,
        Path(snakemake.input.prepared),
        homes_of(snakemake.input.fusions),
    )
    write_tables(tables, vars(output))
