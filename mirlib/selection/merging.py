"""Merge the runs' picks into one panel.

Taking the most frequent miRNAs would take several that say the same thing. We ask instead which of
them work best together, by a measure that is steady because every sample has a say in it: the fit
of a ridge regression on the labels (a linear least-squares SVM).
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mirlib.features.ranking import strongest

RIDGE = 1.0  # as if each standardised miRNA were measured with as much noise again


def best_together(
    X: np.ndarray, y: np.ndarray, weight: np.ndarray, size: int, n_forced: int = 0
) -> np.ndarray:
    """`size` columns of `X` (samples x miRNAs), best first, beginning with the first `n_forced`.

    A panel P is worth d' (S + RIDGE I)^-1 d, where S is its miRNAs' covariance and d their
    covariance with the labels, under sample weights that sum to 1.
    """
    centred = X - weight @ X
    S = (weight * centred.T) @ centred + RIDGE * np.eye(X.shape[1])
    d = (weight * np.where(y, 1.0, -1.0)) @ centred
    return grown_and_swapped(partial(_grown, S, d), np.arange(X.shape[1]), size, n_forced)


def grown_and_swapped(
    grow: Callable[[list[int], int, np.ndarray], list[int]],
    pool: np.ndarray,
    size: int,
    n_forced: int,
) -> np.ndarray:
    """Forward selection with swaps, best first. `grow(panel, size, pool)` fills a panel up."""
    forced = list(range(n_forced))
    panel = grow(forced, size, pool)
    for _ in range(2 * (size - n_forced)):  # each in turn may give way to a better partner
        panel = grow(forced + panel[n_forced + 1 :], size, pool)
    return np.array(grow(forced, size, np.sort(panel)))


def _grown(
    S: np.ndarray, d: np.ndarray, panel: list[int], size: int, pool: np.ndarray
) -> list[int]:
    """`panel`, filled up to `size` from `pool`, each time with the miRNA that adds most."""
    while len(panel) < size:
        free = np.array([column for column in pool.tolist() if column not in panel])
        shared = S[panel][:, free]
        explained = np.linalg.solve(S[panel][:, panel], shared)
        gain = (d[free] - d[panel] @ explained) ** 2 / (S[free, free] - (explained * shared).sum(0))
        panel = [*panel, int(free[strongest(gain, 1)[0]])]
    return panel
