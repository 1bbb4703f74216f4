"""How well two partitions of the same entities agree. Entities that lack either label are skipped."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    """The adjusted Rand index: 1 for equal partitions, about 0 for unrelated ones."""
    return rand_of_counts(_contingency(first, second))


def rand_of_counts(counts: np.ndarray) -> float:
    """The same from their contingency table."""
    sizes = (counts.ravel(), counts.sum(axis=1), counts.sum(axis=0), counts.sum(keepdims=True).ravel())
    pairs = [float(own @ (own - 1.0)) / 2 for own in sizes]
    return _rand_of_pairs(*pairs) if pairs[-1] else 1.0


def agreement_scores(clusters: ArrayLike, classes: ArrayLike) -> dict[str, float]:
    """The ``ari``, the ``nmi``, and the ``purity``: the share that is in its cluster's most common class."""
    counts = _contingency(clusters, classes)
    both, *each = (entr(own / counts.sum()).sum() for own in (counts, counts.sum(axis=1), counts.sum(axis=0)))
    return {
        "ari": rand_of_counts(counts),
        "nmi": max(2 - 2 * both / sum(each), 0.0) if sum(each) else 1.0,
        "purity": counts.max(axis=1).sum() / counts.sum(),
    }


def _contingency(*labellings: ArrayLike) -> np.ndarray:
    """Scikit-learn has these scores, but takes a second to load and a millisecond for each of thousands."""
    codes = np.array([pd.factorize(pd.Series(labels))[0] for labels in labellings])
    counts = np.zeros(codes.max(axis=1, initial=0) + 1)
    np.add.at(counts, tuple(codes[:, (codes >= 0).all(axis=0)]), 1)
    return counts


def ari_over_cuts(linkage: np.ndarray, classes: ArrayLike) -> np.ndarray:
    """The adjusted Rand index of every cut of a tree: entry k - 1 is for k clusters.

    Pair counts are updated merge by merge, so all cuts together cost little more than one.
    """
    codes = pd.factorize(pd.Series(classes))[0]
    class_sizes = np.bincount(codes[codes >= 0]).astype(float)
    in_class = float(class_sizes @ (class_sizes - 1)) / 2
    total = class_sizes.sum() * (class_sizes.sum() - 1) / 2
    members = [{code: 1} if code >= 0 else {} for code in codes.tolist()]
    sizes = [len(counts) for counts in members]
    in_both = in_cluster = 0
    scores = [_rand_of_pairs(0, 0, in_class, total)]
    for left, right in linkage[:, :2].astype(int).tolist():
        smaller, larger = sorted((members[left], members[right]), key=len)
        for code, count in smaller.items():
            in_both += count * larger.get(code, 0)
            larger[code] = larger.get(code, 0) + count
        in_cluster += sizes[left] * sizes[right]
        members.append(larger)
        sizes.append(sizes[left] + sizes[right])
        scores.append(_rand_of_pairs(in_both, in_cluster, in_class, total))
    return np.array(scores[::-1])


def _rand_of_pairs(in_both: float, in_first: float, in_second: float, total: float) -> float:
    if total == 0:
        return float("nan")
    expected = in_first * in_second / total
    best = (in_first + in_second) / 2
    return 1.0 if in_both == best else (in_both - expected) / (best - expected)
