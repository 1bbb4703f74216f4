# One clustering of the entities from all views, by each method, and how good each is.


rule fuse_views:
    input:
        prepared="results/{study}/prepared",
        needs="results/{study}/needs.tsv",
        parts=parts_of,
    output:
        folder=directory("results/{study}/fusion/{method}"),
        labels="results/{study}/fusion/{method}/labels.tsv",
    log:
        "results/logs/{study}/fuse_{method}.log",
    priority: 1
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(fusing)
    resources:
        mem_mb=memory_for(fusing),
        runtime=runtime_for(fusing),
        gpu=of_job(PLAN.gpus),
    params:
        settings=fusion_settings,
        code=fusion_code("fuse_views.py"),
    script:
        "../scripts/fuse_views.py"


# The next two run only where the subsamples are work for several jobs. fuse_views then joins their results.
rule fuse_whole:
    input:
        prepared="results/{study}/prepared",
        needs="results/{study}/needs.tsv",
    output:
        folder=directory(WHOLE),
        labels=f"{WHOLE}/labels.tsv",
    log:
        "results/logs/{study}/fuse_{method}_whole.log",
    priority: 1
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(step("fusion/{method}"))
    resources:
        mem_mb=memory_for(step("fusion/{method}")),
        runtime=runtime_for(step("fusion/{method}")),
    params:
        settings=lambda wildcards: fusion_settings(wildcards) | {"stability": 0},
        code=fusion_code("fuse_views.py"),
    script:
        "../scripts/fuse_views.py"


rule cluster_subsamples:
    input:
        prepared="results/{study}/prepared",
        whole=f"{WHOLE}/labels.tsv",
    output:
        labels=PART,
    log:
        "results/logs/{study}/fuse_{method}_{part}_of_{parts}.log",
    wildcard_constraints:
        part="[0-9]+",
        parts="[0-9]+",
    priority: 1
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(fusing)
    resources:
        mem_mb=memory_for(fusing),
        runtime=runtime_for(fusing),
    params:
        settings=fusion_settings,
        code=fusion_code("cluster_subsamples.py"),
    script:
        "../scripts/cluster_subsamples.py"


rule evaluate_clusters:
    input:
        prepared="results/{study}/prepared",
        members="results/{study}/membership.tsv",
        fusions=of_job(PLAN.fusions),
        single_views=f"results/{{study}}/fusion/{SINGLE_VIEWS}/labels.tsv",
        log_rank=of_job(PLAN.log_rank),
    output:
        clusters=report(
            "results/{study}/clusters.tsv",
            caption="captions/clusters.rst",
            category="{study}",
            labels={"item": "Clusters"},
        ),
        ari=report(
            "results/{study}/ari.tsv",
            caption="captions/ari.rst",
            category="{study}",
            labels={"item": "Agreement with labels"},
        ),
        methods="results/{study}/methods.tsv",
        agreement="results/{study}/evaluation/agreement.tsv",
        technical="results/{study}/evaluation/technical.tsv",
        view_separation="results/{study}/evaluation/view_separation.tsv",
    log:
        "results/logs/{study}/evaluate.log",
    priority: 1
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(step("evaluation"))
    resources:
        mem_mb=memory_for(step("evaluation")),
        runtime=runtime_for(step("evaluation")),
    params:
        settings=settings("methods"),
        code=code("evaluate_clusters.py"),
    script:
        "../scripts/evaluate_clusters.py"


rule predict_clusters:
    input:
        files(PLAN.prediction_patterns),
        fusions=of_job(PLAN.fusions),
    output:
        predictions="results/{study}/predictions.tsv",
    log:
        "results/logs/{study}/predict.log",
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=memory_for(reading(PLAN.prediction_patterns, PLAN.preprocessed)),
        runtime=runtime_for(reading(PLAN.prediction_patterns, PLAN.preprocessed)),
    params:
        settings=settings("methods", "predict", "views", "match", "clinical"),
        files=stamps(PLAN.prediction_patterns),
        code=code("predict_clusters.py"),
    script:
        "../scripts/predict_clusters.py"
