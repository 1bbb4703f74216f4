# The study's clusters in other cohorts.


rule validate_cohort:
    input:
        files(PLAN.cohort_patterns),
        prepared="results/{study}/prepared",
        fusions=of_job(PLAN.fusions),
    output:
        folder=directory("results/{study}/validation/{cohort}"),
        clusters="results/{study}/validation/{cohort}/clusters.tsv",
    log:
        "results/logs/{study}/validate_{cohort}.log",
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(step("evaluation"))
    resources:
        mem_mb=memory_for(step("evaluation")),
        runtime=runtime_for(step("evaluation")),
    params:
        settings=settings("seed", "methods", "validate", "views", "match", "adjust"),
        files=stamps(PLAN.cohort_patterns),
        code=code("validate_cohort.py"),
    script:
        "../scripts/validate_cohort.py"
