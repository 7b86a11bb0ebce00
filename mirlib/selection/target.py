"""A cut-off for a wanted specificity or sensitivity, from scores held out inside training.

docs/methods/thresholds.md gives the formula and its reasons.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from mirlib.errors import InputError
from mirlib.parameters import BOTH_TARGETS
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
        patients, light = patient_codes(groups, len(y)), untargeted(selector)
        if hasattr(light, "n_runs"):
            light.set_params(n_runs=min(light.n_runs, INNER_RUNS), n_jobs=1)
        part = deal(y, patients, INNER_FOLDS, np.random.default_rng(0))
        numbers = np.unique(part[y == target.side])
        splits = [(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in numbers]
        return cls(target, y, patients, splits, [fit(light, train) for train, _ in splits])

    def first_markers(self, size: int, X: Any) -> Self:
        pairs = zip(self.fitted, self.splits, strict=True)
        fitted = [f.first_markers(size, X.iloc[train], self.y[train]) for f, (train, _) in pairs]
        return replace(self, fitted=fitted)

    def cut_off(self, score: Scorer) -> float:
        tests = [test[self.y[test] == self.target.side] for _, test in self.splits]
        scores = np.concatenate(list(map(score, self.fitted, tests)))
        return self.target.cut_off(scores, self.patients[np.concatenate(tests)])


def untargeted(procedure: Any) -> Any:
    """An unfitted copy of `procedure` that keeps the usual cut-off."""
    names = [name for name in procedure.get_params() if name.rpartition("__")[2] in MEASURES]
    return clone(procedure).set_params(**dict.fromkeys(names))


def refuse_unfit(target: Target, strata: Any, groups: Any, folds: int | None = None) -> None:
    """Raise unless `target` can be set on these samples. `strata` is a mask or named classes."""
    if len(getattr(strata, "categories", np.unique(strata))) != 2:
        raise InputError(f"A {target.measure} can be asked for only with two classes.")
    if reason := target.shortage(strata, groups, folds):
        raise InputError(reason)
