"""Build the trees of one entry under a study's views."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.build_tree import build_trees
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    build_trees(snakemake.params.view, Path(snakemake.input.preprocessed).parent, output.folder)
