"""Hypervolume of the last front at equal evaluations, against pymoo's NSGA-II on the same fitness.

pymoo gets the same population, crossover, mutation and repair, and its own random first generation.
The volumes reach to one corner, just beyond the worst point of any run's front.
"""

import moocore
import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize

from benchmarks.panels import split
from benchmarks.timing import timed
from mirlib import MOGASelector, load_cohort
from mirlib.procedure import fit_cohort

COHORTS = ("lung-all", "six-tissues-all", "blood-lung", "liver-array")
SEEDS = 30


class Panels(Problem):
    def __init__(self, search, fitness, bits):
        super().__init__(n_var=bits, n_obj=3, xl=0, xu=1, vtype=bool)
        self.search, self.fitness = search, fitness

    def _evaluate(self, chromosomes, out, *args, **kwargs):
        out["F"] = self.search.evaluate(self.fitness, chromosomes.astype(bool))


class SameRepair(Repair):
    def __init__(self, seed):
        super().__init__()
        self.rng = np.random.default_rng(seed)

    def _do(self, problem, chromosomes, **kwargs):
        return problem.search.repair(chromosomes.astype(bool), self.rng)


def pymoo_front(search, run, seed):
    bits = search.spawn(1, np.random.default_rng(seed)).shape[1]
    algorithm = NSGA2(
        search.population,
        BinaryRandomSampling(),
        crossover=UniformCrossover(prob=search.crossover),
        mutation=BitflipMutation(prob=1.0, prob_var=search.mutation),
        repair=SameRepair(seed),
    )
    problem = Panels(search, run.fitness, bits)
    return minimize(problem, algorithm, ("n_eval", run.evaluations), seed=seed).F


def compare(name, protocol):
    train, _ = split(load_cohort(name), 0)
    search = fit_cohort(MOGASelector(protocol, n_runs=1, random_state=0), train).search_
    runs, seconds = timed(lambda: [search.run(seed) for seed in range(SEEDS)])
    theirs, peer_seconds = timed(lambda: [pymoo_front(search, r, i) for i, r in enumerate(runs)])
    ours = [run.objectives for run in runs]
    corner = np.vstack(ours + theirs).max(axis=0) * [1.1, 1.1, 1] + [0.01, 0.01, 1]
    volumes = pd.DataFrame(
        [moocore.hypervolume(front, ref=corner) for front in pair]
        for pair in zip(ours, theirs, strict=True)
    )
    lead = (volumes[0] - volumes[1]) / volumes[1].mean()
    return {
        "protocol": protocol,
        "cohort": name,
        "evaluations": f"{np.mean([run.evaluations for run in runs]):,.0f}",
        "lead in hypervolume": f"{lead.mean():+.1%} ± {lead.sem():.1%}",
        "times faster": f"{peer_seconds / seconds:.1f}",
    }


def measure():
    yield [compare(name, protocol) for protocol in ("robust", "paper") for name in COHORTS]
