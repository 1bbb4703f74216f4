"""From a view of any kind to its geometry."""

from functools import partial

import numpy as np
import pandas as pd

from omicweave.cluster.linkage import squared_distances_of_gram
from omicweave.geometry.base import Geometry
from omicweave.geometry.points import Points
from omicweave.geometry.positive_part import PositivePart
from omicweave.views.encoding import Encoding
from omicweave.views.kinds import View
from omicweave.views.matrices import Kernel
from omicweave.views.network import Network
from omicweave.views.tree import Tree


def geometry_of(view: View, scale: bool = False) -> Geometry:
    """The geometry of a view; `scale` gives each column of a table unit variance."""
    if isinstance(view, pd.DataFrame):
        return Points(Encoding.fit(view, scale=scale).apply(view))
    size = len(view.ids)
    # The compiled modules are slow to import, and a study of tables needs neither.
    if isinstance(view, Tree):
        from omicweave.geometry.dendrogram import Dendrogram

        if view.is_ultrametric:
            return Dendrogram(view)
        return PositivePart(size, view.distances, times=partial(_halved_squares_times, view))
    if isinstance(view, Network):
        from omicweave.geometry.shortest_paths import path_lengths

        return PositivePart(size, partial(path_lengths, view))
    if isinstance(view, Kernel):
        values = view.values
        return PositivePart(
            size, lambda: np.sqrt(squared_distances_of_gram(values)), inner_products=values.copy
        )
    return PositivePart(size, view.values.copy)


def _halved_squares_times(tree: Tree, vectors: np.ndarray) -> np.ndarray:
    """-D²/2 times centred vectors, up to a constant per column, in linear time.

    With leaf depths a and the depth g at which two leaves part, d = a + a' - 2g.
    """
    from omicweave.geometry.dendrogram import fork_times

    depths = tree.depths[: len(tree.ids), None]
    weighted = depths * vectors
    crossed = depths * fork_times(tree, tree.depths, vectors) + fork_times(tree, tree.depths, weighted)
    return 2 * (crossed - fork_times(tree, tree.depths**2, vectors)) - depths * weighted.sum(axis=0)
