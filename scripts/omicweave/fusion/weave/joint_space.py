"""The joint space of the weighted views, in which an entity has a place even if some views lack it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from omicweave.cluster.ensemble import FEWEST_MEMBERS, Ensemble, draw, rescalings
from omicweave.errors import InputError
from omicweave.fusion.weave.view_axes import Reduced, ViewAxes, reduce_view, signal
from omicweave.geometry.eigen import positive_eigenpairs
from omicweave.views.align import membership
from omicweave.views.kinds import View, ids_of
from omicweave.views.order import positions
from omicweave.views.tree import Tree

VIEW_AXES = 20
JOINT_AXES_PER_ROOT = 1.5
MOST_JOINT_AXES = 40
_VIEW_AXES_IN_ALL = 1500
# In few dimensions the distance from the centre tells clusters apart, and must be kept.
EVENED_ABOVE = 10
EVENING = 2.0
"""A row is drawn towards this many times the usual length. Less would bend a gradient into two ends."""
_FILLING_ROUNDS = 4

# A view that no other bears out, but that is not noise, may still hold something of its own.
UNCONFIRMED = 0.1
# Weights grow a little faster than agreement, so that the best-supported views decide close calls.
SHARPNESS = 1.5
# Agreement counts only if it lies this many standard deviations above that of unrelated views.
_DEVIATIONS = 6


@dataclass(frozen=True)
class Scores:
    """Entities on the axes of every view."""

    by_view: list[np.ndarray]
    """For each view, the scores of the entities that it has."""
    rows: list[np.ndarray]
    """Where those stand among all entities."""
    size: int

    @property
    def present(self) -> np.ndarray:
        """Entities x views."""
        present = np.zeros((self.size, len(self.rows)), dtype=bool)
        for view, rows in enumerate(self.rows):
            present[rows, view] = True
        return present

    def of(self, chosen: np.ndarray) -> "Scores":
        """The scores of the entities at these positions."""
        place = np.full(self.size, -1)
        place[chosen] = np.arange(len(chosen))
        kept = [place[rows] >= 0 for rows in self.rows]
        return Scores(
            [scores[own] for scores, own in zip(self.by_view, kept, strict=True)],
            [place[rows[own]] for rows, own in zip(self.rows, kept, strict=True)],
            len(chosen),
        )

    def side_by_side(self, lengths: np.ndarray) -> np.ndarray:
        """All scores in one matrix, NaN where absent, each row of a view drawn towards its length.

        This evens out how strongly entities show their pattern. A length of 0 leaves a view as it is.
        """
        parts = []
        for scores, rows, length in zip(self.by_view, self.rows, lengths, strict=True):
            divisors = np.sqrt((scores**2).sum(axis=1, keepdims=True) + length**2) if length else 1
            parts.append(np.full((self.size, scores.shape[1]), np.nan))
            parts[-1][rows] = scores / divisors
        return np.hstack(parts)


@dataclass(frozen=True)
class JointSpace:
    """Probabilistic principal components of the weighted views' scores."""

    widths: np.ndarray
    lengths: np.ndarray
    weights: np.ndarray
    """With `widths` and `lengths`, one entry for each view."""
    centres: np.ndarray
    factors: np.ndarray
    loadings: np.ndarray
    """With `centres` and `factors`, one row for each axis of a view."""
    variances: np.ndarray
    residual: np.ndarray
    """The variance in each direction that the joint axes leave out."""

    def projections(self, scores: Scores) -> np.ndarray:
        """Entities x joint axes, with absent views counted as zero."""
        return (
            np.nan_to_num((scores.side_by_side(self.lengths) - self.centres) * self.factors) @ self.loadings
        )

    def patterns(self, present: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each set of views that entities have: their rows, and the matrices G and N.

        The projection of an entity at y is G y, plus noise of covariance G N.
        """
        parts = np.array([part.T @ part for part in np.split(self.loadings, np.cumsum(self.widths)[:-1])])
        for rows in rows_by_pattern(present):
            seen = np.tensordot(present[rows[0]], parts, axes=1)
            yield rows, seen, self.residual * (np.eye(len(seen)) - seen)

    def expected_points(self, projections: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Where the entities are expected to lie, given the views that they have."""
        points = np.empty_like(projections)
        for rows, seen, noise in self.patterns(present):
            points[rows] = projections[rows] @ np.linalg.inv(seen * self.variances + noise).T * self.variances
        return points


def rows_by_pattern(present: np.ndarray) -> list[np.ndarray]:
    """The rows of a boolean matrix, grouped by their values."""
    packed = np.ascontiguousarray(np.packbits(present, axis=1))
    codes = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_inverse=True)[1]
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


@dataclass(frozen=True)
class Reduction:
    """The views of a study, each on its own axes."""

    ids: pd.Index
    views: dict[str, Reduced]
    scores: Scores
    given: Mapping[str, View]
    scale: bool

    @classmethod
    def of(cls, views: Mapping[str, View], *, scale: bool) -> "Reduction":
        """Reduce aligned views. A view in which all coincide is passed over."""
        ids = membership(views).index
        most = int(np.clip(_VIEW_AXES_IN_ALL // len(views), 2, VIEW_AXES))
        reduced = {name: reduce_view(view, most, scale=scale) for name, view in views.items()}
        if not (reduced := {name: view for name, view in reduced.items() if view.scores.size}):
            raise InputError("No view tells any two samples apart. Check that the right files were given.")
        rows = [positions(ids, ids_of(views[name])) for name in reduced]
        scores = Scores([view.scores for view in reduced.values()], rows, len(ids))
        return cls(ids, reduced, scores, views, scale)

    def blurred(self) -> "Reduction":
        """With such noise that no one discrete feature, like sex or a mutation, has a gap."""
        rng = np.random.default_rng(0)  # which noise it is says nothing of the data, so no seed may change it
        by_view = [
            view.scores + rng.standard_normal((len(view.scores), len(view.blur))) @ view.blur
            for view in self.views.values()
        ]
        return replace(self, scores=replace(self.scores, by_view=by_view))

    @property
    def axes(self) -> dict[str, ViewAxes]:
        """What places new entities in each view."""
        return {name: view.axes for name, view in self.views.items()}

    def join(self, clusters: int, *, even: bool = True) -> tuple[JointSpace, np.ndarray]:
        """The joint space, with room for this many clusters, and the entities' points in it."""
        by_view, present = self.scores.by_view, self.scores.present
        widths = np.array([scores.shape[1] for scores in by_view])
        lengths = EVENING * np.sqrt([(scores**2).sum(axis=1).mean() for scores in by_view])
        lengths *= even & (widths > EVENED_ABOVE)
        joined = self.scores.side_by_side(lengths)
        absent, centres = np.isnan(joined), np.nanmean(joined, axis=0)
        joined -= centres
        joined[absent] = 0
        inertias = np.add.reduceat((joined**2).sum(axis=0), np.cumsum(widths) - widths) / present.sum(axis=0)
        joined /= np.repeat(np.sqrt(inertias), widths)
        weights = self._weights(_agreement(joined, present, widths).sum(axis=1))
        joined *= np.repeat(np.sqrt(weights), widths)
        factors = np.repeat(np.sqrt(weights / inertias), widths)

        # A covariance of d axes is estimated from n entities, so d grows with the root of n.
        axes = max(min(int(JOINT_AXES_PER_ROOT * len(joined) ** 0.5), MOST_JOINT_AXES), clusters)
        filled = joined
        for _ in range(_FILLING_ROUNDS if absent.any() else 1):
            covariance = filled.T @ filled / len(filled)
            variances, loadings = positive_eigenpairs(covariance, axes)
            left = (np.trace(covariance) - variances.sum()) / max(
                np.count_nonzero(factors) - len(variances), 1
            )
            residual = np.array(max(left, variances.mean() / 20))
            space = JointSpace(widths, lengths, weights, centres, factors, loadings, variances, residual)
            points = space.expected_points(joined @ loadings, present)
            filled = np.where(absent, points @ loadings.T, joined)
        return space, points

    def _weights(self, agreement: np.ndarray) -> np.ndarray:
        """A weight for each view, from its agreement with the others. They sum to 1."""
        if len(agreement) == 1:
            return np.ones(1)
        weights = (agreement / (agreement.max() or 1)) ** SHARPNESS
        doubted = weights < UNCONFIRMED
        signals = np.zeros(len(weights))
        signals[doubted] = [
            signal(self.given[name], scale=self.scale) for name in compress(self.views, doubted)
        ]
        # A table too narrow to judge, such as sex alone, is a last resort.
        signals = np.nan_to_num(signals, nan=0.0 if agreement.any() or (signals > 0).any() else 1.0)
        weights = np.maximum(weights, UNCONFIRMED * signals)
        # Views may agree on nothing but a gradient, and must not then bury the one that has clusters.
        if agreement.any():
            clustered = list(filter(self._has_clusters, np.flatnonzero(signals > 0).tolist()))
            if clustered and not any(map(self._has_clusters, np.flatnonzero(~doubted).tolist())):
                weights *= UNCONFIRMED
                weights[clustered] = 1
        return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))

    def _has_clusters(self, view: int) -> bool:
        """Whether a view alone clearly has a few. A tree is made of clusters, even if of noise."""
        if isinstance(self.given[list(self.views)[view]], Tree):
            return False
        rng, scores = np.random.default_rng(0), self.scores.by_view[view]
        points = scores[draw(len(scores), 300, rng)]
        ensemble = Ensemble(points, rescalings(points), rng)
        return any(
            ensemble.vote(count).is_clear for count in range(2, min(len(points) // FEWEST_MEMBERS, 6) + 1)
        )


def _agreement(scores: np.ndarray, present: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Views x views: the RV coefficient on shared entities, less its value by chance.

    `scores` has the views side by side, centred, with zeros where a view lacks an entity.
    """
    starts = np.cumsum(widths) - widths
    products = scores.T @ scores
    squares = np.add.reduceat(np.add.reduceat(products**2, starts), starts, axis=1)
    shared = present.T.astype(float) @ present
    sizes, pairs = np.diag(shared), np.maximum(shared, 1)
    # Per entity: each view's variance, and the norm of its covariance.
    variances, norms = np.add.reduceat(np.diag(products), starts) / sizes, np.sqrt(np.diag(squares)) / sizes
    by_chance = np.outer(variances, variances) / np.maximum(shared - 1, 1)
    excess = (squares / pairs**2 - by_chance) / np.outer(norms, norms)
    np.fill_diagonal(excess, 0)
    return np.where(excess > _DEVIATIONS * np.sqrt(2) / pairs, excess, 0)
