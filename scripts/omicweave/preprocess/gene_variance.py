"""Variable genes as scran's ``modelGeneVar`` finds them (Lun, McCarthy and Marioni 2016).

The trend of variance against mean is taken as technical; a gene is variable if it lies far above it.
"""

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.preprocess.ranking import false_discovery_rates

_LEAST_MEAN, _FEWEST_GENES = 0.1, 10
_MAD_TO_SD = 1.4826
_LOWESS_SPAN, _LOWESS_ROUNDS, _LOWESS_ANCHORS = 0.3, 4, 200
_NEGLIGIBLE = 1e-7


def model_gene_variance(means: np.ndarray, variances: np.ndarray, *, name: str) -> pd.DataFrame:
    """Test each gene's variance of log-normalised counts against the trend.

    Returns
    -------
    One row for each gene: mean, total, technical, p_value and fdr.
    """
    from scipy.special import ndtr

    used = np.flatnonzero((variances > 1e-8) & (means >= _LEAST_MEAN))
    if len(np.unique(means[used])) < _FEWEST_GENES or means.min() < 0:
        raise InputError(
            f"View {name!r}: `variable_fdr` needs log-normalised counts, with at least {_FEWEST_GENES} genes "
            f"of mean {_LEAST_MEAN} or more and none below 0. For scaled or few features, use `top_features`."
        )
    used = used[np.argsort(means[used], kind="stable")]
    x, y = means[used], variances[used]
    weights = _inverse_density(x)
    parameters = _fit_curve(x, y, weights)
    smooth = _weighted_lowess(x, np.log(y / _curve(x, parameters)), weights)
    trend = _curve(means, parameters) * np.exp(np.interp(means, x, smooth))

    # A fit to logarithms lies below the mean, so it is rescaled to pass through the weighted median.
    trend *= _weighted_median(y / trend[used], weights)
    spread = _MAD_TO_SD * _weighted_median(np.abs(y / trend[used] - 1), weights)
    with np.errstate(divide="ignore", invalid="ignore"):  # a gene that is all zero has no trend
        p_values = ndtr((1 - variances / trend) / spread)
    columns = {"mean": means, "total": variances, "technical": trend, "p_value": p_values}
    return pd.DataFrame({**columns, "fdr": false_discovery_rates(p_values)})


def _inverse_density(x: np.ndarray, bins: int = 512) -> np.ndarray:
    """Weights that give every range of means an equal say, from R's binned Gaussian density."""
    deviation = x.std(ddof=1)
    bandwidth = 0.9 * (min(deviation, np.ptp(np.quantile(x, [0.25, 0.75])) / 1.34) or deviation)
    bandwidth *= len(x) ** -0.2
    grid = np.linspace(x[0] - 4 * bandwidth, x[-1] + 4 * bandwidth, bins)
    share, cell = np.modf((x - grid[0]) / (grid[1] - grid[0]))
    below = cell.astype(int)
    mass = np.bincount(below, 1 - share, bins) + np.bincount(below + 1, share, bins)
    # R before 4.4 samples the kernel on a slightly finer grid; published gene counts rest on that.
    lags = np.arange(1 - bins, bins) * np.ptp(grid) / (bins - 0.5)
    density = np.convolve(mass, np.exp(-0.5 * (lags / bandwidth) ** 2), mode="valid")
    reported = np.linspace(x[0], x[-1], bins)
    weights = 1 / np.interp(x, reported, np.interp(reported, grid, density))
    return weights / weights.mean()


def _curve(x: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """a x / (x^n + b), where the parameters are the logarithms of a, b and n - 1."""
    a, b, excess = np.exp(parameters)
    with np.errstate(over="ignore"):
        return a * x / (x ** (1 + excess) + b)


def _fit_curve(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted Gauss-Newton from the best of a grid. As in scran, that start stands if the fit fails."""
    left = slice(max(1, min(100, len(x) // 10)))
    slope = x[left] @ y[left] / (x[left] @ x[left])
    grid = [
        np.log([slope * b, b, max(power - 1, 1e-8)])
        for power in np.logspace(0, 10, 10, base=2)
        for b in np.logspace(-5, 5, 10, base=2)
    ]
    start = parameters = min(grid, key=lambda point: np.sum((y - _curve(x, point)) ** 2))

    roots, stride = np.sqrt(weights), 1.0
    with np.errstate(all="ignore"):
        for _ in range(500):
            fitted = _curve(x, parameters)
            residuals = roots * (y - fitted)
            a, b, excess = np.exp(parameters)
            share = b * fitted / (a * x)
            slopes = np.column_stack([np.ones_like(x), -share, (share - 1) * excess * np.log(x)])
            jacobian = (roots * fitted)[:, None] * slopes
            if not np.isfinite(jacobian).all():
                break
            step, _, rank, _ = np.linalg.lstsq(jacobian, residuals)
            if rank < len(step):
                break
            if np.linalg.norm(jacobian @ step) <= 1e-5 * np.linalg.norm(residuals):
                return parameters
            while not weights @ (y - _curve(x, parameters + stride * step)) ** 2 <= residuals @ residuals:
                if (stride := stride / 2) < 1 / 1024:
                    return start
            parameters, stride = parameters + stride * step, min(2 * stride, 1)
    return start


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """The least value that has half of the weight at or below it."""
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _weighted_lowess(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """limma's ``weightedLowess``: the robust smooth of `y` at each `x`, which must be sorted.

    Lines are fitted at about 200 anchors, each on the nearest 30% of the weight, and joined up.
    """
    anchors = _anchors(x)
    windows = [_window(x, weights, anchor) for anchor in anchors]
    trust = np.ones_like(y)
    for _ in range(_LOWESS_ROUNDS):
        at_anchors = [
            _intercept(x[near] - anchor, y[near], kernel * trust[near])
            for anchor, (near, kernel) in zip(anchors, windows, strict=True)
        ]
        fitted = np.interp(x, anchors, at_anchors)
        residuals = np.abs(y - fitted)
        scale = 6 * _weighted_median(residuals, weights)
        if scale <= _NEGLIGIBLE * residuals.mean():
            break
        trust = (1 - np.minimum(residuals / scale, 1) ** 2) ** 2
    return fitted


def _anchors(x: np.ndarray) -> np.ndarray:
    """Evenly spaced values of x, where the widest gaps in x do not count towards the spacing."""
    if len(x) <= _LOWESS_ANCHORS:
        return np.unique(x)
    spacing = np.min(np.cumsum(np.sort(np.diff(x)))[-_LOWESS_ANCHORS:] / np.arange(1, _LOWESS_ANCHORS + 1))
    anchors = [x[0]]
    while (following := np.searchsorted(x, anchors[-1] + spacing, side="right")) < len(x):
        anchors.append(x[following])
    return np.unique([*anchors, x[-1]])


def _window(x: np.ndarray, weights: np.ndarray, anchor: float) -> tuple[slice, np.ndarray]:
    """The points near an anchor, and their prior weights times the tricube kernel."""
    distances = np.abs(x - anchor)
    order = np.argsort(distances, kind="stable")
    reach = distances[order[np.searchsorted(np.cumsum(weights[order]), _LOWESS_SPAN * weights.sum())]]
    inside = np.flatnonzero(distances <= reach)
    near = slice(inside[0], inside[-1] + 1)
    return near, weights[near] * ((1 - (distances[near] / reach) ** 3) ** 3 if reach > _NEGLIGIBLE else 1)


def _intercept(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    if not (total := weights.sum()):
        return float(y.mean())
    x_mean, y_mean = weights @ x / total, weights @ y / total
    levers = weights * (x - x_mean)
    spread = levers @ (x - x_mean)
    return float(y_mean - x_mean * (levers @ (y - y_mean)) / spread if spread > _NEGLIGIBLE else y_mean)
