"""Every number of clusters from 2 to 10, with 100 subsamples, as consensus clustering is usually run."""

from harness import Case, Python, R

VIEWS, FEATURES = ("a", "b", "c"), 2000


def write_cohort(folder, size):
    """Four classes that differ in a tenth of the features; for R, the views side by side."""
    import numpy as np

    rng = np.random.default_rng(0)
    shape = (4, len(VIEWS) * FEATURES)
    means = rng.normal(0, 0.7, shape) * (rng.random(shape[1]) < 0.1)
    (means[rng.integers(4, size=size)] + rng.normal(size=(size, shape[1]))).tofile(folder / "values.bin")


def ours(folder):
    import numpy as np
    import pandas as pd

    import omicweave as ow

    values = np.fromfile(folder / "values.bin").reshape(-1, len(VIEWS), FEATURES)
    views = {view: pd.DataFrame(values[:, place]).add_prefix("g") for place, view in enumerate(VIEWS)}
    fuse, stability = ow.fuse, ow.stability
    return lambda: stability(fuse(views, clusters=range(2, 11)), subsamples=100)


CASES = [
    Case(
        "resampling",
        "2 to 10 clusters, 100 subsamples, 3 views x 2,000 features",
        (500, 5000),
        write_cohort,
        Python("omicweave", ours),
        [
            R(
                "ConsensusClusterPlus",
                "library(ConsensusClusterPlus)\n"
                f'x <- matrix(readBin("values.bin", "double", 1e8), nrow = {len(VIEWS) * FEATURES})',
                "ConsensusClusterPlus(x, maxK = 10, reps = 100)",
                up_to=2000,
            )
        ],
    )
]
