# Every part of a subtype study, on invented data. data/README.txt says what was planted.
title: Subtypes of a simulated cancer, an example on invented data
noun: patient
source: {name: simulated_cohort}
views:
  mrna: {path: results/sim_subtypes/data/mrna.tsv, entities: columns, assay: counts}
  methylation: {path: results/sim_subtypes/data/methylation.tsv, entities: columns, assay: methylation}
  mutations: {path: results/sim_subtypes/data/mutations.maf, format: maf}
labels: results/sim_subtypes/data/labels.tsv
clinical: results/sim_subtypes/data/clinical.tsv
remove: [plate]
survival:
  - {name: overall survival, unit: months, path: results/sim_subtypes/data/clinical.tsv,
     time: os_months, event: os_status}
  - {name: progression-free survival, unit: days, path: results/sim_subtypes/data/clinical.tsv,
     time: pfs_days, event: pfs_status}
adjust: [age, stage]
gene_sets: results/sim_subtypes/data/gene_sets.gmt
validate:
  second_cohort:
    views:
      mrna: {path: results/sim_subtypes/data/second_cohort/array.tsv, entities: columns, assay: expression}
    clinical: results/sim_subtypes/data/second_cohort/clinical.tsv
    survival: {name: overall survival, unit: months, path: results/sim_subtypes/data/second_cohort/clinical.tsv,
               time: os_months, event: os_status}
    adjust: [age, stage]
