"""The randomisation test's 10,000 SVMs, against a scikit-learn loop over the same panels."""

import numpy as np
from sklearn.base import clone

from benchmarks.timing import comparison, timed
from mirlib import load_cohort
from mirlib.features.ranking import spread
from mirlib.procedure import fit_cohort
from mirlib.selection.rivals import SNRSelector
from mirlib.splits import half_split
from mirlib.validation.randomisation import random_subsets, subset_accuracies

SUBSETS, PEER_SUBSETS, SIZE = 10_000, 2_000, 5


def scikit_learn_loop(X, y, X_test, y_test, subsets, svm):
    """As fast as plain scikit-learn goes: standardised once, one estimator, no pipeline."""
    Z, Z_test = ((part - X.mean(axis=0)) / spread(X) for part in (X, X_test))
    svm = clone(svm)
    return np.array([np.mean(svm.fit(Z[:, s], y).predict(Z_test[:, s]) == y_test) for s in subsets])


def measure():
    cohort = load_cohort("lung")
    train, test = (cohort.take(rows) for rows in half_split(cohort.is_cancer, cohort.patients))
    fitted = fit_cohort(SNRSelector(SIZE), train)
    data = []
    for part in (train, test):
        data += [part.expression.to_numpy()[:, fitted.candidates_], part.is_cancer.to_numpy(bool)]
    subsets = random_subsets(len(fitted.candidates_), SIZE, SUBSETS, np.random.default_rng(0))
    subset_accuracies(*data, subsets[:2], fitted.classifier_)  # compile
    ours, seconds = timed(subset_accuracies, *data, subsets, fitted.classifier_)
    theirs, peer = timed(scikit_learn_loop, *data, subsets[:PEER_SUBSETS], fitted.classifier_)
    same = np.mean(ours[:PEER_SUBSETS] == theirs)
    assert same > 0.99, same  # both solvers stop within 0.001, which can move a borderline sample
    yield [
        comparison(
            f"randomisation test, {SUBSETS:,} panels of {SIZE}, lung",
            "scikit-learn loop",
            peer * SUBSETS / PEER_SUBSETS,
            seconds,
            f"peer timed on {PEER_SUBSETS:,} panels; same accuracy on {same:.1%}",
        )
    ]
