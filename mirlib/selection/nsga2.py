"""NSGA-II (Deb et al. 2002) on a DEAP toolbox, one whole generation at a time.

A generation's chromosomes are the rows of a boolean matrix, and all three objectives are minimised.
The toolbox supplies `spawn(size)`, `vary(parents)` and `evaluate(chromosomes)`. It may add
`sizes(chromosomes)`, the last objective alone, if the others are losses that often reach zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import moocore
import numpy as np
from deap import base
from deap.tools.emo import assignCrowdingDist


class Objectives(base.Fitness):
    """Loss on the cancer samples, loss on the normal samples, and panel size."""

    weights = (-1.0, -1.0, -1.0)
    values: Sequence[float] = ()  # kept, where DEAP would work them out again at each look

    def __init__(self, values: Sequence[float]) -> None:
        self.values = values

    @property
    def wvalues(self) -> tuple[float, ...]:
        return tuple(-value for value in self.values)


@dataclass(slots=True)
class Candidate:
    genes: bytes
    fitness: Objectives


@dataclass(frozen=True)
class Evolution:
    chromosomes: np.ndarray  # the last front
    objectives: np.ndarray  # theirs
    history: list[np.ndarray]  # each generation's objectives
    evaluations: int  # distinct chromosomes judged: evaluated, or ruled out by their size


def evolve(
    toolbox: base.Toolbox, size: int, generations: int, rng: np.random.Generator
) -> Evolution:
    """Breed `size` children a generation, and keep the best `size` of parents and children."""
    seen: set[bytes] = set()
    population, objectives = select(_evaluated(toolbox, _unseen(toolbox.spawn(size), seen)), size)
    history = [objectives]
    for _ in range(generations):
        # The population is sorted best first, so the lower position wins a crowded tournament.
        winners = rng.integers(len(population), size=(2, size + size % 2)).min(axis=0)
        children = toolbox.vary(_chromosomes(population)[winners])[:size]
        newcomers = _contenders(toolbox, _unseen(children, seen), population, size)
        population, objectives = select(newcomers + population, size)
        history.append(objectives)
    front = moocore.is_nondominated(objectives, keep_weakly=True)
    return Evolution(_chromosomes(population)[front], objectives[front], history, len(seen))


def select(candidates: list[Candidate], size: int) -> tuple[list[Candidate], np.ndarray]:
    """The survivors, by front and then by crowding distance, and their objectives.

    This is DEAP's `selNSGA2`, but for the sorting into fronts: in Python that costs more than the
    SVMs do, so it is left to moocore, DEAP's own compiled dependency.
    """
    objectives = np.array([candidate.fitness.values for candidate in candidates])
    ranks = moocore.pareto_rank(objectives).tolist()
    order: list[int] = []
    for rank in sorted(set(ranks)):
        front = [i for i, own in enumerate(ranks) if own == rank]
        if len(front) > 2:  # fewer are all at the ends
            assignCrowdingDist([candidates[i] for i in front])
            front.sort(key=lambda i: -candidates[i].fitness.crowding_dist)
        order += front[: size - len(order)]
        if len(order) == size:
            break
    return [candidates[i] for i in order], objectives[order]


def breed(
    parents: np.ndarray, crossover: float, mutation: float, rng: np.random.Generator
) -> np.ndarray:
    """Uniform crossover of pairs of rows, then a flip of each bit with probability `mutation`."""
    mothers, fathers = parents[::2], parents[1::2]
    swap = (mothers ^ fathers) & rng.integers(2, size=mothers.shape, dtype=bool)
    swap[rng.random(len(swap)) >= crossover] = False
    children = np.concatenate([mothers ^ swap, fathers ^ swap])
    return children ^ (rng.random(children.shape, dtype=np.float32) < mutation)


def _unseen(chromosomes: np.ndarray, seen: set[bytes]) -> list[bytes]:
    """The chromosomes that this run has not met yet. Copies would only crowd it."""
    rows = np.ascontiguousarray(chromosomes).view(f"V{chromosomes.shape[1]}").ravel().tolist()
    fresh = [genes for genes in dict.fromkeys(rows) if genes not in seen]
    seen.update(fresh)
    return fresh


def _evaluated(toolbox: base.Toolbox, genes: list[bytes]) -> list[Candidate]:
    values = np.asarray(toolbox.evaluate(_matrix(genes)), dtype=float).tolist() if genes else []
    return list(map(Candidate, genes, map(Objectives, values)))


def _contenders(
    toolbox: base.Toolbox, children: list[bytes], parents: list[Candidate], size: int
) -> list[Candidate]:
    """The children, evaluated, but for those that are sure not to be among the `size` survivors.

    A panel without any loss dominates every larger one. If it is in the last front that has
    survivors, or behind it, then they are behind it, and they change no front that matters.
    """
    values = [parent.fitness.values for parent in parents] if hasattr(toolbox, "sizes") else []
    if not children or not (flawless := [v[-1] for v in values if not any(v[:-1])]):
        return _evaluated(toolbox, children)
    small = list(compress(children, toolbox.sizes(_matrix(children)) <= max(flawless)))
    known = _evaluated(toolbox, small)
    objectives = np.array(values + [child.fitness.values for child in known])
    ranks = moocore.pareto_rank(objectives)
    last_flawless = ranks[~objectives[:, :-1].any(axis=1)].max()
    if np.count_nonzero(ranks <= last_flawless) >= size:
        return known
    known += _evaluated(toolbox, [genes for genes in children if genes not in small])
    return sorted(known, key=lambda child: children.index(child.genes))  # the order breaks ties


def _chromosomes(candidates: list[Candidate]) -> np.ndarray:
    return _matrix([candidate.genes for candidate in candidates])


def _matrix(genes: list[bytes]) -> np.ndarray:
    return np.frombuffer(bytearray().join(genes), dtype=bool).reshape(len(genes), -1)
