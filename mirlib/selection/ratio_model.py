"""A linear discriminant whose weights sum to zero, and what it makes of any set of assays.

With d the difference between the class means and A their covariance plus each assay's noise, the
weights maximise (w'd)^2 / w'Aw subject to sum(w) = 0. The score is then the model's log odds.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mirlib.compiled import jit

FINAL_NOISE = 0.3  # choosing among thousands of panels needs more doubt than weighing one
WORST = 1e6  # the loss of a panel that does not tell the classes apart


@dataclass(frozen=True)
class Moments:
    """All that the discriminant needs to know of some assays' levels."""

    difference: np.ndarray  # the positive class's mean less the other's, as far as it is trusted
    covariances: np.ndarray  # within the positive class, and within the other
    noise: np.ndarray  # a variance for each assay, added to both

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        trust: np.ndarray,
        noise: np.ndarray,
        share: np.ndarray | None = None,
    ) -> Self:
        """`X` is samples x assays, and `share` each sample's weight within its class."""
        share = np.ones(len(y)) if share is None else share
        means = [np.average(X[rows], axis=0, weights=share[rows]) for rows in (y, ~y)]
        spreads = [np.atleast_2d(np.cov(X[rows].T, aweights=share[rows])) for rows in (y, ~y)]
        # Single precision drops the last bits, which differ between processors and flip ties.
        parts = trust * (means[0] - means[1]), spreads, noise
        return cls(*(np.array(part, dtype=np.float32).astype(float) for part in parts))

    def pooled(self) -> np.ndarray:
        """A, the covariance by which the weights are found."""
        return self.covariances.mean(axis=0) + np.diag(self.noise)

    def objectives(self, panels: np.ndarray) -> np.ndarray:
        """Panels x 3: the score's variance in each class over the squared gap, and the size."""
        panels = np.ascontiguousarray(panels)
        return _objectives(panels, self.difference, self.covariances, self.noise)

    def weights(self) -> np.ndarray:
        sides = np.c_[self.difference, np.ones(len(self.noise))]
        free, level = np.linalg.solve(self.pooled(), sides).T
        weights = free - level * free.sum() / level.sum()
        return weights - weights.mean()


def cut_off(
    scores: np.ndarray, y: np.ndarray, like: tuple[np.ndarray, np.ndarray] | None = None
) -> float:
    """Between the class means, nearer to the tighter class.

    Tumours vary more than normal tissue. The root of each SD believes half of that difference.
    Too few scores may borrow the SDs of others `like` them, given with their own `y`.
    """
    many, positive = like or (scores, y)
    reach = np.sqrt([many[~positive].std(), many[positive].std()]) + 1e-9
    return float(np.average([scores[y].mean(), scores[~y].mean()], weights=reach))


@dataclass
class ZeroSum:
    """The classifier of a ratio panel. Like any other, it takes levels divided by their `scale`."""

    scale: np.ndarray
    trust: np.ndarray
    noise: np.ndarray

    def fit(self, z: np.ndarray, y: np.ndarray) -> Self:
        self.weights = self.level_weights(z * self.scale, y) * self.scale
        self.bias = -cut_off(z @ self.weights, y)
        return self

    def level_weights(
        self, X: np.ndarray, y: np.ndarray, share: np.ndarray | None = None
    ) -> np.ndarray:
        """The weights for log2 levels, from samples that count by their `share`."""
        return Moments.of(X, y, self.trust, FINAL_NOISE * self.noise, share).weights()

    def decision_function(self, z: np.ndarray) -> np.ndarray:
        return (z * self.weights).sum(axis=1) + self.bias


@jit
def _objectives(
    panels: np.ndarray, d: np.ndarray, covariances: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    # Compiled, so that the sums run in one order on every processor.
    n = panels.shape[1]
    found, own = np.zeros((len(panels), 3)), np.empty(n, np.int64)
    system, w = np.empty((n, n + 1)), np.empty(n)
    for p in range(len(panels)):
        size = 0
        for i in range(n):
            if panels[p, i]:
                own[size] = i
                size += 1
        # Ratios to the last assay may take any weights, so they solve an ordinary system.
        m, last = size - 1, own[max(size - 1, 0)]
        for a in range(m):
            i = own[a]
            for b in range(m):
                j = own[b]
                system[a, b] = noise[last] + (noise[i] if a == b else 0.0)
                for c in range(2):
                    S = covariances[c]
                    system[a, b] += (S[i, j] - S[i, last] - S[last, j] + S[last, last]) / 2
            system[a, m] = d[i] - d[last]
        for a in range(m):  # Gauss-Jordan; a positive definite matrix needs no pivoting
            for b in range(m):
                if b != a:
                    factor = system[b, a] / system[a, a]
                    for c in range(a, m + 1):
                        system[b, c] -= factor * system[a, c]
        gap, total = 0.0, 0.0
        for a in range(m):
            w[a] = system[a, m] / system[a, a]
            gap += w[a] * (d[own[a]] - d[last])
            total += w[a]
        w[max(m, 0)] = -total
        for c in range(2):
            variance = 0.0
            for a in range(size):
                variance += w[a] * w[a] * noise[own[a]]
                for b in range(size):
                    variance += w[a] * w[b] * covariances[c, own[a], own[b]]
            found[p, c] = min(variance / (gap * gap), WORST) if gap * gap > 0 else WORST
        found[p, 2] = size
    return found
