"""Studies of real tumours with arbitrary labels, each spoiled by one artefact.

A planter takes a `Study` and a strength, and returns the cohort as a user would load it.
"""

import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from mirlib import load_cohort
from mirlib.artefacts.replicates import with_replicates_joined
from mirlib.downloads import fetch
from mirlib.names.matching import counterparts

MIRNAS = 500
RED_CELL = ["miR-451a", "miR-16-5p", "miR-486-5p", "miR-92a-3p", "miR-144-3p", "miR-25-3p"]


@dataclass
class Study:
    levels: pd.DataFrame  # log2(reads per million + 1)
    y: np.ndarray
    rng: np.random.Generator

    def loaded(self, values, scale="log", **sheet):
        labels = np.where(self.y, "cancer", "normal")
        sheet = pd.DataFrame({"group": labels, **sheet}, self.levels.index)
        table = pd.DataFrame(np.asarray(values), self.levels.index, self.levels.columns)
        return with_replicates_joined(load_cohort(table, sheet, scale=scale, labels="group"))

    def side(self, share):
        """Each sample's class, but the other one for all except this `share`."""
        return self.y ^ (self.rng.random(len(self.y)) > share)

    def shifted(self, batches):
        """Each batch moves each miRNA by 0.7 of its SD, at random."""
        shifts = self.rng.normal(0, 0.7, (batches.max() + 1, self.levels.shape[1]))
        return self.levels + shifts[batches] * self.levels.std().to_numpy()

    def with_markers(self, effect=1.5):
        levels = self.levels.copy()
        for sign, name in zip(
            (1, -1, 1, -1, 1), self.rng.permutation(levels.columns[:150]), strict=False
        ):
            levels[name] += sign * effect * levels[name].std() * self.y
        return Study(levels, self.y, self.rng)


@cache
def tumours(name):
    cohort = load_cohort(name)
    levels = cohort.expression[cohort.outcome.y & ~cohort.patients[::-1].duplicated()[::-1]]
    return levels[levels.mean().nlargest(MIRNAS).index]


def study(name, n, seed):
    rng, levels = np.random.default_rng(seed), tumours(name)
    drawn = levels.iloc[rng.permutation(len(levels))[:n]]
    return Study(drawn.set_axis([f"s{i}" for i in range(n)]), np.arange(n) >= n // 2, rng)


def nothing(s, _):
    return s.loaded(s.levels)


def copies(s, error):
    first = np.arange(len(s.y)) // 3 * 3
    noise = s.rng.normal(0, error, s.levels.shape) * s.levels.std().to_numpy()
    return Study(s.levels, s.y[first], s.rng).loaded(s.levels.to_numpy()[first] + noise)


@cache
def _sarcomas():
    import rdata

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # R classes that are of no use here
        tables = rdata.read_rda(fetch("precision.data.RData"))
    runs = [tables[key].to_pandas().T for key in ("data.benchmark", "data.test")]
    return [run.rename(columns=str) for run in runs]


def real_repeats(s, share):
    """54 sarcomas, of which this share was sequenced a second time."""
    (first, second), y = _sarcomas(), s.rng.permutation(54) >= 27
    twice = s.rng.permutation(54)[: round(54 * share)]
    counts = pd.concat([first, second.iloc[twice]], ignore_index=True).rename(index="s{}".format)
    return Study(counts, np.r_[y, y[twice]], s.rng).loaded(counts, "counts")


def loading(s, fold):
    amount = fold**s.y * s.rng.lognormal(0, 0.2, len(s.y))
    return s.loaded((2**s.levels - 1).clip(lower=0).mul(amount, axis=0), "linear")


def compression(s, slope):
    slopes = slope**s.y * s.rng.lognormal(0, 0.03, len(s.y))
    return s.loaded((s.levels - 8).mul(slopes, axis=0) + 8)


def _reads(s, fold):
    shares = (2 ** s.levels.to_numpy() - 1).clip(0)
    reads = 5e4 * fold**s.y * s.rng.lognormal(0, 0.5, len(s.y))
    return s.rng.poisson(shares * (reads / shares.sum(axis=1))[:, None])


def depth(s, fold):
    return s.loaded(_reads(s, fold), "counts")


def hidden_depth(s, fold):
    reads = _reads(s, fold)
    return s.loaded(np.log2(1e6 * reads / reads.sum(axis=1, keepdims=True) + 1).round(2))


def gaps(s, share):
    shares = np.where(s.y, share, 0.05) * s.rng.lognormal(0, 0.3, len(s.y))
    return s.loaded(s.levels.mask(s.rng.random(s.levels.shape) < shares[:, None]))


def undetected(s, doublings):
    limits = np.quantile(s.levels, 0.2) + doublings * s.y + s.rng.normal(0, 0.5, len(s.y))
    return s.loaded(s.levels.mask(s.levels.lt(limits, axis=0)))


def noise(s, error):
    errors = s.rng.normal(0, error, s.levels.shape) * s.levels.std().to_numpy()
    return s.loaded(s.levels + errors * s.y[:, None])


def plates(s, share):
    plate = 2 * s.side(share) + s.rng.integers(2, size=len(s.y))
    return s.loaded(s.shifted(plate), plate=[f"P{i}" for i in plate])


def hospitals(s, count):
    site = np.arange(len(s.y)) * count // len(s.y)
    return s.loaded(s.shifted(site), site=[f"H{i}" for i in site])


def dates(s, share):
    """Two batches, which show only as a date for each sample."""
    late = s.side(share)
    days = np.argsort(np.argsort(late + s.rng.random(len(late))))
    run_date = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    return s.loaded(s.shifted(late.astype(int)), run_date=run_date.strftime("%d/%m/%Y"))


def haemolysis(s, doublings):
    levels = s.levels.copy()
    spill = doublings * s.y + s.rng.normal(0, 0.7, len(s.y))
    for name in counterparts(RED_CELL, levels).values():
        levels[name] += spill * (1 if "451" in name else 0.7)
    return s.loaded(levels, source="plasma")


def plates_and_loading(s, share):
    plate, amount = s.side(share).astype(int), 2.0 ** s.side(share)
    levels = s.shifted(plate).add(np.log2(amount), axis=0)
    return s.loaded(levels, plate=[f"P{i}" for i in plate])


def unrecorded(s, share):
    return s.loaded(s.shifted(s.side(share).astype(int)))
