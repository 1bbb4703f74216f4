# The clusters against survival and clinical variables.


rule analyse_survival:
    input:
        prepared="results/{study}/prepared",
        fusions=of_job(PLAN.fusions),
        single_views=f"results/{{study}}/fusion/{SINGLE_VIEWS}/labels.tsv",
    output:
        log_rank="results/{study}/evaluation/log_rank.tsv",
        survival_curves="results/{study}/evaluation/survival_curves.tsv",
        survival_medians="results/{study}/evaluation/survival_medians.tsv",
        survival_pairs="results/{study}/evaluation/survival_pairs.tsv",
        cox="results/{study}/evaluation/cox.tsv",
        cox_models="results/{study}/evaluation/cox_models.tsv",
    log:
        "results/logs/{study}/survival.log",
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(step("evaluation"))
    resources:
        mem_mb=memory_for(step("evaluation")),
        runtime=runtime_for(step("evaluation")),
    params:
        settings=settings("seed", "methods", "adjust"),
        code=code("analyse_survival.py"),
    script:
        "../scripts/analyse_survival.py"


rule tabulate_clinical:
    input:
        prepared="results/{study}/prepared",
        fusions=of_job(PLAN.fusions),
    output:
        clinical="results/{study}/evaluation/clinical.tsv",
        table_1="results/{study}/evaluation/table_1.tsv",
        table_1_values="results/{study}/evaluation/table_1_values.tsv",
    log:
        "results/logs/{study}/clinical.log",
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(step("evaluation"))
    resources:
        mem_mb=memory_for(step("evaluation")),
        runtime=runtime_for(step("evaluation")),
    params:
        settings=settings("seed", "methods"),
        code=code("tabulate_clinical.py"),
    script:
        "../scripts/tabulate_clinical.py"
