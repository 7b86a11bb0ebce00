"""The ratio panel that a two-class report offers to a laboratory, and the evidence for it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mirlib.cache import cached
from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.features.loading import NO_RATIO_OF_Z, unloaded
from mirlib.procedure import fit_cohort, levels_for
from mirlib.splits import patient_codes, too_few_for_folds
from mirlib.validation.nested import Nested, nested_validation

DRAWS = 1000


@dataclass(frozen=True)
class RatioPanel:
    fitted: Any = None  # the selector, fitted on the whole cohort
    nested: Nested | None = None
    reason: str | None = None  # why either is missing

    @property
    def beats_guessing(self) -> bool:
        nested = self.nested and self.nested.balanced
        return nested is not None and bool(
            nested.estimate.at["balanced_accuracy", "low"] > nested.outcome.chance
        )


def untested_ratio_panel(selector: Any, cohort: Cohort) -> RatioPanel:
    """A ratio `selector` fitted on `cohort`, or the reason why that cannot be done."""
    if cohort.standardised:
        return RatioPanel(reason=NO_RATIO_OF_Z)
    if selector.max_markers == 1:
        return RatioPanel(reason="A ratio needs two assays, and max_markers is 1.")
    try:
        return RatioPanel(cached(fit_cohort, selector, cohort))
    except InputError as error:
        return RatioPanel(reason=str(error))


def ratio_panel(
    selector: Any, cohort: Cohort, folds: int = 5, repeats: int = 2, seed: int = 0
) -> RatioPanel:
    """Fit a ratio `selector` on `cohort`, and validate it in the folds that all methods meet."""
    untested = untested_ratio_panel(selector, cohort)
    if (fitted := untested.fitted) is None:
        return untested
    if reason := too_few_for_folds(cohort.outcome.strata, cohort.patients):
        return RatioPanel(fitted, reason=reason)
    try:
        return RatioPanel(fitted, cached(nested_validation, selector, cohort, folds, repeats, seed))
    except InputError as error:
        return RatioPanel(fitted, reason=f"In one of the folds: {error}")


def weight_table(fitted: Any, cohort: Cohort, seed: int = 0) -> pd.DataFrame:
    """Each assay's weight, and the odds ratio for one SD more of it, with 95% intervals.

    The intervals come from a Bayesian bootstrap over patients, with the assays held fixed.
    """
    levels = levels_for(fitted, cohort)[fitted.markers_].to_numpy()
    levels, y = unloaded(levels, fitted.detection_.medians[fitted.panel_]), cohort.outcome.y
    patients = patient_codes(cohort.patients, len(cohort))
    shares = np.random.default_rng(seed).exponential(size=(DRAWS, patients.max() + 1))
    draws = [fitted.classifier_.level_weights(levels, y, share[patients]) for share in shares]
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    weights = pd.DataFrame({"weight": fitted.weights_, "weight_low": low, "weight_high": high})
    odds = np.exp(weights.mul(fitted.scale_, axis=0))
    odds.columns = ["odds_ratio_per_sd", "odds_ratio_low", "odds_ratio_high"]
    return weights.join(odds).assign(sd=fitted.scale_).rename_axis("assay")
