import numpy as np
import pandas as pd
import pytest
import single_reference as literal
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_ind
from sklearn.metrics import balanced_accuracy_score, matthews_corrcoef
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import check_estimator

from mirlib import (
    InputError,
    Method1Classifier,
    Method2Classifier,
    Method3Classifier,
    load_cohort,
    loo_calls,
    workers,
)
from mirlib.figures.single import one_mirna, vote_map
from mirlib.papers import subsampled
from mirlib.papers.single.calls import METHODS
from mirlib.papers.single.estimators import best_threshold
from mirlib.papers.single.rules import RULES
from mirlib.papers.single.tables import by_mirna, by_sample, support
from mirlib.papers.single.voters import (
    choose_voters,
    on_unseen_patients,
    voters_from_all_samples,
)
from mirlib.reading.simulated import planted_markers, simulate

CLASSIFIERS = [Method1Classifier, Method2Classifier, Method3Classifier]


@st.composite
def awkward_cohorts(draw):
    """Smooth, tied, almost constant and constant miRNAs, an outlier, and maybe gaps and repeats."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = draw(st.integers(10, 18))
    y = np.r_[[False, True] * 4, rng.random(n - 8) < 0.5]
    X = np.c_[
        rng.lognormal(size=n) + y,
        rng.integers(0, 4, n),
        np.arange(n) == rng.integers(n),
        np.where(y, 0.1, rng.integers(0, 3, n) / 10),
        np.full(n, 0.7),
        np.r_[rng.random(n - 1), 1e4],
    ]
    X[rng.random(X.shape) < draw(st.sampled_from([0, 0.3]))] = np.nan
    groups = np.r_[np.arange(8) // 2, rng.integers(0, 8, n - 8)] if draw(st.booleans()) else None
    return X, y, groups


def gaussian(n=30, n_mirnas=6, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 3 > 0
    return 8 + rng.standard_normal((n, n_mirnas)) + np.outer(y, np.linspace(-2, 2, n_mirnas)), y


@pytest.mark.parametrize("method", RULES)
@given(awkward_cohorts())
def test_rules_agree_with_refitting(method, cohort):
    X, y, groups = cohort
    expected = literal.refit(getattr(literal, method), X, y, groups)
    np.testing.assert_array_equal(loo_calls(X, y, method, groups), expected)


@given(awkward_cohorts(), st.integers(1, 4))
def test_knn_agrees_with_refitting(cohort, k):
    X, y, groups = cohort
    X = np.round(X * 64)  # whole numbers, so that equal distances are equal in floating point
    expected = literal.refit(literal.knn, X, y, groups, k=k)
    np.testing.assert_array_equal(loo_calls(X, y, "knn", groups, k=k), expected)


@pytest.mark.parametrize("k", [1, 3])
def test_knn_agrees_with_scikit_learn(k):
    (X, y), groups = gaussian(n_mirnas=2), np.arange(30) // 2
    for x, calls in zip(X.T, loo_calls(X, y, "knn", groups, k=k).T, strict=True):
        knn = KNeighborsClassifier(k)
        expected = cross_val_predict(knn, x[:, None], y, groups=groups, cv=LeaveOneGroupOut())
        np.testing.assert_array_equal(calls, expected)


def assert_svm_agrees(X, y, groups):
    decisions = literal.refit(literal.svm_decision, X, y, groups)
    differ = loo_calls(X, y, "svm", groups) != (decisions > 0)
    assert np.abs(decisions[differ]).max(initial=0) < 1e-3


@settings(max_examples=15)
@given(awkward_cohorts())
def test_svm_agrees_with_scikit_learn(cohort):
    assert_svm_agrees(*cohort)


@pytest.mark.parametrize("scale", ["expression", "linear"])
def test_svm_agrees_with_scikit_learn_on_lung(scale):
    lung = load_cohort("lung")
    X = getattr(lung, scale).to_numpy()[:, ::380]
    assert_svm_agrees(X, lung.is_cancer.to_numpy(), lung.patients)


@pytest.mark.parametrize("method", ["method1", "method2", "method3", "knn", "svm"])
def test_a_large_offset_changes_no_call(method):
    X, y = gaussian(60, 40)
    X = np.round(4 * X)  # many ties, and exact beside the offset
    np.testing.assert_array_equal(loo_calls(X + 1e12, y, method), loo_calls(X, y, method))


@pytest.mark.parametrize("method", ["method1", "method2", "method3"])
def test_a_huge_outlier_leaves_no_trace_in_its_own_fold(method):
    X, y = gaussian()
    X[1] = 1e15
    groups = np.r_[0, 0, 0, 3:30]
    expected = literal.refit(getattr(literal, method), X, y, groups)
    np.testing.assert_array_equal(loo_calls(X, y, method, groups), expected)


def test_a_constant_mirna_says_normal_except_that_method3_admits_it():
    y = np.arange(10) > 4
    for method in RULES:
        assert set(loo_calls(np.full((10, 1), 0.1), y, method).flat) == {method == "method3"}


def test_method3_needs_no_normal_samples():
    X, y = gaussian()
    alone = loo_calls(X[y], y[y], "method3")
    np.testing.assert_array_equal(alone, loo_calls(X, y, "method3")[y])


@pytest.mark.parametrize("method", METHODS)
def test_a_call_ignores_its_own_patients_labels_and_the_order_of_samples(method):
    (X, y), groups = gaussian(), np.arange(30) // 3
    calls = loo_calls(X, y, method, groups)
    np.testing.assert_array_equal(loo_calls(X, y ^ (groups == 0), method, groups)[:3], calls[:3])
    np.testing.assert_array_equal(loo_calls(X[::-1], y[::-1], method, groups[::-1])[::-1], calls)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.arange(30) > 1}, "must leave 2 normal samples"),
        ({"groups": np.zeros(30)}, "must leave 2 cancer samples"),
        ({"groups": [1, 2]}, "groups must name"),
        ({"y": np.arange(30)}, "1 or True is cancer"),
        ({"X": np.ones(30)}, "samples x miRNAs"),
        ({"X": np.full((30, 2), np.inf)}, "finite"),
        ({"X": np.full((30, 2), "high")}, "numbers"),
        ({"method": "method4"}, "Choose from method1"),
        ({"method": "knn", "k": 30}, "from 1 to 29"),
        ({"method": "fold_change", "X": -np.ones((30, 2))}, "cohort.linear"),
        ({"method": "svm", "X": np.ones((5002, 1)), "y": np.arange(5002) % 2}, "at most 5,000"),
    ],
)
def test_bad_input_is_named(change, message):
    X, y = gaussian()
    with pytest.raises(InputError, match=message):
        loo_calls(**{"X": X, "y": y, "method": "method1"} | change)


@pytest.mark.parametrize(
    ("name", "cancer_right", "normal_right"),
    [
        ("Method 1", 1425, 936),
        ("Method 2", 1427, 934),
        ("Method 3", 1737, 385),
        ("fold change", 895, 782),
    ],
)
def test_melanoma_reference_values(mirror, name, cancer_right, normal_right):
    melanoma = load_cohort("melanoma")
    votes, y = (
        voters_from_all_samples(melanoma, 51, linear=True).votes(name).to_numpy(),
        melanoma.is_cancer,
    )
    assert (votes[y].size, votes[~y].size) == (1785, 1122)
    assert ((votes[y] == 1).sum(), (votes[~y] == 0).sum()) == (cancer_right, normal_right)


@pytest.mark.parametrize("missing", [0, 0.25])
def test_each_fold_asks_the_t_tests_best_without_its_patient(missing):
    cohort = simulate(12, 14, 40, n_pairs=6, missing=missing)
    X, y, asked = cohort.expression, cohort.is_cancer, choose_voters(cohort, 8).asked
    for sample, patient in cohort.patients.items():
        train = cohort.patients != patient
        p = ttest_ind(X[train & y], X[train & ~y], nan_policy="omit").pvalue
        expected = X.loc[sample].iloc[np.argsort(p)[:8]].dropna().index
        assert set(asked.columns[asked.loc[sample]]) == set(expected)


def test_constant_mirnas_are_never_chosen():
    cohort = simulate(5, 5, 6, 0)
    cohort.expression.iloc[:, 2:] = 0.1
    assert list(choose_voters(cohort).asked) == list(cohort.expression)[:2]
    cohort.expression.iloc[:, :] = 0.1
    assert "No miRNA both varies" in choose_voters(cohort).problem


def test_choosing_on_all_samples_finds_signal_in_noise_and_choosing_in_folds_does_not():
    cohorts = [simulate(22, 35, 866, 0, seed) for seed in range(8)]
    leaky, honest = (
        np.mean([choose(noise, 51).scores("Method 1")["mcc"] for noise in cohorts])
        for choose in (voters_from_all_samples, choose_voters)
    )
    assert 0.15 < leaky < 0.25
    assert abs(honest) < 0.04


def test_method3_admits_noise_of_either_class():
    noise = simulate(22, 35, 866, 0)
    figures = support({"noise": voters_from_all_samples(noise, 866).votes("Method 3")}, noise)
    np.testing.assert_allclose(figures, 100 * (1 - 1 / 35), atol=1)


def test_f_points_the_wrong_way_for_21_of_lungs_top_50():
    assert voters_from_all_samples(load_cohort("lung"), 50).directions()["wrong_way"].sum() == 21


def test_a_fixed_list_and_its_tables_skip_gaps():
    cohort = simulate(missing=0.1)
    markers, y = planted_markers(cohort), cohort.is_cancer
    fixed = choose_voters(cohort, mirnas=[name.upper() for name in markers])
    votes = fixed.votes("Method 2")
    pd.testing.assert_frame_equal(votes.isna(), cohort.expression[markers].isna())
    calls = votes.stack().dropna()
    truth = y[calls.index.get_level_values(0)]
    assert fixed.scores("Method 2").at["Method 2", "mcc"] == pytest.approx(
        matthews_corrcoef(truth, calls == 1)
    )
    last = by_sample(votes, cohort).iloc[-1]
    assert last["which"].split() == list(votes.columns[votes.iloc[-1] == 1])
    assert last["share"] == last["say_cancer"] / last["asked"]
    assert (by_mirna(votes, cohort)[["sensitivity", "specificity"]] > 0.65).all(axis=None)
    with pytest.raises(InputError, match="Similar names: sim-marker"):
        choose_voters(cohort, mirnas=["sim-marker1"])


def test_a_tiny_cohort_is_explained():
    assert "has 2 normal sample(s)" in choose_voters(simulate(2, 9)).problem
    assert not choose_voters(simulate(3, 3)).problem


def test_a_subsample_keeps_the_small_class():
    assert (~subsampled(simulate(10, 200), 0, 40).is_cancer).sum() == 10
    assert len(subsampled(simulate(10, 20), 0, 40)) == 30


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_scikit_learns_checks(kind):
    check_estimator(kind())


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_the_share_is_that_of_the_literal_rule(kind):
    (X, y), (new, _) = gaussian(), gaussian(seed=1)
    model, rule = kind(mirnas=[0, 4, 5]).fit(X, y), getattr(literal, kind.method)
    expected = [np.mean([rule(u[m], X[~y, m], X[y, m]) for m in (0, 4, 5)]) for u in new]
    np.testing.assert_allclose(model.share(new), expected)
    np.testing.assert_array_equal(model.predict(new), np.array(expected) > model.threshold_)
    assert model.decision_function(np.full((1, 6), np.nan)) == 0


@given(st.lists(st.integers(0, 8), min_size=9, max_size=9))
def test_no_threshold_is_better(counts):
    shares, y = np.array(counts) / 8, np.arange(9) > 3
    best = balanced_accuracy_score(y, shares > best_threshold(shares, y))
    assert all(
        best >= balanced_accuracy_score(y, shares > s) - 1e-12 for s in np.unique(shares)[:-1]
    )


def test_method3_fails_at_one_half_but_not_at_its_learned_threshold():
    lung = load_cohort("lung")
    shares = choose_voters(lung).votes("Method 3").mean(axis=1)
    assert (shares[~lung.is_cancer] <= 0.5).mean() < 0.1
    with workers(1):
        assert on_unseen_patients(Method3Classifier(), lung).at["specificity", "estimate"] > 0.8


def test_figures_show_every_vote_and_where_the_rule_says_cancer():
    cohort = simulate(400, 600, 30)
    voters = choose_voters(cohort, 10)
    votes = voters.votes("midpoint")
    heat_maps = vote_map(votes, cohort).axes[:2]
    assert [axes.images[0].get_array().count() for axes in heat_maps] == [4000, 6000]
    values, regions = voters.regions("sim-marker-2", "midpoint")
    middle = values.groupby(cohort.is_cancer).mean().mean()
    np.testing.assert_array_equal(regions["midpoint"], regions.index > middle)
    assert "sim-marker-2" in one_mirna(values, regions, cohort).axes[0].get_xlabel()
