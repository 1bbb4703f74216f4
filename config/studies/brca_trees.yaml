# Hulot et al., Figure 12: one Ward tree of the same breast cancer patients for each of four omics.
title: Trees of breast cancer patients from four omics
noun: patient
source: {name: firehose}
labels: results/brca_trees/data/labels.tsv
views:
  methylation:
    {path: results/brca_trees/data/methylation.parquet, kind: table, entities: columns, build: tree}
  mirna:   # read counts as they are: the paper transforms the genes alone
    {path: results/brca_trees/data/mirna.parquet, kind: table, entities: columns, transform: none, build: tree}
  mrna:
    {path: results/brca_trees/data/mrna.parquet, kind: table, entities: columns, transform: log2, build: tree}
  protein:
    {path: results/brca_trees/data/protein.parquet, kind: table, entities: columns, build: tree}
compare:
  recipe: published
  routes: [mfa, kernel]
  mds_axes: 10
  mfa_axes: 5
methods: []
paper_figures: brca_trees
