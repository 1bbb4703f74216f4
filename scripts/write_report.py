"""Write a study's page, its answer as text, and the settings it ran with."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.report import write_answer, write_report
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    study, settings = Path(snakemake.input.figures).parent, snakemake.params.settings
    findings = write_report(study, settings, output.page, output.settings)
    write_answer(findings, output.answer)
