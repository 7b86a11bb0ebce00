import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel as reference_kernel
from sklearn.svm import SVC

import mirlib
from mirlib.svm.kernel import rbf_between, rbf_kernel
from mirlib.svm.loo import loo_margins
from mirlib.svm.smo import fit


def refitted_decisions(X, y, tol=1e-6, **options):
    others = ~np.eye(len(y), dtype=bool)
    models = (SVC(tol=tol, **options).fit(X[rest], y[rest]) for rest in others)
    return np.array([model.decision_function(X[[i]])[0] for i, model in enumerate(models)])


def two_classes(seed, normals, cancers, size, shift=1.0):
    y = np.repeat([0, 1], [normals, cancers])
    return np.random.default_rng(seed).normal(size=(len(y), size)) + shift * y[:, None], y


@pytest.mark.parametrize("size", [1, 4, 7])
def test_kernel_matches_scikit_learn(size):
    X, _ = two_classes(0, 20, 17, size)
    XT = X.T.copy()
    assert rbf_kernel(XT, 0.7) == pytest.approx(reference_kernel(X, gamma=0.7), abs=1e-11)
    between = rbf_between(XT[:, :5].copy(), XT, 90.0)
    assert between == pytest.approx(reference_kernel(X[:5], X, gamma=90.0), abs=1e-11)


def test_fit_matches_scikit_learn():
    X, y = two_classes(1, 30, 40, 3)
    K = rbf_kernel(X.T.copy(), 0.3)
    coef, bias = fit(K, 2.0 * y - 1, np.where(y, 1.0, 4.0))
    reference = SVC(gamma=0.3, class_weight={0: 4, 1: 1}).fit(X, y)
    assert K @ coef + bias == pytest.approx(reference.decision_function(X), abs=5e-3)


def test_real_panels_agree_with_scikit_learn():
    lung = mirlib.load_cohort("lung").take(np.arange(0, 84, 2))
    levels = lung.expression.loc[:, lung.expression.median() > 0]
    Z, y = ((levels - levels.mean()) / levels.std()).to_numpy(), lung.is_cancer.to_numpy()
    rng, agree = np.random.default_rng(0), []
    for size in [1, 1, 2, 3, 5, 10, 30] * 8:
        X = Z[:, rng.choice(Z.shape[1], size, replace=False)]
        options = {"C": rng.uniform(0.1, 100), "gamma": 1 / size}
        decisions = refitted_decisions(X, y, tol=1e-3, **options)
        same = mirlib.loo_svm(X, y, **options) == (decisions > 0)
        assert (np.abs(decisions[~same]) < 2e-3).all()
        agree.append(same)
    assert np.mean(agree) >= 0.999


@given(
    seed=st.integers(0, 10_000),
    normals=st.integers(2, 15),
    cancers=st.integers(2, 15),
    size=st.sampled_from([1, 1, 2, 8]),
    C=st.sampled_from([1e-4, 0.1, 1.0, 100.0, 1e4]),
    weight=st.sampled_from([1.0, 0.2, 3.0]),
    duplicates=st.booleans(),
)
def test_awkward_problems_agree_with_scikit_learn(
    seed, normals, cancers, size, C, weight, duplicates
):
    X, y = two_classes(seed, normals, cancers, size)
    X = X.round() if duplicates else X
    options = {"C": C, "gamma": 1 / size, "class_weight": {0: weight, 1: 1.0}}
    decisions = refitted_decisions(X, y, **options)
    differ = mirlib.loo_svm(X, y, **options) != (decisions > 0)
    assert (np.abs(decisions[differ]) < 2e-3).all()


@given(seed=st.integers(0, 10_000), size=st.integers(1, 5), shift=st.sampled_from([0.0, 1.0, 3.0]))
def test_margins_below_one_are_exact(seed, size, shift):
    X, y = two_classes(seed, 10, 14, size, shift)
    sign = 2.0 * y - 1
    margins = loo_margins(rbf_kernel(X.T.copy(), 0.25 / size), sign, np.full(24, 2.0), 1.0, 1e-6)
    expected = sign * refitted_decisions(X, y, C=2.0, gamma=0.25 / size)
    assert np.minimum(margins, 1) == pytest.approx(np.minimum(expected, 1), abs=1e-3)


def test_labels_come_back_in_their_own_type():
    X, y = two_classes(0, 8, 8, 2, shift=6)
    assert mirlib.loo_svm(X, y.astype(bool)).dtype == bool
    assert mirlib.loo_svm(X, y).tolist() == y.tolist()


@pytest.mark.parametrize(
    ("X", "y", "options", "cause"),
    [
        ([[0.0], [1], [np.nan], [3]], [0, 0, 1, 1], {}, "without gaps"),
        ([[0.0], [1], [2], [3]], [0, 1, 1, 1], {}, "at least 2 samples"),
        ([[0.0], [1], [2], [3]], [0, 0, 1, 1], {"C": 0}, "must be positive"),
    ],
)
def test_bad_input_is_named(X, y, options, cause):
    with pytest.raises(mirlib.InputError, match=cause):
        mirlib.loo_svm(X, y, **options)
