# snakemake --profile profiles/slurm. See docs/cluster.md for accounts, partitions and GPUs.
executor: slurm
jobs: 50
# The most that one job asks for. Steps that go in as one job take turns to stay within it.
cores: 8
latency-wait: 60

# Rules ask for memory and time by the size of their input, and double both at each new attempt.
retries: 2

# Short jobs that follow one another go in as one. Downloads stay on the login node.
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

# Most jobs take seconds, so look for their end sooner than the default of 40.
slurm-init-seconds-before-status-checks: 10

# Uncomment what your site needs.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
