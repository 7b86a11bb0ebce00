"""Does the whole procedure do better on the real labels than on shuffled ones?"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from mirlib.cohort import Cohort
from mirlib.parallel import parallel_map
from mirlib.preprocessing import cancer_mask, patient_codes
from mirlib.splits import patient_kinds, patient_subsample
from mirlib.validation.intervals import mean_auc
from mirlib.validation.nested import nested_validation

ALPHA = 0.05
MOST_SAMPLES = 200
LIGHT_FOLDS = 5
FIRST_BATCH = 12


@dataclass(frozen=True)
class PermutationTest:
    observed: float  # the cross-validated AUC on the real labels
    shuffled: np.ndarray  # the same on each shuffle that was tried
    p_value: float
    n_samples: int

    @property
    def significant(self) -> bool:
        return self.p_value <= ALPHA


def lighter(selector: Any) -> Any:
    """A copy of `selector` that searches once, where it would search `n_runs` times."""
    light = clone(selector)
    return light.set_params(n_runs=1) if "n_runs" in light.get_params() else light


def smaller(cohort: Cohort, seed: int) -> Cohort:
    """`cohort`, or about 200 of its samples."""
    y, rng = cancer_mask(cohort.is_cancer), np.random.default_rng(seed)
    patients = patient_codes(cohort.patients, len(y))
    return cohort.take(patient_subsample(y, patients, MOST_SAMPLES, rng))


def shuffle_labels(y: np.ndarray, patients: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Labels that move with whole patients, who are coded 0, 1, 2, ...

    A patient with both classes swaps them on the toss of a coin. The others exchange their classes.
    """
    kinds = patient_kinds(y, patients)
    paired = kinds == 3
    changed = rng.random(len(kinds)) < 0.5
    changed[~paired] = rng.permutation(kinds[~paired]) != kinds[~paired]
    return y ^ changed[patients]


def permutation_test(
    selector: Any, cohort: Cohort, permutations: int = 99, seed: int = 0
) -> PermutationTest:
    """Cross-validate `lighter(selector)` on `smaller(cohort)`, with real and with shuffled labels.

    `p = (1 + shuffles as good) / (1 + permutations)`. As soon as that can no longer be 0.05 or
    less, the test stops with `p = shuffles as good / shuffles tried` (Besag and Clifford 1991).
    """
    cohort = smaller(cohort, seed)
    statistic = partial(_auc, lighter(selector), cohort, seed)
    observed, shuffled = statistic(None), np.empty(0)
    too_many = max(int(ALPHA * (permutations + 1)), 1)
    while len(shuffled) < permutations:
        batch = range(len(shuffled), min(2 * len(shuffled) + FIRST_BATCH, permutations))
        shuffled = np.r_[shuffled, parallel_map(statistic, batch, label="Shuffled labels")]
        as_good = np.flatnonzero(shuffled >= observed)
        if len(as_good) >= too_many:
            tried = int(as_good[too_many - 1]) + 1
            return PermutationTest(observed, shuffled[:tried], too_many / tried, len(cohort))
    p_value = (1 + int(np.sum(shuffled >= observed))) / (1 + permutations)
    return PermutationTest(observed, shuffled, p_value, len(cohort))


def _auc(selector: Any, cohort: Cohort, seed: int, shuffle: int | None) -> float:
    if shuffle is not None:
        y, rng = cancer_mask(cohort.is_cancer), np.random.default_rng([seed, 1, shuffle])
        labels = shuffle_labels(y, patient_codes(cohort.patients, len(y)), rng)
        cohort = replace(cohort, is_cancer=pd.Series(labels, cohort.is_cancer.index))
    scores = nested_validation(selector, cohort, LIGHT_FOLDS, 1, seed).scores
    return round(mean_auc(scores), 10)  # equal AUCs must tie
