"""How every coefficient and residual of a fitted SVM moves when one coefficient is changed.

The optimum ties the residuals, K coef + bias - sign, and the sum of the coefficients to the
coefficients and the bias through the symmetric matrix M = [[K, 1], [1, 0]]. *Sweeping* M on a
sample (Goodnight 1979) frees its coefficient and holds its residual at zero; sweeping back undoes
that. In column c of the swept matrix stands the rate at which each free coefficient falls, and each
other residual rises, as coefficient c rises. A sweep changes M by one outer product, so we keep
those vectors and build only the columns that are asked for.
"""

from typing import NamedTuple

import numpy as np

from mirlib.compiled import inner, jit

SINGULAR = 1e-7  # a smaller pivot, or one above its inverse, would cost too many digits
SPARE_SWEEPS = 64  # room for one sample's unlearning


class Tableau(NamedTuple):
    """Position n is the bias. Rows are padded with zeros to whole vectors."""

    K: np.ndarray
    vectors: np.ndarray  # one for each sweep: first the fit's, then the current unlearning's
    weights: np.ndarray  # 1 / pivot
    n_fitted: int  # sweeps that belong to the fit
    free: np.ndarray  # the positions that those swept
    columns: np.ndarray  # of the fit's swept matrix, filled on demand
    known: np.ndarray


@jit
def sweep_fit(K: np.ndarray, inside: np.ndarray) -> Tableau:
    """M, swept on the bias and on the independent ones of the samples `inside` their box."""
    n = len(K)
    width, most = (n + 16) // 16 * 16, inside.sum() + 1 + SPARE_SWEEPS
    vectors, weights, free = np.empty((most, width)), np.empty(most), np.zeros(width, np.bool_)
    count = 0
    for p in range(n + 1):
        if inside[p] if p < n else count > 0:
            _unswept_column(K, p, vectors[count])
            _apply(vectors, weights, 0, count, p, vectors[count])
            if _record(vectors, weights, count, p, False):
                free[p], count = True, count + 1
    return Tableau(K, vectors, weights, count, free, np.empty((n, width)), np.zeros(n, np.bool_))


@inner
def fitted_column(tableau: Tableau, p: int, column: np.ndarray) -> None:
    """Write column `p` of the fit's swept matrix."""
    kept = tableau.columns[p]
    if not tableau.known[p]:
        _unswept_column(tableau.K, p, kept)
        _apply(tableau.vectors, tableau.weights, 0, tableau.n_fitted, p, kept)
        kept[p] -= 2.0 * tableau.free[p]
        tableau.known[p] = True
    for k in range(len(column)):
        column[k] = kept[k]


@inner
def sweep(tableau: Tableau, count: int, p: int, is_free: bool, c: int, rates: np.ndarray) -> bool:
    """Make sweep number `count`, on `p`, and update `rates`, column `c`. False if it is unsafe."""
    vectors, weights = tableau.vectors, tableau.weights
    if count == len(weights):
        return False
    fitted_column(tableau, p, vectors[count])
    _apply(vectors, weights, tableau.n_fitted, count, p, vectors[count])
    vectors[count, p] -= 2.0 * (int(is_free) - int(tableau.free[p]))
    if not _record(vectors, weights, count, p, is_free):
        return False
    _apply(vectors, weights, count, count + 1, c, rates)
    if p == c:
        rates[c] += 2.0
    return True


@inner
def _record(vectors: np.ndarray, weights: np.ndarray, count: int, p: int, is_free: bool) -> bool:
    """Turn column `p`, in row `count`, into its sweep's vector."""
    pivot = vectors[count, p]
    vectors[count, p] += 1.0 if is_free else -1.0
    weights[count] = 1.0 / pivot
    return SINGULAR < abs(pivot) < 1.0 / SINGULAR


@inner
def _unswept_column(K: np.ndarray, p: int, column: np.ndarray) -> None:
    n = len(K)
    for k in range(len(column)):
        column[k] = 0.0
    for k in range(n):
        column[k] = K[p, k] if p < n else 1.0
    column[n] = 1.0 if p < n else 0.0


@inner
def _apply(V: np.ndarray, w: np.ndarray, start: int, stop: int, p: int, column: np.ndarray) -> None:
    """Apply sweeps `start` to `stop` to column `p`, but for the 2 that each shifts its pivot by."""
    fours = stop - (stop - start) % 4
    for s in range(start, fours, 4):  # four sweeps a pass, to load and store the column less often
        a, b = V[s, p] * w[s], V[s + 1, p] * w[s + 1]
        c, d = V[s + 2, p] * w[s + 2], V[s + 3, p] * w[s + 3]
        for k in range(len(column)):
            column[k] -= (a * V[s, k] + b * V[s + 1, k]) + (c * V[s + 2, k] + d * V[s + 3, k])
    for s in range(fours, stop):
        a = V[s, p] * w[s]
        for k in range(len(column)):
            column[k] -= a * V[s, k]
