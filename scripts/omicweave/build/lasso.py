"""The graphical lasso by block coordinate descent (Friedman, Hastie and Tibshirani 2008).

It maximises log det P - tr(S P) - penalty * sum |P|, the diagonal included. Each variable in turn is
regressed on the others by a lasso, which renews its row of the fitted covariance W, the inverse of P.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numba
import numpy as np

FINE_STEPS, STEPS_PER_DECADE = 500, 20
# Up to this many variables a fine path and a tight tolerance are cheap, unless the matrix is nearly singular.
_SMALL, _WELL_CONDITIONED, _SINGULAR = 25, 5e-3, 1e-8
_MOST_SWEEPS, _MOST_ATTEMPTS, _MOST_PASSES = 100, 5, 500


@dataclass(frozen=True)
class LassoFit:
    """The solution at one penalty."""

    penalty: float
    precision: np.ndarray
    score: float
    """log det P - tr(S P), which is twice the log-likelihood per observation; NaN if the fit failed."""

    @property
    def edges(self) -> int:
        """The number of pairs with a non-zero partial correlation."""
        return (int(np.count_nonzero(self.precision)) - len(self.precision)) // 2


def default_penalties(correlation: np.ndarray) -> np.ndarray:
    """Log-spaced penalties, from the least that leaves no edge.

    With a singular matrix (fewer observations than variables, or repeated variables) the likelihood
    has no bound and BIC would always prefer a smaller penalty, so the path is kept to one decade.
    """
    largest = np.abs(correlation - np.diag(correlation.diagonal())).max() + 1e-12
    least_eigenvalue = np.linalg.eigvalsh(correlation)[0]
    if len(correlation) <= _SMALL and least_eigenvalue > _WELL_CONDITIONED:
        return largest * np.logspace(0, -5, FINE_STEPS)
    decades = 1 if least_eigenvalue < _SINGULAR else 3
    return largest * np.logspace(0, -decades, decades * STEPS_PER_DECADE + 1)


def lasso_path(correlation: np.ndarray, penalties: Iterable[float]) -> Iterator[LassoFit]:
    """Fit each of the falling penalties, starting from the last fit. One that fails gets a NaN score."""
    sample = np.array(correlation, dtype=np.float64, order="C")
    tolerance = 1e-6 if len(sample) <= _SMALL else 1e-4
    # (W - S) / penalty stays within ±1, and keeps W positive definite at every smaller penalty.
    slack, coefficients = np.eye(len(sample)), np.zeros_like(sample)
    for penalty in penalties:
        fitted = sample + penalty * slack
        converged = descend(sample, float(penalty), tolerance, fitted, coefficients)
        with np.errstate(all="ignore"):
            diagonal = 1 / (fitted.diagonal() - np.einsum("ij,ij->i", fitted, coefficients))
            precision = coefficients * (-diagonal[:, None] / 2)
        precision += precision.T
        np.fill_diagonal(precision, diagonal)
        score = _score(sample, precision) if converged else np.nan
        if np.isnan(score):
            slack, coefficients = np.eye(len(sample)), np.zeros_like(sample)
        else:
            slack = (fitted - sample) / penalty
        yield LassoFit(float(penalty), precision, score)


def _score(sample: np.ndarray, precision: np.ndarray) -> float:
    try:
        root = np.linalg.cholesky(precision)
    except np.linalg.LinAlgError:
        return np.nan
    return float(2 * np.log(root.diagonal()).sum() - np.vdot(sample, precision))


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def descend(
    sample: np.ndarray, penalty: float, tolerance: float, fitted: np.ndarray, coefficients: np.ndarray
) -> bool:
    """Improve `fitted` (W) and the regressions in place, and say whether they converged.

    W must start positive definite, within `penalty` of `sample`, and with that much added to its
    diagonal. Row j of `coefficients` is the regression of variable j; sweeps end when no entry of W
    moves by more than `tolerance`.
    """
    size = len(sample)
    row, active = np.empty(size), np.empty(size, dtype=np.int64)
    residuals, store = np.empty(size), np.empty(size * size)
    for _ in range(_MOST_SWEEPS):
        moved = 0.0
        for j in range(size):
            beta, target = coefficients[j], sample[j]
            for attempt in range(_MOST_ATTEMPTS + 1):
                # The row that the regression implies shows which further variables want to enter it.
                for i in range(size):
                    row[i] = 0.0
                for k in range(size):
                    if beta[k] != 0.0:
                        weight, source = beta[k], fitted[k]
                        for i in range(size):
                            row[i] += weight * source[i]
                count, worst = 0, 0.0
                for k in range(size):
                    residual = target[k] - row[k]
                    if k != j and (beta[k] != 0.0 or abs(residual) > penalty):
                        active[count], residuals[count] = k, residual
                        count += 1
                        excess = abs(residual) - penalty
                        if beta[k] != 0.0:
                            excess = abs(residual - np.copysign(penalty, beta[k]))
                        worst = max(worst, excess)
                if worst < tolerance / 2 or attempt == _MOST_ATTEMPTS:
                    break

                # The lasso on those alone, with their part of W gathered for the cache.
                gram = store[: count * count].reshape(count, count)
                for a in range(count):
                    source = fitted[active[a]]
                    for b in range(count):
                        gram[a, b] = source[active[b]]
                for _ in range(_MOST_PASSES):
                    largest = 0.0
                    for a in range(count):
                        k, own = active[a], gram[a]
                        pull = residuals[a] + own[a] * beta[k]
                        new = np.copysign(max(abs(pull) - penalty, 0.0), pull) / own[a]
                        step = new - beta[k]
                        if step != 0.0:
                            beta[k] = new
                            largest = max(largest, abs(step))
                            for b in range(count):
                                residuals[b] -= step * own[b]
                    if largest < tolerance / 10:
                        break
            row[j] = fitted[j, j]
            for i in range(size):
                moved = max(moved, abs(row[i] - fitted[j, i]))
                fitted[j, i] = fitted[i, j] = row[i]
        if not moved < np.inf:
            return False
        if moved < tolerance:
            return True
    return False
