"""Fit any scikit-learn estimator or `Pipeline` on a cohort, and score other samples with it."""

import inspect
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from mirlib.cohort import Cohort
from mirlib.features.adjustment import BatchOffsets, mixes_classes, unexplained
from mirlib.selection.target import InnerFolds, Target, need_two_classes, untargeted
from mirlib.splits import patient_codes


def fit_cohort(procedure: Any, cohort: Cohort, rows: Any = slice(None)) -> Any:
    """A copy of `procedure`, fitted on these `rows` of `cohort`.

    Each step gets the patients if its `fit` takes `groups`. A procedure that cannot take gaps gets
    them filled with its training medians. Batches are adjusted for first, by `batch_offsets_`.
    A panel's markers are chosen for what they say beyond the covariates.
    """
    if hasattr(procedure, "inner_") and (target := Target.of(procedure)):
        return _fit_to_target(procedure, target, cohort, np.arange(len(cohort))[rows])
    fitted, outcome = clone(procedure), cohort.outcome.take(rows)
    if not _takes_gaps(fitted) and np.isnan(cohort.expression.to_numpy()).any():
        filler = SimpleImputer(strategy="median", keep_empty_features=True)
        fitted = Pipeline([("fill", filler.set_output(transform="pandas")), ("procedure", fitted)])
    X, strata, offsets = cohort.expression.iloc[rows], outcome.strata.codes, None
    if cohort.batch is not None and mixes_classes(strata, batch := cohort.batch.iloc[rows]):
        offsets = BatchOffsets.learn(X, strata, batch)
        X = offsets.removed(X, batch)
    groups = _groups_for(fitted, cohort.patients.to_numpy()[rows])
    if cohort.covariates is not None and hasattr(fitted, "first_markers"):
        fitted.fit(unexplained(X, strata, cohort.covariates.iloc[rows]), outcome.y, **groups)
        fitted = fitted.first_markers(len(fitted.markers_), X, outcome.y)  # to stand alone
    else:
        fitted.fit(X, outcome.y, **groups)
    if offsets is not None:
        fitted.batch_offsets_ = offsets
    return fitted


def _fit_to_target(selector: Any, target: Target, cohort: Cohort, rows: np.ndarray) -> Any:
    """The inner folds learn their own batch offsets and covariates, as the final fit does."""
    outcome, patients = cohort.outcome.take(rows), cohort.patients.to_numpy()[rows]
    need_two_classes(target.measure, outcome.kind)
    target.check(outcome.strata, patients)
    fitted = fit_cohort(untargeted(selector), cohort, rows).set_params(**target.setting)
    fitted.inner_ = InnerFolds.of(
        selector,
        target,
        outcome.y,
        patients,
        lambda light, own: fit_cohort(light, cohort, rows[own]),
    )
    fitted.cut_off_ = fitted.inner_.cut_off(
        lambda inner, own: inner.decision_function(levels_for(inner, cohort, rows[own]))
    )
    return fitted


def levels_for(fitted: Any, cohort: Cohort, rows: Any = slice(None)) -> pd.DataFrame:
    """The levels of these `rows`, less the offsets that `fitted` learned for their batches."""
    X, offsets = cohort.expression.iloc[rows], getattr(fitted, "batch_offsets_", None)
    return (
        X
        if offsets is None or cohort.batch is None
        else offsets.removed(X, cohort.batch.iloc[rows])
    )


def scored(fitted: Any, cohort: Cohort, rows: Any = slice(None)) -> pd.DataFrame:
    """`fitted`'s scores of these `rows`, in the form that the outcome's measures take."""
    X, patients = levels_for(fitted, cohort, rows), patient_codes(cohort.patients, len(cohort))
    columns = cohort.outcome.take(rows).scored(fitted, X)
    return pd.DataFrame({"repeat": 0, "fold": 0, "patient": patients[rows], **columns}, X.index)


def markers_of(fitted: Any, mirnas: pd.Index) -> list[str]:
    """The miRNAs that `fitted` uses, as far as its steps say; best first where they rank them."""
    names = np.asarray(mirnas, dtype=object)
    for step in _steps(fitted):
        if hasattr(step, "markers_"):
            return names[step.panel_].tolist()
        if hasattr(step, "get_support"):
            names = names[step.get_support()]
        elif not _keeps_columns(step):
            break
    return names.tolist()


def _steps(procedure: Any) -> list[Any]:
    procedure = getattr(procedure, "best_estimator_", procedure)
    if not isinstance(procedure, Pipeline):
        return [procedure] if hasattr(procedure, "fit") else []
    return [inner for _, step in procedure.steps for inner in _steps(step)]


def _keeps_columns(step: Any) -> bool:
    if not hasattr(step, "get_feature_names_out"):
        return False
    given = getattr(step, "feature_names_in_", [f"x{i}" for i in range(step.n_features_in_)])
    return list(step.get_feature_names_out()) == list(given)


def _takes_gaps(procedure: Any) -> bool:
    steps = _steps(procedure)
    imputes = any(hasattr(step, "missing_values") for step in steps)
    return imputes or all(get_tags(step).input_tags.allow_nan for step in steps)


def _groups_for(procedure: Any, groups: np.ndarray, prefix: str = "") -> dict[str, np.ndarray]:
    """The keywords of `fit` that hand the patients to every step that takes them."""
    if isinstance(procedure, Pipeline):
        steps = [(name, step) for name, step in procedure.steps if hasattr(step, "fit")]
        found = (_groups_for(step, groups, f"{prefix}{name}__") for name, step in steps)
        return {keyword: groups for keywords in found for keyword in keywords}
    routing = getattr(getattr(procedure, "cv", None), "get_metadata_routing", None)
    splits_by_group = routing and routing().consumes("split", ["groups"])  # as a grid search may
    takes = splits_by_group or "groups" in inspect.signature(procedure.fit).parameters
    return {f"{prefix}groups": groups} if takes else {}
