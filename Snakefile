# omicweave: compare and fuse tables, trees and networks. Start with README.md.

from snakemake.utils import min_version

min_version("9.27")


report: "rules/captions/workflow.rst"


include: "rules/common.smk"


rule all:
    """Your studies or, if the config has none, every study that needs no download."""
    input:
        PLAN.targets(STUDIES.default),


rule paper:
    """Every figure and table of both papers."""
    input:
        PLAN.targets(STUDIES.paper),


rule download:
    """Only the papers' downloads, for a machine without internet."""
    input:
        expand("results/{study}/receipt.json", study=STUDIES.downloading),


include: "rules/data.smk"
include: "rules/prepare.smk"
include: "rules/compare.smk"
include: "rules/fusion_jobs.smk"
include: "rules/fuse.smk"
include: "rules/outcomes.smk"
include: "rules/features.smk"
include: "rules/validate.smk"
include: "rules/report.smk"
include: "rules/targets.smk"
