"""Similarity network fusion and spectral clustering, beside SNFtool and snfpy."""

from harness import Case, Python, R, Workflow

VIEWS, FEATURES, CLUSTERS = ("a", "b"), 300, 5

READ_TABLES = f"""library(SNFtool)
tables <- lapply(c('a.bin', 'b.bin'), function(file)
  t(matrix(readBin(file, 'double', file.size(file) / 8), {FEATURES})))
affinity <- function(x) {{ x <- standardNormalization(x); affinityMatrix(sqrt(dist2(x, x)), 20, 0.5) }}
"""


def write_tables(folder, size):
    """Overlapping clusters of unequal sizes, rounded so that distances tie, with 2% duplicates."""
    import numpy as np

    random = np.random.default_rng(0)
    classes = random.geometric(0.35, size).clip(max=CLUSTERS) - 1
    for view in VIEWS:
        table = 0.3 * random.normal(size=(CLUSTERS, FEATURES))[classes] + random.normal(size=(size, FEATURES))
        table[: size // 50] = table[size // 50 : 2 * (size // 50)]
        table.round().tofile(folder / f"{view}.bin")


def read_arrays(folder):
    import numpy as np

    return [np.fromfile(folder / f"{view}.bin").reshape(-1, FEATURES) for view in VIEWS]


def read_tables(folder):
    import pandas as pd

    return {
        view: pd.DataFrame(array).add_prefix("s", axis=0).add_prefix("f", axis=1)
        for view, array in zip(VIEWS, read_arrays(folder), strict=True)
    }


def study_of(folder, method):
    for view, table in read_tables(folder).items():
        table.to_csv(folder / f"{view}.csv", index_label="id")
    return {
        "views": {view: {"path": f"{view}.csv", "kind": "table"} for view in VIEWS},
        "methods": [method],
        "clusters": CLUSTERS,
        "compare": {"routes": []},
    }


def _affinities(folder):
    from omicweave.fusion.snf.fusion import affinity_of_distances
    from omicweave.geometry.from_view import geometry_of

    tables = read_tables(folder).values()
    return [affinity_of_distances(geometry_of(table, scale=True).distances(), 20, 0.5) for table in tables]


def fusion(folder):
    import numpy as np

    from omicweave.fusion.snf.diffusion import fuse_affinities

    affinities = _affinities(folder)
    return lambda: fuse_affinities(affinities, [np.arange(len(each)) for each in affinities], 20, 20)


def snfpy_fusion(folder):
    import snf

    affinities = snf.make_affinity(read_arrays(folder), metric="euclidean", K=20, mu=0.5)
    return lambda: snf.snf(affinities, K=20, t=20)


def whole(folder):
    import omicweave as ow

    views = read_tables(folder)
    return lambda: ow.fuse(views, "snf", clusters=CLUSTERS)


def snfpy_whole(folder):
    import snf
    from sklearn.cluster import spectral_clustering

    arrays = read_arrays(folder)

    def call():
        fused = snf.snf(snf.make_affinity(arrays, metric="euclidean", K=20, mu=0.5), K=20, t=20)
        return spectral_clustering(fused, n_clusters=CLUSTERS, random_state=0)

    return call


def awkward(folder):
    """Four views that each lack a tenth of the samples, and no number of clusters."""

    import omicweave as ow
    from omicweave.cluster.linkage import linkage_of_points

    a, b = (table.sample(frac=0.9, random_state=n) for n, table in enumerate(read_tables(folder).values()))
    chain = a.index.sort_values()[: len(a) // 2]
    views = {
        "table": a,
        "ties": (b.iloc[:, :8] > 0).astype(float),
        "tree": ow.Tree.from_linkage(linkage_of_points(b.to_numpy(), "single"), b.index),
        "network": ow.Network.from_edges(chain[:-1], chain[1:], a.index),
    }
    return lambda: ow.fuse(views, "snf")


def spectral(folder):
    from omicweave.cluster.spectral import labels_by_rotation, spectral_embeddings, weigh_cluster_counts

    affinity = _affinities(folder)[0]
    return lambda: (
        weigh_cluster_counts(affinity, range(2, 11)),
        labels_by_rotation(spectral_embeddings(affinity, [CLUSTERS])[0]),
    )


CASES = [
    Case(
        "fusion",
        "SNF of two affinity matrices, 20 steps",
        sizes=(1248, 3000),
        write_input=write_tables,
        ours=Python("omicweave", fusion),
        peers=[
            R("SNFtool", setup=READ_TABLES + "W <- lapply(tables, affinity)", timed="SNF(W, 20, 20)"),
            Python("snfpy", snfpy_fusion, separate=True),
        ],
    ),
    Case(
        "whole",
        "SNF from two tables to clusters",
        sizes=(1000, 3000, 10_000),
        write_input=write_tables,
        ours=Python("omicweave", whole),
        peers=[
            R(
                "SNFtool",
                setup=READ_TABLES,
                timed=f"spectralClustering(SNF(lapply(tables, affinity), 20, 20), {CLUSTERS})",
                up_to=3000,
            ),
            Python("snfpy", snfpy_whole, up_to=3000, separate=True),
        ],
        workflow=Workflow(lambda folder: study_of(folder, "snf"), up_to=1000),
    ),
    Case(
        "awkward",
        "SNF of a table, a tied table, a comb-like tree and a disconnected network, each lacking samples",
        sizes=(500, 5000),
        write_input=write_tables,
        ours=Python("omicweave", awkward),
    ),
    Case(
        "spectral",
        "Eigengaps and spectral clusters of an affinity matrix",
        sizes=(300, 3000),
        write_input=write_tables,
        ours=Python("omicweave", spectral),
        peers=[
            R(
                "SNFtool",
                setup=READ_TABLES + "W <- affinity(tables[[1]])",
                timed=f"estimateNumberOfClustersGivenGraph(W, 2:10); spectralClustering(W, {CLUSTERS})",
            )
        ],
    ),
]
