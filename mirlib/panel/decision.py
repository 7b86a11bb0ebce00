"""What a two-class panel's score means: what its cut-off was set for, and its probability."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import Field, NonNegativeFloat

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.outcomes import calibration
from mirlib.panel.parts import Part

Share = Annotated[float, Field(gt=0, lt=1)]


class Threshold(Part):
    measure: Literal["specificity", "sensitivity"]
    target: Share
    shift: float  # already taken off the model's intercept
    patients: int  # whose held-out scores set it

    @classmethod
    def of(cls, selector: Any, is_reversed: bool) -> Self | None:
        if (inner := selector.inner_) is None:
            return None
        target = inner.target
        if is_reversed:
            raise InputError(
                f"The selector was fitted with the classes the other way round, so {target} is "
                "that of the wrong class. Fit it on this cohort's own outcome."
            )
        patients = len(set(inner.patients[inner.y == target.side]))
        return cls(
            measure=target.measure, target=target.value, shift=selector.cut_off_, patients=patients
        )

    def description(self, classes: list[str]) -> str:
        return (
            f"Its cut-off was set for a {self.measure} of {self.target:g}, on the held-out scores "
            f"of {self.patients} {classes[self.measure == 'sensitivity']} patients."
        )


class Calibration(Part):
    """log odds = logit(prevalence) + intercept + slope x score"""

    slope: NonNegativeFloat
    intercept: float
    prevalence: Share
    training_share: Share  # of positive patients; the prevalence unless one was given

    @classmethod
    def of(cls, selector: Any, cohort: Cohort, nested: Any = None) -> Self | None:
        """From `nested`'s scores, or else from folds of its own. None if there can be no folds."""
        if (nested := nested or _light_folds(selector, cohort)) is None:
            return None
        scores = nested.balanced.scores
        slope, intercept = calibration.log_likelihood_ratio(scores)
        share = calibration.positive_share(scores)
        intercept += slope * selector.cut_off_
        return cls(slope=slope, intercept=intercept, prevalence=share, training_share=share)

    def at(self, prevalence: float) -> Self:
        if not 0 < prevalence < 1:
            raise InputError(f"prevalence must lie between 0 and 1, as 0.01, not {prevalence!r}.")
        return self.model_copy(update={"prevalence": float(prevalence)})

    def probability(self, score: pd.Series) -> pd.Series:
        values = score.to_numpy(dtype=float)
        found = calibration.probability(values, self.slope, self.intercept, self.prevalence)
        return pd.Series(found, score.index)

    def description(self, classes: list[str]) -> str:
        own = ", the share in training; give your own as prevalence"
        return (
            f"Its probability is that of {classes[1]}, and assumes a prevalence of "
            f"{100 * self.prevalence:.3g}%{own * (self.prevalence == self.training_share)}."
        )


def lost_by_a_bridge(threshold: Threshold | None, curve: Calibration | None) -> list[str]:
    """A few samples can place neither a tail of the scores nor a curve through them."""
    notes = ["It gives no probability on this platform."] if curve else []
    if threshold:
        notes.append(
            f"Its cut-off now lies between the bridge's classes, and no longer aims for a "
            f"{threshold.measure} of {threshold.target:g}."
        )
    return notes


def _light_folds(selector: Any, cohort: Cohort) -> Any:
    from mirlib.selection.target import light_copy
    from mirlib.validation.nested import nested_validation

    seen = cohort.expression[selector.feature_names_in_]
    batch = cohort.batch if hasattr(selector, "batch_offsets_") else None
    cohort = replace(cohort, expression=seen, linear=cohort.linear[seen.columns], batch=batch)
    try:
        return nested_validation(light_copy(selector), cohort, repeats=1)
    except InputError:
        return None
