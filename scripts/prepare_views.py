"""Read, check and preprocess a study's views."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.prepare import prepare_study
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    prepare_study(
        snakemake.params.settings | snakemake.params.analyses, Path("results", snakemake.wildcards.study)
    )
