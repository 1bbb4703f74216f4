"""Cox's partial likelihood with Efron's ties: its maximum, the test of proportional hazards, concordance.

statsmodels' ``PHReg`` loops over the event times in Python, and has neither that test nor a check for
coefficients that are infinite or not determined.
"""

from dataclasses import dataclass

import numpy as np

_MOST_STEPS, _MOST_HALVINGS = 60, 30
_CONVERGED = 1e-8  # twice the gain in log-likelihood that another step promises
_SINGULAR = 1e-9
# At a maximum Newton's next step is nil. Towards infinity it stays near 1, for a column of range 1.
_STILL_MOVING = 0.01


class _RiskSets:
    """Who is at risk at each event, among samples in order of time."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self.dead = np.flatnonzero(event)
        times = time[self.dead]
        self._first_at_risk = np.searchsorted(time, times)
        self._events_seen = np.searchsorted(times, time, side="right")
        _, self._starts, self._tie, sizes = np.unique(
            times, return_index=True, return_inverse=True, return_counts=True
        )
        # Efron: by the k-th of d tied events, k / d of each of them has left.
        self._gone = (np.arange(len(times)) - self._starts[self._tie]) / sizes[self._tie]
        alive = np.cumprod(1 - sizes / (len(time) - self._first_at_risk[self._starts]))
        self.alive_before = np.append(1, alive)[self._tie]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum over those at risk. Samples run along the last axis."""
        later = np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]
        tied = np.add.reduceat(values[..., self.dead], self._starts, axis=-1)
        return later[..., self._first_at_risk] - self._gone * tied[..., self._tie]

    def exposure(self, of_events: np.ndarray) -> np.ndarray:
        """For each sample, the sum over the events at which it is at risk: the transpose of `sums`."""
        total = np.append(0, np.cumsum(of_events))[self._events_seen]
        total[self.dead] -= np.add.reduceat(self._gone * of_events, self._starts)[self._tie]
        return total


class _Likelihood:
    """The likelihood at some coefficients. `x` is terms x samples."""

    def __init__(self, sets: _RiskSets, x: np.ndarray, coefficients: np.ndarray) -> None:
        self._sets, self._x, self.coefficients = sets, x, coefficients
        self.scores = (coefficients[:, None] * x).sum(axis=0)  # BLAS may round equal samples differently
        scores = self.scores - self.scores.max()
        self._risks = np.exp(scores)
        self._totals = sets.sums(self._risks).clip(1e-280)
        self._means = sets.sums(x * self._risks) / self._totals
        self.residuals = x[:, sets.dead] - self._means
        underflows = self._totals.min() <= 1e-280
        self.log = -np.inf if underflows else float((scores[sets.dead] - np.log(self._totals)).sum())

    def information(self, weights: np.ndarray | float = 1.0) -> np.ndarray:
        """The covariances of the terms among those at risk, summed over the events with these weights."""
        shares = self._risks * self._sets.exposure(weights / self._totals)
        return (self._x * shares) @ self._x.T - (self._means * weights) @ self._means.T


@dataclass(frozen=True)
class Estimate:
    """A fitted model. The arrays have an entry for each column of the design."""

    coefficients: np.ndarray
    """NaN if infinite or collinear, and so are the `errors`."""
    errors: np.ndarray
    is_collinear: np.ndarray
    freedom: int
    statistic: float
    """Twice the log of the likelihood ratio against no terms, which stays finite if a coefficient is not."""
    drift: np.ndarray
    """The score for a change of each coefficient with time, and its covariance."""
    drift_covariance: np.ndarray
    scores: np.ndarray
    """Each sample's log hazard."""

    def drift_test(self, columns: np.ndarray) -> tuple[float, int]:
        """Chi-squared and its degrees of freedom, as R's ``cox.zph``, for the finite ones among `columns`."""
        own = columns & np.isfinite(self.coefficients)
        variances, axes = np.linalg.eigh(self.drift_covariance[np.ix_(own, own)])
        kept = variances > _SINGULAR
        return float(((self.drift[own] @ axes[:, kept]) ** 2 / variances[kept]).sum()), int(kept.sum())


def maximise(time: np.ndarray, event: np.ndarray, design: np.ndarray) -> Estimate:
    """Fit samples x terms by Newton's method. The samples are in order of time, and some have an event."""
    sets, spans = _RiskSets(time, event), np.ptp(design, axis=0)
    spans[spans == 0] = 1
    x = np.ascontiguousarray(((design - design.mean(axis=0)) / spans).T)
    kept, is_collinear = _independent(_Likelihood(sets, x, np.zeros(len(x))).information())
    x = x[kept]
    now = null = _Likelihood(sets, x, np.zeros(len(x)))
    promised = np.inf
    for _ in range(_MOST_STEPS):
        covariance = np.linalg.pinv(now.information(), hermitian=True)
        step = covariance @ (gradient := now.residuals.sum(axis=1))
        if promised < _CONVERGED:
            break
        promised = step @ gradient
        trials = (_Likelihood(sets, x, now.coefficients + step / 2**cut) for cut in range(_MOST_HALVINGS))
        if (better := next((own for own in trials if own.log >= now.log - _CONVERGED), None)) is None:
            break
        now = better
    is_finite = (np.abs(step) < _STILL_MOVING) & ~is_collinear[kept]
    coefficients, errors = np.full((2, len(kept)), np.nan)
    places = np.flatnonzero(kept)[is_finite]
    coefficients[places], errors[places] = (
        now.coefficients[is_finite],
        covariance.diagonal()[is_finite] ** 0.5,
    )

    clock = sets.alive_before.mean() - sets.alive_before  # Grambsch and Therneau's, on Kaplan-Meier's scale
    crossed, drift, spread = now.information(clock), np.zeros(len(kept)), np.zeros((len(kept),) * 2)
    drift[kept] = now.residuals @ clock
    spread[np.ix_(kept, kept)] = now.information(clock**2) - crossed @ covariance @ crossed
    statistic = 2 * (now.log - null.log)
    return Estimate(
        coefficients / spans, errors / spans, is_collinear, len(x), statistic, drift, spread, now.scores
    )


def _independent(information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which terms to fit, and which take part in a dependence: dropping one changes what the others mean."""
    from scipy.linalg import qr

    sizes = np.sqrt(np.where(information.diagonal() > _SINGULAR, information.diagonal(), np.inf))
    values, axes = np.linalg.eigh(information / np.outer(sizes, sizes))
    idle, kept = axes[:, values < _SINGULAR], np.ones(len(sizes), dtype=bool)
    if idle.size:
        kept[qr(idle.T, pivoting=True)[-1][: idle.shape[1]]] = False
    return kept, np.linalg.norm(idle, axis=1) > 1e-4


def concordance(time: np.ndarray, event: np.ndarray, scores: np.ndarray) -> float:
    """Harrell's C: the share of pairs of known order in which the higher score has its event first."""
    places = 2 * np.unique(time, return_inverse=True)[1] + ~event  # the censored outlive a tied event
    ranks, span = np.unique(scores, return_inverse=True)[1], places.max() + 1

    def later_pairs(groups: np.ndarray, first: np.ndarray, second: np.ndarray) -> int:
        """The pairs within groups of an event among `first` and someone later among `second`."""
        keys = groups * span + places
        early, late = np.sort(keys[first & event]), np.sort(keys[second])
        return int((late.searchsorted(early - early % span + span) - late.searchsorted(early, "right")).sum())

    everyone, lead = np.ones(len(time), dtype=bool), 0
    for bit in range(int(ranks.max()).bit_length()):  # a pair counts at the highest bit that parts its ranks
        groups, is_high = ranks >> bit + 1, (ranks >> bit & 1).astype(bool)
        lead += later_pairs(groups, is_high, ~is_high) - later_pairs(groups, ~is_high, is_high)
    pairs = later_pairs(0 * ranks, everyone, everyone)
    return 0.5 + lead / pairs / 2 if pairs else np.nan
