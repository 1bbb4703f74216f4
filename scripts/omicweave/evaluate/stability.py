"""Whether a fusion's clusters hold: whether subsamples find them again, and whether gaps part them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicweave.evaluate.effort import is_large
from omicweave.evaluate.gaps import Split
from omicweave.evaluate.silhouette import silhouettes
from omicweave.evaluate.solution import Cloud, Solution
from omicweave.evaluate.subsamples import Subsamples
from omicweave.fusion.result import Fusion
from omicweave.schema import check
from omicweave.threads import blas_for, in_background
from omicweave.views.order import positions

_AMBIGUOUS = (0.1, 0.9)


@dataclass(frozen=True, repr=False, eq=False)
class Stability:
    """How well each solution of a fusion holds. Fields without a number of clusters are of the leading one.

    Examples
    --------
    >>> import numpy as np, pandas as pd, omicweave as ow
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal([[0], [4]] * 20, size=(40, 5)))
    >>> found = ow.stability(ow.fuse({"mrna": mrna}, clusters=[2, 3]))
    >>> found.by_clusters["verdict"].eq("stable").to_dict(), found.clusters.to_dict()
    ({2: True, 3: False}, {1: 1.0, 2: 1.0})
    """

    verdict: str
    """"stable", "continuum", "unstable", "no structure" or "untested"."""
    ari: float
    """The mean adjusted Rand index with the clusters of a subsample."""
    clusters: pd.Series
    """Cluster -> its mean Jaccard index with the most similar cluster of a subsample."""
    entities: pd.Series
    """Entity -> how often it stayed with its cluster; NaN if it was never drawn."""
    silhouettes: pd.Series
    """Entity -> its silhouette in the joint space of the views."""
    by_clusters: pd.DataFrame
    """By number of clusters: ``verdict``, ``ari``, ``pac``, ``silhouette``, ``gaps`` among ``pairs``."""
    gaps: pd.DataFrame
    """For each number of ``clusters`` and each pair of neighbouring ones, whether a gap parts them."""
    positions: pd.DataFrame
    """Where left-out entities lie between the ``first`` (at 0) and ``second`` (at 1) of each such pair."""
    consensus: dict[int, pd.DataFrame]
    """Number of clusters -> how often two entities were clustered together, for at most 1,000 of them."""
    subsamples: int
    structure_p_value: float
    """Against the hypothesis that the entities form one Gaussian cloud; NaN if that cannot be tested."""

    def __repr__(self) -> str:
        return f"Stability({len(self.clusters)} clusters: {self.verdict}, ARI {self.ari:.2f})"


def stability(fusion: Fusion, subsamples: int = 20, seed: int = 0) -> Stability:
    """Run the fusion's method afresh on subsamples of 80% of the entities, or about 2,000 if that is fewer.

    The result has the fusion's own index.

    Examples
    --------
    >>> import numpy as np, pandas as pd, omicweave as ow
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal([[0], [4]] * 20, size=(40, 5)))
    >>> ow.stability(ow.fuse({"mrna": mrna}, clusters=2), subsamples=5).verdict
    'stable'
    """
    check(subsamples, {"type": "integer", "minimum": 1}, "subsamples", source="the call")
    drawn = Subsamples.drawn(fusion.method, fusion.require_origin(), subsamples, seed)
    return judge(drawn, fusion.lead, fusion.labels.index, seed)


def judge(
    drawn: Subsamples, count: int, index: pd.Index, seed: int, clustered: Sequence[np.ndarray] = ()
) -> Stability:
    """The stability of a fusion that has this `index` and is led by `count` clusters.

    `clustered` has the labels of all subsamples, if other jobs found them.
    """
    origin, ids, first_copy = drawn.origin, drawn.ids, drawn.first_copy
    callers = pd.Series(index.to_flat_index(), map(str, index))
    with blas_for(len(ids)):
        cloud = Cloud.of(origin, ids, np.random.default_rng([seed, 1]))
    with drawn.clustering(range(len(clustered), len(drawn.rows))) as others:
        p_value = cloud.structure_p_value(origin.solutions[count][ids].nunique(), seed)
        clustered = [*clustered, *others]
    with blas_for(len(ids)):
        splits = [Split.of(cloud.evidence_points, rows, cloud.judges) for rows in drawn.rows]
        solutions = {
            number: Solution.of(labels[ids], splits, [own[place] for own in clustered], cloud)
            for place, (number, labels) in enumerate(origin.solutions.items())
        }
        lead = solutions[count]
        widths = silhouettes(cloud.points, [solution.codes for solution in solutions.values()])
    shown = callers[ids[cloud.shown]].to_numpy()
    # Only a large study has much to do here, as it assigns the entities that each subsample left out.
    at_once = len(solutions) if is_large(len(ids)) else 1
    with in_background(lambda number: solutions[number].consensus(), solutions, at_once) as matrices:
        loyalty = lead.loyalty()
        consensus = {number: pd.DataFrame(next(matrices), shown, shown) for number in solutions}
    by_clusters = _by_clusters(solutions, count, p_value)
    by_clusters.insert(2, "pac", [_pac(shares) for shares in consensus.values()])
    by_clusters.insert(3, "silhouette", widths.mean(axis=1))
    gaps = {number: own.gaps for number, own in solutions.items() if len(own.gaps) or own is lead}
    placed = pd.Index(callers[ids[lead.positions["row"]]].to_numpy(), name="id", tupleize_cols=False)

    def by_entity(values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values[positions(ids, first_copy[callers.index])], index, name=name)

    return Stability(
        verdict=by_clusters["verdict"][count],
        ari=lead.ari,
        clusters=lead.jaccard(),
        entities=by_entity(loyalty, "stability"),
        silhouettes=by_entity(widths[list(solutions).index(count)], "silhouette"),
        by_clusters=by_clusters,
        gaps=pd.concat(gaps, names=["clusters"]).droplevel(1).reset_index(),
        positions=lead.positions.drop(columns="row").set_index(placed),
        consensus=consensus,
        subsamples=len(splits),
        structure_p_value=p_value,
    )


def _by_clusters(solutions: Mapping[int, Solution], lead: int, structure_p_value: float) -> pd.DataFrame:
    rows = [solution.summary(structure_p_value) for solution in solutions.values()]
    table = pd.DataFrame(rows, pd.Index(solutions, name="clusters"))
    # A method that could not form so many clusters has given no such solution.
    is_short = [len(solution.names) < count != lead for count, solution in solutions.items()]
    table.loc[is_short, "verdict"] = "unstable"
    if table["verdict"].eq("stable").any():
        table["verdict"] = table["verdict"].replace("no structure", "unstable")
    return table


def _pac(consensus: pd.DataFrame) -> float:
    """The proportion of ambiguously clustered pairs (Senbabaoglu et al., 2014)."""
    shares = consensus.to_numpy()[~np.tri(len(consensus), dtype=bool)]
    ambiguous = (shares > _AMBIGUOUS[0]) & (shares < _AMBIGUOUS[1])
    return float(ambiguous.sum() / max(np.isfinite(shares).sum(), 1))
