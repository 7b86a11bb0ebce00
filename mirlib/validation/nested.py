"""Nested cross-validation: the whole procedure, filter and search included, runs in every fold."""

import warnings
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from mirlib.artefacts.replicates import with_replicates_joined
from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.outcomes.base import Outcome
from mirlib.parallel import parallel_map
from mirlib.procedure import fit_cohort, markers_of, scored
from mirlib.selection.target import Target
from mirlib.splits import Split, outer_folds, own_folds


@dataclass(frozen=True)
class Nested:
    """What a procedure did in each outer fold."""

    scores: pd.DataFrame  # each sample's score in each repeat, from the fold that held it out
    fitted: list[Any]  # each fold's copy of the procedure
    splits: list[Split]
    outcome: Outcome
    mirnas: pd.Index

    @cached_property
    def estimate(self) -> pd.DataFrame:
        """A row for each measure, with its `estimate` and the `low` and `high` of its interval."""
        return self.outcome.estimate(self.scores)

    @property
    def target(self) -> Target | None:
        """The specificity or sensitivity that each fold's cut-off was set for."""
        return Target.of(self.fitted[0]) if hasattr(self.fitted[0], "inner_") else None

    @property
    def balanced(self) -> "Nested":
        """The same at the usual cut-off. Whether anything was found must not hang on a target."""
        return self._unshifted if self.target else self

    @cached_property
    def _unshifted(self) -> "Nested":
        shifts = np.repeat([f.cut_off_ for f in self.fitted], [len(t) for _, t in self.splits])
        fitted = [copy(f).set_params(specificity=None, sensitivity=None) for f in self.fitted]
        for each in fitted:
            each.cut_off_, each.inner_ = 0.0, None
        scores = self.scores.assign(score=self.scores["score"].to_numpy() + shifts)
        return replace(self, scores=scores, fitted=fitted)

    @cached_property
    def panels(self) -> list[list[str]]:
        """Each fold's markers."""
        return [markers_of(fitted, self.mirnas) for fitted in self.fitted]

    @property
    def claimed(self) -> float:
        """What the folds' searches claimed for the first measure; NaN without a search."""
        return float(np.mean([getattr(fitted, "search_score_", np.nan) for fitted in self.fitted]))

    @property
    def folds(self) -> int:
        return int(self.scores["fold"].nunique())

    @property
    def repeats(self) -> int:
        return int(self.scores["repeat"].nunique())

    def table(self) -> pd.DataFrame:
        """The held-out scores, as a run stores them."""
        table = self.scores.drop(columns="patient").rename(columns={"positive": "is_cancer"})
        return table.assign(
            **{"class": self.outcome.strata[np.hstack([t for _, t in self.splits])]}
        )


def nested_validation(
    selector: Any, cohort: Cohort, folds: Any = 5, repeats: int = 2, seed: int = 0
) -> Nested:
    """Fit a copy of any estimator on each training part, and score the patients that it never saw.

    `folds` is a number, a scikit-learn splitter, or a list of (train, test) positions. Our own
    folds depend on the cohort and `seed` alone, so different procedures meet the same ones.
    Samples that repeat one another count as one patient.
    """
    return cross_validated(selector, with_replicates_joined(cohort), folds, repeats, seed)


def cross_validated(selector: Any, cohort: Cohort, folds: Any, repeats: int, seed: int) -> Nested:
    """`nested_validation` that takes the cohort's patients as they are."""
    rounds = _rounds(cohort, folds, repeats, seed)
    target = Target.of(selector) if cohort.outcome.kind == "two classes" else None
    if target and isinstance(folds, int):
        target.check(cohort.outcome.strata, cohort.patients, folds)
    places = [(r, f) for r, splits in enumerate(rounds) for f in range(len(splits))]
    splits = [rounds[repeat][fold] for repeat, fold in places]
    work = partial(_fit_fold, selector, cohort)
    fitted, tables = zip(*parallel_map(work, splits, label="Outer folds"), strict=True)
    repeat, fold = np.repeat(places, [len(table) for table in tables], axis=0).T
    scores = pd.concat(tables).assign(repeat=repeat, fold=fold)
    return Nested(scores, list(fitted), splits, cohort.outcome, cohort.expression.columns)


def _rounds(cohort: Cohort, folds: Any, repeats: int, seed: int) -> list[list[Split]]:
    strata = cohort.outcome.strata
    if not cohort.outcome.known.all():
        raise InputError(f"Some samples of {cohort.name} have no outcome, so it cannot be tested.")
    if isinstance(folds, Integral):
        return outer_folds(strata, cohort.patients, int(folds), repeats, seed)
    if hasattr(folds, "get_n_splits"):
        with warnings.catch_warnings():  # `own_folds` checks what ignoring the groups did
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            folds = list(folds.split(cohort.expression, strata.codes, cohort.patients))
    return own_folds(folds, cohort.patients)


def _fit_fold(procedure: Any, cohort: Cohort, split: Split) -> tuple[Any, pd.DataFrame]:
    fitted = fit_cohort(procedure, cohort, split[0])
    return fitted, scored(fitted, cohort, split[1])
