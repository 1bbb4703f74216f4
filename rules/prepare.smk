# Each entry under `views` is preprocessed, corrected and built on its own. Then all are aligned by ID.

entry_arrays = reading(
    PLAN.preprocessed,
    lambda study: [f"results/{study}/preprocessed/*/features.npz"],
    PLAN.built,
    PLAN.prediction_patterns,
)


rule orient_tables:
    """Only for a study with a table that does not say whether its entities are in rows or columns."""
    input:
        files(PLAN.orientation_patterns),
    output:
        sides="results/{study}/orientation.tsv",
    log:
        "results/logs/{study}/orient.log",
    priority: 2
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=memory_for(reading(PLAN.orientation_patterns)),
        runtime=runtime_for(reading(PLAN.orientation_patterns)),
    params:
        settings=of_job(PLAN.orientation_settings),
        files=stamps(PLAN.orientation_patterns),
        code=code("orient_tables.py"),
    script:
        "../scripts/orient_tables.py"


rule preprocess:
    """Read and check an entry's files; transform its tables and choose their features."""
    input:
        files(PLAN.view_patterns),
        # A change to another view must not redo this one. Should it turn this table, align_views says so.
        orientation=lambda wildcards: ancient(PLAN.orientation(*wildcards)),
    output:
        folder=directory("results/{study}/preprocessed/{entry}"),
        values="results/{study}/preprocessed/{entry}/values.npz",
        dropped="results/{study}/preprocessed/{entry}/dropped.tsv",
    log:
        "results/logs/{study}/preprocess_{entry}.log",
    priority: 2
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(reading(PLAN.view_patterns))
    resources:
        mem_mb=memory_for(reading(PLAN.view_patterns)),
        runtime=runtime_for(reading(PLAN.view_patterns)),
    params:
        view=of_job(PLAN.preprocess_settings),
        patterns=of_job(PLAN.view_patterns),
        files=stamps(PLAN.view_patterns),
        code=code("preprocess.py"),
    script:
        "../scripts/preprocess.py"


rule remove_batches:
    """Only for an entry that has something to `remove`: its tables, less those batches and covariates."""
    input:
        files(PLAN.correction_patterns),
        preprocessed="results/{study}/preprocessed/{entry}/values.npz",
    output:
        folder=directory("results/{study}/corrected/{entry}"),
        values="results/{study}/corrected/{entry}/values.npz",
    log:
        "results/logs/{study}/correct_{entry}.log",
    priority: 2
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(reading(PLAN.view_patterns))
    resources:
        mem_mb=memory_for(reading(PLAN.view_patterns, PLAN.correction_patterns)),
        runtime=runtime_for(reading(PLAN.view_patterns, PLAN.correction_patterns)),
    params:
        settings=of_job(PLAN.correction_settings),
        patterns=of_job(PLAN.view_patterns),
        files=stamps(PLAN.correction_patterns),
        code=code("remove_batches.py"),
    script:
        "../scripts/remove_batches.py"


rule build_tree:
    """Hierarchical clustering of each of an entry's tables, or of each group of its samples."""
    input:
        preprocessed=of_job(PLAN.values),
    output:
        folder=directory("results/{study}/trees/{entry}"),
        newick="results/{study}/trees/{entry}/trees.nwk",
        values="results/{study}/trees/{entry}/values.npz",
    log:
        "results/logs/{study}/tree_{entry}.log",
    priority: 2
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(building("tree"))
    resources:
        mem_mb=memory_for(building("tree")),
        runtime=runtime_for(building("tree")),
    params:
        view=of_job(PLAN.build_settings),
        code=code("build_tree.py"),
    script:
        "../scripts/build_tree.py"


rule graphical_lasso:
    """A network of each of an entry's tables, or of each group of its samples."""
    input:
        preprocessed=of_job(PLAN.values),
    output:
        folder=directory("results/{study}/networks/{entry}"),
        edges="results/{study}/networks/{entry}/networks.tsv",
        values="results/{study}/networks/{entry}/values.npz",
    log:
        "results/logs/{study}/lasso_{entry}.log",
    priority: 2
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(building("network"))
    resources:
        mem_mb=memory_for(building("network")),
        runtime=runtime_for(building("network")),
    params:
        view=of_job(PLAN.build_settings),
        code=code("graphical_lasso.py"),
    script:
        "../scripts/graphical_lasso.py"


rule align_views:
    """Match all views and annotations by ID, and refuse a study that its analyses could not serve."""
    input:
        files(PLAN.annotation_patterns),
        preprocessed=of_job(PLAN.all_values),
        built=of_job(PLAN.built),
        orientation=lambda wildcards: PLAN.orientation(wildcards.study, *PLAN.entries(wildcards.study)),
        source=of_job(PLAN.source_data),
    output:
        prepared=directory("results/{study}/prepared"),
        views="results/{study}/views.tsv",
        members="results/{study}/membership.tsv",
        needs="results/{study}/needs.tsv",
        dropped=report(
            "results/{study}/dropped.tsv",
            caption="captions/dropped.rst",
            category="{study}",
            labels={"item": "What was dropped"},
        ),
    log:
        "results/logs/{study}/align.log",
    priority: 2
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=memory_for(entry_arrays),
        runtime=runtime_for(entry_arrays),
    params:
        settings=of_job(PLAN.align_settings),
        files=stamps(PLAN.annotation_patterns),
        # These only decide whether the study is refused. Snakemake does not track a function of
        # `input`, so adding a method does not redo the others.
        analyses=lambda wildcards, input: PLAN.settings(wildcards.study),
        code=code("align_views.py"),
    script:
        "../scripts/align_views.py"
