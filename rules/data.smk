# Download or simulate the data of the studies that have a source.


rule download_files:
    """The files go to the store of downloads, which no rerun or failure empties."""
    input:
        files(PLAN.source_patterns),
    output:
        receipt="results/{study}/receipt.json",
    log:
        "results/logs/{study}/download.log",
    wildcard_constraints:
        study=one_of(STUDIES.downloading),
    retries: 0
    localrule: True
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        settings=settings("source"),
        files=stamps(PLAN.source_patterns),
        # Where files come from does not change them, and Snakemake does not track a function of `input`.
        store=lambda wildcards, input: STUDIES.store,
        code=lambda wildcards: code("download_files.py", PLAN.source_module(wildcards.study)),
    script:
        "../scripts/download_files.py"


rule make_data:
    input:
        receipt=of_job(PLAN.receipt),
    output:
        data=directory("results/{study}/data"),
        source="results/{study}/data/source.json",
    log:
        "results/logs/{study}/data.log",
    wildcard_constraints:
        study=one_of(filter(PLAN.source_data, STUDIES.settings)),
    priority: 2
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=growing(3000),
        runtime=growing(30),
    params:
        settings=of_job(PLAN.source_settings),
        code=lambda wildcards: code("make_data.py", PLAN.source_module(wildcards.study)),
    script:
        "../scripts/make_data.py"
