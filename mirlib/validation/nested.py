"""Nested cross-validation: the whole procedure, filter and search included, runs in every fold."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from mirlib.cohort import Cohort
from mirlib.parallel import parallel_map
from mirlib.preprocessing import cancer_mask, patient_codes
from mirlib.splits import Split, outer_folds
from mirlib.validation.intervals import estimate


@dataclass(frozen=True)
class Nested:
    """What a procedure did in each outer fold."""

    scores: pd.DataFrame  # each sample's score in each repeat, from the fold that held it out
    panels: list[list[str]]  # each fold's markers
    claimed: float  # the balanced accuracy that the folds' searches claimed; NaN without a search
    n_mirnas: int

    @cached_property
    def estimate(self) -> pd.DataFrame:
        """A row for each measure, with its `estimate` and the `low` and `high` of its interval."""
        return estimate(self.scores)

    @property
    def folds(self) -> int:
        return int(self.scores["fold"].nunique())

    @property
    def repeats(self) -> int:
        return int(self.scores["repeat"].nunique())


def nested_validation(
    selector: Any, cohort: Cohort, folds: int = 5, repeats: int = 2, seed: int = 0
) -> Nested:
    """Fit a copy of `selector` on each training part, and score the patients that it never saw.

    The folds depend on the cohort and `seed` alone, so different selectors meet the same ones.
    """
    y = cancer_mask(cohort.is_cancer)
    patients = patient_codes(cohort.patients, len(y))
    rounds = outer_folds(y, patients, folds, repeats, seed)
    splits = [split for splits in rounds for split in splits]
    work = partial(_fit_fold, selector, cohort.expression, y, patients)
    scores, panels, claims = zip(*parallel_map(work, splits, label="Outer folds"), strict=True)
    rows = np.concatenate([test for _, test in splits])
    numbers = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
    repeat, fold = np.divmod(numbers, len(rounds[0]))
    columns = {"repeat": repeat, "fold": fold, "patient": patients[rows], "is_cancer": y[rows]}
    table = pd.DataFrame(columns | {"score": np.concatenate(scores)}, cohort.expression.index[rows])
    return Nested(table, list(panels), float(np.mean(claims)), cohort.expression.shape[1])


def _fit_fold(
    selector: Any, X: pd.DataFrame, y: np.ndarray, patients: np.ndarray, split: Split
) -> tuple[np.ndarray, list[str], float]:
    train, test = split
    fitted = clone(selector).fit(X.iloc[train], y[train], groups=patients[train])
    claimed = getattr(fitted, "search_score_", np.nan)
    return fitted.decision_function(X.iloc[test]), fitted.markers_, claimed
