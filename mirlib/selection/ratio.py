"""The ratio protocol: NSGA-II chooses a few assays, denominators included, for a zero-sum score.

docs/methods/ratio-panels.md gives the formulas, and says how the settings were chosen.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from mirlib.errors import InputError
from mirlib.features.loading import abundant, level_with_most
from mirlib.features.ranking import strongest
from mirlib.selection import robust
from mirlib.selection.nsga2 import evolve
from mirlib.selection.ratio_model import Moments
from mirlib.selection.search import Run

EACH_KIND = 20  # candidates: the most raised, the most lowered, and those of the best ratios
# Variances of log2 levels. They favour large differences, which outlast a change of platform.
PLATFORM_NOISE, PIPETTE_NOISE = 0.5, 0.1
OWN_NOISE = 2.0  # times an assay's own variance
LEAST_NOISE = 1e-4
SPARE = 3  # assays beyond the panel's size that the runs' votes put forward
SHARE = 0.6  # of each class that a run sees


@dataclass(frozen=True)
class Candidates:
    """The assays that a search may use. The forced ones come first, and then the best."""

    columns: np.ndarray  # in the whole matrix
    levels: np.ndarray  # samples x candidates, without gaps or differences in loading
    trust: np.ndarray
    noise: np.ndarray

    @classmethod
    def of(
        cls, X: np.ndarray, y: np.ndarray, forced: np.ndarray, free: np.ndarray, largest: int
    ) -> Self:
        """The `forced` columns, and the best of the `free` that are abundant. `X` has gaps."""
        columns = np.r_[forced, free[abundant(X, y)[free]]]
        if len(columns) < 2:
            raise InputError(
                "A ratio needs two miRNAs that are abundant in both classes, and there "
                f"{'is one' if len(columns) else 'are none'} among {X.shape[1]} feature(s)."
            )
        levels = level_with_most(X[:, columns])
        trust = robust.trust(levels, y, np.ones(len(columns), dtype=bool))
        plain = Moments.of(levels, y, trust, np.full(len(columns), LEAST_NOISE))
        d, S = plain.difference, plain.pooled()
        alike = S**2 / np.outer(S.diagonal(), S.diagonal())
        np.fill_diagonal(alike, 0)
        single = d**2 / S.diagonal()
        # Two names for one molecule move together, and their ratio says less than either.
        copies = (alike > robust.COPY**2) & (S > 0) & (_ratios(d, S) < single[:, None] / 2)
        copies &= copies.T
        unexplained = 1 - np.where(copies, 0, alike).max(axis=1)
        noise = unexplained * (OWN_NOISE * S.diagonal() + PLATFORM_NOISE) + PIPETTE_NOISE
        A = S + np.diag(noise)
        change = d / np.sqrt(A.diagonal())
        place = strongest(change, len(d)).argsort()
        usable = np.flatnonzero(~(copies & (place < place[:, None])).any(axis=1))
        worth = _ratios(d, A)[np.ix_(usable, usable)].max(axis=1)
        wanted, change = max(EACH_KIND, largest), change[usable]
        kinds = change.clip(min=0), worth, change.clip(max=0)
        in_turn = usable[np.column_stack([strongest(kind, wanted) for kind in kinds]).ravel()]
        kept = list(dict.fromkeys([*range(len(forced)), *in_turn]))
        kept = kept if len(kept) > 1 else [0, 1]
        return cls(columns[kept], levels[:, kept], trust[kept], noise[kept])


@dataclass(frozen=True)
class RatioSearch(robust.RobustSearch):
    """A panel's two losses are its score's variance in each class, over the squared gap."""

    noise: np.ndarray

    def run(self, seed: int) -> Run:
        rng = np.random.default_rng(seed)
        rows = self._draw(rng, SHARE)
        moments: Any = Moments.of(self.X[rows], self.y[rows], self.trust, self.noise)
        toolbox = self.toolbox(moments, rng)
        toolbox.register("spawn", lambda size: self.repair(self._founders(moments, size, rng), rng))
        found = evolve(toolbox, self.population, self.generations, rng)
        losses = found.objectives[:, :2]
        best = int(np.lexsort((-found.objectives[:, 2], losses.sum(axis=1)))[0])
        score = float(ndtr(1 / np.sqrt(losses[best]).sum()))  # if scores are Gaussian
        chosen = self.candidates[found.chromosomes[best]]
        return Run(
            found.chromosomes, found.objectives, best, chosen, np.nan, score, found.history,
            found.evaluations, moments,
        )  # fmt: skip

    def _founders(self, moments: Moments, size: int, rng: np.random.Generator) -> np.ndarray:
        """Random panels, and the best pairs: chance seldom joins two that are useless apart."""
        panels, worth = (
            self.spawn(size, rng),
            np.triu(_ratios(moments.difference, moments.pooled())),
        )
        pairs = np.unravel_index(strongest(worth.ravel(), size // 6), worth.shape)
        rows = np.arange(len(pairs[0]))
        panels[rows] = False
        panels[rows, pairs[0]] = panels[rows, pairs[1]] = True
        return panels

    def evaluate(self, fitness: Any, chromosomes: np.ndarray) -> np.ndarray:
        return fitness.objectives(chromosomes)

    def repair(self, chromosomes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A single assay is no ratio, so it gets a random partner."""
        panels = super().repair(chromosomes, rng)
        if len(alone := np.flatnonzero(panels.sum(axis=1) == 1)):
            steps = rng.integers(1, panels.shape[1], size=len(alone))
            panels[alone, (panels[alone].argmax(axis=1) + steps) % panels.shape[1]] = True
        return panels

    def consensus(self, runs: list[Run]) -> np.ndarray:
        """Of the assays that most runs chose, the best together; each patient counts once."""
        key = 2 * self.patients + self.y
        moments = Moments.of(self.X, self.y, self.trust, self.noise, 1 / np.bincount(key)[key])
        votes = self.frequency(runs)
        pool = strongest(votes, min(self.largest + SPARE, int(np.count_nonzero(votes))))
        return best_ratio(moments, pool, min(self.largest, len(pool)), self.n_forced)


def best_ratio(moments: Moments, pool: np.ndarray, size: int, n_forced: int = 0) -> np.ndarray:
    """`size` assays of `pool`, best first, beginning with the first `n_forced` of `moments`."""
    forced = list(range(n_forced))
    panel = _grown(moments, forced, size, pool)
    for _ in range(2 * (size - n_forced)):  # each in turn may give way to a better partner
        panel = _grown(moments, forced + panel[n_forced + 1 :], size, pool)
    return np.array(_grown(moments, forced, size, np.sort(panel)))


def _grown(moments: Moments, panel: list[int], size: int, pool: np.ndarray) -> list[int]:
    """`panel`, or else the best pair, filled up each time with the assay that adds most."""
    while len(panel) < size:
        free = [int(assay) for assay in pool if assay not in panel]
        additions = np.array(list(combinations(free, 1 if panel else 2)))
        trials = np.zeros((len(additions), len(moments.noise)), dtype=bool)
        trials[:, panel] = True
        np.put_along_axis(trials, additions, True, axis=1)
        panel = [*panel, *additions[moments.objectives(trials)[:, :2].sum(axis=1).argmin()]]
    return panel


def _ratios(d: np.ndarray, A: np.ndarray) -> np.ndarray:
    """For each pair, the squared gap between the classes over the variance of their ratio."""
    variance = A.diagonal()[:, None] + A.diagonal() - 2 * A
    return (d[:, None] - d) ** 2 / np.maximum(variance, LEAST_NOISE)
