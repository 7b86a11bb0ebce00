"""Several classes as clouds of points: the classifier, and the error that it should make.

Each class has a mean and a covariance of its own, drawn towards those of all classes.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mirlib.compiled import jit
from mirlib.features.ranking import class_residuals

OWN_SHARE = 0.5  # of a class's covariance, against the pooled one
SHRINKAGE = 0.3  # of correlations towards zero, with 20 samples a class
TAILS = 10.0  # degrees of freedom: real samples stray further than Gaussian ones
CAUTION = 0.35  # for Gaussians of known shape this would be one half


def class_moments(
    X: np.ndarray, y: np.ndarray, own_share: float = OWN_SHARE
) -> tuple[np.ndarray, np.ndarray]:
    """Classes x miRNAs of means, and classes x miRNAs x miRNAs of covariances."""
    sides = [y == code for code in np.unique(y)]
    residuals = class_residuals(X, y)
    own = np.array([residuals[s].T @ residuals[s] / max(s.sum() - 1, 1) for s in sides])
    mixed = own_share * own + (1 - own_share) * own.mean(axis=0)
    shrinkage = min(SHRINKAGE * math.sqrt(20 * len(sides) / len(y)), 0.6)
    mixed *= np.where(np.eye(X.shape[1]), 1, 1 - shrinkage)
    return np.array([X[s].mean(axis=0) for s in sides]), mixed + 1e-6 * np.eye(X.shape[1])


def squared_distances(Z: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """Samples x classes of squared Mahalanobis distances. No sample's depends on the others."""
    pairs = zip(means, np.linalg.inv(covariances), strict=True)
    return np.column_stack(
        [np.einsum("ni,ij,nj->n", Z - m, inverse, Z - m) for m, inverse in pairs]
    )


def log_densities(Z: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """Samples x classes, under Student's t distributions and up to a constant."""
    far = np.log1p(squared_distances(Z, means, covariances) / TAILS)
    return -(np.linalg.slogdet(covariances)[1] + (TAILS + Z.shape[1]) * far) / 2


class Discriminant:
    """Regularised discriminant analysis (Friedman 1989), with all classes equally likely."""

    name = "regularised discriminant analysis"

    def fit(self, Z: np.ndarray, y: np.ndarray) -> Self:
        self.means_, self.covariances_ = class_moments(Z, y)
        return self

    def decision_function(self, Z: np.ndarray) -> np.ndarray:
        return log_densities(Z, self.means_, self.covariances_)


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
