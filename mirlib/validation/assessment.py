"""A panel, and all the evidence that the report gives for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from mirlib.artefacts.checks import Artefacts, check_artefacts
from mirlib.artefacts.replicates import with_replicates_joined
from mirlib.cache import cached
from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.procedure import fit_cohort
from mirlib.selection.markers import marker_table
from mirlib.selection.methods import DEFAULT, RATIO, ratio_selector
from mirlib.splits import too_few_for_folds
from mirlib.validation.assay import RatioPanel, ratio_panel
from mirlib.validation.batches import by_batch
from mirlib.validation.clinical import AddedValue, added_value
from mirlib.validation.comparison import league_table
from mirlib.validation.nested import Nested, nested_validation
from mirlib.validation.permutation import PermutationTest, permutation_test
from mirlib.validation.stability import nogueira_index, selection_frequency
from mirlib.validation.verdict import chance_verdict, passed


@dataclass(frozen=True)
class Evidence:
    nested: Nested
    permutation: PermutationTest
    league: pd.DataFrame  # a `league_table` of the run's method and its rivals
    artefacts: Artefacts
    added: AddedValue | None = None  # with covariates
    batches: pd.DataFrame | None = None  # with a batch: each one left out in turn
    covariates: pd.DataFrame | None = None

    @property
    def stability(self) -> float:
        return nogueira_index(self.nested.panels, len(self.nested.mirnas))

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that only some studies have, by name."""
        added = self.added and self.added.models
        tables = self.nested.outcome.tables(self.nested.scores, self.covariates)
        tables |= {"added_value": added, "batches": self.batches}
        return {name: table for name, table in tables.items() if table is not None}


@dataclass(frozen=True)
class Assessment:
    cohort: Cohort
    method: str  # the name of the way in which the panel was chosen
    seed: int
    fitted: Any  # the selector, fitted on the whole cohort; None if a class has a single sample
    evidence: Evidence | None
    reason: str | None  # why there is no evidence
    assay: RatioPanel | None = None  # for two classes
    prevalence: float | None = None  # of the positive class, where the test would be used

    @property
    def found(self) -> bool:
        """Whether the panel beats chance, and no technical signal accounts for that."""
        evidence = self.evidence
        beats_chance = evidence is not None and all(passed(evidence.nested, evidence.permutation))
        return beats_chance and not self.explained_by

    @property
    def explained_by(self) -> list[str]:
        return self.evidence.artefacts.explained_by if self.evidence else []

    @property
    def verdict(self) -> str:
        if self.evidence is None:
            return f"The cohort is too small to test a panel. {self.reason}"
        evidence = self.evidence
        return chance_verdict(evidence.nested, evidence.permutation, evidence.artefacts.objection)

    @cached_property
    def markers(self) -> pd.DataFrame:
        """`marker_table`, with the share of the outer folds that also chose each marker."""
        if self.fitted is None:
            return pd.DataFrame(columns=["direction", "frequency", "log2_fold_change"])
        table = marker_table(self.fitted, self.cohort)
        if self.evidence is not None:
            frequency = selection_frequency(self.evidence.nested.panels)
            table["share_of_folds"] = frequency.reindex(table.index, fill_value=0.0)
        return table


def assess(
    methods: dict[str, Any],
    cohort: Cohort,
    folds: int = 5,
    repeats: int = 2,
    permutations: int = 99,
    seed: int = 0,
    prevalence: float | None = None,
) -> Assessment:
    """Fit the first of `methods` on `cohort`, and test it against chance, artefacts and the others.

    Every slow step is `cached`, so whatever another notebook has done is not done again.
    """
    cohort = with_replicates_joined(cohort)
    strata, (method, selector) = cohort.outcome.strata, next(iter(methods.items()))
    assay = None
    if cohort.outcome.kind == "two classes" and DEFAULT in methods:
        assay = ratio_panel(ratio_selector(methods), cohort, folds, repeats, seed)
        if method == RATIO and assay.fitted is None:
            raise InputError(f"The method cannot be a ratio panel. {assay.reason}")
    fitted = cached(fit_cohort, selector, cohort) if strata.value_counts().min() >= 2 else None
    if reason := too_few_for_folds(strata, cohort.patients):
        return Assessment(cohort, method, seed, fitted, None, reason, assay, prevalence)
    runs = {
        name: cached(nested_validation, contender, cohort, folds, repeats, seed)
        for name, contender in methods.items()
    }
    if assay and assay.nested:
        runs[RATIO] = assay.nested
    test = cached(permutation_test, selector, cohort, permutations, seed)
    artefacts = check_artefacts(selector, cohort, runs[method], test, seed)
    added = batches = None
    if cohort.covariates is not None:
        added = cached(added_value, selector, cohort, folds, repeats, seed)
    if cohort.batch is not None:
        batches = cached(by_batch, selector, cohort)
    evidence = Evidence(
        runs[method], test, league_table(runs), artefacts, added, batches, cohort.covariates
    )
    return Assessment(cohort, method, seed, fitted, evidence, None, assay, prevalence)
