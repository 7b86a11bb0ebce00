"""Leave-one-patient-out for an RBF SVM on one miRNA, standardised inside each fold.

Each fold's SD gives it a slightly different kernel. All folds are first solved on the whole
cohort's kernel, starting from the whole cohort's solution. Only a fold whose call is close enough
to be turned by that difference is solved again on its own kernel.
"""

import numpy as np

from mirlib.compiled import inner, jit
from mirlib.svm.kernel import rbf_kernel
from mirlib.svm.smo import TOLERANCE, best_bias, optimise

C, GAMMA = 1.0, 1.0
LOW, HIGH, COEF, GRADIENT = range(4)  # a solution's rows, as mirlib.svm.smo names them
ROUGH = 0.02  # the solver's tolerance while a call is far from doubt
# Generous allowances for how far a decision value moves with the solver's tolerance, and with
# log(gamma). Tests hold the calls against scikit-learn's, refitted in every fold.
PER_TOLERANCE, PER_LOG_GAMMA = 8.0, 2.0


def svm_calls(x: np.ndarray, y: np.ndarray, patients: np.ndarray, sds: np.ndarray) -> np.ndarray:
    """Where the SVM of the other patients says cancer. `x` has no gaps; `sds` is each fold's SD."""
    whole = x.std(ddof=1) or 1.0
    gammas = GAMMA * (whole / np.where(sds > 0, sds, whole)) ** 2
    scaled = ((x - x.mean()) / whole).reshape(1, -1)
    return _decisions(scaled, 2.0 * y - 1, patients, gammas) > 1e-9


@jit
def _decisions(
    XT: np.ndarray, sign: np.ndarray, patients: np.ndarray, gammas: np.ndarray
) -> np.ndarray:
    """Each sample's left-out decision value. Far from zero, only its sign is exact."""
    K, n = rbf_kernel(XT, GAMMA), len(sign)
    fitted = np.zeros((4, n))
    for k in range(n):
        fitted[HIGH if sign[k] > 0 else LOW, k], fitted[GRADIENT, k] = sign[k] * C, -sign[k]
    _solve(K, fitted, TOLERANCE)
    decisions, fold = np.full(n, np.nan), np.empty_like(fitted)
    for first in range(n):
        if np.isnan(decisions[first]):
            own = np.flatnonzero(patients == patients[first])
            _leave_out(K, fitted, own, fold)
            bias = _settle(K, XT, sign, fold, own, gammas[first])
            for i in own:
                decisions[i] = fold[GRADIENT, i] + sign[i] + bias
    return decisions


@inner
def _leave_out(K: np.ndarray, fitted: np.ndarray, own: np.ndarray, fold: np.ndarray) -> None:
    """Set `fold` to `fitted` with the samples `own` held at 0; the sum stays 0."""
    for row in range(4):
        for k in range(len(K)):
            fold[row, k] = fitted[row, k]
    for i in own:
        fold[LOW, i] = fold[HIGH, i] = 0.0
    for i in own:
        while fold[COEF, i] != 0:
            heir = _heir(K, fold, i)
            if heir < 0:  # only rounding is left
                fold[COEF, i] = 0.0
                break
            _hand_over(K, fold, i, heir)


@inner
def _heir(K: np.ndarray, fold: np.ndarray, i: int) -> int:
    """The sample most like `i` that has room for some of its coefficient, or -1."""
    bound, best, heir = HIGH if fold[COEF, i] > 0 else LOW, -1.0, -1
    for k in range(len(K)):
        if (fold[bound, k] - fold[COEF, k]) * fold[COEF, i] > 0 and K[i, k] > best:
            best, heir = K[i, k], k
    return heir


@inner
def _hand_over(K: np.ndarray, fold: np.ndarray, i: int, heir: int) -> None:
    bound = fold[HIGH if fold[COEF, i] > 0 else LOW, heir]
    fills = abs(bound - fold[COEF, heir]) <= abs(fold[COEF, i]) + 1e-12
    step = bound - fold[COEF, heir] if fills else fold[COEF, i]
    fold[COEF, heir] = bound if fills else fold[COEF, heir] + step
    fold[COEF, i] = fold[COEF, i] - step if abs(fold[COEF, i] - step) > 1e-12 else 0.0
    for k in range(len(K)):
        fold[GRADIENT, k] += step * (K[heir, k] - K[i, k])


@jit
def _settle(
    K: np.ndarray, XT: np.ndarray, sign: np.ndarray, fold: np.ndarray, own: np.ndarray, gamma: float
) -> float:
    """Solve `fold` as closely as the calls of `own` need, and return its bias."""
    drift = PER_LOG_GAMMA * abs(np.log(gamma / GAMMA))
    for tolerance in (ROUGH, TOLERANCE):
        bias, closest = _solve(K, fold, tolerance), np.inf
        for i in own:
            closest = min(closest, abs(fold[GRADIENT, i] + sign[i] + bias))
        if closest > drift + PER_TOLERANCE * tolerance:
            return bias
    exact = rbf_kernel(XT, gamma)
    for k in range(len(K)):
        fold[GRADIENT, k] = -sign[k]
    for i in np.flatnonzero(fold[COEF]):
        for k in range(len(K)):
            fold[GRADIENT, k] += fold[COEF, i] * exact[i, k]
    return _solve(exact, fold, TOLERANCE / 10)


@jit
def _solve(K: np.ndarray, fold: np.ndarray, tolerance: float) -> float:
    optimise(K, fold[LOW], fold[HIGH], fold[COEF], fold[GRADIENT], tolerance)
    return best_bias(fold[LOW], fold[HIGH], fold[COEF], fold[GRADIENT])
