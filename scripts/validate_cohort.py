"""Look for a study's clusters in another cohort."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.clusterings import homes_of
from omicweave.stages.validate import validate_cohort
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    validate_cohort(
        snakemake.params.settings | {"validate": {snakemake.wildcards.cohort: snakemake.params.cohort}},
        snakemake.wildcards.cohort,
        Path(snakemake.input.prepared),
        homes_of(snakemake.input.fusions),
        output.folder,
    )
