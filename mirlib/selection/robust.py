"""The default protocol: the same search, set up so that its panel holds on unseen patients."""

import numpy as np

from mirlib.preprocessing import snr, strongest
from mirlib.selection.base import SMOOTH_C, SMOOTH_GAMMA, spread
from mirlib.selection.fitness import Judge, as_levels
from mirlib.selection.search import Run, Search
from mirlib.splits import subsample

N_CANDIDATES = 30
SHARE = 0.8  # of each class that a run sees


def shortlist(X: np.ndarray, y: np.ndarray, largest: int) -> np.ndarray:
    return strongest(snr(X, y), max(N_CANDIDATES, 2 * largest))


class RobustSearch(Search):
    """A chromosome is a bit for each candidate."""

    def judge(self, rng: np.random.Generator) -> Judge:
        rows = self._draw(rng)
        y = self.y[rows]
        standard = (self.X - self.X.mean(axis=0)) / spread(self.X)
        weight = len(y) / (2 * np.where(y, y.sum(), (~y).sum()))
        return Judge(as_levels(standard[rows]), y, weight, SMOOTH_GAMMA, enough=1.0)

    def spawn(self, size: int, rng: np.random.Generator) -> np.ndarray:
        sizes = rng.integers(1, self.largest + 1, size=(size, 1))
        return rng.random((size, len(self.candidates))).argsort(axis=1) < sizes

    def decode(self, chromosomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return chromosomes, np.full(len(chromosomes), SMOOTH_C)

    def loss(self, margins: np.ndarray) -> np.ndarray:
        return np.maximum(1 - margins, 0)

    def merit(self, objectives: np.ndarray, y: np.ndarray) -> np.ndarray:
        return -objectives[:, :2].mean(axis=1)

    def consensus(self, runs: list[Run]) -> np.ndarray:
        frequency = self.frequency(runs)
        return np.argsort(-frequency, kind="stable")[
            : min(self.largest, np.count_nonzero(frequency))
        ]

    def _draw(self, rng: np.random.Generator) -> np.ndarray:
        """A run's samples: one for each patient and class, and of those a random share."""
        shuffled = rng.permutation(len(self.y))
        _, first = np.unique((2 * self.patients + self.y)[shuffled], return_index=True)
        single = rng.permutation(shuffled[first])
        classes = single[self.y[single]], single[~self.y[single]]
        rows = np.concatenate([part[: max(2, round(SHARE * len(part)))] for part in classes])
        return np.sort(rows[subsample(self.y[rows], self.subsample, rng)])
