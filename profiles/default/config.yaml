# Loaded for every run, beside any --profile. A key here would replace that profile's, so keep them few.

# A study that fails does not stop the others.
keep-going: true

# After a kill, the same command goes on where it stopped. The workflow holds a lock of its own,
# which, unlike Snakemake's, needs no --unlock.
rerun-incomplete: true
nolock: true

# The jobs are few, and solving for their best order takes longer than it saves.
scheduler: greedy

# All but source-cache, which Snakemake would keep in the home folder. Compute nodes often cannot write there.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies
