"""Cluster a study's entities by one method, or by each view alone."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.fuse import fuse_study
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    fuse_study(
        snakemake.params.settings, snakemake.wildcards.method, Path(snakemake.input.prepared), output.folder
    )
