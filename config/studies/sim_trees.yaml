title: Nine simulated trees (Hulot et al. 2021, Figures 2-5 and Table 1)
noun: individual
source: {name: simulated_tables, draws: published}
views:
  Tree: {path: results/sim_trees/data/tables/*.tsv, kind: table, entities: rows, build: tree}
labels: results/sim_trees/data/labels.tsv
compare: {recipe: published, routes: [mfa, kernel]}
methods: []
paper_figures: sim_trees
