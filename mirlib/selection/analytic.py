"""The default search, where a formula gives a panel's losses and no model is refitted."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mirlib.selection.merging import grown_and_swapped
from mirlib.selection.nsga2 import evolve
from mirlib.selection.robust import SHARE, RobustSearch
from mirlib.selection.search import Run


@dataclass(frozen=True)
class AnalyticSearch(RobustSearch):
    @abstractmethod
    def criterion(self, rows: np.ndarray) -> Any:
        """What these samples say. Its `objectives(panels)` gives two losses and the size."""

    @abstractmethod
    def claim(self, objectives: np.ndarray) -> float:
        """The score on the outcome's first measure that one panel's objectives promise."""

    def cost(self, objectives: np.ndarray) -> np.ndarray:
        """The one figure by which panels are picked and merged."""
        return objectives[:, 0]

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        return self._draw(rng, SHARE)

    def run(self, seed: int) -> Run:
        rng = np.random.default_rng(seed)
        criterion = self.criterion(self.draw(rng))
        found = evolve(self.toolbox(criterion, rng), self.population, self.generations, rng)
        panels, objectives = found.chromosomes, found.objectives
        best = int(np.lexsort((-objectives[:, 2], self.cost(objectives)))[0])
        return Run(
            panels, objectives, best, self.candidates[panels[best]], np.nan,
            self.claim(objectives[best]), found.history, found.evaluations, criterion,
        )  # fmt: skip

    def evaluate(self, fitness: Any, chromosomes: np.ndarray) -> np.ndarray:
        return fitness.objectives(chromosomes)

    def consensus(self, runs: list[Run]) -> np.ndarray:
        return self.best_among(np.flatnonzero(self.frequency(runs)))

    def best_among(self, pool: np.ndarray) -> np.ndarray:
        """Those of `pool` that work best together, with one sample a patient and class."""
        _, rows = np.unique(self.patients * (self.y.max() + 1) + self.y, return_index=True)
        grow = partial(self._grown, self.criterion(np.sort(rows)))
        return grown_and_swapped(grow, pool, min(self.largest, len(pool)), self.n_forced)

    def _grown(self, criterion: Any, panel: list[int], size: int, pool: np.ndarray) -> list[int]:
        while len(panel) < size:
            free = np.setdiff1d(pool, panel)
            trials = np.eye(len(self.candidates), dtype=bool)[free]
            trials[:, panel] = True
            panel = [*panel, int(free[self.cost(criterion.objectives(trials)).argmin()])]
        return panel
