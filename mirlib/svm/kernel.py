"""The RBF kernel, exp(-gamma |a - b|^2). Matrices here are markers x samples."""

import numpy as np

from mirlib.compiled import inner, jit

_LOG2_E, _LN_2 = 1.4426950408889634, 0.6931471805599453
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the last bits


@jit
def rbf_kernel(XT: np.ndarray, gamma: float) -> np.ndarray:
    """The samples x samples kernel matrix."""
    n = XT.shape[1]
    K = np.empty((n, n))
    for i in range(n):
        _fill_row(K[i], min(n, (i // 16 + 1) * 16), XT, i, XT, gamma)  # whole vectors are faster
    for i in range(n):
        for j in range((i // 16) * 16):
            K[j, i] = K[i, j]
    return K


@jit
def rbf_between(AT: np.ndarray, BT: np.ndarray, gamma: float) -> np.ndarray:
    """The kernel between each sample of `AT` (rows) and each of `BT` (columns)."""
    K = np.empty((AT.shape[1], BT.shape[1]))
    for i in range(len(K)):
        _fill_row(K[i], K.shape[1], AT, i, BT, gamma)
    return K


@inner
def _fill_row(
    row: np.ndarray, length: int, AT: np.ndarray, i: int, BT: np.ndarray, gamma: float
) -> None:
    for j in range(length):
        row[j] = 0.0
    fours = len(AT) - len(AT) % 4
    for m in range(0, fours, 4):  # four markers a pass, to load and store the row less often
        a, b, c, d = AT[m, i], AT[m + 1, i], AT[m + 2, i], AT[m + 3, i]
        for j in range(length):
            first = (BT[m, j] - a) ** 2 + (BT[m + 1, j] - b) ** 2
            row[j] += first + ((BT[m + 2, j] - c) ** 2 + (BT[m + 3, j] - d) ** 2)
    for m in range(fours, len(AT)):
        a = AT[m, i]
        for j in range(length):
            row[j] += (BT[m, j] - a) ** 2
    for j in range(length):
        row[j] = _exp(-gamma * row[j])


@inner
def _exp(x: float) -> float:
    """exp(x) for x <= 0, to 3e-13. Unlike the system's, it vectorises and never varies."""
    x = x if x > -100.0 else -100.0
    shifted = x * _LOG2_E + _ROUNDER
    r = x - (shifted - _ROUNDER) * _LN_2
    r2 = r * r
    low = (1 + r) + r2 * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    high = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800)
    power_of_two = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return (low + (r2 * r2) * (middle + (r2 * r2) * high)) * power_of_two
