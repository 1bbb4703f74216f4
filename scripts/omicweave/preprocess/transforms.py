"""Transforms of counts, learnt once and then applicable to any sample. To add one, add it to `TRANSFORMS`.

A size factor is a sample's sequencing depth relative to a profile, which has one count for each feature.
The profile is learnt, so new samples get factors on the scale of the old.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from omicweave.preprocess.blocks import Matrix, blocks
from omicweave.preprocess.vst import dispersion_trend, stabilise

Note = Callable[[str], None]
"""Tells the user why a transform departs from its usual course."""

# A median over fewer features than this would follow those features, not the depth.
_FEWEST_COMPLETE = 10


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
    def changes_values(self) -> bool:
        """Whether anything is done at all."""
        return bool(self.depth) or self.apply is not np.asarray

    @property
    def stays_sparse(self) -> bool:
        """Whether a sparse matrix can go through without being made dense."""
        return self.keeps_zero and not self.learn and (not self.depth or self.depth.takes_sparse)


def mean_profile(counts: Matrix, note: Note) -> np.ndarray:
    """The mean count of each feature."""
    if not isinstance(counts, np.ndarray):
        return np.ones(counts.shape[0]) @ counts / counts.shape[0]
    profile = counts.sum(axis=0, dtype=np.float64) / max(len(counts), 1)
    gapped = np.flatnonzero(np.isnan(profile))
    for part in blocks(len(gapped), len(counts)):
        present = ~np.isnan(block := counts[:, gapped[part]])
        profile[gapped[part]] = block.sum(axis=0, where=present, dtype=np.float64) / present.sum(axis=0).clip(
            1
        )
    return profile


def million_profile(counts: Matrix, note: Note) -> np.ndarray:
    """The mean counts per million."""
    profile = mean_profile(counts, note)
    return profile * (1e6 / profile.sum())


def library_factors(counts: Matrix, profile: np.ndarray) -> np.ndarray:
    """Each sample's total, over the profile's total for the features that the sample has."""
    if not isinstance(counts, np.ndarray):
        return counts @ np.ones(len(profile)) / profile.sum()
    totals, expected = np.zeros(len(counts)), np.zeros(len(counts))
    for part in blocks(counts.shape[1], len(counts)):
        present = ~np.isnan(block := counts[:, part])
        totals += block.sum(axis=1, where=present, dtype=np.float64)
        expected += present @ profile[part]
    return np.divide(totals, expected, out=np.zeros_like(totals), where=expected > 0)


def geometric_profile(counts: np.ndarray, note: Note) -> np.ndarray:
    """DESeq2's reference: the geometric mean of each feature that is never zero, 0 for the rest.

    Where hardly any feature is free of zeros, DESeq2's ``poscounts`` reference is used: a zero counts as 1.
    """
    samples, features = counts.shape
    log_means, positive, present = np.empty(features), np.empty(features), np.empty(features)
    for part in blocks(features, samples):
        block = counts[:, part]
        positive[part], present[part] = (block > 0).sum(axis=0), (block >= 0).sum(axis=0)
        log_means[part] = np.log(np.where(block > 0, block, 1), dtype=np.float64).sum(axis=0)
    means = np.exp(log_means / present.clip(1))
    complete = positive == samples
    if complete.sum() >= min(_FEWEST_COMPLETE, np.count_nonzero(positive) / 2):
        return means * complete
    note("nearly every feature has a zero, so ratios are taken over positive counts")
    profile = means * (positive > 0)
    return profile * np.exp(np.log(ratio_factors(counts, profile)).mean())


def ratio_factors(counts: np.ndarray, profile: np.ndarray) -> np.ndarray:
    """Each sample's median ratio to the profile, over its positive counts; 0 if it has none."""
    used = np.flatnonzero(profile)
    log_profile = np.log(profile[used])
    factors = np.zeros(len(counts))
    for part in blocks(len(counts), len(used)):
        block = np.ascontiguousarray(counts[part][:, used], dtype=np.float64)
        for row, sample in enumerate(block, start=part.start):
            if (positive := sample > 0).any():
                factors[row] = np.exp(np.median(np.log(sample[positive]) - log_profile[positive]))
    return factors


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
