"""Leave-one-out of single miRNAs, against NumPy and scikit-learn loops that refit every fold."""

from functools import partial

import numpy as np
import sklearn
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from benchmarks.timing import comparison, timed
from mirlib import load_cohort, loo_calls
from mirlib.downloads import fetch
from mirlib.papers.single.voters import voters_from_all_samples

PEER_MIRNAS = 5


def standing(u, X):
    """Each miRNA's distance from one class's training samples, and their mean and SD."""
    mean, sd = X.mean(axis=0), X.std(axis=0, ddof=1)
    return np.abs(u - mean) / sd, mean, sd


def method1(u, X, normal, cancer):
    return standing(u, X[normal])[0] > standing(u, X[cancer])[0]


def method2(u, X, normal, cancer):
    def excess(part):
        d, mean, sd = standing(u, part)
        return d - np.abs(part - mean).mean(axis=0) / sd

    return excess(X[normal]) > excess(X[cancer])


def method3(u, X, normal, cancer):
    d, mean, sd = standing(u, part := X[cancer])
    distances = np.abs(part - mean) / sd
    t = distances.mean(axis=0)
    return d <= (1 + np.ceil((distances.max(axis=0) / t - 1) * 10) / 10) * t


def numpy_loop(rule, X, y):
    """One refit a sample, with all miRNAs at once."""
    others = ~np.eye(len(y), dtype=bool)
    return np.array([rule(u, X, rest & ~y, rest & y) for u, rest in zip(X, others, strict=True)])


def scikit_learn_loop(model, X, y):
    """As fast as plain scikit-learn goes: one estimator, no pipeline, its checks switched off."""
    calls = np.empty(X.shape, dtype=bool)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for i, m in np.ndindex(X.shape):
            rest = np.arange(len(y)) != i
            z = X[:, [m]] / X[rest, m].std(ddof=1)
            calls[i, m] = model.fit(z[rest], y[rest]).predict(z[[i]])[0]
    return calls


def untied(X):
    """Where the third neighbour is nearer than the fourth: scikit-learn ends a tie either way."""
    distances = np.sort(np.abs(X[:, None] - X[None]), axis=1)  # the first is the sample itself
    return ~np.isclose(distances[:, 3], distances[:, 4])


def rule_rows():
    blood = load_cohort(fetch("GSE61741_series_matrix.txt.gz"), require_labels=False)
    X, y = np.ascontiguousarray(blood.linear), (blood.samples["disease"] != "normal").to_numpy()
    for rule in (method1, method2, method3):
        ours, seconds = timed(partial(loo_calls, X, y, rule.__name__), repeats=5)
        theirs, peer = timed(partial(numpy_loop, rule, X, y))
        assert (ours == theirs).all()
        yield comparison(
            f"leave-one-out of Method {rule.__name__[-1]}, {len(X):,} x {X.shape[1]}",
            "NumPy refit loop",
            peer,
            seconds,
            "all of GSE61741, healthy against ill; the same calls",
        )


def classifier_rows():
    for name in ("melanoma", "blood-lung"):
        voters = voters_from_all_samples(load_cohort(name))
        X, y = voters.levels("SVM").to_numpy(), voters.cohort.is_cancer.to_numpy(bool)
        models = {"svm": ("SVM", SVC(C=1, gamma=1)), "knn": ("kNN", KNeighborsClassifier(3))}
        for method, (label, model) in models.items():
            ours, seconds = timed(partial(loo_calls, X, y, method, k=3), repeats=3)
            theirs, peer = timed(partial(scikit_learn_loop, model, X[:, :PEER_MIRNAS], y))
            agree = ours[:, :PEER_MIRNAS] == theirs
            same = np.mean(agree[untied(X[:, :PEER_MIRNAS])] if method == "knn" else agree)
            assert same > 0.999, same
            yield comparison(
                f"per-miRNA {label}, {len(X)} x {X.shape[1]}, {name}",
                "scikit-learn loop",
                peer * X.shape[1] / PEER_MIRNAS,
                seconds,
                f"peer timed on {PEER_MIRNAS} miRNAs; {same:.1%} of untied calls agree",
            )


def measure():
    yield [*rule_rows(), *classifier_rows()]
