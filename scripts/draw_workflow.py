"""Draw the graph of the workflow's rules."""

from typing import TYPE_CHECKING

from omicweave.papers.figures.numbering import draw_workflow
from omicweave.workflow.job import job
from omicweave.workflow.rule_graph import rule_edges

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    draw_workflow(rule_edges(snakemake.params.rule_graph), output.figures)
