"""Three tempting mistakes, made on purpose, to measure how much each flatters a result."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.features.detection import Detection
from mirlib.outcomes.measures import point_estimates
from mirlib.parallel import parallel_map
from mirlib.reading.simulated import simulate
from mirlib.validation.nested import Nested, cross_validated
from mirlib.validation.permutation import LIGHT_FOLDS, single_run, subsampled

HONEST = "honest"
LEAKS = ("filter before the split", "the search's own fitness", "a patient on both sides")
ROUNDS = 5


def with_repeats(cohort: Cohort, times: int, seed: int = 0, error: float = 0.3) -> Cohort:
    """`cohort` with each sample measured `times` times, with an error of `error` SDs."""
    copies = cohort.take(np.repeat(np.arange(len(cohort)), times))
    jitter = np.random.default_rng([seed, 2]).normal(0, error, copies.expression.shape)
    levels = copies.expression + jitter * cohort.expression.std().to_numpy()
    names = [f"{name}-{copy + 1}" for name in cohort.expression.index for copy in range(times)]
    return copies.with_levels(levels).renamed(names)


def repeated_noise(seed: int = 0) -> Cohort:
    """20 + 20 patients, each measured twice, whose 1,000 miRNAs say nothing about the class."""
    return with_repeats(simulate(20, 20, 1000, 0, seed), 2, seed)


def filtered_first(cohort: Cohort) -> Cohort:
    """`cohort` after the SNR filter has seen every sample's label, as in the second paper."""
    X, y = cohort.expression.to_numpy(), cohort.outcome.y
    detection = Detection.learn(X, y)
    return cohort.with_levels(cohort.expression.iloc[:, detection.filtered(detection.filled(X), y)])


def patients_ignored(cohort: Cohort) -> Cohort:
    """`cohort` with every sample taken for a patient of its own."""
    return replace(cohort, patients=pd.Series(range(len(cohort)), cohort.patients.index))


def leak_table(selector: Any, cohort: Cohort | None = None, seed: int = 0) -> pd.DataFrame:
    """Balanced accuracy, honestly and with each leak, a row for each of five rounds.

    Each round cross-validates a `single_run` on new folds of the `subsampled` cohort or, without
    one, on new `repeated_noise`. No marker is forced in or out.
    """
    forcing = selector.get_params().keys() & {"force_in", "force_out", "measurable"}
    light = single_run(selector).set_params(**dict.fromkeys(forcing))
    work = partial(_round, light, None if cohort is None else subsampled(cohort, seed))
    seeds = np.random.default_rng(seed).integers(2**32, size=ROUNDS).tolist()
    rows = parallel_map(work, seeds, label="Leaks")
    return pd.DataFrame(rows, pd.RangeIndex(1, ROUNDS + 1, name="round"), [HONEST, *LEAKS])


def _round(selector: Any, cohort: Cohort | None, seed: int) -> list[float]:
    cohort = repeated_noise(seed) if cohort is None else cohort
    validate = partial(cross_validated, selector, folds=LIGHT_FOLDS, repeats=1, seed=seed)
    honest, early = validate(cohort), validate(filtered_first(cohort))
    split = honest if cohort.patients.is_unique else validate(patients_ignored(cohort))
    return [_accuracy(honest), _accuracy(early), honest.claimed, _accuracy(split)]


def _accuracy(run: Nested) -> float:
    return round(float(point_estimates(run.scores)["balanced_accuracy"]), 10)
