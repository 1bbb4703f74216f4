"""Draw a study's figures, from the results that its settings ask for and no others."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.io.atomic import atomic_folder
from omicweave.papers.figures.layouts import paper_figures
from omicweave.stages.figures import draw_figures
from omicweave.stages.tidy import remove_unasked
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    folder, settings = Path("results", snakemake.wildcards.study), snakemake.params.settings
    remove_unasked(settings, folder)
    with atomic_folder(snakemake.output.figures) as figures:
        draw_figures(folder, figures, settings, extra=paper_figures(folder, settings))
