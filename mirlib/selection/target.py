"""A cut-off for a wanted specificity or sensitivity, from scores held out inside training.

docs/methods/thresholds.md gives the formula and its reasons.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.parameters import BOTH_TARGETS, Parameters, ThresholdOptions
from mirlib.splits import Split, deal, patient_codes, patient_counts

MEASURES = ("specificity", "sensitivity")  # those of the first class, and of the second
INNER_FOLDS, INNER_RUNS = 10, 3
FEWEST_OTHERS = 3  # patients of the class that sets no cut-off

Scorer = Callable[[Any, np.ndarray], np.ndarray]  # a fitted selector's scores of these rows


@dataclass(frozen=True)
class Target:
    measure: str
    value: float

    @classmethod
    def of(cls, selector: Any) -> Self | None:
        """What `selector` was asked for, if anything."""
        asked = {m: v for m in MEASURES if (v := getattr(selector, m, None)) is not None}
        if len(asked) > 1:
            raise InputError(BOTH_TARGETS)
        for measure, value in asked.items():
            if not (isinstance(value, Real) and 0 < float(value) < 1):
                raise InputError(f"{measure} must lie between 0 and 1, as 0.95, not {value!r}.")
            return cls(measure, float(value))
        return None

    @property
    def setting(self) -> dict[str, float]:
        return {self.measure: self.value}

    @property
    def side(self) -> int:
        """The position of the class whose scores set the cut-off."""
        return MEASURES.index(self.measure)

    @property
    def fewest(self) -> int:
        """A new score exceeds the highest of n others once in n + 1 times, so n bounds the aim."""
        return max(ceil(round(1 / min(self.value, 1 - self.value) - 1, 9)), FEWEST_OTHERS)

    def shortage(self, y: Any, groups: Any, folds: int | None = None) -> str | None:
        """Why these patients are too few to set the cut-off, or to do so in each of `folds`."""
        counts = patient_counts(y, groups)
        (name, n), (other, others) = list(counts.items())[:: 1 - 2 * self.side]
        parts = min(folds, n, others) if folds else 0
        needed, left, why = self.fewest, n, ""
        if parts > 1:
            needed, left = ceil(needed * parts / (parts - 1)), n - ceil(n / parts)
            why = f" ({self.fewest} in the training part of each of {parts} folds)"
        if left < self.fewest:
            reach = f" Ask for at most {100 * left // (left + 1) / 100:g}, or for no target."
            return (
                f"The cohort is too small for {self}: that needs {needed} {name} patients{why}, "
                f"and it has {n}.{reach * (left >= FEWEST_OTHERS and self.value > 0.5)}"
            )
        if others < FEWEST_OTHERS:
            return f"The cohort is too small for {self}: that needs 3 {other} patients."
        return None

    def check(self, y: Any, groups: Any, folds: int | None = None) -> None:
        if reason := self.shortage(y, groups, folds):
            raise InputError(reason)

    def cut_off(self, scores: np.ndarray, patients: np.ndarray) -> float:
        """From one class's held-out scores. The k-th of n lies above k / (n + 1) of new ones."""
        order = np.argsort(scores, kind="stable")
        weights = 1 / np.bincount(patients)[patients][order]
        below = (np.cumsum(weights) - weights / 2 + 0.5) / (weights.sum() + 1)
        if self.side:  # a score at the cut-off is a negative call
            return float(np.interp(1 - self.value, below, scores[order])) - 1e-9
        return float(np.interp(self.value, below, scores[order])) + 1e-9

    def __str__(self) -> str:
        return f"a {self.measure} of {self.value:g}"


@dataclass(frozen=True)
class InnerFolds:
    """Lighter copies of a selector, each fitted without some of its training patients."""

    target: Target
    y: np.ndarray
    patients: np.ndarray
    splits: list[Split]
    fitted: list[Any]

    @classmethod
    def of(
        cls,
        selector: Any,
        target: Target,
        y: np.ndarray,
        groups: Any,
        fit: Callable[[Any, np.ndarray], Any],
    ) -> Self:
        """`fit` fits a copy of the selector that it is given on some rows."""
        patients, light = patient_codes(groups, len(y)), light_copy(selector)
        part = deal(y, patients, INNER_FOLDS, np.random.default_rng(0))
        numbers = np.unique(part[y == target.side])
        splits = [(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in numbers]
        return cls(target, y, patients, splits, [fit(light, train) for train, _ in splits])

    def first_markers(self, size: int, X: Any) -> tuple[Self, float]:
        """These folds with only their best `size` markers, and the cut-off that then holds."""
        table, pairs = pd.DataFrame(X), zip(self.fitted, self.splits, strict=True)
        fitted = [f.first_markers(size, table.iloc[rows], self.y[rows]) for f, (rows, _) in pairs]
        smaller = replace(self, fitted=fitted)
        return smaller, smaller.cut_off(partial(_scores, table))

    def cut_off(self, score: Scorer) -> float:
        tests = [test[self.y[test] == self.target.side] for _, test in self.splits]
        scores = np.concatenate(list(map(score, self.fitted, tests)))
        return self.target.cut_off(scores, self.patients[np.concatenate(tests)])


def aimed_at(
    selector: Any, target: Target, X: Any, y: np.ndarray, groups: Any
) -> tuple[InnerFolds, float]:
    """The inner folds and the cut-off of a selector that is being fitted on `X`."""
    labels = selector.classes_.tolist()
    need_two_classes(target.measure, "two classes" if len(labels) == 2 else "several classes")
    if labels not in ([0, 1], [-1, 1]):
        raise InputError(
            f"A {target.measure} needs to know which of {labels[0]!r} and {labels[1]!r} is "
            "positive. Give y as True for the positive class, and False for the other."
        )
    target.check(pd.Categorical.from_codes(y.astype(int), ["negative", "positive"]), groups)
    table = pd.DataFrame(X)

    def fit(light: Any, rows: np.ndarray) -> Any:
        patients = patient_codes(groups, len(y))[rows]
        return untargeted(light).fit(table.iloc[rows], y[rows], patients)

    inner = InnerFolds.of(selector, target, y, groups, fit)
    return inner, inner.cut_off(partial(_scores, table))


def _scores(table: pd.DataFrame, fitted: Any, rows: np.ndarray) -> np.ndarray:
    return fitted.decision_function(table.iloc[rows])


def untargeted(procedure: Any) -> Any:
    """An unfitted copy of `procedure` that keeps the usual cut-off."""
    from sklearn.base import clone  # slow to import, and a run's first checks need none

    names = [name for name in procedure.get_params() if name.rpartition("__")[2] in MEASURES]
    return clone(procedure).set_params(**dict.fromkeys(names))


def light_copy(selector: Any) -> Any:
    """An `untargeted` copy with few runs, whose scores spread as the whole search's do."""
    light = untargeted(selector)
    if hasattr(light, "n_runs"):
        light.set_params(n_runs=min(light.n_runs, INNER_RUNS), n_jobs=1)
    return light


def need_two_classes(parameter: str, kind: str) -> None:
    if kind != "two classes":
        raise InputError(f"{parameter} applies to two classes only, and this outcome is {kind}.")


def refuse_unmet(parameters: Parameters, cohort: Any) -> None:
    """Raise if a report on `cohort` could not honour these parameters."""
    for name in ThresholdOptions.model_fields:
        if getattr(parameters, name) is not None:
            need_two_classes(name, cohort.outcome.kind)
    if target := Target.of(parameters):
        target.check(cohort.outcome.strata, cohort.patients, parameters.folds)
