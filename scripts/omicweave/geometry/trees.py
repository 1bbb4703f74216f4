"""Products with a tree's squared distances, by walking the tree, and the geometry of a dendrogram."""

import numpy as np

from omicweave.geometry.base import Geometry
from omicweave.geometry.eigen import positive_count
from omicweave.views.tree import Tree
from omicweave.views.tree_walks import add_fork_values, fork_product


def _fork_times(tree: Tree, values: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Multiply by the matrix of the `values` at which leaves part, less the root's, in linear time."""
    vectors = np.ascontiguousarray(vectors)
    product = np.empty_like(vectors)
    fork_product(values - values[tree.parents], tree.parents, vectors, product, np.zeros(vectors.shape[1]))
    return product


def halved_squares_times(tree: Tree, vectors: np.ndarray) -> np.ndarray:
    """-D²/2 times centred vectors, up to a constant per column, in linear time.

    With leaf depths a and the depth g at which two leaves part, d = a + a' - 2g.
    """
    depths = tree.depths[: len(tree.ids), None]
    weighted = depths * vectors
    crossed = depths * _fork_times(tree, tree.depths, vectors) + _fork_times(tree, tree.depths, weighted)
    return 2 * (crossed - _fork_times(tree, tree.depths**2, vectors)) - depths * weighted.sum(axis=0)


class Dendrogram(Geometry):
    """Cophenetic distances are Euclidean, so B is -J D² J / 2 as it stands, with no decomposition."""

    def __init__(self, tree: Tree) -> None:
        self.size = len(tree.ids)
        self._tree = tree
        self._halved_squares = -2 * (tree.depths.max() - tree.depths) ** 2  # -d²/2 of leaves that part there

    @property
    def rank(self) -> int:
        heights = self._tree.linkage[:, 2]
        return positive_count(heights**2)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        product = _fork_times(self._tree, self._halved_squares, vectors - vectors.mean(axis=0))
        product -= product.mean(axis=0)
        return product

    def inertia_along(self, vectors: np.ndarray) -> np.ndarray:
        parents, forms = self._tree.parents, np.zeros(vectors.shape[1])
        steps = self._halved_squares - self._halved_squares[parents]
        fork_product(steps, parents, np.ascontiguousarray(vectors), np.empty((0, 0)), forms)
        return forms

    def add_to(self, total: np.ndarray, weight: float) -> None:
        add_fork_values(total, weight * self._halved_squares, self._tree.parents, *self._tree.spans)

    def distances(self) -> np.ndarray:
        return self._tree.distances()

    def restricted(self, rows: np.ndarray) -> Geometry:
        return Dendrogram(self._tree.subset(self._tree.ids[rows]))
