"""Score a study's clusterings, and find what lies behind them."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.evaluate import evaluate_study
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    evaluate_study(
        snakemake.params.settings["seed"],
        prepared=Path(snakemake.input.prepared),
        members=Path(snakemake.input.members),
        homes={Path(path).parent.name: Path(path).parent for path in snakemake.input.fusions},
        single_views=Path(snakemake.input.single_views),
        **vars(output),
    )
