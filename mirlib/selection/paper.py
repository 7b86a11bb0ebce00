"""Mukhopadhyay and Maulik's protocol, as published."""

import numpy as np
from deap.base import Toolbox

from mirlib.features.ranking import standardised
from mirlib.selection.fitness import Fitness, as_levels
from mirlib.selection.search import Run, Search
from mirlib.splits import subsample

C_BITS = 10
GAMMA = 1.0  # over the panel's size


class PaperSearch(Search):
    """A chromosome is a bit for each candidate, then ten bits v with C = 100 (v + 1) / 1024."""

    def fitness(self, rng: np.random.Generator) -> Fitness:
        rows = subsample(self.y, self.subsample, rng)
        levels = as_levels(standardised(self.X)[rows])
        return Fitness(levels, self.y[rows], np.ones(len(rows)), enough=0.0)

    def toolbox(self, fitness: Fitness, rng: np.random.Generator) -> Toolbox:
        toolbox = super().toolbox(fitness, rng)
        toolbox.register("sizes", lambda chromosomes: chromosomes[:, :-C_BITS].sum(axis=1))
        return toolbox

    def spawn(self, size: int, rng: np.random.Generator) -> np.ndarray:
        return rng.integers(2, size=(size, len(self.candidates) + C_BITS), dtype=bool)

    def decode(self, chromosomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        value = chromosomes[:, -C_BITS:] @ (1 << np.arange(C_BITS)[::-1])
        panels = chromosomes[:, :-C_BITS]
        return panels, *self.final_svm(panels, 100 * (value + 1) / 2**C_BITS)

    def final_svm(self, panels: np.ndarray, C: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return C, GAMMA / panels.sum(axis=1)

    def loss(self, margins: np.ndarray) -> np.ndarray:
        """Errors, so that the objectives are 1 - sensitivity and 1 - specificity."""
        return margins <= 0

    def merit(self, objectives: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The F-measure, 2 TP / (2 TP + FP + FN)."""
        missed, false_alarms = np.rint(objectives[:, :2] * [y.sum(), (~y).sum()]).T
        found = y.sum() - missed
        return 2 * found / (2 * found + false_alarms + missed)

    def consensus(self, runs: list[Run]) -> np.ndarray:
        """The miRNAs of at least half of the runs. There may be none."""
        frequency = self.frequency(runs)
        return np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency >= 0.5)]
