title: Wisconsin breast biopsies, an example of fusion on real data
noun: biopsy
source: {name: wisconsin}
views:
  mean: {path: results/wisconsin/data/mean.tsv, entities: rows}
  error: {path: results/wisconsin/data/error.tsv, entities: rows}
  worst: {path: results/wisconsin/data/worst.tsv, entities: rows}
labels: results/wisconsin/data/labels.tsv
methods: [weave, snf, nglf]
clusters: 2
stability: 10
