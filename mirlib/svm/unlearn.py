"""Take one sample out of a fitted SVM (Cauwenberghs and Poggio 2000).

As its coefficient goes to zero, all else moves along straight lines, which bend only where another
sample reaches or leaves the margin. Its own margin, sign * decision, can only fall on the way.
"""

from typing import NamedTuple

import numpy as np

from mirlib.compiled import inner, jit
from mirlib.svm.ranking import LAST, POSITION, keyed
from mirlib.svm.smo import best_bias, optimise, snap
from mirlib.svm.tableau import Tableau, fitted_column, sweep

# Rows of a state. A free sample's VALUE is minus its coefficient, any other's is its residual.
# The line bends when a value meets its FLOOR or CEILING; both are finite only for a free sample.
VALUE, FLOOR, CEILING, RATE = range(4)


class Fit(NamedTuple):
    sign: np.ndarray
    low: np.ndarray
    high: np.ndarray
    coef: np.ndarray
    gradient: np.ndarray
    bias: float
    tolerance: float


@jit
def fitted_state(fit: Fit, tableau: Tableau) -> np.ndarray:
    state = np.zeros((4, len(tableau.free)))
    state[FLOOR], state[CEILING] = -np.inf, np.inf
    for k in range(len(fit.coef)):
        residual = fit.gradient[k] + fit.bias
        if tableau.free[k]:
            _set(state, k, -fit.coef[k], -fit.high[k], -fit.low[k])
        elif fit.coef[k] == fit.low[k]:
            _set(state, k, max(residual, 0.0), 0.0, np.inf)
        elif fit.coef[k] == fit.high[k]:
            _set(state, k, min(residual, 0.0), -np.inf, 0.0)
        else:  # on the margin, but a copy of other samples there: it may only move with them
            _set(state, k, 0.0, -fit.tolerance, fit.tolerance)
    return state


@inner
def follow_path(fit: Fit, tableau: Tableau, state: np.ndarray, c: int, enough: float) -> float:
    """Sample `c`'s margin without it, or NaN where the path is singular. Changes `state`."""
    sign, left, count = fit.sign[c], abs(fit.coef[c]), tableau.n_fitted
    rounding = 1e-9 * left
    fitted_column(tableau, c, state[RATE])
    if tableau.free[c]:
        if not sweep(tableau, count, c, True, c, state[RATE]):
            return np.nan
        count += 1
    _set(state, c, fit.gradient[c] + fit.bias, -np.inf, np.inf)
    while True:
        p, reach = _next_bend(state, -sign)
        step = min(reach, left)
        for k in range(state.shape[1]):
            state[VALUE, k] -= sign * step * state[RATE, k]
        margin = 1.0 + sign * state[VALUE, c]
        if reach > left + rounding or (enough == 0 and margin < 0):
            return margin
        left -= step
        if margin - 2 * left > enough and room(fit, state, sign) > left + rounding:
            return margin
        is_free = _is_free(state, p)
        if fit.low[p] < fit.coef[p] < fit.high[p] and not tableau.free[p]:
            return np.nan
        _cross(fit, state, p, is_free, -sign * state[RATE, p] > 0)
        if not sweep(tableau, count, p, is_free, c, state[RATE]):
            return np.nan
        count += 1


@inner
def room(fit: Fit, state: np.ndarray, sign: float) -> float:
    """How much of a coefficient of this sign the free samples can take over.

    While that exceeds the coefficient, the margin falls by at most twice the coefficient (Joachims
    2000). Otherwise the bias may lose its last anchor and jump.
    """
    total = 0.0
    for k in range(len(fit.coef)):
        if state[CEILING, k] - state[FLOOR, k] == fit.high[k] - fit.low[k]:
            total += sign * (state[VALUE, k] - state[FLOOR if sign > 0 else CEILING, k])
    return total


@jit
def refit(K: np.ndarray, fit: Fit, c: int) -> float:
    """Sample `c`'s margin without it, by SMO from the full fit. Slower, but always safe."""
    low, high = fit.low.copy(), fit.high.copy()
    coef, gradient = fit.coef.copy(), fit.gradient.copy()
    low[c] = high[c] = 0.0
    for k in range(len(coef)):  # the other class gives up as much, so the sum stays zero
        if coef[c] != 0 and coef[k] * fit.sign[c] < 0:
            moved = fit.sign[c] * min(abs(coef[c]), abs(coef[k]))
            coef[c], coef[k] = coef[c] - moved, snap(coef[k] + moved, 0.0, abs(moved))
            for j in range(len(coef)):
                gradient[j] += moved * (K[k, j] - K[c, j])
    coef[c] = 0.0
    optimise(K, low, high, coef, gradient, fit.tolerance)
    return 1.0 + fit.sign[c] * (gradient[c] + best_bias(low, high, coef, gradient))


@inner
def _next_bend(state: np.ndarray, direction: float) -> tuple[int, float]:
    """The sample that meets its limit first, and how far off that is."""
    best = LAST
    for k in range(state.shape[1]):
        best = min(best, keyed(_reach(state, k, direction), k))
    return best & POSITION, _reach(state, best & POSITION, direction)


@inner
def _reach(state: np.ndarray, k: int, direction: float) -> float:
    rate = direction * state[RATE, k]
    above, below = state[CEILING, k] - state[VALUE, k], state[VALUE, k] - state[FLOOR, k]
    gap = above if rate > 0 else below
    return ((gap if gap > 0 else 0.0) + 1e-14) / (abs(rate) + 1e-200)


@inner
def _is_free(state: np.ndarray, p: int) -> bool:
    return state[CEILING, p] - state[FLOOR, p] < np.inf


@inner
def _cross(fit: Fit, state: np.ndarray, p: int, is_free: bool, at_ceiling: bool) -> None:
    """Move `p` off the margin, or onto it."""
    if not is_free:
        _set(state, p, -fit.high[p] if at_ceiling else -fit.low[p], -fit.high[p], -fit.low[p])
    elif at_ceiling:
        _set(state, p, 0.0, 0.0, np.inf)
    else:
        _set(state, p, 0.0, -np.inf, 0.0)


@inner
def _set(state: np.ndarray, k: int, value: float, floor: float, ceiling: float) -> None:
    state[VALUE, k], state[FLOOR, k], state[CEILING, k] = value, floor, ceiling
