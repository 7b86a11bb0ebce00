"""The second paper's randomisation test (equation 12): a panel against random ones of its size.

The random panels come from the selector's own filtered candidates, so this tests the search
against the filter. Whether there is any signal is the question of `permutation_test`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from mirlib.cohort import Cohort
from mirlib.compiled import inner, jit
from mirlib.errors import InputError
from mirlib.features.ranking import spread
from mirlib.selection.base import smooth_svm
from mirlib.splits import subsample
from mirlib.svm.kernel import rbf_between
from mirlib.svm.smo import fit

MOST_SAMPLES = 100  # of the training part, and of the test part


@dataclass(frozen=True)
class Randomisation:
    accuracy: float  # of the chosen panel
    random: np.ndarray  # of each random panel

    @property
    def p_value(self) -> float:
        """`(1 + as good or better) / (1 + random panels)`. Ties are common on a small test part."""
        return (1 + int(np.sum(self.random >= self.accuracy))) / (1 + len(self.random))

    @property
    def share_better(self) -> float:
        """The paper's p-value, which counts a tie in the chosen panel's favour."""
        return float(np.mean(self.random > self.accuracy))


def randomisation_test(
    fitted: Any, train: Cohort, test: Cohort, n_subsets: int = 10_000, seed: int = 0
) -> Randomisation:
    """Test accuracies of the panel that `fitted` chose on `train`, and of `n_subsets` random ones.

    All get the same SVM: the selector's own if that is an RBF SVM, and otherwise the smooth one.
    Of a large part, all see the same 100 samples.
    """
    if not fitted.markers_:
        raise InputError("The randomisation test needs a panel of at least one marker.")
    rng, size = np.random.default_rng(seed), len(fitted.panel_)
    columns = np.r_[fitted.panel_, np.setdiff1d(fitted.candidates_, fitted.panel_)]
    (X, y), (X_test, y_test) = (_levels(fitted, part, columns, rng) for part in (train, test))
    subsets = np.vstack([np.arange(size), random_subsets(len(columns), size, n_subsets, rng)])
    own = isinstance(svm := fitted.classifier_, SVC) and svm.kernel == "rbf"
    svm = svm if own and not isinstance(svm.gamma, str) else smooth_svm(size)
    accuracy = subset_accuracies(X, y, X_test, y_test, subsets, svm)
    return Randomisation(float(accuracy[0]), accuracy[1:])


def random_subsets(n: int, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` rows, each of `size` different numbers below `n` (Floyd's algorithm)."""
    chosen = np.empty((size, count), dtype=np.int64)
    for step, top in enumerate(range(n - size, n)):
        draw = rng.integers(top + 1, size=count)
        chosen[step] = np.where((chosen[:step] == draw).any(axis=0), top, draw)
    return chosen.T


def subset_accuracies(
    X: np.ndarray,
    y: np.ndarray,
    X_test: np.ndarray,
    y_test: np.ndarray,
    subsets: np.ndarray,
    svm: SVC,
) -> np.ndarray:
    """The test accuracy of an SVM with `svm`'s settings on each row of columns in `subsets`.

    Matrices are samples x miRNAs, and are standardised here on `X`. An RBF kernel is the product
    of its miRNAs' kernels, so every exponential is computed once for all subsets.
    """
    Z, Z_test = ((part - X.mean(axis=0)).T / spread(X)[:, None] for part in (X, X_test))
    within, across = (_factors(Z, other, svm.gamma) for other in (Z, Z_test))
    cost = svm.C * compute_sample_weight(svm.class_weight, y)
    sign, subsets = np.where(y, 1.0, -1.0), np.ascontiguousarray(subsets)
    return _count_right(within, across, sign, cost, y_test, subsets) / len(y_test)


def _levels(
    fitted: Any, part: Cohort, columns: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    y = part.outcome.y
    rows = subsample(y, MOST_SAMPLES, rng)
    return fitted.prepared(part.expression.to_numpy()[rows])[:, columns], y[rows]


def _factors(AT: np.ndarray, BT: np.ndarray, gamma: float) -> np.ndarray:
    """miRNAs x samples of `AT` x samples of `BT`: each miRNA's own kernel."""
    pairs = zip(np.ascontiguousarray(AT)[:, None], np.ascontiguousarray(BT)[:, None], strict=True)
    return np.array([rbf_between(a, b, float(gamma)) for a, b in pairs])


@jit
def _count_right(
    within: np.ndarray,
    across: np.ndarray,
    sign: np.ndarray,
    cost: np.ndarray,
    positive: np.ndarray,
    subsets: np.ndarray,
) -> np.ndarray:
    right = np.zeros(len(subsets))
    K, row, decision = (
        np.empty(within.shape[1:]),
        np.empty(len(positive)),
        np.empty(len(positive)),
    )
    flat = within.reshape(len(within), -1)
    for s in range(len(subsets)):
        _product(K.reshape(-1), flat, subsets[s], 0)
        coef, bias = fit(K, sign, cost)
        decision[:] = bias
        for i in range(len(coef)):
            if coef[i] != 0.0:
                _product(row, across.reshape(len(across), -1), subsets[s], i * len(row))
                for j in range(len(row)):
                    decision[j] += coef[i] * row[j]
        for j in range(len(row)):
            right[s] += (decision[j] > 0) == positive[j]
    return right


@inner
def _product(out: np.ndarray, factors: np.ndarray, subset: np.ndarray, start: int) -> None:
    out[:] = 1.0
    for mirna in subset:
        factor = factors[mirna, start : start + len(out)]
        for j in range(len(out)):
            out[j] *= factor[j]
