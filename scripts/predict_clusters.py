"""Assign new samples to a study's clusters."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.predict import predict_study
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    predict_study(
        snakemake.params.settings, [Path(path).parent for path in snakemake.input.fusions], output.predictions
    )
