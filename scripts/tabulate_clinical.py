"""Set a study's clusters against its clinical variables."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.clusterings import homes_of, read_fusions, write_tables
from omicweave.stages.outcomes import tabulate_clinical
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    tables = tabulate_clinical(
        snakemake.params.settings,
        Path(snakemake.input.prepared),
        read_fusions(homes_of(snakemake.input.fusions)),
    )
    write_tables(tables, vars(output))
