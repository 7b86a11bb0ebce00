"""Where each batch holds one class, the batch is the unit: it is held out and shuffled whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.splits import Split, deal, patient_codes, patient_counts
from mirlib.validation.nested import Nested, cross_validated
from mirlib.validation.permutation import (
    LIGHT_FOLDS,
    PermutationTest,
    shuffled_test,
    single_run,
    subsampled,
)

FEWEST_BATCHES = 4  # of each class: three and three can be dealt in only ten ways
SHUFFLES = 39


@dataclass(frozen=True)
class _Dealer:
    """Our own folds as a splitter, which asks for fewer units than `outer_folds` does."""

    seed: int

    def get_n_splits(self) -> int:
        return LIGHT_FOLDS

    def split(self, _: Any, strata: np.ndarray, groups: pd.Series) -> Iterator[Split]:
        units = patient_codes(groups, len(strata))
        folds = min(LIGHT_FOLDS, *(len(set(units[strata == code])) for code in set(strata)))
        part = deal(strata, units, folds, np.random.default_rng(self.seed))
        return ((np.flatnonzero(part != f), np.flatnonzero(part == f)) for f in range(folds))


def batches_as_patients(cohort: Cohort, batches: np.ndarray, seed: int = 0) -> Cohort:
    """`cohort` with each batch as one patient.

    A patient in several batches would be on both sides of a split, so only one batch keeps them,
    which is more often that of the rarer class.
    """
    strata, patients = cohort.outcome.strata.codes, cohort.patients.to_numpy()
    lots = np.random.default_rng(seed).random(len(cohort)) * np.bincount(strata)[strata]
    home = batches[pd.Series(lots).groupby(patients).transform("idxmin")]
    units = pd.Series(batches, cohort.patients.index)
    return replace(cohort, patients=units, batch=None).take(batches == home)


def too_few_batches(units: Cohort) -> bool:
    return min(patient_counts(units.outcome.strata, units.patients).values()) < FEWEST_BATCHES


def across_batches(selector: Any, units: Cohort, seed: int = 0) -> tuple[Nested, PermutationTest]:
    """The estimate and the permutation test of a `single_run`, on `batches_as_patients`."""
    units, folds = subsampled(units, seed), _Dealer(seed)
    nested = cross_validated(single_run(selector), units, folds, 1, seed)
    return nested, shuffled_test(selector, units, folds, SHUFFLES, seed)
