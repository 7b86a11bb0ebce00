"""Leave-one-patient-out k nearest neighbours on one miRNA: sort once, and look left and right."""

import numpy as np

from mirlib.compiled import jit


def knn_calls(x: np.ndarray, y: np.ndarray, patients: np.ndarray, k: int) -> np.ndarray:
    """Where most of the `k` nearest other patients' samples are cancer. `x` has no gaps.

    A split vote goes to the nearest. Of two equally near samples the normal one counts first, so
    the order of the samples never matters.
    """
    order = np.argsort(x)
    ordered = x[order], y[order], patients[order]
    normal, cancer = (_nearest(*ordered, label, k) for label in (False, True))
    # The j-th nearest cancer is among the k nearest if it beats the (k + 1 - j)-th nearest normal.
    votes = (cancer < normal[::-1]).sum(axis=0)
    calls = np.empty(len(x), dtype=bool)
    calls[order] = (2 * votes > k) | ((2 * votes == k) & (cancer[0] < normal[0]))
    return calls


@jit
def _nearest(x: np.ndarray, y: np.ndarray, patients: np.ndarray, label: bool, k: int) -> np.ndarray:
    """k x samples: the distances to the nearest of class `label`, nearest first. `x` is sorted."""
    members = np.flatnonzero(y == label)
    distances, start = np.full((k, len(x)), np.inf), 0
    for i in range(len(x)):
        left, right, found = start - 1, start, 0
        while found < k and (left >= 0 or right < len(members)):
            below = x[i] - x[members[left]] if left >= 0 else np.inf
            above = x[members[right]] - x[i] if right < len(members) else np.inf
            nearest = members[left] if below <= above else members[right]
            left, right = (left - 1, right) if below <= above else (left, right + 1)
            if patients[nearest] != patients[i]:
                distances[found, i] = min(below, above)
                found += 1
        start += y[i] == label
    return distances
