"""Draw the graph of the workflow's rules."""

from typing import TYPE_CHECKING

from omicweave.io.atomic import atomic_folder
from omicweave.papers.figures.layouts import draw_workflow
from omicweave.workflow.job import logged
from omicweave.workflow.rule_graph import rule_edges

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    edges = rule_edges(snakemake.params.rule_graph)
    with atomic_folder(snakemake.output.figures) as figures:
        draw_workflow(edges, figures)
