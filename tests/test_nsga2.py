import numpy as np
import pytest
from deap import tools
from deap.base import Toolbox
from hypothesis import given
from hypothesis import strategies as st

from mirlib.selection.nsga2 import Candidate, Objectives, breed, evolve, select


@given(seed=st.integers(0, 10_000), count=st.integers(1, 60), size=st.integers(1, 40))
def test_select_keeps_whom_deap_keeps(seed, count, size):
    values = np.random.default_rng(seed).random((count, 3))
    candidates = [Candidate(bytes([i]), Objectives(tuple(row))) for i, row in enumerate(values)]
    ours, objectives = select(candidates, size)
    assert objectives == pytest.approx(np.array([c.fitness.values for c in ours]))

    def standing(chosen):  # the ends of a front tie, and either side may keep any of them
        fronts = tools.sortNondominated(candidates, count)
        rank = {c.genes: number for number, front in enumerate(fronts) for c in front}
        return [(rank[c.genes], -c.fitness.crowding_dist) for c in chosen]

    theirs = tools.selNSGA2(candidates, size)
    assert standing(ours) == sorted(standing(theirs))


def test_breeding_has_the_stated_rates():
    rng = np.random.default_rng(0)
    parents = np.tile([[True], [False]], (2000, 100))
    first, second = np.split(breed(parents, 0.9, 0.0, rng), 2)
    assert (first != second).all()
    crossed = ~first.all(axis=1)
    assert crossed.mean() == pytest.approx(0.9, abs=0.02)
    assert first[crossed].mean() == pytest.approx(0.5, abs=0.01)
    assert breed(np.zeros_like(parents), 0.9, 0.1, rng).mean() == pytest.approx(0.1, abs=0.003)


def test_evolution_finds_a_known_front_and_evaluates_nothing_twice():
    rng, met = np.random.default_rng(0), []

    def evaluate(genes):  # the first two bits help one class each; the others only add size
        met.extend(map(bytes, genes))
        return np.column_stack([~genes[:, 0], ~genes[:, 1], genes.sum(axis=1)]).astype(float)

    toolbox = Toolbox()
    toolbox.register("spawn", lambda size: rng.random((size, 12)) < 0.5)
    toolbox.register("vary", breed, crossover=0.9, mutation=0.1, rng=rng)
    toolbox.register("evaluate", evaluate)
    found = evolve(toolbox, 21, 40, rng)
    assert sorted(found.objectives.tolist()) == [[0, 0, 2], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    assert len(met) == len(set(met)) == found.evaluations


def test_ruling_children_out_by_their_size_changes_nothing():
    def search(seed, rules_out):
        rng = np.random.default_rng(seed)
        gains, needed = rng.integers(-1, 4, (24, 2)), rng.integers(1, 14)

        def evaluate(bits):
            evaluated[rules_out] += len(bits)
            return np.c_[np.maximum(needed - bits @ gains, 0), bits.sum(axis=1)]

        toolbox = Toolbox()
        toolbox.register("spawn", lambda size: rng.random((size, 24)) < 0.5)
        toolbox.register("vary", lambda parents: breed(parents, 0.9, 0.15, rng))
        toolbox.register("evaluate", evaluate)
        if rules_out:
            toolbox.register("sizes", lambda bits: bits.sum(axis=1))
        found = evolve(toolbox, 4 + seed % 20, 15, rng)
        return found.chromosomes.tolist(), [step.tolist() for step in found.history]

    evaluated = {True: 0, False: 0}
    for seed in range(100):
        assert search(seed, True) == search(seed, False)
    assert evaluated[True] < 0.9 * evaluated[False]
