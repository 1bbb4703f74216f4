#!/usr/bin/env bash
# Runs two studies, and any built-in ones that are named as arguments, through a real SLURM of two nodes on
# this machine, and compares their tables and figures with a local run's.
# For a throwaway Debian machine, as root, after `make results`: it writes /etc/slurm/slurm.conf.
#   apt-get install slurmctld slurmd slurm-client munge
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
conf=/etc/slurm/slurm.conf
if [ -e "$conf" ]; then
  echo "$conf exists: this machine has a SLURM of its own, which this script would replace." >&2
  exit 1
fi
munge_was_running=$(pgrep -x munged || true)
shut_down() {
  scancel --me || true
  scontrol shutdown || true
  rm -f "$conf"
  [ -n "$munge_was_running" ] || service munge stop
}
trap shut_down EXIT

# The file must be in its default place, since srun inside a job loses SLURM_CONF.
# Each node claims the eight cores that the profile may ask for.
mkdir -p "$work"/{state,spool/{one,two},local,cluster}
node="NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000"
cat > "$conf" <<CONF
ClusterName=pair
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool/%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd_%n.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd_%n.log
MinJobAge=7200
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory,CR_LLN
SlurmdParameters=config_overrides
NodeName=one Port=17001 $node
NodeName=two Port=17002 $node
PartitionName=cpu Nodes=ALL Default=YES State=UP
PartitionName=gpu Nodes=ALL State=UP
CONF
[ -n "$munge_was_running" ] || service munge start
slurmctld
slurmd -N one
slurmd -N two
for _ in $(seq 30); do
  [ "$(sinfo --noheader --partition cpu --states idle --format %D)" = 2 ] && break
  sleep 1
done

# The second study has enough subsamples for two jobs.
export PATH=$root/.venv/bin:$PATH
python - "$work" <<'PYTHON'
import sys
import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
for view in "ab":
    values = rng.normal(size=(60, 1600)) + rng.normal(0, 0.2, (3, 1600))[np.arange(60) % 3]
    pd.DataFrame(values).add_prefix("s", axis=0).add_prefix("f").to_csv(f"{sys.argv[1]}/{view}.csv")
PYTHON
cat > "$work/study.yaml" <<STUDY
studies:
  split:
    views: {a: {path: $work/a.csv, entities: rows}, b: {path: $work/b.csv, entities: rows}}
    methods: [weave, nglf]
    clusters: [3, 4]
    stability: 1000
    compare: {routes: []}
STUDY
run=(snakemake sim_subtypes split "$@" --snakefile "$root/Snakefile" --configfile "$work/study.yaml")
(cd "$work/local" && "${run[@]}" --cores 2)
(cd "$work/cluster" && "${run[@]}" --profile "$root/profiles/slurm" \
  --slurm-no-account --slurm-status-command squeue \
  --set-resources "fuse_views:slurm_partition='gpu' if wildcards.method == 'nglf' else 'cpu'")

# Snakemake names a job's rule or group, and its wildcards, in the comment.
squeue --states all --noheader --format "%N %P %T %k" | tee "$work/queue.txt"
expect() {
  [ "$1" = "$2" ] || { echo "Expected $1 $3, and found $2." >&2; exit 1; }
}
jobs_with() { grep -cE "$1" "$work/queue.txt" || true; }
expect 1 "$(jobs_with '^one .*cluster_subsamples')" "part of the subsamples on the first node"
expect 1 "$(jobs_with '^two .*cluster_subsamples')" "part of the subsamples on the second node"
expect "$(jobs_with nglf)" "$(jobs_with ' gpu ')" "jobs, those of NGL-F, in the partition of the GPUs"
expect $((2 + $#)) "$(jobs_with rule_report_)" "jobs for all that follows the fusions, one for each study"
expect 0 "$(grep ' rule_' "$work/queue.txt" |
  grep -cvE 'rule_(report_|entry_|make_data|orient|build_tree|graphical|align|compare_|fuse_|cluster_sub)' ||
  true)" "short steps as jobs of their own"

# Pages and methods.tsv hold timings; archives hold the time they were written; records hold their checksums.
diff --recursive --exclude={logs,.written,'*.html','*.npz','*.h5ad','*.h5mu',seconds.json,methods.tsv} \
  "$work"/{local,cluster}/results
echo "$(wc -l < "$work/queue.txt") SLURM jobs on two nodes gave the same tables and figures as the local run."
