"""Set a study's clusters against survival."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.clusterings import homes_of, read_fusions, read_single_views, write_tables
from omicweave.stages.outcomes import analyse_survival
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    tables = analyse_survival(
        snakemake.params.settings,
        Path(snakemake.input.prepared),
        read_fusions(homes_of(snakemake.input.fusions)),
        read_single_views(Path(snakemake.input.single_views)),
    )
    write_tables(tables, vars(output))
