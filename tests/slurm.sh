#!/usr/bin/env bash
# Runs the default studies through a real single-node SLURM, and compares their tables with a local run's.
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
trap 'scontrol shutdown || true; rm -f "$conf"' EXIT

# The file must be in its default place, since srun inside a job loses SLURM_CONF.
mkdir -p "$work"/{state,spool,local,cluster}
cat > "$conf" <<CONF
ClusterName=single
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=$(free -m | awk '/^Mem/ {print $2}')
PartitionName=cpu Nodes=ALL Default=YES State=UP
PartitionName=gpu Nodes=ALL State=UP
CONF
pgrep -x munged > /dev/null || service munge start
slurmctld
slurmd
for _ in $(seq 30); do
  sinfo --noheader --format %T | grep -q idle && break
  sleep 1
done

export PATH=$root/.venv/bin:$PATH
(cd "$work/local" && snakemake --snakefile "$root/Snakefile" --cores 2)
(cd "$work/cluster" && snakemake --snakefile "$root/Snakefile" --profile "$root/profiles/slurm" \
  --slurm-no-account --slurm-status-command squeue \
  --set-resources "fuse_views:slurm_partition='gpu' if wildcards.method == 'nglf' else 'cpu'")
# As docs/cluster.md advises, that sends NGL-F alone to the partition of the GPUs.
test "$(grep -c 'Partition=gpu' "$work/slurmctld.log")" = 1

# Pages and methods.tsv hold timings; archives hold the time they were written; records hold their checksums.
diff --recursive --exclude={logs,.written,'*.html','*.npz','*.h5ad',seconds.json,methods.tsv} "$work"/{local,cluster}/results
echo "$(grep -c 'sched.*Allocate\|_start_job' "$work/slurmctld.log") SLURM jobs gave the same tables and figures as the local run."
