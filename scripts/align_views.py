"""Match a study's views and annotations by ID."""

from pathlib import Path
from typing import TYPE_CHECKING

from omicweave.stages.align import align_study
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    align_study(
        snakemake.params.analyses | snakemake.params.settings,
        preprocessed=[Path(path).parent for path in snakemake.input.preprocessed],
        built=[Path(path).parent for path in snakemake.input.built],
        orientation=next(map(Path, snakemake.input.orientation), None),
        source=next((Path(path).parent for path in snakemake.input.source), None),
        **vars(output),
    )
