import numpy as np
import pytest
from scipy import stats
from scipy.optimize import linprog
from sklearn.base import clone
from sklearn.linear_model import Lasso
from sklearn.utils.estimator_checks import check_estimator

from mirlib import InputError
from mirlib.features.ranking import snr
from mirlib.procedure import fit_cohort
from mirlib.reading.simulated import planted_markers, simulate
from mirlib.selection.methods import rivals
from mirlib.selection.penalised import SCAD_A, LassoSVM, l1_svm, scad_svm
from mirlib.selection.rivals import (
    AllCandidates,
    LassoPathSelector,
    RankSumSelector,
    SNRSelector,
    TTestSelector,
    class_weights,
)


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    y = np.arange(45) >= 15
    X = rng.normal(size=(45, 30)) * np.where(y[:, None], rng.uniform(0.5, 2, 30), 1)
    return X + np.outer(y, np.linspace(0, 1.5, 30)), y


def standardised(X):
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


def hinge(plane, Z, y):
    return class_weights(y) @ np.maximum(0, 1 - np.where(y, 1, -1) * plane.decision_function(Z))


def test_the_t_test_ranks_as_scipy_does(data):
    X, y = data
    expected = np.argsort(stats.ttest_ind(X[y], X[~y]).pvalue)[:12]
    assert TTestSelector(12).fit(X, y).panel_.tolist() == expected.tolist()


def test_the_rank_sum_test_ranks_as_scipy_does_with_ties(data):
    X, y = data[0].round(), data[1]
    p = stats.mannwhitneyu(X[y], X[~y], use_continuity=False, method="asymptotic").pvalue
    assert p[RankSumSelector(12).fit(X, y).panel_] == pytest.approx(np.sort(p)[:12])


@pytest.mark.parametrize("size", [1, 3, 5])
def test_the_lasso_path_agrees_with_coordinate_descent(data, size):
    X, y = data
    for alpha in np.geomspace(1, 0.01, 400):
        lasso = Lasso(alpha, tol=1e-8).fit(standardised(X), 2.0 * y - 1, class_weights(y))
        if np.count_nonzero(lasso.coef_) >= size:
            break
    assert set(LassoPathSelector(size).fit(X, y).panel_) == set(np.flatnonzero(lasso.coef_))


@pytest.mark.parametrize("penalty", [0.01, 0.1, 0.3])
def test_the_l1_svm_reaches_the_primal_optimum(data, penalty):
    Z, y = standardised(data[0]), data[1]
    (n, p), sign = Z.shape, np.where(y, 1.0, -1.0)[:, None]
    primal = linprog(
        np.r_[np.full(2 * p, penalty), 0, 0, class_weights(y)],
        A_ub=-np.c_[sign * Z, -sign * Z, sign, -sign, np.eye(n)],
        b_ub=-np.ones(n),
    )
    plane = l1_svm(Z, y, np.full(p, penalty))
    assert hinge(plane, Z, y) + penalty * np.abs(plane.weights).sum() == pytest.approx(primal.fun)


def test_scad_improves_its_own_objective_on_the_lasso(data):
    Z, y, penalty = standardised(data[0]), data[1], 0.1

    def objective(plane):
        t = np.minimum(np.abs(plane.weights), SCAD_A * penalty)
        curved = (2 * SCAD_A * penalty * t - t**2 - penalty**2) / (2 * (SCAD_A - 1))
        return hinge(plane, Z, y) + np.where(t <= penalty, penalty * t, curved).sum()

    assert objective(scad_svm(Z, y, penalty)) < objective(l1_svm(Z, y, np.full(30, penalty))) - 0.01


def test_a_penalised_svm_scores_with_the_plane_that_chose_its_markers(data):
    X, y = data
    fitted = LassoSVM().fit(X, y)
    plane = l1_svm(standardised(X), y, np.full(30, fitted.penalty_))
    assert set(fitted.panel_) == set(np.flatnonzero(plane.weights))
    assert fitted.decision_function(X) == pytest.approx(plane.decision_function(standardised(X)))


@pytest.mark.parametrize("name", list(rivals(5)))
def test_every_rival_finds_planted_markers_despite_gaps(name):
    cohort = simulate(40, 60, 150, 3, n_pairs=20, missing=0.05)
    fitted = fit_cohort(rivals(3)[name], cohort.take(np.arange(100) % 2 == 0))
    unseen = cohort.take(np.arange(100) % 2 == 1)
    assert len(set(fitted.markers_) & set(planted_markers(cohort))) >= 2
    assert fitted.score(unseen.expression, unseen.is_cancer) > 0.7


def test_the_candidates_are_the_top_100_by_snr():
    cohort = simulate()
    ratio = snr(cohort.expression.to_numpy(), cohort.is_cancer.to_numpy())
    expected = np.argsort(-np.abs(ratio))[:100]
    assert fit_cohort(AllCandidates(), cohort).panel_.tolist() == expected.tolist()


@pytest.mark.parametrize("rival", rivals(5).values(), ids=list(rivals(5)))
def test_four_samples_and_copied_mirnas_are_enough(rival):
    X, y = np.array([[1.0, 1, 5], [2, 2, 9], [8, 8, 7], [9, 9, 6]]), [0, 0, 1, 1]
    assert clone(rival).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("size", [0, -1, 2.5])
def test_an_impossible_size_is_refused(data, size):
    with pytest.raises(InputError, match="n_markers"):
        SNRSelector(size).fit(*data)


@pytest.mark.parametrize("rival", [LassoPathSelector(), LassoSVM()])
def test_rivals_are_scikit_learn_estimators(rival):
    check_estimator(rival, on_skip=None)
