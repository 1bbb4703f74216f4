"""Transforms of counts, learnt once and then applicable to any sample. To add one, add it to `TRANSFORMS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from omicweave.preprocess.blocks import Matrix
from omicweave.preprocess.size_factors import (
    Note,
    geometric_profile,
    library_factors,
    mean_profile,
    million_profile,
    ratio_factors,
)
from omicweave.preprocess.vst import dispersion_trend, stabilise


@dataclass(frozen=True)
class Depth:
    """A measure of sequencing depth: how its profile is learnt, and each sample's size factor against it."""

    profile: Callable[[Matrix, Note], np.ndarray]
    factors: Callable[[Matrix, np.ndarray], np.ndarray]
    takes_sparse: bool


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """All that makes a transform. No field has a default, so none can be forgotten."""

    description: str | None
    """What the Methods text says was done to the view."""
    depth: Depth | None
    learn: Callable[[np.ndarray, np.ndarray, Note], Sequence[float]] | None
    """From counts and size factors, the further arguments of `apply`."""
    apply: Callable[..., np.ndarray]
    """A function of each value, once that is divided by its sample's size factor."""
    keeps_zero: bool
    takes_negative: bool

    @property
    def stays_sparse(self) -> bool:
        """Whether a sparse matrix can go through without being made dense."""
        return self.keeps_zero and not self.learn and (not self.depth or self.depth.takes_sparse)


def _logarithm(description: str, depth: Depth | None) -> Declaration:
    def apply(values: np.ndarray) -> np.ndarray:
        return np.log2(logs := values + 1, out=logs)

    return Declaration(
        description=description, depth=depth, learn=None, apply=apply, keeps_zero=True, takes_negative=False
    )


_MEDIAN_RATIO = Depth(geometric_profile, ratio_factors, takes_sparse=False)
TRANSFORMS: dict[str, Declaration] = {
    "none": Declaration(
        description=None, depth=None, learn=None, apply=np.asarray, keeps_zero=True, takes_negative=True
    ),
    "log2": _logarithm("transformed by log₂(x + 1)", depth=None),
    "log_cpm": _logarithm(
        "transformed to log₂ counts per million", Depth(million_profile, library_factors, takes_sparse=True)
    ),
    "log_library": _logarithm(
        "normalised for library size and transformed by log₂(x + 1)",
        Depth(mean_profile, library_factors, takes_sparse=True),
    ),
    "log_normalized": _logarithm(
        "normalised by DESeq2's size factors and transformed by log₂(x + 1)", _MEDIAN_RATIO
    ),
    "vst": Declaration(
        description="transformed by DESeq2's variance-stabilising transformation",
        depth=_MEDIAN_RATIO,
        learn=dispersion_trend,
        apply=stabilise,
        keeps_zero=False,
        takes_negative=False,
    ),
}


@dataclass(frozen=True)
class Transform:
    """One of `TRANSFORMS`, with what it has learnt."""

    kind: str
    profile: np.ndarray
    """The count of each feature in a sample whose size factor is 1; empty if depth is ignored."""
    parameters: np.ndarray

    @classmethod
    def fit(cls, kind: str, values: Matrix, note: Note) -> tuple["Transform", np.ndarray]:
        """Learn from samples in rows, each with some positive count, and return their size factors too."""
        depth, learn = TRANSFORMS[kind].depth, TRANSFORMS[kind].learn
        profile = depth.profile(values, note) if depth else np.empty(0)
        factors = cls(kind, profile, np.empty(0)).size_factors(values)
        return cls(kind, profile, np.array(learn(values, factors, note) if learn else ())), factors

    def size_factors(self, values: Matrix) -> np.ndarray:
        """The depth of each row, which must have the columns that were learnt from."""
        depth = TRANSFORMS[self.kind].depth
        return depth.factors(values, self.profile) if depth else np.ones(values.shape[0])

    def apply(self, values: Matrix, factors: np.ndarray) -> Matrix:
        """A new matrix, in float64, of any columns of the rows that have these size factors."""
        apply = TRANSFORMS[self.kind].apply
        if isinstance(values, np.ndarray):
            return apply(values / factors[:, None], *self.parameters)
        stored = apply(values.data / np.repeat(factors, np.diff(values.indptr)))
        return type(values)((stored, values.indices, values.indptr), values.shape)
