"""A cohort's tables on the axes of a fit, and the fit's clusters on those axes.

Standardising a cohort on its own removes the platform's offsets and gains, but also whatever its mix of
clusters adds to each feature's mean and variance. `Transfer.distortion` and `Model.means` give that back.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from omicweave.cluster.mixture import one_hot
from omicweave.fusion.fit import Fit
from omicweave.fusion.weave.features import Emphasis
from omicweave.fusion.weave.joint_space import EVENING
from omicweave.fusion.weave.view_axes import TableAxes
from omicweave.preprocess.recipe import Recipe
from omicweave.views.encoding import CONSTANT, Encoding

# However well the clusters explain a feature, a cohort without them keeps this share of its variance.
_LEAST_VARIANCE = 0.1


@dataclass(frozen=True)
class Model:
    """The study's clusters on the axes of all views, side by side."""

    clusters: np.ndarray
    shares: np.ndarray
    means: np.ndarray
    within: np.ndarray
    columns: dict[str, np.ndarray]
    """The axes of each view that has any weight."""

    @classmethod
    def of(cls, fit: Fit) -> "Model":
        """Take the fit's Gaussians, one for each cluster, back from the joint space."""
        space, rule = fit.space, fit.classifier
        clusters, codes = np.unique(rule.clusters, return_inverse=True)
        parts = one_hot(codes, len(clusters))
        means = parts @ rule.means / parts.sum(axis=1, keepdims=True)
        within = rule.within + (apart := rule.means - means[codes]).T @ apart / len(codes)
        # A fit holds no sizes, but the study's mean is 0. The last rows settle ties.
        count = len(clusters)
        terms = np.vstack([means.T, np.full(count, 100), 1e-3 * np.eye(count)])
        shares = nnls(terms, np.eye(len(terms))[means.shape[1]] * 100)[0].clip(1e-3)
        shares /= shares.sum()

        units = np.divide(1, space.factors, out=np.zeros(len(space.factors)), where=space.factors > 0)
        left = space.residual * (np.eye(len(units)) - space.loadings @ space.loadings.T)
        within = (space.loadings @ within @ space.loadings.T + left) * np.outer(units, units)
        means = means @ space.loadings.T * units + space.centres
        columns = np.split(np.arange(len(units)), np.cumsum(space.widths)[:-1])
        for own, length in zip(columns, space.lengths, strict=True):
            if length:  # undo the evening of rows
                squares = (means[:, own] ** 2).sum(axis=1, keepdims=True) + within[own, own].sum()
                means[:, own] *= length / np.sqrt((1 - squares).clip(0.2))
                units[own] = length * np.sqrt(1 + EVENING**-2)
            else:
                units[own] = 1
        weighed = {
            name: own for name, own, kept in zip(fit.axes, columns, space.weights, strict=True) if kept
        }
        return cls(clusters, shares, means - shares @ means, within * np.outer(units, units), weighed)


@dataclass(frozen=True)
class Transfer:
    """One table of a cohort, standardised on its own, beside the study's view of its features."""

    ids: pd.Index
    values: np.ndarray
    """Samples x features, weighted as the study weighs them."""
    directions: np.ndarray
    """Features x axes, from values to scores,"""
    patterns: np.ndarray
    """and from scores to values."""
    profiles: np.ndarray
    """Clusters x features: the study's means."""
    variances: np.ndarray
    """Of the features in the study; one number for all if they were not standardised."""
    study_shares: np.ndarray

    @classmethod
    def of(
        cls, table: pd.DataFrame, axes: TableAxes, recipe: Recipe, means: np.ndarray, shares: np.ndarray
    ) -> "Transfer":
        """From a table under the study's feature names, and the means of its clusters on these `axes`."""
        encoding, is_scaled = axes.encoding, bool(np.isfinite(axes.limit))
        # Only the weights are wanted, which do not depend on the rows.
        weights = Emphasis.of(
            encoding, np.eye(2, len(encoding.factors)), scale=is_scaled, keeps_spreads=False
        ).weights
        directions = axes.loadings / np.where(weights > 0, weights, 1)[:, None]
        if is_reduced := bool(recipe.loadings.size):
            names, none = recipe.inputs[recipe.kept], np.empty(0, dtype=str)
            encoding = Encoding(names, none, none, recipe.means, weights := np.ones(len(names)))
            directions = recipe.loadings @ axes.loadings
        patterns = directions @ np.linalg.pinv(directions.T @ directions, hermitian=True)

        values = encoding.apply(table.reindex(columns=[*encoding.numeric, *np.unique(encoding.variables)]))
        centres, spreads = values.mean(axis=0), values.std(axis=0)
        used = (spreads > CONSTANT * np.abs(centres)) & (weights > 0)
        values = (values - centres)[:, used]
        if is_scaled:
            fitted = np.ones(len(weights))
            fitted[len(encoding.numeric) :] -= encoding.centres[len(encoding.numeric) :]
            values *= np.sqrt(fitted[used]) / spreads[used]
            values = values.clip(-axes.limit, axes.limit, out=values)
            values -= values.mean(axis=0)
            values *= weights[used]
            variances = (fitted * weights**2)[used]
        else:
            # The study's total variance, on as much of its features or axes as the cohort has.
            seen = values @ (loadings := recipe.loadings[used]) if is_reduced else values
            size = (
                ((loadings.T @ loadings) ** 2).sum()
                if is_reduced
                else np.isin(encoding.numeric, table.columns).sum()
            )
            values *= np.sqrt(axes.variance * size / (seen.var(axis=0).sum() or 1))
            variances = np.array([np.mean(values**2)])
        return cls(
            table.index, values, directions[used], patterns[used], means @ patterns[used].T, variances, shares
        )

    def of_features(self, chosen: np.ndarray) -> "Transfer":
        """As if the cohort had only these features."""
        return replace(
            self,
            values=self.values[:, chosen],
            directions=self.directions[chosen],
            patterns=self.patterns[chosen],
            profiles=self.profiles[:, chosen],
            variances=self.variances[chosen] if len(self.variances) > 1 else self.variances,
        )

    @cached_property
    def scores(self) -> np.ndarray:
        """Samples x axes."""
        return self.values @ self.directions

    @cached_property
    def noise(self) -> np.ndarray:
        """The covariance that scores gain because absent features no longer cancel the others' noise."""
        gram = self.directions.T @ self.directions
        return np.mean(self.values**2) * (gram - gram @ self.patterns.T @ self.directions)

    def distortion(self, shares: np.ndarray) -> np.ndarray:
        """Axes x axes: what absent features and standardising make of the scores of such a mix."""
        lost = _between(self.profiles, self.study_shares) - _between(self.profiles, shares)
        kept = 1 - (lost if len(self.variances) > 1 else lost.mean(keepdims=True)) / self.variances
        return self.patterns.T @ (self.directions / np.sqrt(kept.clip(_LEAST_VARIANCE))[:, None])


def _between(profiles: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return shares @ profiles**2 - (shares @ profiles) ** 2
