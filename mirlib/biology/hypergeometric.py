"""The one-sided hypergeometric test, for many pairs of gene sets at once.

Of N genes, K are in a pathway and n are targets. The chance that they share k or more is

    p = sum over i >= k of C(K, i) C(N - K, n - i) / C(N, n).
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from mirlib.compiled import inner, jit


def overlap_test(targets: csr_array, pathways: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """k and p, each target sets x pathways. Both inputs are sets x background genes, of 0 and 1."""
    overlaps = (targets @ pathways.T).toarray().astype(np.int32, copy=False)
    n, K = (sets.sum(axis=1).astype(np.int64) for sets in (targets, pathways))
    log_factorial = gammaln(np.arange(targets.shape[1] + 1) + 1.0)
    return overlaps, _tails(overlaps, n, K, log_factorial)


@jit
def _tails(k: np.ndarray, n: np.ndarray, K: np.ndarray, log_factorial: np.ndarray) -> np.ndarray:
    N = len(log_factorial) - 1
    p = np.ones(k.shape)
    for row in range(len(n)):
        for column in range(len(K)):
            shared, targets, size = k[row, column], n[row], K[column]
            if shared * N > targets * size:
                p[row, column] = _upper_tail(shared, targets, size, log_factorial)
            elif shared > max(0, targets + size - N):  # below the mean: count the targets outside
                p[row, column] -= _upper_tail(
                    targets - shared + 1, targets, N - size, log_factorial
                )
    return p


@inner
def _upper_tail(k: int, n: int, K: int, log_factorial: np.ndarray) -> float:
    """p for k above the mean. There the terms only fall, and each follows from the one before."""
    N, f = len(log_factorial) - 1, log_factorial
    ways = f[K] - f[k] - f[K - k] + f[N - K] - f[n - k] - f[N - K - n + k]
    term = total = np.exp(ways - f[N] + f[n] + f[N - n])
    while term > 1e-16 * total:
        term *= (K - k) * (n - k) / ((k + 1) * (N - K - n + k + 1))
        total += term
        k += 1
    return total
