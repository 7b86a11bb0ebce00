"""Fit an SVM by sequential minimal optimisation (Fan, Chen and Lin 2005), as libsvm does.

The dual problem: minimise coef K coef / 2 - sign . coef, with sum(coef) = 0 and each coef between
0 and sign * cost. The decision values are K coef + bias. The kernel's diagonal must be 1.
"""

import numpy as np

from mirlib.compiled import inner, jit
from mirlib.svm.ranking import FIRST, POSITION, keyed

TOLERANCE = 1e-3  # libsvm's
MOST_STEPS = 10_000_000  # libsvm's


@jit
def fit(K: np.ndarray, sign: np.ndarray, cost: np.ndarray) -> tuple[np.ndarray, float]:
    """`coef` and `bias`. `sign` is +1 for cancer and -1 for normal; `cost` is each sample's C."""
    low, high = box(sign, cost)
    coef, gradient = np.zeros(len(sign)), -sign
    optimise(K, low, high, coef, gradient, TOLERANCE)
    return coef, best_bias(low, high, coef, gradient)


@jit
def box(sign: np.ndarray, cost: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the most that each coefficient may be."""
    return np.minimum(sign * cost, 0.0), np.maximum(sign * cost, 0.0)


@inner
def optimise(
    K: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    coef: np.ndarray,
    gradient: np.ndarray,
    tolerance: float,
) -> None:
    """Improve a feasible `coef`, and its `gradient` K coef - sign, in place."""
    i, j, step = 0, 0, 0.0
    for _ in range(MOST_STEPS):
        # Apply the last step, and find the coefficient that most wants to rise.
        best = FIRST
        for k in range(len(coef)):
            gradient[k] += step * (K[i, k] - K[j, k])
            key = keyed(-gradient[k], k)
            best = max(best, key if coef[k] < high[k] else FIRST)
        if best == FIRST:
            return
        i = best & POSITION
        j = _partner(K, low, coef, gradient, i, tolerance)
        if j < 0:
            return
        step = (gradient[j] - gradient[i]) / _curvature(K[i, j])
        step = min(step, high[i] - coef[i], coef[j] - low[j])
        coef[i], coef[j] = snap(coef[i] + step, high[i], step), snap(coef[j] - step, low[j], step)
    for k in range(len(coef)):
        gradient[k] += step * (K[i, k] - K[j, k])


@inner
def _partner(
    K: np.ndarray, low: np.ndarray, coef: np.ndarray, gradient: np.ndarray, i: int, tolerance: float
) -> int:
    """The coefficient whose fall gains most as `i` rises, or -1 at the optimum."""
    best, rising = -1, gradient[i]
    for k in range(len(coef)):
        gap = gradient[k] - rising
        key = keyed(gap * gap / _curvature(K[i, k]), k)
        best = max(best, key if (coef[k] > low[k]) & (gap > tolerance) else -1)
    return best & POSITION if best >= 0 else -1


@inner
def _curvature(similarity: float) -> float:
    curvature = 2.0 - 2.0 * similarity
    return curvature if curvature > 1e-12 else 1e-12


@inner
def snap(value: float, bound: float, step: float) -> float:
    """`bound`, if only rounding keeps `value` from it: a free coefficient would set the bias."""
    return bound if abs(value - bound) <= 1e-11 * (step + abs(bound)) else value


@inner
def best_bias(low: np.ndarray, high: np.ndarray, coef: np.ndarray, gradient: np.ndarray) -> float:
    """The bias that the free coefficients fix or, with none, the middle of its range."""
    total, free, least, most = 0.0, 0, -np.inf, np.inf
    for k in range(len(coef)):
        if low[k] < coef[k] < high[k]:
            total, free = total - gradient[k], free + 1
        elif coef[k] < high[k]:
            least = max(least, -gradient[k])
        elif coef[k] > low[k]:
            most = min(most, -gradient[k])
    return total / free if free else (least + most) / 2
