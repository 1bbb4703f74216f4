"""Removing batches from a table, with and without gaps."""

from harness import Case, Python, R

FEATURES, BATCHES = 20_000, 20
READ = f"""
library(limma)
x <- matrix(readBin('values.bin', 'double', file.size('values.bin') / 8), nrow = {FEATURES})
x[is.nan(x)] <- NA; batch <- seq_len(ncol(x)) %% {BATCHES}
"""


def write_values(folder, size, gaps=0.0):
    import numpy as np

    random = np.random.default_rng(0)
    values = random.normal(size=(BATCHES, FEATURES))[np.arange(size) % BATCHES]
    values += random.normal(size=values.shape)
    values[random.random(values.shape) < gaps] = np.nan
    values.tofile(folder / "values.bin")


def write_gapped(folder, size):
    write_values(folder, size, gaps=0.02)


def remove(folder):
    import numpy as np
    import pandas as pd

    from omicweave import remove_batches

    table = pd.DataFrame(np.fromfile(folder / "values.bin").reshape(-1, FEATURES), copy=False)
    return lambda: remove_batches(table, pd.Series(table.index % BATCHES))


CASES = [
    Case(
        name,
        f"20 batches out of 20,000 features{detail}, by samples",
        sizes=(200, 2000),
        write_input=write,
        ours=Python("omicweave", remove),
        peers=[R("limma", setup=READ, timed="removeBatchEffect(x, batch)")],
    )
    for name, detail, write in [("remove", "", write_values), ("remove_gapped", " with gaps", write_gapped)]
]
