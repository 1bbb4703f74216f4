"""Ward's tree of the entities that are in every view, cut into clusters."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from omicweave.cluster.linkage import cut
from omicweave.comparison.consensus import PointConsensus
from omicweave.comparison.kernels import combined_kernel, kernel_weights, scaled_kernel
from omicweave.comparison.mfa import Mfa
from omicweave.errors import InputError, some
from omicweave.fusion.result import Fusion, leading_count, solution_table, usual_counts
from omicweave.geometry.base import Geometry, require_spread
from omicweave.geometry.eigen import double_centre, positive_eigenpairs
from omicweave.geometry.from_view import geometry_of
from omicweave.geometry.points import on_axes
from omicweave.limits import EXACT_UP_TO, LEADING_AXES
from omicweave.views.align import shared_entities
from omicweave.views.kinds import View, subset

_EMBEDDING_AXES = 10


def mfa(
    views: Mapping[str, View], *, clusters: Sequence[int] | None, seed: int, axes: int | None, scale: bool
) -> Fusion:
    """Cut Ward's tree of the entities on `axes` axes (all by default) of a multiple factor analysis."""
    ids, geometries, notes = _shared(views, clusters, "mfa", scale)
    analysis = Mfa(geometries, axes)
    if analysis.is_truncated and axes is None:
        notes.append(f"Above {EXACT_UP_TO:,} entities, the {LEADING_AXES} leading axes stand for all.")
    return _cut("mfa", analysis.consensus(ids), clusters, notes)


def umkl(
    views: Mapping[str, View], *, clusters: Sequence[int] | None, seed: int, weights: str, scale: bool
) -> Fusion:
    """Cut Ward's tree of the views' combined kernel; `weights` is a method of `kernel_weights`."""
    ids, geometries, notes = _shared(views, clusters, "umkl", scale)
    require_spread(geometries)
    kernels = [scaled_kernel(geometry) for geometry in geometries.values()]
    found = kernel_weights(kernels, weights)
    combined = combined_kernel(kernels, found)
    fusion = _cut("umkl", PointConsensus(ids, combined, is_gram=True, method="ward"), clusters, notes)
    fusion.view_weights = pd.Series(found, pd.Index(views, name="view"), name="weight")
    return fusion


def _shared(
    views: Mapping[str, View], clusters: Sequence[int] | None, method: str, scale: bool
) -> tuple[pd.Index, dict[str, Geometry], list[str]]:
    """The entities that are in every view, the views' geometries of them, and a note on the others."""
    (ids, others), notes = shared_entities(views), []
    if len(ids) < (fewest := max([*(clusters or ()), 3])):
        raise InputError(
            f"{method} uses only the samples that are in every view. There are {len(ids)}, and it needs "
            f"{fewest}. Use weave or snf, which use them all."
        )
    if len(others):
        notes.append(
            f"{method} needs every view, so it leaves out {len(others):,} entities: {some(others, 10)}."
        )
    return ids, {name: geometry_of(subset(view, ids), scale=scale) for name, view in views.items()}, notes


def _cut(method: str, consensus: PointConsensus, clusters: Sequence[int] | None, notes: list[str]) -> Fusion:
    linkage, counts = consensus.tree.linkage, clusters or usual_counts(len(consensus.ids))
    lead, evidence = leading_count(clusters, lambda: _weigh_counts(linkage, np.array(counts)))
    points = consensus.matrix
    if consensus.is_gram:
        values, vectors = positive_eigenpairs(double_centre(points), _EMBEDDING_AXES)
        points = vectors * np.sqrt(values)
    solutions = solution_table({count: cut(linkage, count) for count in counts}, consensus.ids)
    embedding = on_axes(points[:, :_EMBEDDING_AXES], consensus.ids)
    return Fusion(method, solutions, lead, embedding, evidence=evidence, notes=notes)


def _weigh_counts(linkage: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
    """The Calinski-Harabasz index of each cut, from Ward's heights, whose squares add up to the inertia."""
    size, inertia = len(linkage) + 1, linkage[::-1, 2] ** 2
    between = np.cumsum(inertia)[counts - 2] / inertia.sum()
    scores = between / np.maximum(1 - between, 1e-9) * (size - counts) / (counts - 1)
    return pd.DataFrame({"clusters": counts, "score": scores})
