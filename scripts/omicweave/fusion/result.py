"""What every fusion method returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicweave.cluster.linkage import number_by_appearance
from omicweave.errors import InputError
from omicweave.fusion.fit import Fit
from omicweave.preprocess.recipe import Recipe
from omicweave.views.align import shared_entities
from omicweave.views.factors import Factors
from omicweave.views.kinds import View

# A cluster is tiny below this many members, unless the clusters are small on average too.
_TINY = 5
MOST_BY_DEFAULT = 10


@dataclass(frozen=True)
class Origin:
    """What a fusion was made from, so that it can be repeated on subsamples or turned into a fit."""

    views: Mapping[str, View]
    options: Mapping[str, Any]
    solutions: pd.DataFrame
    """By the views' own IDs, in their order."""


@dataclass(repr=False, eq=False)
class Fusion:
    """The clusterings of the entities from all views, one of which leads.

    Examples
    --------
    >>> import omicweave as ow, pandas as pd
    >>> mrna = pd.DataFrame({"TP53": [1, 2, 3, 11, 12, 13]})
    >>> fusion = ow.fuse({"mrna": mrna}, "snf", clusters=2)
    >>> fusion.labels.tolist(), fusion.options["neighbours"]
    ([1, 1, 1, 2, 2, 2], 3)
    """

    method: str
    solutions: pd.DataFrame
    """Entities x numbers of clusters: the cluster, from 1. Entities that the method left out are absent."""
    lead: int
    """The number of clusters that was given, or the best supported. All other fields are of this one."""
    embedding: pd.DataFrame
    """Entities x axes: the coordinates in which the clusters were found."""
    similarity: pd.DataFrame | None = None
    """Entities x entities, for the methods that fuse into a graph."""
    confidence: pd.Series | None = None
    """Entity -> the probability of its cluster, for the methods that have a model."""
    view_weights: pd.Series | None = None
    """View -> weight, summing to 1, for the methods that weigh views."""
    evidence: pd.DataFrame | None = None
    """The ``score`` (higher is better) of each number of ``clusters`` that was weighed."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """What else is particular to the method, by name."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the reader: approximations, and who was left out."""
    options: dict[str, Any] = field(default_factory=dict)
    """The method's options as they were used: with its defaults, and any value that it had to adjust."""
    origin: Origin | None = None
    learnt: Fit | None = None
    recipes: dict[str, Recipe] = field(default_factory=dict)
    """What was done to each table, which the fit does to new samples."""
    factors: Factors = field(default_factory=dict)
    """The technical factors that `fuse` saw in the views, for `omicweave.technical_checks`."""

    @property
    def labels(self) -> pd.Series:
        """Entity -> cluster, in the leading solution."""
        return self.solutions[self.lead].rename("cluster")

    @property
    def clusters(self) -> pd.DataFrame:
        """Each cluster's ``size``, and whether it is so ``tiny`` that it may be mere outliers."""
        sizes = self.labels.value_counts().sort_index().rename_axis("cluster")
        return pd.DataFrame({"size": sizes, "tiny": sizes < min(_TINY, max(sizes.mean() / 2, 2))})

    @property
    def fit(self) -> Fit:
        """The rule that assigns new entities to these clusters, learnt when first needed."""
        if self.learnt is None:
            origin = self.require_origin()
            scale = origin.options.get("scale", True)
            self.learnt = Fit.imitating(self.method, origin.views, origin.solutions[self.lead], scale=scale)
        if self.recipes and not self.learnt.recipes:
            self.learnt = replace(self.learnt, recipes=self.recipes)
        return self.learnt

    def require_origin(self) -> Origin:
        """The views and options behind the fusion."""
        if self.origin is None:
            raise InputError("This fusion does not know its views. Make it with omicweave.fuse.")
        return self.origin

    def predict(self, views: Mapping[str, Any], batches: Any = None) -> pd.DataFrame:
        """Assign new entities, which may lack some views; see `Fit.predict`."""
        return self.fit.predict(views, batches)

    def save(self, path: str | Path) -> None:
        """Save the fit, for `omicweave.load_fit`."""
        self.fit.save(path)

    def __repr__(self) -> str:
        sizes = ", ".join(map(str, self.clusters["size"]))
        return f"Fusion({self.method}: {len(self.labels):,} entities in clusters of {sizes})"


def usual_counts(entities: int) -> Sequence[int]:
    """The numbers of clusters that are tried for this many entities when none is given."""
    return range(2, min(MOST_BY_DEFAULT, max(entities // 2, 2)) + 1)


def leading_count(
    clusters: Sequence[int] | None, weigh: Callable[[], pd.DataFrame]
) -> tuple[int, pd.DataFrame | None]:
    """The one number that was asked for; or else that with the highest ``score``, and the evidence."""
    if clusters and len(clusters) == 1:
        return clusters[0], None
    evidence = weigh()
    return int(evidence["clusters"][evidence["score"].idxmax()]), evidence


def solution_table(partitions: Mapping[int, np.ndarray], ids: pd.Index) -> pd.DataFrame:
    """The partition for each number of clusters, numbered from 1 in order of appearance."""
    return pd.DataFrame({count: number_by_appearance(labels) for count, labels in partitions.items()}, ids)


def partial_notes(views: Mapping[str, View], treatment: str) -> list[str]:
    """A sentence on the entities that some views lack, if there are any."""
    complete, partial = map(len, shared_entities(views))
    if partial:
        return [
            f"{partial:,} of the {complete + partial:,} entities are missing from some views. {treatment}"
        ]
    return []
