# snakemake --profile profiles/generic, for any scheduler with a submit command. See docs/cluster.md.
executor: cluster-generic
jobs: 50
# The most that one job asks for. Steps that go in as one job take turns to stay within it.
cores: 8
latency-wait: 60
retries: 2

# The two scripts lie beside this file, and are written for PBS.
cluster-generic-submit-cmd: submit.py
cluster-generic-status-cmd: status.py
cluster-generic-cancel-cmd: qdel
max-status-checks-per-second: 1

groups:
  - preprocess=entry
  - remove_batches=entry
  - collect_groups=report
  - describe_clusters=report
  - enrich_pathways=report
  - analyse_survival=report
  - tabulate_clinical=report
  - evaluate_clusters=report
  - predict_clusters=report
  - validate_cohort=report
  - draw_figures=report
  - export_study=report
  - write_report=report
