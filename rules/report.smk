# Figures, each study's page, and the overview of all studies.


rule draw_figures:
    input:
        of_job(PLAN.analyses),
        views="results/{study}/views.tsv",
    output:
        figures=report(
            directory("results/{study}/figures"),
            patterns=["{figure}.png"],
            caption="captions/figure.rst",
            category="{study}",
            labels={"item": "{figure}"},
        ),
        captions="results/{study}/figures/captions.tsv",
    log:
        "results/logs/{study}/figures.log",
    priority: 1
    conda:
        "../envs/omicweave.yaml"
    threads: 4
    resources:
        mem_mb=memory_for(step("figures")),
        runtime=runtime_for(step("figures")),
    params:
        settings=settings(),
        code=code("draw_figures.py"),
    script:
        "../scripts/draw_figures.py"


rule export_study:
    input:
        prepared="results/{study}/prepared",
        fusions=of_job(PLAN.fusions),
    output:
        mudata="results/{study}/study.h5mu",
    log:
        "results/logs/{study}/export.log",
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=memory_for(prepared_arrays),
        runtime=runtime_for(prepared_arrays),
    params:
        settings=settings("methods"),
        code=code("export_study.py"),
    script:
        "../scripts/export_study.py"


rule write_report:
    input:
        of_job(PLAN.export),
        figures="results/{study}/figures",
        captions="results/{study}/figures/captions.tsv",
    output:
        page=report(
            "results/{study}/report.html",
            caption="captions/page.rst",
            category="{study}",
            labels={"item": "Report"},
        ),
        settings="results/{study}/settings.json",
        answer="results/{study}/answer.txt",
    log:
        "results/logs/{study}/report.log",
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(5),
    params:
        settings=settings(),
        code=code("write_report.py"),
    script:
        "../scripts/write_report.py"


rule score_reproduction:
    """Published values beside ours, for every paper study that has been run in this folder."""
    input:
        lambda wildcards: [report_of(study) for study in PLAN.requested_papers],
    output:
        scorecard=report(
            SCORECARD,
            caption="captions/reproduction.rst",
            category="Reproduction",
            labels={"item": "Scorecard"},
        ),
    log:
        "results/logs/reproduction.log",
    localrule: True
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        finished=lambda wildcards: {
            study: when for study, when in PLAN.finished.items() if study in STUDIES.paper
        },
        code=code("score_reproduction.py"),
    script:
        "../scripts/score_reproduction.py"


rule write_index:
    input:
        reports=lambda wildcards: [report_of(study) for study in PLAN.requested],
        scorecard=lambda wildcards: PLAN.scorecard,
        figure=lambda wildcards: PLAN.workflow_figure,
    output:
        page=INDEX,
    log:
        "results/logs/index.log",
    localrule: True
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        finished=lambda wildcards: PLAN.finished,
        code=code("write_index.py"),
    script:
        "../scripts/write_index.py"


rule draw_workflow:
    """Figure 1: the rules that lead to the papers' reports."""
    input:
        [ROOT / "Snakefile", *sorted(ROOT.glob("rules/*.smk"))],
    output:
        figures=directory(str(Path(WORKFLOW_FIGURE).parent)),
        figure=WORKFLOW_FIGURE,
    log:
        "results/logs/workflow_figure.log",
    localrule: True
    conda:
        "../envs/omicweave.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        rule_graph=[
            sys.executable,
            "-m",
            "snakemake",
            "paper",
            "--rulegraph",
            "--snakefile",
            str(ROOT / "Snakefile"),
        ],
        code=code("draw_workflow.py"),
    script:
        "../scripts/draw_workflow.py"
