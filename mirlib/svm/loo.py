"""Leave-one-out for the SVM: fit once, then unlearn only the samples whose call is in doubt."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_sample_weight

from mirlib.compiled import jit
from mirlib.errors import InputError
from mirlib.svm.kernel import rbf_kernel
from mirlib.svm.smo import TOLERANCE, best_bias, box, optimise
from mirlib.svm.tableau import sweep_fit
from mirlib.svm.unlearn import Fit, fitted_state, follow_path, refit, room

MOST_SAMPLES = 20_000  # the kernel matrix then takes 3.2 GB


def loo_svm(
    X: ArrayLike,
    y: ArrayLike,
    C: float = 1.0,
    gamma: float = 0.5,
    class_weight: dict | str | None = None,
) -> np.ndarray:
    """Each sample's label as predicted by an RBF SVM that was trained on all the others.

    `X` is samples x miRNAs and is used as given. The other arguments are those of scikit-learn's
    `SVC`, but "balanced" weights are those of the whole of `y`, not of each fold.
    """
    values, labels = np.asarray(X, dtype=float), np.asarray(y)
    if values.ndim != 2 or labels.shape != values.shape[:1] or not np.isfinite(values).all():
        raise InputError("X must be samples x miRNAs without gaps, and y hold a label a sample.")
    if len(labels) > MOST_SAMPLES:
        raise InputError(f"loo_svm takes at most {MOST_SAMPLES:,} samples; got {len(labels):,}.")
    classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if len(classes) != 2 or counts.min() < 2:
        raise InputError("Leave-one-out needs two classes, with at least 2 samples each.")
    weight = compute_sample_weight(class_weight, labels) if class_weight else np.ones(len(labels))
    if not (0 < C < np.inf and 0 <= gamma < np.inf and (weight > 0).all()):
        raise InputError("C and the class weights must be positive, and gamma not negative.")
    K = rbf_kernel(np.array(values.T, order="C"), float(gamma))
    sign = 2.0 * codes - 1
    margins = loo_margins(K, sign, C * weight, 0.0, TOLERANCE / 10)
    return classes[(sign * margins >= 0).astype(int)]


@jit
def loo_margins(
    K: np.ndarray, sign: np.ndarray, cost: np.ndarray, enough: float, tolerance: float = TOLERANCE
) -> np.ndarray:
    """Each sample's margin, sign * decision, under the SVM fitted without it.

    Margins below `enough` are exact, and the others are at least `enough`. With `enough` at 0 only
    the signs are exact, which is faster still.
    """
    low, high = box(sign, cost)
    coef, gradient = np.zeros(len(sign)), -sign
    optimise(K, low, high, coef, gradient, tolerance)
    fit = Fit(sign, low, high, coef, gradient, best_bias(low, high, coef, gradient), tolerance)
    margins = 1.0 + sign * (gradient + fit.bias)
    tableau = sweep_fit(K, (low < coef) & (coef < high))
    fitted = fitted_state(fit, tableau)
    state, anchored = np.empty_like(fitted), tableau.free[len(sign)]
    rooms = room(fit, fitted, -1.0), room(fit, fitted, 1.0)
    for c in range(len(sign)):
        alpha = abs(coef[c])
        others_room = rooms[int(sign[c] > 0)] - tableau.free[c] * (cost[c] - alpha)
        stays_right = margins[c] - 2 * alpha > enough and others_room > alpha + 1e-9 * cost[c]
        if (anchored and alpha == 0) or stays_right or (enough == 0 and margins[c] < 0):
            continue
        for row in range(3):
            for k in range(state.shape[1]):
                state[row, k] = fitted[row, k]
        margins[c] = follow_path(fit, tableau, state, c, enough) if anchored else np.nan
        if np.isnan(margins[c]):
            margins[c] = refit(K, fit, c)
    return margins
