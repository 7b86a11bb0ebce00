"""The headline, a nested estimate and a permutation test, beside scikit-learn's way to it.

Processor time on one core. Both get the same outer folds and the same number of shuffles.
"""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import cross_validate, permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import comparison, timed
from mirlib import MOGASelector, load_cohort, workers
from mirlib.splits import outer_folds
from mirlib.validation.nested import nested_validation
from mirlib.validation.permutation import permutation_test

FOLDS, REPEATS, SHUFFLES = 5, 2, 99
L1 = {"penalty": "l1", "solver": "liblinear", "class_weight": "balanced", "random_state": 0}
PEERS = {
    "L1 logistic regression, C tuned in 5 inner folds": LogisticRegressionCV(
        scoring="roc_auc", **L1
    ),
    "the same with C fixed at 1, so not nested": LogisticRegression(**L1),
}


def measure():
    cohort = load_cohort("lung")
    with workers(1), warnings.catch_warnings(action="ignore"):  # `penalty` is on its way out
        MOGASelector(n_runs=1).fit(cohort.expression, cohort.outcome.y)  # loads the compiled code
        ours, seconds = timed(with_mirlib, cohort)
        rows = []
        for name, model in PEERS.items():
            theirs, peer_seconds = timed(with_scikit_learn, model, cohort)
            note = "AUC {:.3f}, p = {:.2f}; mirlib {:.3f}, p = {:.2f}".format(*theirs, *ours)
            rows.append(comparison("`lung`", name, peer_seconds, seconds, note))
    yield rows


def with_mirlib(cohort):
    selector = MOGASelector(random_state=0)
    estimate = nested_validation(selector, cohort, FOLDS, REPEATS).estimate
    return estimate.at["auc", "estimate"], permutation_test(selector, cohort, SHUFFLES).p_value


def with_scikit_learn(model, cohort):
    X, y = cohort.expression.to_numpy(), cohort.outcome.y
    rounds = outer_folds(cohort.outcome.strata, cohort.patients, FOLDS, REPEATS, 0)
    procedure = make_pipeline(StandardScaler(), model)
    scoring = ["roc_auc", "balanced_accuracy"]
    scores = cross_validate(procedure, X, y, cv=sum(rounds, []), scoring=scoring)
    # `groups` shuffles within each patient, as mirlib does for pairs.
    options = {"groups": cohort.patients, "cv": rounds[0], "n_permutations": SHUFFLES}
    _, _, p_value = permutation_test_score(procedure, X, y, scoring="roc_auc", **options)
    return np.mean(scores["test_roc_auc"]), p_value
