"""Write a study as one file for muon and scanpy."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.clusterings import homes_of
from omicweave.stages.export import export_study
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    export_study(Path(snakemake.input.prepared), homes_of(snakemake.input.fusions), output.mudata)
