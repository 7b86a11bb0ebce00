"""The default protocol: the same search, set up so that its panel holds on unseen patients.

A few dozen samples cannot rank millions of panels, so each setting here keeps the search from
believing its luck. docs/methods/search.md says how they were chosen.
"""

from dataclasses import dataclass

import numpy as np

from mirlib.errors import InputError
from mirlib.features.ranking import class_residuals, snr, standardised, strongest
from mirlib.selection.base import SMOOTH_C, SMOOTH_GAMMA
from mirlib.selection.fitness import Fitness, as_levels
from mirlib.selection.merging import best_together
from mirlib.selection.search import Run, Search
from mirlib.splits import subsample

N_CANDIDATES = 40
DOUBT = 5.0  # standard errors taken off the SNR of the faintest miRNA
LEAST_TRUST = 0.35
COPY = 0.9  # within-class correlation at which two miRNAs count as one
SHARE = 0.8  # of each class that a run sees
SEARCH_C, SEARCH_GAMMA = 0.75, 0.01  # so stiff that only a wide gap between the classes scores well


def trust(X: np.ndarray, y: np.ndarray, detected: np.ndarray) -> np.ndarray:
    """The share of each miRNA's SNR that we believe: 1 - DOUBT * faintness * SE / |SNR|.

    Faint miRNAs are measured worst, and their good looks last least. Faintness runs from 0 at the
    95th percentile of the detected levels to 1 at the lowest, over at least four log2 units. SE is
    the standard error of an SNR, so more samples or a stronger effect overrule the doubt.
    """
    level = np.maximum(X[y].mean(axis=0), X[~y].mean(axis=0))
    error = np.sqrt(1 / y.sum() + 1 / (~y).sum()) / 2
    return believed(np.abs(snr(X, y)), error, level, detected)


def believed(
    ratio: np.ndarray, error: float, level: np.ndarray, detected: np.ndarray
) -> np.ndarray:
    """`trust`, from each miRNA's |SNR| and level, and the standard error of an SNR."""
    lowest, bright = np.percentile(level[detected], [0, 95])
    faintness = np.clip((bright - level) / max(bright - lowest, 4.0), 0, 1)
    return np.maximum(1 - DOUBT * faintness * error / (ratio + 1e-12), LEAST_TRUST)


def shortlist(X: np.ndarray, y: np.ndarray, trusted: np.ndarray, largest: int) -> np.ndarray:
    """The best columns by trusted SNR, without near-copies, which would split the runs' votes.

    Brightness alone earns no place: a candidate needs half the SNR of the fifth-best miRNA (or of
    the last one that would fit in a larger panel).
    """
    wanted, ratio = max(N_CANDIDATES, 2 * largest), np.abs(snr(X, y))
    bar = ratio[strongest(ratio, max(largest, 5))[-1]] / 2
    ranked = strongest(trusted * ratio * (ratio >= bar), min(3 * wanted, (ratio >= bar).sum()))
    residuals = standardised(class_residuals(X[:, ranked], y))
    alike = np.abs(residuals.T @ residuals) / (len(y) - 1) > COPY
    kept: list[int] = []
    for position in range(len(ranked)):
        if not alike[position, kept].any():
            kept.append(position)
    return ranked[kept[:wanted]]


@dataclass(frozen=True)
class RobustSearch(Search):
    """A chromosome is a bit for each candidate."""

    around = "a leave-one-out support vector machine"
    trust: np.ndarray  # scales each candidate, so that a doubtful one moves the SVM less

    def fitness(self, rng: np.random.Generator) -> Fitness:
        rows = self._draw(rng)
        y = self.y[rows]
        balanced = len(y) / (2 * np.where(y, y.sum(), (~y).sum()))
        return Fitness(as_levels(self._scaled()[rows]), y, balanced, enough=1.0)

    def spawn(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Panels of every size, in which better-ranked candidates are more likely."""
        n = len(self.candidates)
        lots = rng.random((size, n)) * np.arange(1, n + 1)
        return lots.argsort(axis=1).argsort(axis=1) <= rng.integers(self.largest, size=(size, 1))

    def decode(self, chromosomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        n = len(chromosomes)
        return chromosomes, np.full(n, SEARCH_C), np.full(n, SEARCH_GAMMA)

    def final_svm(self, panels: np.ndarray, C: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.full(len(panels), SMOOTH_C), SMOOTH_GAMMA / panels.sum(axis=1)

    def loss(self, margins: np.ndarray) -> np.ndarray:
        """The squared hinge, which tells a narrow escape from a clear call."""
        return np.maximum(1 - margins, 0) ** 2

    def merit(self, objectives: np.ndarray, y: np.ndarray) -> np.ndarray:
        return -(objectives[:, 0] + objectives[:, 1])

    def consensus(self, runs: list[Run]) -> np.ndarray:
        """Those of the runs' miRNAs that work best together, with each patient counted once."""
        pool = np.flatnonzero(self.frequency(runs))
        key = 2 * self.patients + self.y
        share = 1 / np.bincount(key)[key]
        weight = share / (2 * np.where(self.y, share[self.y].sum(), share[~self.y].sum()))
        size = min(self.largest, len(pool))
        return pool[best_together(self._scaled()[:, pool], self.y, weight, size, self.n_forced)]

    def _scaled(self) -> np.ndarray:
        return standardised(self.X) * (self.trust / self.trust.mean())

    def _draw(self, rng: np.random.Generator, share: float = SHARE) -> np.ndarray:
        """A run's samples: one for each patient and class, and of those a random share."""
        shuffled = rng.permutation(len(self.y))
        _, first = np.unique(
            ((self.y.max() + 1) * self.patients + self.y)[shuffled], return_index=True
        )
        single = rng.permutation(shuffled[first])
        classes = [single[self.y[single] == code] for code in np.unique(self.y)[::-1]]
        if min(map(len, classes)) < 2:
            raise InputError("The search needs samples from at least 2 patients in each class.")
        rows = np.concatenate([part[: max(2, round(share * len(part)))] for part in classes])
        return np.sort(rows[subsample(self.y[rows], self.subsample, rng)])
