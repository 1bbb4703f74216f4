"""The leading principal axes of a table, centred without ever making a sparse one dense."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from omicweave.io.archive import load_groups
from omicweave.preprocess.blocks import Matrix, blocks, dense, some_of
from omicweave.preprocess.measurements import Measurements
from omicweave.views.kinds import Table
from omicweave.views.sex_genes import are_sex_genes
from omicweave.views.sparse_table import Removed, SparseTable

FOLLOWS_DEPTH = 0.75
"""An axis that correlates more than this with the logarithm of depth measures little else."""

# Up to here the covariance matrix is quicker than Lanczos steps through the sparse values.
_COVARIANCE_UP_TO = 3000
_VALUES_IN_A_BLOCK = 4_000_000
_ROUNDING = 1e-6


def reduced(data: Measurements, count: int, depths: pd.Series | None) -> tuple[np.ndarray, pd.DataFrame]:
    """The loadings and the table of the leading axes, less those that follow the samples' `depths`."""
    data.drop_features(data.categories.columns, "holds categories, which have no place on the axes")
    names = data.features.index
    data.drop_features(names[are_sex_genes(names)], "it would give sex an axis, and split every cluster")
    values, means = data.matrix(), data.features["mean"].to_numpy()
    loadings = _leading_axes(values, means, count)
    scores = scores_on(loadings, values, means, data.samples)
    data.ledger.ran(data.name, "axes", loadings.shape[1])
    if depths is not None and (technical := _follow_depth(scores, depths)).any() and not technical.all():
        data.ledger.ran(data.name, "depth_axes")
        data.ledger.add(data.name, "axis", np.flatnonzero(technical) + 1, "it follows the samples' depth")
        loadings = loadings[:, ~technical]
        scores = scores.loc[:, ~technical].set_axis(scores.columns[: loadings.shape[1]], axis=1)
    return loadings, scores


def scores_on(loadings: np.ndarray, values: Matrix, means: np.ndarray, samples: pd.Index) -> pd.DataFrame:
    """Samples x axes."""
    scores = values @ np.ascontiguousarray(loadings, values.dtype) - means @ loadings
    return pd.DataFrame(scores, samples, range(1, scores.shape[1] + 1)).add_prefix("PC")


def _leading_axes(values: Matrix, means: np.ndarray, count: int) -> np.ndarray:
    """Features x at most `count` axes, each turned so that its largest loading is positive."""
    if len(rows := some_of(values.shape[0])) < values.shape[0]:
        values = values[rows]
    count = max(min(count, values.shape[0] - 1, values.shape[1]), 1)
    solve = _from_covariance if values.shape[1] <= _COVARIANCE_UP_TO else _from_products
    variances, loadings = solve(values, means.astype(np.float32), count)
    order = np.argsort(-variances, kind="stable")
    loadings = loadings[:, order[variances[order] > _ROUNDING * variances.max()]]
    return loadings * np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(loadings.shape[1])])


def _follow_depth(scores: pd.DataFrame, totals: pd.Series) -> np.ndarray:
    """Which axes only tell deep samples from shallow ones."""
    depths = np.log1p(totals[scores.index].abs().to_numpy())
    depths -= depths.mean()
    by_both = np.linalg.norm(depths) * np.linalg.norm(scores, axis=0)
    return np.abs(depths @ scores.to_numpy()) > FOLLOWS_DEPTH * by_both


def _from_covariance(values: Matrix, means: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    width = values.shape[1]
    products = np.zeros((width, width), np.float32, order="F")
    for part in blocks(values.shape[0], width, _VALUES_IN_A_BLOCK):
        block = dense(values[part]).astype(np.float32, copy=isinstance(values, np.ndarray))
        block -= means
        products = linalg.blas.ssyrk(1.0, block.T, 1.0, products, lower=True, overwrite_c=True)
    return linalg.eigh(products, subset_by_index=(width - count, width - 1), overwrite_a=True)


def _from_products(values: Matrix, means: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.sparse.linalg import aslinearoperator, svds

    centre = aslinearoperator(np.ones((values.shape[0], 1), np.float32)) @ aslinearoperator(means[None])
    centred = aslinearoperator(values.astype(np.float32, copy=False)) - centre
    _, spreads, loadings = svds(centred, count, tol=1e-2, rng=0, return_singular_vectors="vh")
    return spreads**2, loadings.T


def feature_arrays(table: Table) -> dict[str, np.ndarray]:
    """The values behind a table's axes, for `load_features`. Single precision is enough to rank markers."""
    values, names = sparse.csr_array(table.values), {"ids": table.index, "features": table.columns}
    parts = {
        "data": values.data.astype(np.float32, copy=False),
        "indices": values.indices,
        "indptr": values.indptr,
    }
    if isinstance(table, SparseTable) and table.removed:
        parts |= table.removed._asdict()
    return parts | {key: own.to_numpy(dtype=str) for key, own in names.items()}


def load_features(path: Path) -> dict[str, SparseTable]:
    """By view, the values behind its axes. Results of earlier releases have no such file."""
    tables = {}
    for name, own in (load_groups(path) if path.exists() else {}).items():
        ids, features = (pd.Index(own[key].tolist(), dtype=object) for key in ("ids", "features"))
        values = sparse.csr_array((own["data"], own["indices"], own["indptr"]), (len(ids), len(features)))
        removed = Removed(own["basis"], own["effects"]) if "effects" in own else None
        tables[name] = SparseTable(values, ids.rename("id"), features, removed=removed)
    return tables
