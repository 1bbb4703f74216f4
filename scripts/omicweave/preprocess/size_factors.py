"""Size factors: each sample's sequencing depth, relative to a reference profile.

The profile, one count for each feature, is all that is learnt, so new samples get factors on the
scale of the old. Counts have samples in rows, and NaN for gaps.
"""

from collections.abc import Callable

import numpy as np

from omicweave.preprocess.blocks import Matrix, blocks

Note = Callable[[str], None]
"""Tells the user why a transform departs from its usual course."""

# A median over fewer features than this would follow those features, not the depth.
_FEWEST_COMPLETE = 10


def mean_profile(counts: Matrix, note: Note) -> np.ndarray:
    """The mean count of each feature."""
    if not isinstance(counts, np.ndarray):
        return np.ones(counts.shape[0]) @ counts / counts.shape[0]
    profile = np.empty(counts.shape[1])
    for part in blocks(counts.shape[1], len(counts)):
        present = ~np.isnan(block := counts[:, part])
        profile[part] = block.sum(axis=0, where=present, dtype=np.float64) / present.sum(axis=0).clip(1)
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
