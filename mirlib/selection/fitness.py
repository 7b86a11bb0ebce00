"""Score panels by leave-one-out. A batch of panels is a boolean matrix, panels x candidates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from mirlib.compiled import jit
from mirlib.outcomes.classes import positive_score
from mirlib.svm.kernel import rbf_kernel
from mirlib.svm.loo import loo_margins


@dataclass(frozen=True)
class Fitness:
    """The samples that a run learns from, and the classifier that it wraps."""

    levels: np.ndarray  # candidates x samples, scaled
    y: np.ndarray
    weight: np.ndarray  # multiplies C, sample by sample
    enough: float  # larger margins need not be exact
    classifier: Any = None  # in place of the compiled SVM

    def margins(self, panels: np.ndarray, C: np.ndarray, gamma: np.ndarray) -> np.ndarray:
        """Panels x samples: each left-out sample's score, signed so that positive is right."""
        sign = 2.0 * self.y - 1
        if self.classifier is not None:
            return sign * np.array([self._refitted(self.levels[panel].T) for panel in panels])
        panels = np.ascontiguousarray(panels)
        return _svm_margins(self.levels, panels, sign, self.weight, C, gamma, self.enough)

    def objectives(self, panels: np.ndarray, losses: np.ndarray) -> np.ndarray:
        """Panels x 3: the mean of `losses` over the cancer and the normal samples, and the size."""
        return _objectives(np.ascontiguousarray(panels), losses, self.y)

    def _refitted(self, X: np.ndarray) -> list[float]:
        others = ~np.eye(len(X), dtype=bool)
        return [
            positive_score(clone(self.classifier).fit(X[rest], self.y[rest]), X[~rest])[0]
            for rest in others
        ]


def as_levels(X: np.ndarray) -> np.ndarray:
    """Samples x candidates as `Fitness.levels`.

    Rounding to single precision drops the last bits, which may differ between processors and
    would flip a tie, and with it the whole course of a search.
    """
    return np.array(X.T.astype(np.float32), dtype=float, order="C")


@jit
def _svm_margins(
    levels: np.ndarray,
    panels: np.ndarray,
    sign: np.ndarray,
    weight: np.ndarray,
    C: np.ndarray,
    gamma: np.ndarray,
    enough: float,
) -> np.ndarray:
    margins, markers = np.empty((len(panels), len(sign))), np.empty_like(levels)
    for p in range(len(panels)):
        size = 0
        for candidate in np.flatnonzero(panels[p]):
            for k in range(len(sign)):
                markers[size, k] = levels[candidate, k]
            size += 1
        K = rbf_kernel(markers[:size], gamma[p])
        found = loo_margins(K, sign, C[p] * weight, enough)
        for k in range(len(sign)):
            margins[p, k] = found[k]
    return margins


@jit
def _objectives(panels: np.ndarray, losses: np.ndarray, y: np.ndarray) -> np.ndarray:
    # Compiled, so that the sums run in one order on every processor.
    objectives, cancers = np.zeros((len(panels), 3)), y.sum()
    for p in range(len(panels)):
        for k in range(len(y)):
            objectives[p, 0 if y[k] else 1] += losses[p, k]
        objectives[p, 0] /= cancers
        objectives[p, 1] /= len(y) - cancers
        objectives[p, 2] = panels[p].sum()
    return objectives
