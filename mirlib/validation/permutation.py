"""Does the whole procedure do better on the real labels than on shuffled ones?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mirlib.artefacts.replicates import with_replicates_joined
from mirlib.cohort import Cohort
from mirlib.features.adjustment import mixes_classes
from mirlib.parallel import parallel_map
from mirlib.selection.target import untargeted
from mirlib.splits import patient_codes, patient_subsample
from mirlib.validation.nested import cross_validated

ALPHA = 0.05
LIGHT_FOLDS = 5
FIRST_BATCH = 12


@dataclass(frozen=True)
class PermutationTest:
    observed: float  # the outcome's cross-validated statistic, such as the AUC, on the real labels
    shuffled: np.ndarray  # the same on each shuffle that was tried
    p_value: float
    n_samples: int

    @property
    def significant(self) -> bool:
        return self.p_value <= ALPHA


def single_run(procedure: Any) -> Any:
    """A copy of `procedure` that searches once, and not `n_runs` times, and has no target."""
    runs = [name for name in procedure.get_params() if name.rpartition("__")[2] == "n_runs"]
    return untargeted(procedure).set_params(**dict.fromkeys(runs, 1))


def subsampled(cohort: Cohort, seed: int, most: int | None = None) -> Cohort:
    """`cohort`, or about `most` of its samples, with the classes as even as they can be."""
    strata, rng = cohort.outcome.strata.codes, np.random.default_rng(seed)
    patients = patient_codes(cohort.patients, len(cohort))
    return cohort.take(
        patient_subsample(strata, patients, most or cohort.outcome.most_shuffled, rng)
    )


def permutation_test(
    selector: Any, cohort: Cohort, permutations: int = 99, seed: int = 0, folds: Any = None
) -> PermutationTest:
    """Cross-validate a `single_run` on the `subsampled` cohort, with real and shuffled labels.

    `p = (1 + shuffles as good) / (1 + permutations)`. As soon as that can no longer be 0.05 or
    less, the test stops with `p = shuffles as good / shuffles tried` (Besag and Clifford 1991).
    `folds` are as in `nested_validation`; with them, the whole cohort is used.
    """
    cohort = with_replicates_joined(cohort)
    if folds is None:
        cohort, folds = subsampled(cohort, seed), LIGHT_FOLDS
    folds = list(folds) if isinstance(folds, Iterator) else folds
    return shuffled_test(selector, cohort, folds, permutations, seed)


def shuffled_test(
    selector: Any, cohort: Cohort, folds: Any, permutations: int, seed: int
) -> PermutationTest:
    """`permutation_test` on all samples, which takes the cohort's patients as they are."""
    statistic = partial(_statistic, single_run(selector), cohort, folds, seed)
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


def _statistic(procedure: Any, cohort: Cohort, folds: Any, seed: int, shuffle: int | None) -> float:
    if shuffle is not None:
        patients = patient_codes(cohort.patients, len(cohort))
        rng = np.random.default_rng([seed, 1, shuffle])
        outcome = cohort.outcome.shuffled(patients, rng, _blocks(cohort))
        cohort = replace(cohort, outcome=outcome)
    scores = cross_validated(procedure, cohort, folds, 1, seed).scores
    return round(cohort.outcome.statistic(scores), 10)  # equal figures must tie


def _blocks(cohort: Cohort) -> np.ndarray | None:
    """Outcomes are exchanged within batches, unless every batch holds one class."""
    if cohort.batch is None or not mixes_classes(cohort.outcome.strata.codes, cohort.batch):
        return None
    return cohort.batch.to_numpy()
