"""What each cluster is: all features, mutations and gene sets."""

from cases.evaluate import FEATURES, READ_COHORT, read_cohort, write_features
from harness import Case, Python, R

READ_FEATURES = (
    f"{READ_COHORT}; x <- matrix(readBin('features.bin', 'double', {FEATURES} * nrow(d)), {FEATURES})"
)


def write_gene_sets(folder, size):
    import numpy as np

    write_features(folder, 500)
    random = np.random.default_rng(0)
    sets = (random.choice(FEATURES, int(count), replace=False) for count in np.geomspace(15, 400, size))
    lines = ("\t".join([f"set{name}", "", *map("G{}".format, genes)]) for name, genes in enumerate(sets))
    (folder / "sets.gmt").write_text("\n".join(lines))


def read_features(folder):
    import numpy as np
    import pandas as pd

    clusters = read_cohort(folder)["cluster"]
    table = pd.DataFrame(np.fromfile(folder / "features.bin").reshape(-1, FEATURES), clusters.index)
    return table.add_prefix("G"), clusters


def statistics(folder):
    import omicweave as ow

    table, clusters = read_features(folder)
    return lambda: ow.feature_statistics({"rna": table}, clusters)


def mutations(folder):
    import omicweave as ow

    table, clusters = read_features(folder)
    views = {"calls": (table > 1).astype(float)}
    return lambda: ow.mutation_tests(views, clusters)


def pathways(folder):
    import omicweave as ow

    table, clusters = read_features(folder)
    return lambda: ow.enrich({"rna": table}, clusters, folder / "sets.gmt")


def by_gseapy(folder):
    import gseapy

    import omicweave as ow

    table, clusters = read_features(folder)
    ranks = ow.feature_statistics({"rna": table}, clusters).set_index("feature").groupby("cluster")["t"]
    return lambda: [gseapy.prerank(own, str(folder / "sets.gmt"), no_plot=True) for _, own in ranks]


CASES = [
    Case(
        "statistics",
        "2,000 features in each of five clusters against the rest, by samples",
        sizes=(500, 5000),
        write_input=write_features,
        ours=Python("omicweave", statistics),
        peers=[
            R(
                "limma",
                setup=f"library(limma); {READ_FEATURES}",
                timed="for (own in 1:5) topTable(eBayes(lmFit(x, cbind(1, d$cluster == own))), 2, Inf)",
            )
        ],
    ),
    Case(
        "mutations",
        "Fisher's test of 2,000 genes in each of five clusters, by samples",
        sizes=(500,),
        write_input=write_features,
        ours=Python("omicweave", mutations),
        peers=[
            R(
                "stats",
                setup=READ_FEATURES,
                timed="for (own in 1:5) apply(x > 1, 1, fisher.test, d$cluster == own, conf.int = FALSE)",
            )
        ],
    ),
    Case(
        "pathways",
        "Enrichment in five clusters of 500 samples and 2,000 genes, by gene sets",
        sizes=(50, 5000),
        write_input=write_gene_sets,
        ours=Python("omicweave", pathways),
        peers=[Python("gseapy", by_gseapy, up_to=50)],
    ),
]
