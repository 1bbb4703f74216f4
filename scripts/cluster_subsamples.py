"""Cluster one part of the subsamples of a large study."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.fuse import cluster_part
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    cluster_part(
        snakemake.params.settings,
        Path(snakemake.input.prepared),
        Path(snakemake.input.whole).parent,
        int(snakemake.wildcards.part),
        int(snakemake.wildcards.parts),
        output.labels,
    )
