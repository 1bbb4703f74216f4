"""How well a fusion's clusters survive being found again in subsamples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicweave.cluster.agreement import adjusted_rand
from omicweave.cluster.ensemble import draw
from omicweave.cluster.mixture import one_hot
from omicweave.errors import InputError
from omicweave.evaluate.structure import structure_p_value
from omicweave.fusion.registry import method_named
from omicweave.fusion.result import Fusion, Origin
from omicweave.fusion.weave.classifier import Classifier
from omicweave.fusion.weave.joint_space import Reduction
from omicweave.fusion.weave.view_axes import FEW_ENTITIES
from omicweave.schema import check
from omicweave.views.checks import MIN_ENTITIES
from omicweave.views.kinds import ids_of, subset
from omicweave.views.order import positions
from omicweave.views.tree import Tree

SHARE = 0.8
LARGEST_SUBSAMPLE = 2000
STABLE = 0.75
"""The mean ARI from which a clustering is called stable."""
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Stability:
    """The agreement between a clustering and those of its subsamples.

    Examples
    --------
    >>> import numpy as np, pandas as pd, omicweave as ow
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal([[0], [4]] * 20, size=(40, 5)))
    >>> ow.stability(ow.fuse({"mrna": mrna}, clusters=2)).clusters.to_dict()
    {1: 1.0, 2: 1.0}
    """

    ari: float
    """The mean adjusted Rand index."""
    clusters: pd.Series
    """Cluster -> its mean Jaccard index with the most similar cluster of a subsample."""
    entities: pd.Series
    """Entity -> how often it stayed with its cluster; NaN if it was never drawn."""
    subsamples: int
    structure_p_value: float
    """Against the hypothesis that the entities form one Gaussian cloud; NaN if that cannot be tested."""

    @property
    def verdict(self) -> str:
        """One of "no structure", "unstable", "stable" and "untested": stable, but perhaps one cloud."""
        if self.structure_p_value >= _SIGNIFICANT:
            return "no structure"
        if self.ari < STABLE:
            return "unstable"
        return "untested" if np.isnan(self.structure_p_value) else "stable"


def stability(fusion: Fusion, subsamples: int = 20, seed: int = 0) -> Stability:
    """Run the fusion's method afresh on subsamples of 80% of the entities, or of 2,000 if that is fewer.

    The result has the fusion's own index.

    Examples
    --------
    >>> import numpy as np, pandas as pd, omicweave as ow
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal([[0], [4]] * 20, size=(40, 5)))
    >>> ow.stability(ow.fuse({"mrna": mrna}, clusters=2), subsamples=5).verdict
    'stable'
    """
    check(subsamples, {"type": "integer", "minimum": 1}, "subsamples", source="the call")
    origin, rng = fusion.require_origin(), np.random.default_rng(seed)
    codes, names = pd.factorize(origin.labels, sort=True)
    ids, count = origin.labels.index, len(names)
    reduction = Reduction.of(origin.views, scale=origin.options.get("scale", True))
    size = max(min(round(SHARE * len(ids)), LARGEST_SUBSAMPLE), MIN_ENTITIES, count)
    is_large = SHARE * len(ids) > LARGEST_SUBSAMPLE
    points = reduction.join(count)[1][positions(reduction.ids, ids)] if is_large else None
    aris, jaccards, stayed, judged = [], [], np.zeros(len(ids)), np.zeros(len(ids))
    for _ in range(subsamples):
        rows = draw(len(ids), size, rng)
        again = _labels_of(fusion.method, origin, ids[rows], count, int(rng.integers(2**31)))
        shared = one_hot(codes[rows], count) @ one_hot(again, again.max() + 1).T
        own = shared.sum(axis=1)
        jaccard = shared / np.maximum(own[:, None] + shared.sum(axis=0) - shared, 1)
        aris.append(adjusted_rand(codes[rows], again))
        jaccards.append(np.where(own > 0, jaccard.max(axis=1), np.nan))
        if points is not None:  # most entities are never drawn, so all are assigned to these clusters
            rows, again = np.arange(len(ids)), Classifier.imitating(points[rows], again).likeliest(points)
        stayed[rows] += jaccard.argmax(axis=1)[codes[rows]] == again
        judged[rows] += 1
    by_entity = (pd.Series(stayed, ids) / judged).iloc[positions(ids, map(str, fusion.labels.index))]
    return Stability(
        float(np.mean(aris)),
        pd.DataFrame(jaccards, columns=names.rename("cluster")).mean().rename("stability"),
        by_entity.set_axis(fusion.labels.index).rename("stability"),
        subsamples,
        _structure(origin, reduction, max(count, 2), seed),
    )


def _structure(origin: Origin, reduction: Reduction, clusters: int, seed: int) -> float:
    """The p-value of the views other than trees, since even a tree of noise is made of clusters.

    NaN if finding no structure would say nothing: the trees may hold it, or the entities are too few.
    """
    views = {name: origin.views[name] for name in reduction.views if not isinstance(origin.views[name], Tree)}
    if not views:
        return np.nan
    if has_trees := len(views) < len(reduction.views):
        reduction = Reduction.of(views, scale=origin.options.get("scale", True))
    p_value = structure_p_value(reduction, min(clusters, len(reduction.ids)), seed)
    is_blind = has_trees or len(reduction.ids) <= FEW_ENTITIES
    return np.nan if is_blind and p_value >= _SIGNIFICANT else p_value


def _labels_of(method: str, origin: Origin, ids: pd.Index, clusters: int, seed: int) -> np.ndarray:
    """The method's labels for these entities alone, from 0."""
    held = {name: ids[ids_of(view).get_indexer(ids) >= 0] for name, view in origin.views.items()}
    views = {name: subset(origin.views[name], own) for name, own in held.items() if len(own) >= MIN_ENTITIES}
    try:
        labels = method_named(method).run(views, clusters=clusters, seed=seed, **origin.options).labels
    except InputError:  # nothing varies in this subsample, so it has no clusters
        return np.zeros(len(ids), dtype=np.int64)
    return pd.factorize(labels.reindex(ids, fill_value=0))[0]
