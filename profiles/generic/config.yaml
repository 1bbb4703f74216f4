# snakemake --profile profiles/generic, for any scheduler with a submit command. See docs/cluster.md.
executor: cluster-generic
jobs: 50
cores: 400
latency-wait: 60
retries: 2

# The two scripts lie beside this file, and are written for PBS.
cluster-generic-submit-cmd: submit.py
cluster-generic-status-cmd: status.py
cluster-generic-cancel-cmd: qdel
max-status-checks-per-second: 1

groups:
  - collect_groups=report
  - evaluate_clusters=report
  - predict_clusters=report
  - draw_figures=report
  - write_report=report
