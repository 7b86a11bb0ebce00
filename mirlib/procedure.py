"""Fit any scikit-learn estimator or `Pipeline` on a cohort, and score other samples with it."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from mirlib.cohort import Cohort
from mirlib.splits import patient_codes


def fit_cohort(procedure: Any, cohort: Cohort, rows: Any = slice(None)) -> Any:
    """A copy of `procedure`, fitted on these `rows` of `cohort`.

    Each step gets the patients (`groups`), `batch` and `covariates` if its `fit` names them. A
    procedure that cannot take gaps gets them filled with its training medians.
    """
    fitted = clone(procedure)
    if not _takes_gaps(fitted) and np.isnan(cohort.expression.to_numpy()).any():
        filler = SimpleImputer(strategy="median", keep_empty_features=True)
        fitted = Pipeline([("fill", filler.set_output(transform="pandas")), ("procedure", fitted)])
    known = {"groups": cohort.patients.to_numpy()[rows], **_known(cohort, rows)}
    X, y = cohort.expression.iloc[rows], cohort.outcome.take(rows).y
    return fitted.fit(X, y, **_routed(fitted, known))


def scored(fitted: Any, cohort: Cohort, rows: Any = slice(None)) -> pd.DataFrame:
    """`fitted`'s scores of these `rows`, in the form that the outcome's measures take."""
    X, patients = cohort.expression.iloc[rows], patient_codes(cohort.patients, len(cohort))
    known = _named_by(getattr(fitted, "predict", dict), _known(cohort, rows))
    columns = cohort.outcome.take(rows).scored(fitted, X, **known)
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


def _known(cohort: Cohort, rows: Any) -> dict[str, Any]:
    parts = {"batch": cohort.batch, "covariates": cohort.covariates}
    return {name: part.iloc[rows] for name, part in parts.items() if part is not None}


def _routed(procedure: Any, known: dict[str, Any]) -> dict[str, Any]:
    if isinstance(procedure, Pipeline):
        steps = [(name, step) for name, step in procedure.steps if hasattr(step, "fit")]
        return {f"{n}__{key}": v for n, step in steps for key, v in _routed(step, known).items()}
    splitter = getattr(getattr(procedure, "cv", None), "get_metadata_routing", None)
    if splitter and splitter().consumes("split", ["groups"]):  # a grid search over group folds
        return {"groups": known["groups"]}
    return _named_by(procedure.fit, known)


def _named_by(method: Callable[..., Any], known: dict[str, Any]) -> dict[str, Any]:
    return {name: v for name, v in known.items() if name in inspect.signature(method).parameters}
