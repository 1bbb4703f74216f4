"""Each view reduced to its leading axes, in a form that places new entities too."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.fusion.weave.features import Emphasis, discrete_steps
from omicweave.geometry.eigen import positive_eigenpairs
from omicweave.geometry.from_view import geometry_of
from omicweave.views.assays import assay_of, holds_axes, keeps_spreads
from omicweave.views.encoding import Encoding
from omicweave.views.kinds import View, ids_of

CLIP = 3.0
"""Standardised numbers are cut off here, so that a few wild values make no axis of their own."""

FEW_ENTITIES = 10
"""Up to this many entities, real patterns often do not stand out from noise."""

_DIRECT_UP_TO = 1500
_POWER_STEPS = 4
_EDGE = 0.99
_SAME_CALLS, _MOST_OF_AN_AXIS = 0.95, 0.9
_NEAREST = 3
_ENOUGH_ANCHORS = 50
# With fewer columns than this, clusters need not show as correlation.
_FEWEST_TO_JUDGE = 4


@dataclass(frozen=True)
class Placed:
    """New entities on a view's axes."""

    scores: np.ndarray
    novelty: np.ndarray
    """How far out each lies, in units of the radius of the fitted entities."""
    shift: float
    """How far their mean lies from the fitted one, in standard deviations per feature."""


@dataclass(frozen=True)
class TableAxes:
    """The principal axes of a table."""

    encoding: Encoding
    limit: np.ndarray
    loadings: np.ndarray
    centre: np.ndarray
    variance: np.ndarray
    """The mean square of the fitted values."""
    edge: np.ndarray
    """The mean square that only one fitted row in a hundred exceeds."""

    def place(self, table: pd.DataFrame) -> Placed:
        """The rows of a table that has the fitted columns."""
        values = self.encoding.apply(table)
        np.clip(values, -self.limit, self.limit, out=values)
        values -= self.centre
        # The mean of a few rows is far from the centre by chance alone.
        excess = (values.mean(axis=0) ** 2).mean() - self.edge / len(values)
        shift = np.sqrt(max(excess, 0) / self.variance)
        return Placed(values @ self.loadings, np.sqrt(_mean_squares(values) / self.edge), float(shift))


@dataclass(frozen=True)
class AnchoredAxes:
    """The principal coordinates of a tree, network or matrix, which has no features to project."""

    ids: np.ndarray
    anchors: np.ndarray

    def place(self, view: View) -> Placed:
        """The entities of a view that also holds fitted ones: each new one amid its nearest of those."""
        from scipy.spatial import KDTree

        rows = pd.Index(self.ids).get_indexer(ids_of(view))
        known = rows >= 0
        if known.sum() < (needed := max(min(len(self.ids) // 2, _ENOUGH_ANCHORS), _NEAREST)):
            raise InputError(
                f"It holds {known.sum()} of the fitted samples, and new ones can be placed only among at "
                f"least {needed}. Give one tree, network or matrix of the old and the new together."
            )
        own, anchors = geometry_of(view).factor(self.anchors.shape[1]), self.anchors[rows[known]]
        if not own.size:
            raise InputError("It does not tell any two samples apart. Leave it out.")
        distances, nearest = KDTree(own[known]).query(own, _NEAREST)
        scores = anchors[nearest].mean(axis=1)
        scores[known] = anchors
        radius = np.sqrt(np.quantile((own[known] ** 2).sum(axis=1), _EDGE, method="higher"))
        return Placed(scores, distances[:, 0] / (radius or 1), shift=0.0)


ViewAxes = TableAxes | AnchoredAxes


@dataclass(frozen=True)
class Reduced:
    """A view on its leading axes."""

    axes: ViewAxes
    scores: np.ndarray
    blur: np.ndarray
    """Turns standard normal rows into the noise that smooths the steps of discrete features; may be empty."""


def reduce_view(view: View, most: int, *, scale: bool) -> Reduced:
    """At most `most` principal axes of a view of any kind; none if its entities coincide."""
    if not isinstance(view, pd.DataFrame):
        scores = geometry_of(view).factor(most)
        return Reduced(AnchoredAxes(view.ids.to_numpy(dtype=str), scores), scores, scores[:0])
    encoding, limit, centre, values = _standardised(view, scale and not keeps_spreads(view))
    squares, steps = _mean_squares(values), discrete_steps(values)
    emphasis = Emphasis.of(encoding, values, scale=scale, keeps_spreads=keeps_spreads(view))
    directions, scores = _principal_axes(emphasis.apply(values), most)
    loadings = emphasis.loadings(directions)
    axes = TableAxes(
        encoding, limit, loadings, centre, squares.mean(), np.quantile(squares, _EDGE, method="higher")
    )
    # Noise of half a step closes the gap between two values. A feature needs it as far as it shapes the axes.
    shares, indicators = np.linalg.norm(directions, axis=1), slice(len(encoding.numeric), None)
    shares[indicators] = np.minimum(2 * shares[indicators], 2**0.5)  # a change of category moves two columns
    noise = (steps / 2 * shares)[:, None] * loadings
    noise = noise[steps > 0]
    if assay_of(view) == "copy_number" and steps.any():
        noise = np.vstack([noise, _segment_noise(values, scores, directions, steps * emphasis.weights)])
    return Reduced(axes, scores, np.asarray(np.linalg.qr(noise, mode="r")))


def _segment_noise(
    values: np.ndarray, scores: np.ndarray, directions: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Half a step along each axis that is only one gene's call, which the genes of its segment repeat."""
    spreads, lengths = np.linalg.norm(values, axis=0), np.linalg.norm(scores, axis=0)
    spreads[(spreads == 0) | (steps == 0)] = np.inf
    # Each gene's part in each axis, if the two hardly differ.
    parts = directions**2 * (np.abs(directions) * lengths / spreads[:, None] > _SAME_CALLS)
    genes = parts.argmax(axis=0)
    return np.diag((parts.sum(axis=0) > _MOST_OF_AN_AXIS) * steps[genes] / 2 * lengths / spreads[genes])


def signal(view: View, *, scale: bool) -> float:
    """The share of a view's first axis that noise cannot explain.

    1 if it is taken on trust, and NaN for a table too narrow to show any. Independent columns reach the
    Marchenko-Pastur edge, and seldom three Tracy-Widom scales more.
    """
    if not isinstance(view, pd.DataFrame) or holds_axes(view):  # axes are uncorrelated, whatever they hold
        return 1.0
    encoding, _, _, values = _standardised(view, scale)
    varies = encoding.factors != 0
    if len(np.unique(np.concatenate([encoding.numeric, encoding.variables])[varies])) < _FEWEST_TO_JUDGE:
        return np.nan
    if len(values) <= FEW_ENTITIES:
        return 1.0
    # Cutting off shrinks a rare mutation more than a common one, and the edge holds for equal variances.
    values /= np.where(varies, np.sqrt(_mean_squares(values.T)), 1)
    sides = np.sqrt([len(values) - 1, varies.sum()])
    edge = sides.sum() ** 2 + 3 * sides.sum() * (1 / sides).sum() ** (1 / 3)
    return float(max(1 - edge / (_principal_axes(values, 1)[1] ** 2).sum(), 0))


def _standardised(table: pd.DataFrame, scale: bool) -> tuple[Encoding, np.ndarray, np.ndarray, np.ndarray]:
    """A table's encoding, the limit of its values, their centre, and the centred values."""
    encoding, values = Encoding.fit_and_apply(table, scale=scale)
    limit = np.array(CLIP if scale else np.inf)
    centre = np.clip(values, -limit, limit, out=values).mean(axis=0)
    values -= centre
    return encoding, limit, centre, values


def _mean_squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", values, values) / values.shape[1]


def _principal_axes(values: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Features x axes, and the scores on them: from the table's smaller side, or by power steps if large."""
    if min(values.shape) > _DIRECT_UP_TO:
        basis = np.random.default_rng(0).standard_normal((values.shape[1], 3 * most))
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(((values @ basis).T @ values).T)[0]
        directions, scores = _principal_axes(values @ basis, most)
        return basis @ directions, scores
    if values.shape[1] <= len(values):
        directions = positive_eigenpairs(values.T @ values, most)[1]
        return directions, values @ directions
    eigenvalues, vectors = positive_eigenpairs(values @ values.T, most)
    return ((vectors / np.sqrt(eigenvalues)).T @ values).T, vectors * np.sqrt(eigenvalues)
