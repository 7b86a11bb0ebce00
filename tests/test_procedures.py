"""Any estimator, a user's own folds, named classes, and adopted rivals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    LeaveOneGroupOut,
    StratifiedGroupKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mirlib import InputError, MOGASelector, workers
from mirlib.outcomes.classes import Classes
from mirlib.panel.model import Panel
from mirlib.panel.predict import predict
from mirlib.procedure import fit_cohort
from mirlib.reading.simulated import planted_markers, simulate
from mirlib.selection.methods import methods, rivals_for_two
from mirlib.selection.rivals import SNRSelector
from mirlib.splits import outer_folds
from mirlib.validation.nested import nested_validation
from mirlib.validation.permutation import permutation_test
from mirlib.validation.sizes import error_by_size

LOGISTIC = make_pipeline(StandardScaler(), SelectKBest(k=3), LogisticRegression())
QUICK = {"n_runs": 1, "population": 6, "generations": 1, "random_state": 0}


@pytest.fixture(autouse=True)
def one_core():
    with workers(1):
        yield


@pytest.fixture(scope="module")
def cohort():
    return simulate(15, 20, 20, 3, effect=1.5, n_pairs=8)


@pytest.mark.parametrize(
    "estimator",
    [
        LOGISTIC,
        CalibratedClassifierCV(SVC(), cv=2),
        GaussianNB(),
        make_pipeline(SNRSelector(3), SVC()),
    ],
)
@pytest.mark.parametrize("missing", [0, 0.03])
def test_any_estimator_gets_scikit_learns_own_auc(estimator, missing):
    cohort = simulate(15, 20, 20, 3, effect=1, n_pairs=8, missing=missing)
    X, y = cohort.expression, cohort.is_cancer
    [splits] = outer_folds(y, cohort.patients, 3, 1)
    filled = make_pipeline(SimpleImputer(strategy="median"), estimator)
    theirs = cross_val_score(filled, X, y, cv=splits, scoring="roc_auc").mean()
    ours = nested_validation(estimator, cohort, 3, 1).estimate
    assert ours.at["auc", "estimate"] == pytest.approx(theirs)


def test_a_pipeline_names_its_markers_and_can_be_permuted():
    cohort = simulate(12, 12, 20, 3, effect=3)
    assert sorted(nested_validation(LOGISTIC, cohort, 3, 1).panels[0]) == planted_markers(cohort)
    assert permutation_test(LOGISTIC, cohort, 19, folds=StratifiedGroupKFold(2)).significant


def test_a_grid_search_over_group_folds_gets_the_patients(cohort):
    search = GridSearchCV(SVC(), {"C": [1, 2]}, cv=GroupKFold(2))
    assert nested_validation(search, cohort, 2, 1).estimate.at["auc", "estimate"] > 0.7


def test_own_folds_may_hold_one_class_or_leave_samples_untested(cohort):
    X, y, groups = cohort.expression, cohort.is_cancer, cohort.patients
    folds = LeaveOneGroupOut()
    theirs = cross_val_predict(SVC(), X, y, groups=groups, cv=folds, method="decision_function")
    ours = nested_validation(SVC(), cohort, folds).estimate
    assert ours.at["auc", "estimate"] == pytest.approx(roc_auc_score(y, theirs))
    some = nested_validation(SVC(), cohort, GroupShuffleSplit(3, test_size=0.4, random_state=0))
    assert some.repeats == 3 and some.estimate.notna().all(axis=None)


def test_own_folds_that_split_a_patient_are_refused(cohort):
    with pytest.raises(InputError, match="patient P.* on both sides"):
        nested_validation(SVC(), cohort, KFold(3))


@pytest.mark.parametrize(
    "labels", [("normal", "cancer"), ("healthy", "tumour"), ("z", "a"), (1, 0)]
)
def test_a_panel_calls_rightly_whatever_labels_it_was_fitted_on(cohort, labels):
    fitted = SNRSelector(3).fit(cohort.expression, np.array(labels)[cohort.outcome.y.astype(int)])
    expected = fit_cohort(SNRSelector(3), cohort).decision_function(cohort.expression)
    scores = predict(Panel.from_fit(fitted, cohort), cohort).calls["score"]
    np.testing.assert_allclose(scores, expected, atol=5e-3)  # libsvm's tolerance


def test_a_panel_speaks_of_its_own_classes(cohort):
    named = replace(cohort, outcome=Classes.of(cohort.is_cancer, ["Negative", "Positive"]))
    prediction = predict(Panel.from_fit(fit_cohort(SNRSelector(3), named), named), named)
    assert (prediction.calls["call"] == named.outcome.values).mean() > 0.8
    assert "15 Negative and 20 Positive samples" in repr(named)


@pytest.mark.parametrize("name", rivals_for_two(3))
def test_any_rival_can_be_adopted_and_saved(cohort, name, tmp_path):
    first, selector = next(iter(methods({"method": name.upper().replace(" ", "_")}).items()))
    fitted = fit_cohort(selector, cohort)
    Panel.from_fit(fitted, cohort).save(tmp_path / "panel.json")
    scores = predict(Panel.load(tmp_path), cohort).calls["score"]
    assert first == name
    np.testing.assert_allclose(scores, fitted.decision_function(cohort.expression), atol=1e-10)


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="no method 'magic'.*lasso path"):
        methods({"method": "magic"})


def test_error_by_size_ends_at_the_procedures_own_error(cohort):
    nested = nested_validation(MOGASelector(classifier=GaussianNB(), **QUICK), cohort, 2, 1)
    last = error_by_size(nested, cohort)["balanced_error"].iloc[-1]
    assert last == pytest.approx(1 - nested.estimate.at["balanced_accuracy", "estimate"])


def test_a_cohorts_parts_must_line_up(cohort):
    with pytest.raises(InputError, match="patients must hold its samples"):
        replace(cohort, patients=cohort.patients[::-1])
    for mask in (cohort.is_cancer, cohort.is_cancer[::-1], list(cohort.is_cancer)):
        pd.testing.assert_frame_equal(cohort.take(mask).expression, cohort.expression[15:])
