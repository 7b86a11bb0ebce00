"""Several classes as clouds of points.

Each class has a mean and a covariance of its own, drawn towards those of all classes.
"""

import math
from typing import Self

import numpy as np

from mirlib.features.ranking import class_residuals

OWN_SHARE = 0.5  # of a class's covariance, against the pooled one
SHRINKAGE = 0.3  # of correlations towards zero, with 20 samples a class
TAILS = 10.0  # degrees of freedom: real samples stray further than Gaussian ones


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
