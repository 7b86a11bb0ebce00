"""The search's fitness for several classes: how much their clouds overlap."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mirlib.compiled import jit
from mirlib.selection.discriminant import class_moments

CAUTION = 0.35  # for Gaussians of known shape this would be one half


@dataclass(frozen=True)
class Overlap:
    """Two classes are confused at the rate Phi(-CAUTION * their Mahalanobis distance)."""

    means: np.ndarray
    covariances: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, trust: np.ndarray) -> Self:
        """A miRNA that is not trusted counts as noisier than it looks."""
        means, covariances = class_moments(X, y, 0.7)
        pooled = np.einsum("kii->i", covariances) / len(means)
        covariances += np.diag(pooled * (1 / trust**2 - 1))
        # Single precision drops the last bits, which differ between processors and flip ties.
        return cls(*(part.astype(np.float32).astype(float) for part in (means, covariances)))

    def objectives(self, panels: np.ndarray) -> np.ndarray:
        """Panels x 3: the classes' mean and their largest sum of confusions, and the size."""
        found = _objectives(self.means, self.covariances, np.ascontiguousarray(panels))
        return found.astype(np.float32).astype(float)


@jit
def _objectives(means: np.ndarray, covariances: np.ndarray, panels: np.ndarray) -> np.ndarray:
    objectives, errors = np.empty((len(panels), 3)), np.empty(len(means))
    for p in range(len(panels)):
        own = np.flatnonzero(panels[p])
        size = len(own)
        L = np.empty((size + 1, size))  # Cholesky's factor, and below it the whitened difference
        errors[:] = 0.0
        for a in range(len(means)):
            for b in range(a):
                distance = 0.0
                for j in range(size):
                    for i in range(j, size + 1):
                        if i < size:
                            x = (
                                covariances[a, own[i], own[j]] + covariances[b, own[i], own[j]]
                            ) / 2
                        else:
                            x = means[a, own[j]] - means[b, own[j]]
                        for k in range(j):
                            x -= L[i, k] * L[j, k]
                        L[i, j] = math.sqrt(x) if i == j else x / L[j, j]
                    distance += L[size, j] ** 2
                confused = math.erfc(CAUTION * math.sqrt(distance / 2)) / 2
                errors[a] += confused
                errors[b] += confused
        objectives[p, 0], objectives[p, 1], objectives[p, 2] = errors.mean(), errors.max(), size
    return objectives
