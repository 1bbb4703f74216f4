"""Draw a study's figures, from the results that its settings ask for and no others."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.papers.figures.numbering import paper_figures
from omicweave.stages.figures import draw_figures
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    study, settings = Path(snakemake.input.views).parent, snakemake.params.settings
    draw_figures(study, output.figures, settings, paper_figures(study, settings), snakemake.threads)
