"""DESeq2's variance-stabilising transformation (Anders and Huber 2010), blind to any design.

Counts are taken as negative binomial, with a dispersion that follows ``asymptote + extra / mean``.
"""

from collections.abc import Callable, Sequence

import numpy as np

from omicweave.preprocess.blocks import blocks

# As in DESeq2's `vst`, the trend is fitted on this many genes, spread evenly over those above a mean.
_TREND_GENES, _LEAST_MEAN = 1000, 5
# Where too few genes reach that mean, all genes are used, up to this many.
_MOST_GENES = 5000
_LEAST_DISPERSION = 1e-6


def stabilise(normalised: np.ndarray, asymptote: float, extra: float) -> np.ndarray:
    """The transform of counts over size factors; it approaches log2 for large counts."""
    scaled = asymptote * normalised
    return 2 * np.log2(np.sqrt(scaled) + np.sqrt(scaled + (1 + extra))) - np.log2(4 * asymptote)


def dispersion_trend(counts: np.ndarray, factors: np.ndarray, note: Callable[[str], None]) -> Sequence[float]:
    """The asymptote and the extra Poisson term, from the genes without gaps.

    If dispersion does not fall with the mean, the trend is flat: the mean dispersion, and 0.
    """
    parts = blocks(counts.shape[1], len(counts))
    means = np.concatenate([(1 / factors) @ counts[:, part] for part in parts]) / len(counts)
    if np.count_nonzero(means > _LEAST_MEAN) >= _TREND_GENES:
        genes, most = np.flatnonzero(means > _LEAST_MEAN), _TREND_GENES
    else:
        genes, most = np.flatnonzero(means > 0), _MOST_GENES
    genes = genes[np.argsort(means[genes], kind="stable")]
    genes = genes[np.linspace(1, len(genes), min(most, len(genes))).round().astype(int) - 1]

    dispersions = np.empty(len(genes))
    for part in blocks(len(genes), len(counts)):
        dispersions[part] = _dispersions(counts[:, genes[part]].T.astype(np.float64, order="C"), factors)
    used = dispersions > _LEAST_DISPERSION
    if used.any() and (trend := _falling_trend(means[genes][used], dispersions[used])):
        return trend
    note("dispersion does not fall with the mean, so one dispersion serves all features")
    return float(dispersions[used].mean()) if used.any() else _LEAST_DISPERSION, 0.0


def _dispersions(counts: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Each row's dispersion, by maximum likelihood from a moment estimate.

    As in DESeq2, the estimate stands if it shows no dispersion or the likelihood gains under a millionth.
    """
    normalised = counts / factors
    means = normalised.mean(axis=1, keepdims=True)
    floored = means.clip(1)
    rough = (((normalised - floored) ** 2 - floored) / floored**2).sum(axis=1) / (len(factors) - 1)
    moments = (normalised.var(axis=1, ddof=1) - np.mean(1 / factors) * means[:, 0]) / means[:, 0] ** 2
    start = np.minimum(rough, moments).clip(_LEAST_DISPERSION, max(10, len(factors)))

    expected = (means * factors).clip(0.5)
    best = _most_likely(counts, expected)
    before, after = (_likelihood(counts, expected, dispersions) for dispersions in (start, best))
    return np.where((start == _LEAST_DISPERSION) | (after - before < 1e-6 * np.abs(before)), start, best)


def _likelihood(counts: np.ndarray, expected: np.ndarray, dispersions: np.ndarray) -> np.ndarray:
    """The terms of each row's Cox-Reid adjusted log-likelihood that hold its dispersion."""
    from scipy.special import gammaln

    size = 1 / dispersions[:, None]
    terms = gammaln(counts + size) - gammaln(size) - counts * np.log(expected + size)
    terms -= size * np.log1p(expected / size)
    return terms.sum(axis=1) - np.log((1 / (1 / expected + 1 / size)).sum(axis=1)) / 2


def _most_likely(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For each row, the dispersion that maximises `_likelihood`."""
    from scipy.optimize.elementwise import find_root
    from scipy.special import digamma

    def slope(log_dispersion: np.ndarray, rows: np.ndarray) -> np.ndarray:
        size, observed, mean = np.exp(-log_dispersion)[:, None], counts[rows], expected[rows]
        terms = digamma(size) - digamma(observed + size) + np.log1p(mean / size)
        terms += (observed - mean) / (size + mean)
        weights = mean / (size + mean)
        adjustment = (weights * weights).sum(axis=1) / weights.sum(axis=1) / 2
        return size[:, 0] * terms.sum(axis=1) + adjustment

    most = max(10, counts.shape[1])
    bracket = np.log(_LEAST_DISPERSION), np.log(most)
    root = find_root(slope, bracket, args=(np.arange(len(counts)),), tolerances={"xatol": 1e-6})
    # Without a root, the likelihood rises or falls over the whole range.
    return np.where(root.success, np.exp(root.x), np.where(root.f_bracket[1] > 0, most, _LEAST_DISPERSION))


def _falling_trend(means: np.ndarray, dispersions: np.ndarray) -> tuple[float, float] | None:
    """Gamma regression on 1 / mean, repeated without its outliers; None unless both terms are positive."""
    design = np.column_stack([np.ones_like(means), 1 / means])
    terms = np.array([0.1, 1.0])
    for _ in range(11):
        ratios = dispersions / (design @ terms)
        inliers = (ratios > 1e-4) & (ratios < 15)
        previous, terms = terms, _gamma_regression(design[inliers], dispersions[inliers], terms)
        if not (terms > 0).all():
            return None
        if np.sum(np.log(terms / previous) ** 2) < 1e-6:
            return float(terms[0]), float(terms[1])
    return None


def _gamma_regression(design: np.ndarray, response: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Reweighted least squares for the identity link, halving steps that make a mean negative."""
    for _ in range(50):
        fitted = design @ terms
        step = np.linalg.lstsq(design / fitted[:, None], response / fitted)[0] - terms
        while (design @ (terms + step) <= 0).any():
            step /= 2
        terms = terms + step
        if (np.abs(step) <= 1e-8 * np.abs(terms)).all():
            break
    return terms
