"""Real data that dependencies ship, for the examples that need no download."""

from pathlib import Path

import pandas as pd

from omicweave.io.results import write_table
from omicweave.sources.registry import Settings


def write_wisconsin(settings: Settings, seed: int, folder: Path) -> None:
    """The Wisconsin diagnostic breast cancer data (Wolberg, Street and Mangasarian 1995), from scikit-learn.

    Ten measures of cell nuclei, each as mean, standard error and worst value, make three views.
    """
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    ids = pd.Index([f"biopsy_{number + 1:03}" for number in range(len(data.data))], name="id")
    table = pd.DataFrame(data.data, ids, data.feature_names)
    for view in ("mean", "error", "worst"):
        write_table(table.filter(like=view), folder / f"{view}.tsv")
    write_table(pd.DataFrame({"diagnosis": data.target_names[data.target]}, ids), folder / "labels.tsv")


def write_pbmc(settings: Settings, seed: int, folder: Path) -> None:
    """700 blood cells of 10x Genomics (Zheng et al. 2017), from scanpy: sparse log values and cell types."""
    import scanpy

    data = scanpy.datasets.pbmc68k_reduced()
    cells = scanpy.AnnData(data.raw.X, obs=data.obs[["bulk_labels"]], var=data.raw.var[[]])
    cells.write_h5ad(folder / "cells.h5ad")
