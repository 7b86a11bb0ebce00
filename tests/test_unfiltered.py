"""The rivals that start from all detected miRNAs, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from mirlib.features.ranking import standardised
from mirlib.reading.simulated import simulate
from mirlib.selection.unfiltered import BestSingle, logistic_path
from mirlib.validation.verdict import size_verdict


@pytest.fixture(scope="module")
def data():
    cohort = simulate(20, 35, 30, effect=1)
    return standardised(cohort.expression.to_numpy()), cohort.outcome.y


@pytest.mark.filterwarnings("ignore:.*(penalty|l1_ratio)")
def test_the_elastic_net_agrees_with_scikit_learn(data):
    Z, y = data
    [ours] = logistic_path(Z, y, np.array([0.05]), steps=20)
    settings = {"solver": "saga", "l1_ratio": 0.5, "class_weight": "balanced", "max_iter": 9999}
    if LogisticRegression().get_params().get("penalty") == "l2":  # before scikit-learn 1.8
        settings["penalty"] = "elasticnet"
    theirs = LogisticRegression(C=1 / 0.05 / len(y), tol=1e-8, **settings).fit(Z, y)
    np.testing.assert_allclose(ours.weights, theirs.coef_[0], atol=0.01)
    assert ours.bias == pytest.approx(theirs.intercept_[0], abs=0.01)


def test_the_best_single_mirna_has_the_best_auc(data):
    Z, y = data
    aucs = [abs(roc_auc_score(y, column) - 0.5) for column in Z.T]
    assert BestSingle().fit(Z + 9, y).panel_.tolist() == [np.argmax(aucs)]


@pytest.mark.parametrize(
    ("size", "low", "words"), [(800, 0.01, "clearly better"), (800, -0.01, "may do"), (5, 0.01, "")]
)
def test_a_larger_panel_that_does_better_is_named(size, low, words):
    columns = ["markers", "auc", "advantage_low", "auc_advantage", "auc_advantage_low"]
    rows = [[5, 0.87, None, None, None], [size, 0.91, -0.1, 0.04, low]]
    verdict = size_verdict(pd.DataFrame(rows, ["search", "forest"], columns))
    assert words in verdict and ("forest" in verdict and "0.91" in verdict) == bool(words)
