"""Leave-one-out of one panel, against libsvm on a precomputed kernel, refitted for each sample."""

import numpy as np
from sklearn.svm import _libsvm  # without SVC's checks, which cost more than a small fit

from benchmarks.search import COHORTS, drawn
from benchmarks.timing import comparison, timed
from mirlib import load_cohort
from mirlib.features.ranking import standardised
from mirlib.procedure import fit_cohort
from mirlib.selection.base import SMOOTH_C, SMOOTH_GAMMA
from mirlib.selection.rivals import AllCandidates
from mirlib.svm import smo
from mirlib.svm.kernel import rbf_kernel
from mirlib.svm.loo import loo_margins
from mirlib.validation.randomisation import random_subsets

PANELS = 10
KINDS = {"5 miRNAs, C = 2": (5, SMOOTH_C, SMOOTH_GAMMA), "20 miRNAs, C = 50": (20, 50.0, 1.0)}
_libsvm.set_verbosity_wrap(0)


def measure():
    cohorts = [drawn(load_cohort(name), n) for name in COHORTS for n in (40, 100, 400)]
    yield [compare(cohort, kind) for cohort in cohorts for kind in KINDS]


def compare(cohort, kind):
    size, C, gamma = KINDS[kind]
    candidates = fit_cohort(AllCandidates(), cohort).candidates_
    Z, sign = standardised(cohort.expression.to_numpy()[:, candidates]), 2.0 * cohort.is_cancer - 1
    sign, cost, seconds, same = sign.to_numpy(), np.full(len(Z), C), [], []
    for panel in random_subsets(len(candidates), size, PANELS, np.random.default_rng(0)):
        K = rbf_kernel(np.array(Z[:, panel].T, order="C"), gamma / size)
        margins, ours = timed(loo_margins, K, sign, cost, 0.0, repeats=9)
        calls, theirs = timed(refitted, K, sign, C)
        own_fit = timed(smo.fit, K, sign, cost, repeats=9)[1]
        seconds.append([theirs, ours, own_fit, timed(libsvm_fit, K, sign, C, repeats=3)[1]])
        same.append((margins > 0) == (calls == sign))
    theirs, ours, own_fit, their_fit = np.mean(seconds, axis=0)
    return comparison(
        f"{len(Z)} samples of {cohort.name}, {kind}",
        "libsvm refit",
        theirs,
        ours,
        f"{ours / their_fit:.1f} of libsvm's fits, {ours / own_fit:.1f} of our own; "
        f"{np.mean(same):.1%} of calls agree",
    )


def libsvm_fit(K, sign, C):
    return _libsvm.fit(K, (sign + 1) / 2, kernel="precomputed", C=C)


def refitted(K, sign, C):
    calls = np.empty(len(K))
    for i, rest in enumerate(~np.eye(len(K), dtype=bool)):
        support, _, _, coef, bias, *_ = libsvm_fit(K[np.ix_(rest, rest)], sign[rest], C)
        calls[i] = -np.sign(coef[0] @ K[i, rest][support] + bias[0])
    return calls
