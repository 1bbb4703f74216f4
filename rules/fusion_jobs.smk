# How a fusion and its subsamples are divided among jobs.

import math

from omicweave.evaluate.effort import subsample_count
from omicweave.workflow.resources import fusion_needs, subsample_parts

WHOLE = "results/{study}/subsamples/{method}/whole"
PART = "results/{study}/subsamples/{method}/{part}_of_{parts}.npz"


def fusion_settings(wildcards):
    return PLAN.method_settings(wildcards.study, wildcards.method)


def parts_of(wildcards):
    """If the subsamples are split over jobs: the fusion without them, and each job's part."""
    study, method = wildcards.study, wildcards.method
    # A file that this run makes has no size yet, and the plan must not change once it has.
    patterns = PLAN.view_patterns(study, *PLAN.entries(study))
    given = [path for path in patterns if not (path.startswith("results/") or ENGINE.can_make(path))]
    count = subsample_parts(fusion_settings(wildcards), method, given)
    parts = [PART.format(**wildcards, part=part + 1, parts=count) for part in range(count)]
    return parts and [f"{WHOLE}/labels.tsv".format(**wildcards), *parts]


def fusing(wildcards):
    """The needs of a fusion's job, with its share of the subsamples."""
    count = subsample_count(fusion_settings(wildcards), wildcards.method)
    if wildcards.get("parts"):
        share = math.ceil(count / int(wildcards.parts))
    elif parts_of(wildcards):  # it only joins them
        share = 0
    else:
        share = count
    return fusion_needs(Path(f"results/{wildcards.study}/needs.tsv"), wildcards.method, share)


def fusion_code(script):
    return lambda wildcards: code(script, PLAN.method_module(wildcards.method))
