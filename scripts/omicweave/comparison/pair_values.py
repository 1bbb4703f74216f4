"""A view as a value for each pair of entities, which is larger the closer the view puts them."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from omicweave.comparison.phylogeny.splits import Forest
from omicweave.geometry.from_view import geometry_of
from omicweave.threads import spreading
from omicweave.views.assays import keeps_spreads
from omicweave.views.encoding import Encoding, numbers_of
from omicweave.views.kinds import View, ids_of, subset
from omicweave.views.matrices import Kernel
from omicweave.views.network import Network
from omicweave.views.tree import Tree

_UNCORRELATED = 1e-3
_MOST_PRINCIPAL_AXES = 500
_DENSE_FROM = 0.05
_DIFFUSION_TIME, _DIFFUSION_TERMS = 6.0, 14
_STRAY_EDGES, _SOURCES_AT_ONCE = 2.0, 64
# In median distances from the centre; and in units of the least of the n / 2 largest products.
_WILD_RADIUS, _WILD_PAIR = 4.0, 2.0
_ROWS_FOR_MEDIAN = 200


def pair_values(view: View, ids: pd.Index, *, scale: bool, count_branches: bool) -> np.ndarray:
    """A new square matrix of the view's entities `ids`; only a directed network's is not symmetric.

    `scale` standardises a table's columns, and `count_branches` gives a tree's branches length 1.
    """
    if isinstance(view, Network):
        return _diffused(view.strengths, ids_of(view).get_indexer(ids))
    view, scale = subset(view, ids), scale and has_own_units(view)
    if isinstance(view, pd.DataFrame):
        return _tamed_products(Encoding.fit(view, scale=scale).apply(view))
    if isinstance(view, Tree):
        distances = own_distances(view, scale=scale, count_branches=count_branches)
        return np.negative(distances, out=distances)
    return view.values.copy() if isinstance(view, Kernel) else -(view.values**2)


def own_distances(view: View, *, scale: bool, count_branches: bool = False) -> np.ndarray:
    """The square matrix of distances between the view's entities."""
    if isinstance(view, Tree):
        return view.distances(Forest.of([view], view.ids).steps(0) if count_branches else None)
    return geometry_of(view, scale and has_own_units(view)).distances()


def has_own_units(view: View) -> bool:
    """Whether a view is a table to be standardised: not if its assay or its axes need their spreads."""
    if not isinstance(view, pd.DataFrame) or keeps_spreads(view):
        return False
    if not 1 < (values := numbers_of(view)).shape[1] <= min(_MOST_PRINCIPAL_AXES, len(view)):
        return True
    if not (np.diff(variances := values.var(axis=0)) < 0).all() or not variances[-1]:
        return True
    return bool(np.abs(np.triu(np.corrcoef(values.T), 1)).max() > _UNCORRELATED)


def _tamed_products(points: np.ndarray) -> np.ndarray:
    """The rows' inner products, in which neither a wild sample nor a few pairs outweigh all the rest."""
    points = points - np.median(points[:: -(-len(points) // _ROWS_FOR_MEDIAN)], axis=0)
    products = points @ points.T
    radii = np.sqrt(np.diag(products))
    if (farthest := _WILD_RADIUS * np.median(radii)) and radii.max() > farthest:
        products *= np.outer(*[farthest / np.maximum(radii, farthest)] * 2)
    np.fill_diagonal(products, 0)
    most = _WILD_PAIR * np.partition(np.abs(products).ravel(), -len(points))[-len(points)]
    return products.clip(-most, most, out=products) if most else products


def _diffused(strengths: sparse.csr_array, nodes: np.ndarray) -> np.ndarray:
    """The heat kernel between some nodes: how much of one spreads to another, along paths of all lengths.

    Each edge is divided by the roots of its ends' degrees, so that no one dense module decides.
    """
    sizes = abs(strengths)
    leaving, arriving = (
        np.where(total > 0, total, 1) ** -0.5 for total in (sizes.sum(axis=1), sizes.sum(axis=0))
    )
    step = (sparse.diags_array(_DIFFUSION_TIME * leaving) @ strengths @ sparse.diags_array(arriving)).astype(
        "f4"
    )
    step = step.toarray() if step.nnz > _DENSE_FROM * step.shape[0] ** 2 else step

    def from_sources(sources: np.ndarray) -> np.ndarray:
        heat = np.zeros((step.shape[0], len(sources)), np.float32)
        for term in range(_DIFFUSION_TERMS, 0, -1):  # the exponential's series, by Horner's rule
            heat[sources, np.arange(len(sources))] += 1
            heat = step @ heat
            heat /= term
        return heat[nodes]

    # A few sources at a time stay in the processor's cache.
    blocks = np.array_split(nodes, -(-len(nodes) // _SOURCES_AT_ONCE)) if sparse.issparse(step) else [nodes]
    with spreading() as spread:
        heat = np.hstack(spread(from_sources, blocks))
    # Heat stays in a component, so a stray edge would otherwise weigh as much as a whole module.
    components = connected_components(strengths, connection="weak")[1]
    edges = np.bincount(components, np.diff(strengths.indptr) / 2)[components[nodes]]
    return heat * (edges / (edges + _STRAY_EDGES))
