"""Assign new samples to a study's clusters."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.predict import predict_study
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    predict_study(Path("results", snakemake.wildcards.study), snakemake.params.settings)
