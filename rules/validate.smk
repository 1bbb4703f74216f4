# The study's clusters in other cohorts.

cohort_files = reading(PLAN.cohort_patterns, lambda study, _: PLAN.preprocessed(study))


rule validate_cohort:
    input:
        files(PLAN.cohort_patterns),
        prepared="results/{study}/prepared",
        fusions=lambda wildcards: PLAN.fusions(wildcards.study)[:1],
    output:
        folder=directory("results/{study}/validation/{cohort}"),
        clusters="results/{study}/validation/{cohort}/clusters.tsv",
    log:
        "results/logs/{study}/validate_{cohort}.log",
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=memory_for(cohort_files),
        runtime=runtime_for(cohort_files),
    params:
        settings=settings("seed", "match", "adjust"),
        cohort=lambda wildcards: PLAN.settings(wildcards.study)["validate"][wildcards.cohort],
        files=stamps(PLAN.cohort_patterns),
        code=code("validate_cohort.py"),
    script:
        "../scripts/validate_cohort.py"
