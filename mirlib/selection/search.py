"""The search that both protocols share: independent runs of NSGA-II, each ending in one panel."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from deap.base import Toolbox

from mirlib.metrics import call_metrics
from mirlib.selection.fitness import Fitness
from mirlib.selection.nsga2 import breed, evolve


@dataclass(frozen=True)
class Run:
    """What one run found. A panel is a boolean row, with one entry for each candidate."""

    panels: np.ndarray  # the last front
    objectives: np.ndarray  # theirs: loss on cancer, loss on normal, size
    best: int  # the protocol's pick from that front
    chosen: np.ndarray  # that panel, as columns of the matrix that the selector was fitted on
    C: float
    score: float  # the balanced accuracy that leave-one-out claims for it
    history: list[np.ndarray]  # each generation's objectives
    evaluations: int
    fitness: Fitness


@dataclass(frozen=True)
class Search(ABC):
    """A protocol applied to a training part. `X` is samples x candidates, without gaps."""

    screen = "the signal-to-noise ratio"  # what the filter goes by
    X: np.ndarray
    y: np.ndarray
    patients: np.ndarray
    candidates: np.ndarray  # their columns in the whole matrix; the forced ones come first
    n_forced: int
    largest: int
    population: int
    generations: int
    crossover: float
    mutation: float
    subsample: int
    classifier: Any

    def run(self, seed: int) -> Run:
        rng = np.random.default_rng(seed)
        fitness = replace(self.fitness(rng), classifier=self.classifier)
        found = evolve(self.toolbox(fitness, rng), self.population, self.generations, rng)
        panels, C, _ = self.decode(found.chromosomes)
        best = int(
            np.lexsort((found.objectives[:, 2], -self.merit(found.objectives, fitness.y)))[0]
        )
        C, gamma = self.final_svm(panels, C)
        right = fitness.margins(panels[[best]], C[[best]], gamma[[best]])[0] > 0
        score = call_metrics(fitness.y, fitness.y == right)["balanced_accuracy"]
        chosen = self.candidates[panels[best]]
        return Run(
            panels, found.objectives, best, chosen, C[best], score, found.history,
            found.evaluations, fitness,
        )  # fmt: skip

    def toolbox(self, fitness: Fitness, rng: np.random.Generator) -> Toolbox:
        mate = partial(breed, crossover=self.crossover, mutation=self.mutation, rng=rng)
        toolbox = Toolbox()
        toolbox.register("spawn", lambda size: self.repair(self.spawn(size, rng), rng))
        toolbox.register("vary", lambda parents: self.repair(mate(parents), rng))
        toolbox.register("evaluate", self.evaluate, fitness)
        return toolbox

    def evaluate(self, fitness: Fitness, chromosomes: np.ndarray) -> np.ndarray:
        panels, C, gamma = self.decode(chromosomes)
        return fitness.objectives(panels, self.loss(fitness.margins(panels, C, gamma)))

    def repair(self, chromosomes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Set the forced bits, give an empty panel a random miRNA, and thin out a full one."""
        panels = chromosomes[:, : len(self.candidates)]
        panels[:, : self.n_forced] = True
        sizes = panels.sum(axis=1)
        if len(empty := np.flatnonzero(sizes == 0)):
            panels[empty, rng.integers(panels.shape[1], size=len(empty))] = True
        if len(full := np.flatnonzero(sizes > self.largest)):
            lots = rng.random((len(full), panels.shape[1])) + ~panels[full]
            lots[:, : self.n_forced] = -1
            panels[full] = lots <= np.sort(lots, axis=1)[:, [self.largest - 1]]
        return chromosomes

    def frequency(self, runs: list[Run]) -> np.ndarray:
        """The share of `runs` that chose each candidate."""
        return np.mean([run.panels[run.best] for run in runs], axis=0)

    @abstractmethod
    def fitness(self, rng: np.random.Generator) -> Fitness:
        """One run's samples and SVM."""

    @abstractmethod
    def spawn(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """The first generation's chromosomes."""

    @abstractmethod
    def decode(self, chromosomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each chromosome's panel, C and gamma."""

    @abstractmethod
    def final_svm(self, panels: np.ndarray, C: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The C and gamma with which these panels would classify new samples."""

    @abstractmethod
    def loss(self, margins: np.ndarray) -> np.ndarray:
        """What each left-out sample costs."""

    @abstractmethod
    def merit(self, objectives: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The measure by which a run picks from its last front; higher is better."""

    @abstractmethod
    def consensus(self, runs: list[Run]) -> np.ndarray:
        """The markers, as positions among the candidates, best first."""
