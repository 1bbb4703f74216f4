# Hulot et al., Figure 11: one protein network for each breast cancer subtype.
title: Protein networks of four breast cancer subtypes
noun: protein
source: {name: brca_proteins}
views:
  proteins:
    path: results/brca_networks/data/proteins.tsv
    kind: table
    annotations: results/brca_networks/data/labels.tsv
    split_by: subtype
    build: network
    edges: bic              # as published
    top_markers: 5
    contrast: sum           # the authors set each subtype against the sum of the others, not their mean
    skip_groups: [Normal]   # takes part in choosing the proteins, but gets no network
compare:
  recipe: published
  routes: [mfa, kernel]
  scale: true               # as published; with centred columns, LumA stands against the rest
methods: []
paper_figures: brca_networks
