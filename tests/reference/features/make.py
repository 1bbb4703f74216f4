"""Run in this folder, after make.R: gseapy on limma's t."""

import gseapy
import pandas as pd

parts = {}
for cluster, own in pd.read_csv("limma.tsv", sep="\t", index_col="feature").groupby("cluster"):
    found = gseapy.prerank(own["t"], "sets.gmt", permutation_num=20_000, min_size=5, threads=1, no_plot=True)
    parts[cluster] = found.res2d.set_index("Term")[["ES", "NES", "NOM p-val"]].sort_index()
table = pd.concat(parts, names=["cluster", "gene_set"]).set_axis(["es", "nes", "p_value"], axis=1)
table.to_csv("gseapy.tsv", sep="\t")
