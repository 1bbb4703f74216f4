"""Fetch a study's files, or find them in the mirror."""

from typing import TYPE_CHECKING

from omicweave.sources.registry import download
from omicweave.workflow.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.output) as output:
    download(snakemake.params.settings["source"], **snakemake.params.store, receipt=output.receipt)
