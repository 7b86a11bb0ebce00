import os
import random
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, recall_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from mirlib import InputError, MOGASelector, load_cohort
from mirlib.procedure import fit_cohort
from mirlib.reading.simulated import planted_markers, simulate
from mirlib.selection import robust
from mirlib.selection.fronts import convergence, front_table, share_of_hypervolume, true_front
from mirlib.selection.markers import marker_table, stand_ins
from mirlib.selection.merging import RIDGE, best_together
from mirlib.validation.nested import nested_validation
from mirlib.validation.sizes import error_by_size

QUICK = {"n_runs": 2, "population": 10, "generations": 4, "n_jobs": 1, "random_state": 0}


def quick(cohort, **settings):
    return fit_cohort(MOGASelector(**QUICK | settings), cohort)


@pytest.fixture(scope="module")
def small():
    return simulate(12, 16, 40, 3, seed=1)


@pytest.fixture(scope="module")
def lung():
    return load_cohort("lung")


@parametrize_with_checks([MOGASelector(**QUICK)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_planted_markers_are_recovered():
    found = []
    for seed in range(10):
        cohort = simulate(seed=seed)
        fitted = fit_cohort(MOGASelector(n_jobs=1, random_state=seed), cohort)
        found.append(len(set(fitted.markers_) & set(planted_markers(cohort))))
    assert min(found) >= 4  # of 5: the faintest may lose to a lucky bright miRNA
    assert np.mean(found) >= 4.8


def test_the_papers_protocol_finds_planted_markers():
    cohort = load_cohort("simulated")
    fitted = fit_cohort(MOGASelector("paper", n_runs=4, n_jobs=1, random_state=0), cohort)
    assert fitted.markers_[0] in planted_markers(cohort)
    assert set(fitted.markers_) == set(fitted.frequency_.index[fitted.frequency_ >= 0.5])
    assert np.mean([run.C for run in fitted.runs_]) == fitted.C_ == fitted.classifier_.C


def test_the_papers_fitness_and_pick_match_scikit_learn(small):
    fitted = quick(small, protocol="paper")
    for run in fitted.runs_:
        X, y = run.fitness.levels[run.panels[run.best]].T, run.fitness.y
        calls = cross_val_predict(SVC(C=run.C, gamma=1 / X.shape[1]), X, y, cv=LeaveOneOut())
        expected = [1 - recall_score(y, calls), 1 - recall_score(~y, ~calls), X.shape[1]]
        assert run.objectives[run.best] == pytest.approx(expected)
        assert fitted.search_.merit(run.objectives, y).max() == pytest.approx(f1_score(y, calls))


def test_the_robust_fitness_matches_scikit_learn(small):
    run = quick(small).runs_[0]
    X, y = run.fitness.levels[run.panels[run.best]].T, run.fitness.y
    weights = {label: len(y) / (2 * (y == label).sum()) for label in (False, True)}
    svm = SVC(C=robust.SEARCH_C, gamma=robust.SEARCH_GAMMA, class_weight=weights)
    scores = cross_val_predict(svm, X, y, cv=LeaveOneOut(), method="decision_function")
    loss = np.maximum(1 - np.where(y, scores, -scores), 0) ** 2
    assert run.objectives[run.best, :2] == pytest.approx(
        [loss[y].mean(), loss[~y].mean()], abs=0.01
    )


def test_no_marker_is_a_result_for_the_paper_but_never_for_the_default():
    cohort = simulate(10, 10, 60, 60, effect=12)  # any one miRNA will do, so no two runs agree
    fitted = quick(cohort, protocol="paper", n_runs=9, generations=60, mutation=0.03)
    assert fitted.markers_ == []
    assert not fitted.predict(cohort.expression).any()
    assert marker_table(fitted, cohort, cohort).empty
    assert len(quick(cohort).markers_) >= 1


@pytest.mark.parametrize("protocol", ["robust", "paper"])
def test_undetected_mirnas_are_never_candidates(lung, protocol):
    rpm = lung.linear.iloc[:, quick(lung, protocol=protocol).candidates_]
    assert ((rpm > 1).groupby(lung.is_cancer).mean().max() >= 0.5).all()


@pytest.mark.parametrize("protocol", ["robust", "paper"])
def test_one_seed_gives_one_result_and_spares_the_callers_state(small, protocol):
    states = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    alone, spread = (quick(small, protocol=protocol, n_jobs=n) for n in (1, 2))
    assert front_table(alone).equals(front_table(spread))
    assert not front_table(alone).equals(
        front_table(quick(small, protocol=protocol, random_state=1))
    )
    assert states == (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002


def test_a_generic_processor_gives_the_same_bits():
    script = """
import mirlib
lung = mirlib.load_cohort("lung")
for protocol in ("robust", "paper"):
    fitted = mirlib.MOGASelector(protocol, n_runs=2, n_jobs=1, random_state=0)
    fitted.fit(lung.expression, lung.is_cancer, lung.patients)
    print(fitted.markers_, [run.objectives.tobytes().hex() for run in fitted.runs_])
"""
    native, generic = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | extra)
        for extra in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert native == generic


@pytest.mark.parametrize("protocol", ["robust", "paper"])
@pytest.mark.parametrize("population", [1, 2, 3, 7, 50])
def test_any_population_size_works(small, protocol, population):
    fitted = quick(small, protocol=protocol, population=population)
    assert all(len(generation) <= population for generation in fitted.runs_[0].history)
    assert len(convergence(fitted)) == 2 * 5


@pytest.mark.parametrize("most", [1, 2, 8])
def test_panels_respect_the_limit_and_the_forced_names(small, most):
    best = quick(small).markers_[0]
    fitted = quick(small, max_markers=most, force_in=["SIM-NOISE-2"], force_out=[best])
    assert fitted.markers_[0] == "sim-noise-2"
    assert best not in fitted.markers_
    assert len(fitted.markers_) <= most
    assert front_table(fitted)["size"].max() <= most


def test_a_run_sees_one_sample_of_each_patient_and_class(small):
    X, y = np.repeat(small.expression.to_numpy(), 3, axis=0), np.repeat(small.is_cancer, 3)
    fitted = MOGASelector(**QUICK).fit(X, y, groups=np.repeat(small.patients, 3))
    for run in fitted.runs_:
        assert len(np.unique(run.fitness.levels, axis=1).T) == len(run.fitness.y) < len(small)


def test_a_rare_class_with_gaps_is_still_found():
    cohort = simulate(70, 630, 100, 5, missing=0.05)
    rare = cohort.take(np.arange(60, 300))
    unseen = cohort.take(np.arange(60))
    assert quick(rare).predict(unseen.expression).mean() < 0.15


@pytest.mark.parametrize("classifier", [LogisticRegression(), GaussianNB()])
def test_another_classifier_can_take_the_svms_place(classifier):
    cohort = simulate(7, 7, 4, 1, effect=6)
    fitted = quick(cohort, classifier=classifier, max_markers=1, n_runs=1)
    assert fitted.markers_ == planted_markers(cohort)
    assert type(fitted.classifier_) is type(classifier)
    assert fitted.score(cohort.expression, cohort.is_cancer) == 1


def test_it_keeps_names_in_a_pipeline(small):
    pipeline = make_pipeline(MOGASelector(**QUICK), LogisticRegression())
    assert cross_val_score(pipeline, small.expression, small.is_cancer, cv=3).mean() > 0.7
    selector = pipeline.fit(small.expression, small.is_cancer)[0]
    assert set(selector.get_feature_names_out()) == set(selector.markers_)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"protocol": "best"}, "protocol must be"),
        ({"population": 0}, "population must be"),
        ({"mutation": 2}, "probability"),
        ({"force_in": ["sim-marker-9"]}, "sim-marker-9"),
        ({"force_in": [0], "force_out": [0]}, "both"),
        ({"force_in": [0, 1], "max_markers": 1}, "raise max_markers"),
    ],
)
def test_bad_settings_are_named(small, settings, cause):
    with pytest.raises(InputError, match=cause):
        quick(small, **settings)


def test_merging_finds_the_panel_that_a_literal_search_does():
    cohort = simulate(15, 15, 8, 4, effect=1)
    X, y = cohort.expression.to_numpy(), cohort.is_cancer.to_numpy()
    target = 2.0 * y - 1

    def cost(panel):
        ridge = Ridge(alpha=RIDGE * len(y)).fit(X[:, panel], target)
        return np.mean((ridge.predict(X[:, panel]) - target) ** 2) + RIDGE * sum(ridge.coef_**2)

    expected = min(map(list, combinations(range(8), 3)), key=cost)
    assert sorted(best_together(X, y, np.full(30, 1 / 30), 3)) == expected


def test_the_true_front_matches_a_literal_search():
    fitted = quick(simulate(10, 10, 7, 2), population=20, generations=20)
    search, run = fitted.search_, fitted.runs_[0]
    columns = range(len(search.candidates))
    assert len(columns) > 3
    panels = [np.isin(columns, c) for size in (1, 2, 3) for c in combinations(columns, size)]
    scores = search.evaluate(run.fitness, np.array(panels))
    best = [a for a in scores if not any((b <= a).all() and (b < a).any() for b in scores)]
    truth = true_front(fitted)
    assert sorted(truth["cancer_loss"]) == sorted(a[0] for a in best)
    assert 0.9 < share_of_hypervolume(run, truth) <= 1 + 1e-12


def test_tables_about_the_markers(lung):
    fitted = quick(lung)
    levels = lung.expression[fitted.markers_].set_axis(lung.patients)
    within_pairs = levels[lung.outcome.y] - levels[~lung.outcome.y]
    change = marker_table(fitted, lung)["log2_fold_change"]
    assert change.to_numpy() == pytest.approx(within_pairs.mean().to_numpy())
    first = stand_ins(fitted, lung).iloc[0]
    assert first["stand_in"] not in fitted.markers_
    levels = lung.expression[first["marker"]], lung.expression[first["stand_in"]]
    assert first["correlation"] == pytest.approx(np.corrcoef(*levels)[0, 1])


def test_the_size_curve_ends_at_the_nested_estimate(small):
    nested = nested_validation(MOGASelector(**QUICK), small, folds=3, repeats=2)
    accuracy = nested.estimate.at["balanced_accuracy", "estimate"]
    assert error_by_size(nested, small)["balanced_error"].iloc[-1] == pytest.approx(1 - accuracy)
