"""Write a study's page, and the settings it ran with."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.io.atomic import write_text
from omicweave.stages.report import write_report
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    write_text(json.dumps(settings, indent=2, ensure_ascii=False), snakemake.output.settings)
    write_report(Path("results", snakemake.wildcards.study), Path(snakemake.output.page), settings)
