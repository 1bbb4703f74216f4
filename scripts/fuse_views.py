"""Cluster a study's entities by one method, or by each view alone."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.fuse import fuse_study, join_parts
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    settings, prepared = snakemake.params.settings, Path(snakemake.input.prepared)
    if parts := snakemake.input.get("parts"):
        whole, *others = map(Path, parts)
        join_parts(settings, prepared, whole.parent, others, output.folder)
    else:
        fuse_study(settings, snakemake.wildcards.method, prepared, output.folder)
