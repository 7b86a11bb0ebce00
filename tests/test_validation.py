from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.base import clone
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mirlib import InputError, MOGASelector, workers
from mirlib.outcomes.measures import advantage, estimate, held_out, mean_auc
from mirlib.procedure import fit_cohort
from mirlib.reading.simulated import simulate
from mirlib.selection.rivals import AllCandidates, SNRSelector
from mirlib.splits import half_split, outer_folds
from mirlib.validation import comparison, leaks, permutation
from mirlib.validation.nested import nested_validation
from mirlib.validation.permutation import permutation_test
from mirlib.validation.randomisation import (
    Randomisation,
    random_subsets,
    randomisation_test,
    subset_accuracies,
)
from mirlib.validation.stability import nogueira_index
from mirlib.wording import rounded

QUICK = MOGASelector(n_runs=1, population=12, generations=3, random_state=0)


@pytest.fixture(autouse=True)
def one_core():
    with workers(1):
        yield


@pytest.fixture
def noisy_scores():
    y = np.arange(70) >= 25
    return y, (np.random.default_rng(0).normal(size=70) + y - 0.5).round(1)


def halves(cohort):
    return [cohort.take(rows) for rows in half_split(cohort.is_cancer, cohort.patients)]


def test_measures_agree_with_scikit_learn(noisy_scores):
    y, scores = noisy_scores
    assert estimate(held_out(y, scores))["estimate"].to_dict() == pytest.approx(
        {
            "balanced_accuracy": metrics.balanced_accuracy_score(y, scores > 0),
            "sensitivity": metrics.recall_score(y, scores > 0),
            "specificity": metrics.recall_score(~y, scores <= 0),
            "auc": metrics.roc_auc_score(y, scores),
            "accuracy": metrics.accuracy_score(y, scores > 0),
            "f1": metrics.f1_score(y, scores > 0),
        }
    )


@pytest.mark.parametrize("right", [30, 27, 15])
def test_one_test_set_gets_jeffreys_interval(right):
    y = np.arange(60) < 30
    found = estimate(held_out(y, np.where(np.arange(60) < right, 1.0, -1.0))).loc["sensitivity"]
    expected = stats.beta(right + 0.5, 30 - right + 0.5).interval(0.95)
    assert (found["low"], found["high"]) == pytest.approx(expected, abs=0.015)


def test_no_interval_collapses_at_a_perfect_score():
    table = nested_validation(SNRSelector(), simulate(10, 10, 30, effect=9)).estimate
    assert (table[["estimate", "high"]] == 1).all(axis=None)
    assert table["low"].between(0.5, 0.9).all()


def test_a_patients_extra_samples_change_nothing(noisy_scores):
    y, scores = noisy_scores
    rows = np.repeat(np.arange(70), np.arange(70) % 4 + 1)
    repeated = estimate(held_out(y[rows], scores[rows], rows))
    pd.testing.assert_frame_equal(repeated, estimate(held_out(y, scores)))


def test_one_class_cannot_be_measured():
    with pytest.raises(InputError, match="both"):
        held_out([1, 1], [0.3, 0.4])


def test_an_imperfect_score_never_reads_as_perfect():
    assert [rounded(x) for x in (0.97, 0.996, 0.9999, 1.0)] == ["0.97", "0.996", "0.999", "1.00"]


def test_advantage_is_paired(noisy_scores):
    y, scores = noisy_scores
    fixed = np.where((np.arange(70) % 2 == 0), 2.0 * y - 1, scores)
    better, worse = held_out(y, fixed), held_out(y, scores)
    own = [estimate(part).loc["balanced_accuracy"] for part in (better, worse)]
    gain = advantage(better, worse)
    assert gain["estimate"] == pytest.approx(own[0]["estimate"] - own[1]["estimate"])
    assert own[0]["low"] < own[1]["high"] and gain["low"] > 0


def test_nested_validation_agrees_with_scikit_learn():
    cohort = simulate(20, 30, 60, effect=1, n_pairs=10, missing=0.02)
    X, y = cohort.expression, cohort.is_cancer
    splits = sum(outer_folds(y, cohort.patients), [])
    theirs = cross_validate(SNRSelector(), X, y, cv=splits, scoring=["roc_auc", "recall"])
    ours = nested_validation(SNRSelector(), cohort).estimate["estimate"]
    assert ours["auc"] == pytest.approx(theirs["test_roc_auc"].mean())
    assert ours["sensitivity"] == pytest.approx(theirs["test_recall"].mean())


def test_a_patients_data_cannot_reach_the_panel_that_scores_them():
    cohort = simulate(15, 15, 60, effect=1, n_pairs=15, missing=0.05)
    before = nested_validation(QUICK, cohort, repeats=1)
    changed = cohort.expression.copy()
    changed.loc[before.scores.query("fold == 0").index[1:]] *= -3
    after = nested_validation(QUICK, replace(cohort, expression=changed), repeats=1)
    assert after.panels[0] == before.panels[0] and after.panels[1] != before.panels[1]
    assert after.scores["score"].iloc[0] == before.scores["score"].iloc[0]


@pytest.mark.parametrize("times", [1, 3])
def test_on_noise_the_estimate_is_at_chance_and_its_interval_says_so(times):
    cohorts = (leaks.with_repeats(simulate(12, 12, 60, 0, seed), times) for seed in range(25))
    runs = [nested_validation(SNRSelector(), cohort, repeats=1) for cohort in cohorts]
    table = pd.DataFrame([run.estimate.loc["balanced_accuracy"] for run in runs])
    assert table["estimate"].mean() == pytest.approx(0.5, abs=3 * table["estimate"].sem())
    aucs = [mean_auc(run.scores) for run in runs]
    assert np.mean(aucs) == pytest.approx(0.5, abs=3 * stats.sem(aucs))
    assert ((table["low"] <= 0.5) & (table["high"] >= 0.5)).mean() >= 0.9


def test_nogueiras_index():
    rng = np.random.default_rng(0)
    chosen = rng.random((200, 40)) < 0.2
    panels = [list(np.flatnonzero(row)) for row in chosen]
    literal = 1 - chosen.var(axis=0, ddof=1).mean() / (chosen.mean() * (1 - chosen.mean()))
    assert nogueira_index(panels, 40) == pytest.approx(literal) == pytest.approx(0, abs=0.01)
    assert nogueira_index([["a", "b"], ["b", "a"]], 40) == 1
    assert np.isnan([nogueira_index([[], []], 40), nogueira_index([["a"], ["a"]], 1)]).all()


def test_real_markers_beat_every_shuffle():
    test = permutation_test(SNRSelector(), simulate(15, 15, 40, n_pairs=8), 19)
    assert (len(test.shuffled), test.p_value, test.significant) == (19, 0.05, True)


def test_the_permutation_test_keeps_its_level_and_stops_early(monkeypatch):
    def uniform(selector, cohort, folds, seed, shuffle):
        return np.random.default_rng([seed, 0 if shuffle is None else shuffle + 1]).random()

    monkeypatch.setattr(permutation, "_statistic", uniform)
    tests = [permutation.shuffled_test(SNRSelector(), [], 5, 99, seed) for seed in range(1000)]
    p = np.array([test.p_value for test in tests])
    assert [np.mean(p <= level) for level in (0.05, 0.5)] == pytest.approx([0.05, 0.5], rel=0.3)
    assert all(len(test.shuffled) == 99 for test in tests if test.significant)
    assert np.median([len(test.shuffled) for test in tests]) < 15


def test_each_leak_flatters_noise():
    means = leaks.leak_table(QUICK).mean()
    assert means[leaks.HONEST] == pytest.approx(0.5, abs=0.1)
    assert (means[list(leaks.LEAKS)] > means[leaks.HONEST] + 0.05).all()


@pytest.mark.parametrize("svm", [SVC(C=2, gamma=0.1, class_weight="balanced"), SVC(C=50, gamma=1)])
def test_subset_accuracies_agree_with_scikit_learn(svm):
    data = [
        (part.expression.to_numpy(), part.is_cancer.to_numpy())
        for part in halves(simulate(30, 50, 12, effect=1))
    ]
    (X, y), (X_test, y_test) = data
    subsets = random_subsets(12, 3, 60, np.random.default_rng(0))
    scaled = clone(svm).set_params(gamma=svm.gamma * (len(y) - 1) / len(y))  # its SD has ddof = 0
    model = make_pipeline(StandardScaler(), scaled)
    theirs = [model.fit(X[:, s], y).score(X_test[:, s], y_test) for s in subsets]
    assert np.mean(subset_accuracies(X, y, X_test, y_test, subsets, svm) == theirs) > 0.95


def test_random_subsets_are_uniform():
    subsets = np.sort(random_subsets(5, 3, 5000, np.random.default_rng(0)), axis=1)
    assert np.unique(subsets, axis=0, return_counts=True)[1] == pytest.approx([500] * 10, abs=75)


@pytest.mark.parametrize("protocol", ["robust", "paper"])
def test_the_randomisation_test_judges_the_selectors_own_classifier(protocol):
    train, test = halves(simulate(n_mirnas=80))
    fitted = fit_cohort(clone(QUICK).set_params(protocol=protocol), train)
    result = randomisation_test(fitted, train, test, 200)
    assert result.accuracy == fitted.score(test.expression, test.is_cancer)
    assert len(result.random) == 200 and result.random.mean() < result.accuracy


def test_ties_count_against_the_panel_but_not_in_the_papers_share():
    result = Randomisation(0.9, np.array([0.8, 0.9, 0.9, 1.0]))
    assert (result.p_value, result.share_better) == (4 / 5, 1 / 4)


def test_a_selector_that_took_everything_or_nothing_has_no_randomisation_test():
    train, test = halves(simulate(12, 12, 20))
    empty = SimpleNamespace(markers_=[], candidates_=np.arange(20))
    fitted = {"empty": empty, "all": fit_cohort(AllCandidates(), train)}
    assert comparison.randomisation_tests(fitted, train, test) == {}
    with pytest.raises(InputError, match="at least one marker"):
        randomisation_test(empty, train, test)
