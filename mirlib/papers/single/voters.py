"""Which of a cohort's miRNAs are asked about each sample, and how each one votes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.names.matching import find_columns
from mirlib.papers.single.calls import left_out_calls, too_small
from mirlib.papers.single.choice import NONE_USABLE, asked_in_folds, top_mirnas
from mirlib.papers.single.estimators import ShareClassifier
from mirlib.papers.single.rules import RULES, apply_rule, fold_ratio
from mirlib.papers.single.summary import ClassSummary
from mirlib.papers.single.tables import pooled
from mirlib.splits import patient_codes
from mirlib.validation.nested import nested_validation

NEIGHBOURS = {f"kNN, k = {k}": ("knn", k) for k in range(1, 5)}
VOTING_METHODS = {
    "Method 1": ("method1", 1),
    "Method 2": ("method2", 1),
    "Method 3": ("method3", 1),
    "fold change": ("fold_change", 1),
    "plain direction": ("plain_direction", 1),
    "midpoint": ("midpoint", 1),
    "SVM": ("svm", 1),
    **NEIGHBOURS,
}
ALWAYS_LINEAR = ("fold_change", "plain_direction")


@dataclass(frozen=True, eq=False)
class Voters:
    """The miRNAs that are asked about each sample of a cohort. Every method gets the same ones."""

    cohort: Cohort
    asked: pd.DataFrame  # bool, samples x the miRNAs that any fold uses
    linear: bool = False  # take the levels before the logarithm

    @property
    def problem(self) -> str:
        """Why no votes can be taken, or ""."""
        y, patients = _labels(self.cohort)
        is_unheard = len(set(y[self.asked.any(axis=1)])) < 2
        return too_small(y, patients, names=self.cohort.classes.names) or NONE_USABLE * is_unheard

    def levels(self, name: str) -> pd.DataFrame:
        """The values that one of `VOTING_METHODS` sees, samples x miRNAs."""
        linear = self.linear or VOTING_METHODS[name][0] in ALWAYS_LINEAR
        return _levels(self.cohort, linear)[self.asked.columns]

    def votes(self, name: str) -> pd.DataFrame:
        """Samples x miRNAs under one of `VOTING_METHODS`: 1 is positive; NaN was not asked."""
        (method, k), levels = VOTING_METHODS[name], self.levels(name)
        y, patients = _labels(self.cohort)
        calls = left_out_calls(levels.to_numpy(dtype=float), y, method, patients, k)
        return pd.DataFrame(np.where(self.asked, calls, np.nan), levels.index, levels.columns)

    def scores(self, *names: str) -> pd.DataFrame:
        """The paper's measures, one row a method."""
        return pooled({name: self.votes(name) for name in names}, self.cohort)

    def regions(self, mirna: str, *names: str) -> tuple[pd.Series, pd.DataFrame]:
        """One miRNA's values, and what rules learned from all of them say across its range."""
        values, y = self.levels(names[0])[mirna], _labels(self.cohort)[0]
        margin = 0.2 * (values.max() - values.min()) or 1.0
        low = values.min() - margin
        grid = np.linspace(low if values.min() < 0 else max(low, 0), values.max() + margin, 600)
        normal, cancer = (ClassSummary(values.to_numpy(float)[None], part) for part in (~y, y))
        calls = {n: apply_rule(RULES[VOTING_METHODS[n][0]], grid, normal, cancer)[0] for n in names}
        return values, pd.DataFrame(calls, grid)

    def directions(self) -> pd.DataFrame:
        """Each miRNA's F on all samples, beside the plain ratio of its class means."""
        XT = self.levels("fold change").to_numpy(dtype=float).T
        y, _ = _labels(self.cohort)
        normal, cancer = ClassSummary(XT, ~y), ClassSummary(XT, y)
        columns = {"mean_normal": normal.mean, "mean_cancer": cancer.mean}
        columns["F"] = fold_ratio(normal, cancer)
        table = pd.DataFrame({n: c[:, 0] for n, c in columns.items()}, self.asked.columns)
        table["ratio_of_means"] = table["mean_cancer"] / table["mean_normal"]
        table["wrong_way"] = (table["F"] - 1) * (table["mean_cancer"] - table["mean_normal"]) < 0
        return table.rename_axis("mirna")


def choose_voters(
    cohort: Cohort, n_mirnas: int = 50, mirnas: Sequence[str] | None = None, linear: bool = False
) -> Voters:
    """For each sample, the t-test's `n_mirnas` best without its patient, or the fixed `mirnas`."""
    levels = _levels(cohort, linear)
    fixed = find_columns(levels.columns, mirnas, "mirnas")
    columns, asked = asked_in_folds(levels.to_numpy(dtype=float), *_labels(cohort), n_mirnas, fixed)
    return Voters(cohort, pd.DataFrame(asked, levels.index, levels.columns[columns]), linear)


def voters_from_all_samples(cohort: Cohort, n_mirnas: int = 50, linear: bool = False) -> Voters:
    """The paper's order of steps, which leaks: one list, chosen on all samples."""
    levels = _levels(cohort, linear)
    best = top_mirnas(levels.to_numpy(dtype=float), _labels(cohort)[0], n_mirnas)
    return choose_voters(cohort, n_mirnas, list(levels.columns[best]), linear)


def on_unseen_patients(
    classifier: ShareClassifier, cohort: Cohort, linear: bool = False, seed: int = 0
) -> pd.DataFrame:
    """Five-fold estimates with intervals; the miRNAs and the threshold are learned in each fold."""
    seen = replace(cohort, expression=_levels(cohort, linear))
    return nested_validation(classifier, seen, repeats=1, seed=seed).estimate


def _levels(cohort: Cohort, linear: bool) -> pd.DataFrame:
    if linear and cohort.standardised:
        raise InputError(f"{cohort.name} holds z-scores, which have no linear levels.")
    return cohort.linear if linear else cohort.expression


def _labels(cohort: Cohort) -> tuple[np.ndarray, np.ndarray]:
    return cohort.outcome.y, patient_codes(cohort.patients, len(cohort))
