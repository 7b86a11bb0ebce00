"""The first paper's methods, written out literally: one refit for each left-out patient."""

import numpy as np
from sklearn.svm import SVC

TIE = 1e-10


def distance(u, x):
    sd = sample_sd(x)
    return abs(u - x.mean()) / sd if sd else (0.0 if u == x[0] else np.inf)


def spread(x):
    return np.abs(x - x.mean()).mean() / sample_sd(x) if sample_sd(x) else 0.0


def sample_sd(x):
    return x.std(ddof=1) if np.ptp(x) else 0.0


def method1(u, normal, cancer):
    return distance(u, normal) > distance(u, cancer) + TIE


def method2(u, normal, cancer):
    return distance(u, normal) - spread(normal) > distance(u, cancer) - spread(cancer) + TIE


def method3(u, normal, cancer):
    tenths, t, farthest = 10, spread(cancer), max(distance(x, cancer) for x in cancer)
    while farthest > tenths / 10 * t + TIE:
        tenths += 1
    return distance(u, cancer) <= tenths / 10 * t + TIE


def fold_change(u, normal, cancer):
    above, below = cancer.mean() * sample_sd(normal), normal.mean() * sample_sd(cancer)
    if min(normal.mean(), cancer.mean()) <= 0 or np.isclose(above, below, rtol=TIE, atol=0):
        return False
    return past(u, cancer, above > below)


def plain_direction(u, normal, cancer):
    shift = cancer.mean() - normal.mean()
    return abs(shift) > TIE and past(u, cancer, shift > 0)


def past(u, cancer, upwards):
    return u >= cancer.mean() - TIE if upwards else u <= cancer.mean() + TIE


def midpoint(u, normal, cancer):
    return abs(u - normal.mean()) > abs(u - cancer.mean()) + TIE


def knn(u, normal, cancer, k=1):
    nearest = sorted([(abs(u - x), False) for x in normal] + [(abs(u - x), True) for x in cancer])
    votes = sum(label for _, label in nearest[:k])
    return nearest[0][1] if 2 * votes == k else 2 * votes > k


def svm_decision(u, normal, cancer):
    x = np.r_[normal, cancer]
    sd = sample_sd(x) or 1.0
    model = SVC(C=1, gamma=1, tol=1e-6).fit(x[:, None] / sd, np.arange(len(x)) >= len(normal))
    return model.decision_function([[u / sd]])[0]


def refit(rule, X, y, groups=None, **options):
    """The rule's answer for each value; 0 at a gap, or with under 2 training values in a class."""
    groups = np.arange(len(y)) if groups is None else np.asarray(groups)
    answers = np.zeros(X.shape)
    for i, m in zip(*np.nonzero(~np.isnan(X)), strict=True):
        train = (groups != groups[i]) & ~np.isnan(X[:, m])
        normal, cancer = X[train & ~y, m], X[train & y, m]
        if len(cancer) >= 2 and (len(normal) >= 2 or rule is method3):
            answers[i, m] = rule(X[i, m], normal, cancer, **options)
    return answers
