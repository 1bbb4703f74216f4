title: Subtypes of a simulated cancer, an example on invented data
noun: patient
source:
  name: simulated_cohort
views:
  mrna:
    path: results/sim_subtypes/data/mrna.tsv
    entities: columns
    assay: counts
  methylation:
    path: results/sim_subtypes/data/methylation.tsv
    entities: columns
    assay: methylation
  mutations:
    path: results/sim_subtypes/data/mutations.maf
    format: maf
labels: results/sim_subtypes/data/labels.tsv
clinical: results/sim_subtypes/data/clinical.tsv
survival:
  path: results/sim_subtypes/data/clinical.tsv
  time: os_months
  event: os_status
batch:
- plate
