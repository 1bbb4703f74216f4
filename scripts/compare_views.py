"""Compare a study's views by one route."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.compare import compare_study
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    compare_study(
        snakemake.params.settings, snakemake.wildcards.route, Path("results", snakemake.wildcards.study)
    )
