# What each cluster is: its features, and the gene sets among them.

prepared_arrays = reading(lambda study: [f"results/{study}/prepared/*.npz"])


rule describe_clusters:
    input:
        prepared="results/{study}/prepared",
        fusions=of_job(PLAN.fusions),
    output:
        markers="results/{study}/evaluation/markers.tsv",
        marker_values="results/{study}/evaluation/marker_values.tsv",
        features="results/{study}/evaluation/features.tsv",
        loadings="results/{study}/evaluation/loadings.tsv",
        mutations="results/{study}/evaluation/mutations.tsv",
        mutation_calls="results/{study}/evaluation/mutation_calls.tsv",
    log:
        "results/logs/{study}/features.log",
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(step("evaluation"))
    resources:
        mem_mb=memory_for(prepared_arrays),
        runtime=runtime_for(prepared_arrays),
    params:
        settings=settings("methods"),
        code=code("describe_clusters.py"),
    script:
        "../scripts/describe_clusters.py"


rule enrich_pathways:
    input:
        files(PLAN.gene_set_patterns),
        prepared="results/{study}/prepared",
        fusions=of_job(PLAN.fusions),
    output:
        pathways="results/{study}/evaluation/pathways.tsv",
        pathways_untested="results/{study}/evaluation/pathways_untested.tsv",
    log:
        "results/logs/{study}/pathways.log",
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(step("evaluation"))
    resources:
        mem_mb=memory_for(prepared_arrays),
        runtime=runtime_for(prepared_arrays),
    params:
        settings=settings("seed", "methods"),
        patterns=of_job(PLAN.gene_set_patterns),
        files=stamps(PLAN.gene_set_patterns),
        code=code("enrich_pathways.py"),
    script:
        "../scripts/enrich_pathways.py"
