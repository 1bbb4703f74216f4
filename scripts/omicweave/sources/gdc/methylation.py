"""GDC's files of beta values, one a sample, joined into a matrix of the most variable sites."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from omicweave.ledger import Ledger
from omicweave.sources.checks import reading_download
from omicweave.sources.gdc.counts import values_of

KEPT_SITES = 10_000
_LEAST_MEASURED = 0.9
# The share of a site's variance that sex must explain, beyond chance, for the site to be dropped.
_OF_SEX = 0.25


def read_methylation(paths: Mapping[str, Path], sex: pd.Series, ledger: Ledger) -> pd.DataFrame:
    """Sites x patients. The files are read twice, so that the whole array is never held for all patients."""
    sites = pd.Index(_read(next(iter(paths.values())))["site"].to_pylist(), name="site")
    sites = sites[sites.str.startswith("cg")]  # the others measure SNPs, controls and bases outside CpGs
    groups = sex.reindex(list(paths)).map({"female": 0, "male": 1}).fillna(2).astype(int)
    counts, sums, squares = np.zeros((3, 3, len(sites)))
    for group, betas in zip(groups, values_of(paths.values(), _read, sites), strict=True):
        counts[group] += ~np.isnan(betas)
        sums[group] += (betas := np.nan_to_num(betas))
        squares[group] += betas**2

    def spread(rows: slice) -> np.ndarray:
        return squares[rows].sum(0) - sums[rows].sum(0) ** 2 / np.maximum(counts[rows].sum(0), 1)

    # The files do not say where a site lies, and those on X would be the most variable of all.
    within, both = spread(slice(1)) + spread(slice(1, 2)), spread(slice(2))
    by_chance = 10 / np.maximum(counts[:2].sum(0), 1)
    of_sex = both - within > np.maximum(_OF_SEX, by_chance) * both + 1e-9
    sparse = counts.sum(0) < _LEAST_MEASURED * len(paths)
    usable = np.flatnonzero(~of_sex & ~sparse)
    variances = (spread(slice(3)) / np.maximum(counts.sum(0), 1))[usable]
    kept = sites[np.sort(usable[np.argsort(-variances, kind="stable")[:KEPT_SITES]])]
    for count, reason in (
        (sparse.sum(), "missing in over a tenth of the patients"),
        ((of_sex & ~sparse).sum(), "they follow sex, as sites on the X chromosome do"),
        (len(usable) - len(kept), f"not among the {KEPT_SITES:,} most variable"),
    ):
        ledger.add("methylation", "features", [f"{count:,} sites"] * bool(count), reason)
    return pd.DataFrame(dict(zip(paths, values_of(paths.values(), _read, kept), strict=True)), kept)


def _read(path: Path) -> pa.Table:
    with reading_download(path, "SeSAMe's beta values"):
        return csv.read_csv(
            path,
            csv.ReadOptions(column_names=["site", "beta"], use_threads=False),
            csv.ParseOptions(delimiter="\t"),
            csv.ConvertOptions(column_types={"site": pa.string(), "beta": pa.float64()}),
        )
