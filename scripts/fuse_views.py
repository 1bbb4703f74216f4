"""Cluster a study's entities by one method, or by each view alone."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.fuse import fuse_single_views, fuse_study
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    folder, method = Path("results", snakemake.wildcards.study), snakemake.wildcards.method
    if method == "single_views":
        fuse_single_views(folder, snakemake.params.settings)
    else:
        fuse_study(folder, method, snakemake.params.settings)
