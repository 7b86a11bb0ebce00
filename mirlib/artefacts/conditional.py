"""Do held-out scores still follow the outcome among samples with the same technical signal?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from mirlib.artefacts.signals import Signal
from mirlib.cohort import Cohort

BLOCK = 6  # neighbours on a continuous signal, which count as alike
LINKED = 0.02  # the p-value under which a signal follows the outcome
LEAST_Z, LEAST_UNDECIDED_Z = 2.5, 1.65  # on all samples, and on the share that is undecided
LEAST_OVERLAP = 2.0  # as much as four pairs of alike samples that differ in class
UNTOUCHED = 0.8  # a signal that leaves this share of the correlation does not account for it
REMNANT = 0.4  # a roughly measured artefact can leave this share behind


@dataclass(frozen=True)
class Given:
    """What is left of the link between scores and outcome, once a signal is held equal."""

    left: float  # the share of the outcome's variance that the signal does not tell
    overlap: float  # the same as a sum of squares: a pair of two classes gives a half
    correlation: float  # of scores and outcome, among alike samples
    plain: float  # the same among all samples
    freedom: float

    @property
    def z(self) -> float:
        return self.correlation * np.sqrt(self.freedom)

    @property
    def needed(self) -> float:
        """The least correlation that is beyond chance. The closer the tie, the more it takes."""
        z = max(LEAST_Z, LEAST_UNDECIDED_Z / np.sqrt(max(self.left, 1e-12)))
        return z / np.sqrt(max(self.freedom, 1e-12))

    @property
    def untouched(self) -> bool:
        return self.correlation * np.sqrt(self.left) >= UNTOUCHED * self.plain > 0

    @property
    def tied(self) -> bool:
        """Whether too few alike samples differ in outcome for anybody to tell."""
        return self.overlap < LEAST_OVERLAP and self.left < 0.5

    @property
    def too_weak(self) -> bool:
        """Whether the test would have failed even if the signal had taken nothing away."""
        return self.plain < self.needed

    @property
    def holds(self) -> bool:
        is_clear = self.correlation >= max(self.needed, REMNANT * self.plain)
        return self.untouched or (is_clear and not self.tied)


class Comparison:
    """A cohort's outcome as numbers, weighted so that a patient counts once in each stratum."""

    def __init__(self, cohort: Cohort) -> None:
        units = [cohort.patients.to_numpy(), cohort.outcome.strata.codes]
        self.weights = 1 / cohort.patients.groupby(units).transform("size").to_numpy()
        self.targets, self.index = cohort.outcome.targets, cohort.expression.index
        self.everyone = np.zeros(len(cohort), dtype=int)

    def mean_scores(self, scores: pd.DataFrame) -> np.ndarray:
        """Samples x targets, from a table of held-out scores."""
        means = scores.filter(regex="^score").groupby(level=0).mean()
        return means.reindex(self.index).to_numpy()

    def link(self, signal: Signal) -> float:
        """The p-value of the signal's association with the outcome, by blocks or as a trend."""
        designs = [(blocks_of(signal), None)]
        if signal.kind != "batch":
            ranks = pd.DataFrame(_trend(signal)).rank().to_numpy()
            designs.append((self.everyone, ranks))
        total, most = self._residuals(self.targets, self.everyone)
        p_values = [1.0]
        for blocks, trend in designs:
            rest, freedom = self._residuals(self.targets, blocks, trend)
            if 0 < freedom < most:
                told = 1 - (rest**2).sum(axis=0) / np.maximum((total**2).sum(axis=0), 1e-12)
                tail = stats.beta.sf(told.max(), (most - freedom) / 2, freedom / 2)
                p_values.append(tail * len(told))
        return float(min(p_values))

    def given(self, scores: np.ndarray, signals: list[Signal]) -> Given:
        """Compares within the first signal's blocks, and removes every signal's trend."""
        blocks = blocks_of(signals[0]) if signals else self.everyone
        trends = [_trend(s) for at, s in enumerate(signals) if at or s.kind != "batch"]
        both, k = np.hstack([self.targets, scores]), self.targets.shape[1]
        total, most = self._residuals(both, self.everyone)
        rest, freedom = self._residuals(both, blocks, np.hstack(trends) if trends else None)
        overlap = float((rest[:, :k] ** 2).sum())
        left = overlap / max(freedom, 1) / ((total[:, :k] ** 2).sum() / most)
        return Given(min(left, 1), overlap, _cosine(rest, k), _cosine(total, k), freedom)

    def unmixed(self, signal: Signal) -> float:
        """The share of the outcome's variance that lies between the signal's blocks."""
        rest, total = (
            self._residuals(self.targets, b)[0] for b in (blocks_of(signal), self.everyone)
        )
        return float(1 - (rest**2).sum() / (total**2).sum())

    def _residuals(
        self, values: np.ndarray, blocks: np.ndarray, trends: np.ndarray | None = None
    ) -> tuple[np.ndarray, float]:
        """Weighted least squares on blocks and trends, and the degrees of freedom that remain."""
        k, w = values.shape[1], self.weights[:, None]
        table = values if trends is None else np.column_stack([values, trends])
        sums = np.zeros((blocks.max() + 1, table.shape[1]))
        np.add.at(sums, blocks, w * table)
        mass = np.bincount(blocks, self.weights)
        centred = np.sqrt(w) * (table - sums[blocks] / mass[blocks, None])
        rest, used = centred[:, :k], (np.bincount(blocks, self.weights**2) / mass).sum()
        if trends is not None:
            slopes, _, rank, _ = np.linalg.lstsq(centred[:, k:].round(10), rest, rcond=1e-8)
            rest, used = rest - centred[:, k:] @ slopes, used + rank
        return rest, max(float(self.weights.sum() - used), 0.0)


def blocks_of(signal: Signal) -> np.ndarray:
    """Codes of alike samples: a batch, or about six neighbours. Equal values are never parted."""
    if signal.kind == "batch":
        return signal.values
    ranks = pd.Series(signal.values).rank(method="average")
    return pd.factorize(((ranks - 1) // BLOCK).fillna(-1))[0]


def _trend(signal: Signal) -> np.ndarray:
    if signal.kind == "batch":
        return np.eye(signal.values.max() + 1)[signal.values]
    return np.column_stack([_filled(v) for v in (signal.values, signal.beside) if v is not None])


def _filled(values: np.ndarray) -> np.ndarray:
    known = np.isfinite(values)
    return np.where(known, values, np.median(values[known]) if known.any() else 0)


def _cosine(both: np.ndarray, k: int) -> float:
    targets, scores = both[:, :k], both[:, k:]
    size = np.linalg.norm(targets) * np.linalg.norm(scores)
    return float((targets * scores).sum() / size) if size > 1e-9 else 0.0
