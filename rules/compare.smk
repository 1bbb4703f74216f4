# Which views tell the same story, and what each group of them agrees on.


rule compare_views:
    """By MDS and MFA, or by kernels."""
    input:
        prepared="results/{study}/prepared",
        needs="results/{study}/needs.tsv",
    output:
        folder=directory("results/{study}/compare/{route}"),
        groups="results/{study}/compare/{route}/view_groups.tsv",
    log:
        "results/logs/{study}/compare_{route}.log",
    conda:
        "../envs/omicweave.yaml"
    threads: threads_for(step("compare/{route}"))
    resources:
        mem_mb=memory_for(step("compare/{route}")),
        runtime=runtime_for(step("compare/{route}")),
    params:
        settings=lambda wildcards: PLAN.route_settings(wildcards.study),
        code=code("compare_views.py"),
    script:
        "../scripts/compare_views.py"


rule collect_groups:
    input:
        routes=lambda wildcards: expand(
            "results/{{study}}/compare/{route}/view_groups.tsv",
            route=leading_first(PLAN.settings(wildcards.study)["compare"]["routes"]),
        ),
    output:
        groups=report(
            "results/{study}/view_groups.tsv",
            caption="captions/view_groups.rst",
            category="{study}",
            labels={"item": "Groups of views"},
        ),
    log:
        "results/logs/{study}/groups.log",
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        routes=lambda wildcards: leading_first(PLAN.settings(wildcards.study)["compare"]["routes"]),
        code=code("collect_groups.py"),
    script:
        "../scripts/collect_groups.py"
