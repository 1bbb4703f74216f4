"""Score a study's clusterings, and find what lies behind them."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.evaluate import evaluate_study
from omicweave.workflow.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    evaluate_study(Path("results", snakemake.wildcards.study), snakemake.params.settings)
