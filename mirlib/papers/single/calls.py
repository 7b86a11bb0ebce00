"""Every miRNA's call for every sample, learned without that sample's patient."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mirlib.errors import InputError
from mirlib.papers.single.neighbours import knn_calls
from mirlib.papers.single.rules import RULES, apply_rule
from mirlib.papers.single.summary import ClassSummary, folds
from mirlib.papers.single.svm import svm_calls
from mirlib.splits import NORMAL_AND_CANCER, patient_codes, positive_mask

METHODS = (*RULES, "knn", "svm")
MOST_SVM_SAMPLES = 5_000  # two kernel matrices then take 400 MB


def loo_calls(
    X: ArrayLike, y: ArrayLike, method: str, groups: ArrayLike | None = None, *, k: int = 1
) -> np.ndarray:
    """Booleans, samples x miRNAs: where a miRNA, on its own, calls a left-out sample cancer.

    Parameters
    ----------
    X : samples x miRNAs, used as given. "fold_change" needs levels before the logarithm.
    y : 1 or True is cancer.
    method : "method1", "method2", "method3", "fold_change", "knn" or "svm"; or one of our
        baselines, "plain_direction" and "midpoint".
    groups : each sample's patient. A patient's samples are left out together.
    k : the neighbours of "knn".

    A gap (NaN) is skipped in training. It gets no call (False), and neither does a value whose
    miRNA has fewer than 2 training values in a class.
    """
    cancer = positive_mask(y)
    values = _matrix(X, len(cancer))
    if method == "fold_change" and any(_negative_mean(values[part]) for part in (cancer, ~cancer)):
        raise InputError(
            "The fold-change rule needs positive class means, and some are negative. "
            "Give it the levels before the logarithm: cohort.linear."
        )
    return left_out_calls(values, cancer, method, patient_codes(groups, len(cancer)), k)


def left_out_calls(
    X: np.ndarray, y: np.ndarray, method: str, patients: np.ndarray, k: int = 1
) -> np.ndarray:
    """`loo_calls` for a float matrix, a cancer mask and patient codes."""
    _check(y, method, patients, k)
    calls = [np.empty((0, len(y)), dtype=bool)]
    for XT, normal, cancer in folds(X, y, patients, shift=method != "fold_change"):
        if method in RULES:
            calls.append(apply_rule(RULES[method], XT, normal, cancer))
        else:
            calls.append(_classify(XT, y, method, patients, k) & can_call(XT, normal, cancer))
    return np.concatenate(calls).T


def can_call(u: np.ndarray, normal: ClassSummary, cancer: ClassSummary) -> np.ndarray:
    """Where there is a value to call, and 2 training values of each class to call it by."""
    return ~np.isnan(u) & (normal.count >= 2) & (cancer.count >= 2)


def too_small(
    y: ArrayLike,
    groups: ArrayLike | None = None,
    both: bool = True,
    names: Sequence[str] = NORMAL_AND_CANCER,
) -> str:
    """Why no patient can be left out, or "". Unless `both`, only the second class matters."""
    cancer = positive_mask(y)
    patients = patient_codes(groups, len(cancer))
    for name, member in [(names[1], cancer), (names[0], ~cancer)][: 1 + both]:
        left = member.sum() - np.bincount(patients[member], minlength=1).max()
        if left < 2:
            return (
                f"Leaving a patient out must leave 2 {name} samples to learn from, so 3 patients "
                f"with one are enough; this cohort has {member.sum()} {name} sample(s) of "
                f"{len(set(patients[member]))} patient(s)."
            )
    return ""


def _matrix(X: ArrayLike, n_samples: int) -> np.ndarray:
    try:
        values = np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold numbers only: {error}.") from None
    if values.ndim != 2 or len(values) != n_samples or not values.size or np.isinf(values).any():
        raise InputError(f"X must be {n_samples} samples x miRNAs, each value finite or NaN.")
    return values


def _check(y: np.ndarray, method: str, patients: np.ndarray, k: int) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if reason := too_small(y, patients, both=method != "method3"):
        raise InputError(reason)
    fewest = len(y) - np.bincount(patients).max()
    if method == "knn" and not (isinstance(k, int | np.integer) and 1 <= k <= fewest):
        raise InputError(f"k must be a whole number from 1 to {fewest}, the smallest training set.")
    if method == "svm" and len(y) > MOST_SVM_SAMPLES:
        raise InputError(
            f"The per-miRNA SVM takes at most {MOST_SVM_SAMPLES:,} samples; got {len(y):,}. "
            "Give it a subsample."
        )


def _classify(
    XT: np.ndarray, y: np.ndarray, method: str, patients: np.ndarray, k: int
) -> np.ndarray:
    """kNN's or the SVM's calls, one miRNA at a time, on the samples that have a value."""
    calls, sds = np.zeros(XT.shape, dtype=bool), ClassSummary(XT, np.ones_like(y), patients).sd
    for m, has in enumerate(~np.isnan(XT)):
        known = XT[m, has], y[has], patients[has]
        if method == "knn":
            calls[m, has] = knn_calls(*known, int(k))
        elif has.sum() > 1:
            calls[m, has] = svm_calls(*known, sds[m, has])
    return calls


def _negative_mean(X: np.ndarray) -> bool:
    return bool((X < 0).any() and (np.nansum(X, axis=0) < 0).any())
