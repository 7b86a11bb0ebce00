"""The paper's search, per candidate on one core, against DEAP with scikit-learn.

The peer is a whole run of stock DEAP. scikit-learn would need hours for all of its candidates, so
it scores an evenly spaced share of them, and mirlib scores the rest outside the peer's time.
"""

import random
from unittest import mock

import numpy as np
from deap import algorithms, base, creator, tools
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

from benchmarks.timing import comparison, timed
from mirlib import MOGASelector, load_cohort
from mirlib.procedure import fit_cohort

COHORTS = ("lung-all", "six-tissues-all")
EVERY = {40: 40, 100: 100, 400: 300}  # samples -> the peer scores every so-manyth candidate

creator.create("Errors", base.Fitness, weights=(-1, -1, -1))
creator.create("Chromosome", list, fitness=creator.Errors)


def measure():
    yield [compare(load_cohort(name), n) for name in COHORTS for n in EVERY]


def drawn(cohort, n_samples):
    return cohort.take(np.random.default_rng(0).permutation(len(cohort))[:n_samples])


def papers_run(cohort):
    """The paper's protocol, fitted with one run."""
    return fit_cohort(MOGASelector("paper", n_runs=1, n_jobs=1, random_state=0), cohort)


def compare(cohort, n_samples):
    fitted = papers_run(drawn(cohort, n_samples))
    run, seconds = timed(fitted.search_.run, 1, repeats=3 if n_samples < 400 else 1)
    fitness = SharedFitness(fitted.search_, run.fitness, EVERY[n_samples])
    _, whole = timed(deap_run, fitted.search_, fitness)
    deaps_own = (whole - fitness.seconds) / fitness.calls
    return comparison(
        f"{n_samples} samples of {cohort.name}",
        "DEAP, cross_val_predict",
        deaps_own + np.mean(fitness.peer_seconds),
        seconds / scored_in_a_run(fitted.search_),
        f"the same fitness on {sum(fitness.same)} of {len(fitness.same)}",
    )


def scored_in_a_run(search):
    """`run.evaluations` also counts the children that lose by their size, and cost nothing."""
    kind = type(search)
    with mock.patch.object(kind, "evaluate", autospec=True, side_effect=kind.evaluate) as evaluate:
        search.run(1)
    return sum(len(call.args[-1]) for call in evaluate.call_args_list)


class SharedFitness:
    """The objectives of a chromosome, of which scikit-learn computes every so-manyth too."""

    def __init__(self, search, fitness, every):
        self.search, self.fitness, self.every = search, fitness, every
        self.calls, self.seconds, self.peer_seconds, self.same = 0, 0.0, [], []

    def __call__(self, chromosome):
        values, seconds = timed(self.compiled, chromosome)
        self.calls, self.seconds = self.calls + 1, self.seconds + seconds
        if self.calls % self.every == self.every // 2:
            theirs, seconds = timed(self.scikit_learn, chromosome)
            self.seconds += seconds
            self.peer_seconds.append(seconds)
            self.same.append(np.allclose(values, theirs))
        return values

    def compiled(self, chromosome):
        return tuple(self.search.evaluate(self.fitness, np.array([chromosome], dtype=bool))[0])

    def scikit_learn(self, chromosome):
        (panel,), (C,), (gamma,) = self.search.decode(np.array([chromosome], dtype=bool))
        X, y = self.fitness.levels[panel].T, self.fitness.y
        calls = cross_val_predict(SVC(C=C, gamma=gamma), X, y, cv=LeaveOneOut())
        return np.mean(~calls[y]), np.mean(calls[~y]), panel.sum()


def deap_run(search, fitness):
    """NSGA-II as DEAP's examples write it, with the paper's settings."""
    random.seed(0)
    toolbox, bits = base.Toolbox(), len(search.candidates) + 10
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", tools.mutFlipBit, indpb=search.mutation)
    size = search.population - search.population % 4  # selTournamentDCD needs a multiple of 4
    children = [creator.Chromosome(random.choices((0, 1), k=bits)) for _ in range(size)]
    population = []
    for _ in range(search.generations + 1):
        for child in children:
            child.fitness.values = fitness(child)
        population = tools.selNSGA2(population + children, size)
        parents = tools.selTournamentDCD(population, size)
        children = algorithms.varAnd(parents, toolbox, cxpb=search.crossover, mutpb=1)
