"""One class's mean and spread in every fold of a leave-one-patient-out, without refitting.

Each patient's part is taken off the class's totals, so all folds cost a few passes over the data.
Matrices here are miRNAs x samples. Gaps (NaN) are skipped.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mirlib.compiled import inner, jit

COUNT, MEAN, SD = range(3)
BLOCK = 32_768  # values worked on at a time: they stay in the processor's cache
CANCELLED = 1e-3  # a remainder below this share of its total has lost digits, and is summed anew


class ClassSummary:
    """The class `member` as seen by each sample: without that sample's patient.

    Each statistic is miRNAs x samples, and computed when first asked for. Without `patients`
    nobody is left out, and each is one column.
    """

    def __init__(self, XT: np.ndarray, member: np.ndarray, patients: np.ndarray | None = None):
        self._XT, self._member = XT, member
        codes = np.zeros(len(member), dtype=np.intp) if patients is None else patients
        # One fold for each patient of the class, and a last one for all who have no part in it.
        present = np.bincount(codes, member) > 0
        fold_of = np.where(present, np.cumsum(present) - 1, present.sum())
        self._owners, self._n_folds = fold_of[codes[member]], int(present.sum()) + 1
        self._folds = [self._n_folds - 1] if patients is None else fold_of[patients]

    @cached_property
    def count(self) -> np.ndarray:
        return self._by_sample(self._moments[COUNT])

    @cached_property
    def mean(self) -> np.ndarray:
        return self._by_sample(self._moments[MEAN])

    @cached_property
    def sd(self) -> np.ndarray:
        """The sample standard deviation; NaN with fewer than 2 values."""
        return self._by_sample(self._moments[SD])

    @cached_property
    def deviation(self) -> np.ndarray:
        """mean(|x - mean|); NaN with fewer than 2 values."""
        ordered = np.sort(self._values)
        sums = _absolute_sums(self._values, ordered, self._owners, self._moments[MEAN])
        count = self._moments[COUNT]
        return self._by_sample(sums / np.where(count > 1, count, np.nan))

    @cached_property
    def reach(self) -> np.ndarray:
        """max(|x - mean|)"""
        top = _largest(self._values, self._owners, self._n_folds)
        bottom = -_largest(-self._values, self._owners, self._n_folds)
        return self._by_sample(np.maximum(top - self._moments[MEAN], self._moments[MEAN] - bottom))

    @cached_property
    def _values(self) -> np.ndarray:
        return self._XT.compress(self._member, axis=1)

    @cached_property
    def _moments(self) -> np.ndarray:
        return _fold_moments(self._values, self._owners, self._n_folds)

    def _by_sample(self, by_fold: np.ndarray) -> np.ndarray:
        return by_fold.take(self._folds, axis=1, mode="clip")  # skips the bounds check


def folds(
    X: np.ndarray, y: np.ndarray, patients: np.ndarray | None, shift: bool = True
) -> Iterator[tuple[np.ndarray, ClassSummary, ClassSummary]]:
    """Samples x miRNAs `X` in blocks of miRNAs x samples, each with its normal and cancer summary.

    With `shift`, each miRNA moves until it touches zero: an offset would only cost digits.
    """
    width = max(BLOCK // len(X), 8)
    for start in range(0, X.shape[1], width):
        XT = np.array(X[:, start : start + width].T, order="C")
        if shift:
            XT -= np.clip(0, np.fmin.reduce(XT, axis=1), np.fmax.reduce(XT, axis=1))[:, None]
        yield XT, ClassSummary(XT, ~y, patients), ClassSummary(XT, y, patients)


@jit
def _fold_moments(XT: np.ndarray, owners: np.ndarray, n_folds: int) -> np.ndarray:
    """Count, mean and SD x miRNAs x folds, where fold f lacks the samples whose owner is f."""
    out = np.empty((3, len(XT), n_folds))
    for m in range(len(XT)):
        _, centre, _ = _plain_moments(XT[m], owners, -1)
        own, whole = _power_sums(XT[m], owners, n_folds, centre)
        for f in range(n_folds):
            n, total = whole[0] - own[0, f], whole[1] - own[1, f]
            mean, squares = centre + total / n, whole[2] - own[2, f] - total * total / n
            if squares < CANCELLED * whole[2]:
                n, mean, squares = _plain_moments(XT[m], owners, f)
            out[COUNT, m, f], out[MEAN, m, f] = n, mean
            out[SD, m, f] = np.sqrt(squares / (n - 1)) if n > 1 else np.nan
    return out


@jit
def _power_sums(x: np.ndarray, owners: np.ndarray, n_folds: int, centre: float) -> tuple:
    """The sums of (x - centre) to the powers 0, 1 and 2: each owner's, and everyone's."""
    own, n, total, squares = np.zeros((3, n_folds)), 0.0, 0.0, 0.0
    for i in range(len(x)):
        z = x[i] - centre
        if not np.isnan(z):
            own[0, owners[i]] += 1
            own[1, owners[i]] += z
            own[2, owners[i]] += z * z
            n, total, squares = n + 1, total + z, squares + z * z
    return own, (n, total, squares)


@inner
def _plain_moments(x: np.ndarray, owners: np.ndarray, without: int) -> tuple[float, float, float]:
    """Count, mean and sum of squared deviations. Equal values give exactly their value, and 0."""
    n, first, total, squares = 0.0, np.nan, 0.0, 0.0
    for i in range(len(x)):
        if owners[i] != without and not np.isnan(x[i]):
            first = x[i] if n == 0 else first
            z = x[i] - first
            n, total, squares = n + 1, total + z, squares + z * z
    return n, first + total / n, squares - total * total / n


@jit
def _absolute_sums(
    XT: np.ndarray, ordered: np.ndarray, owners: np.ndarray, means: np.ndarray
) -> np.ndarray:
    """sum(|x - mean|) in each fold. The mean splits the `ordered` values into two running sums."""
    sums, running = np.empty_like(means), np.zeros(XT.shape[1] + 1)
    for m in range(len(XT)):
        centre, n, middle = means[m, -1], 0, 0
        while n < XT.shape[1] and not np.isnan(ordered[m, n]):
            running[n + 1] = running[n] + (ordered[m, n] - centre)
            n, middle = n + 1, middle + (ordered[m, n] < centre)
        for f in range(means.shape[1]):
            k = _count_below(ordered[m], n, means[m, f], middle)
            sums[m, f] = running[n] - 2 * running[k] + (2 * k - n) * (means[m, f] - centre)
        _take_off_own(sums[m], XT[m], owners, means[m])
    return sums


@inner
def _count_below(ordered: np.ndarray, n: int, value: float, guess: int) -> int:
    """How many of the first `n` lie below `value`. Means move little, so walk from `guess`."""
    while guess < n and ordered[guess] < value:
        guess += 1
    while guess > 0 and ordered[guess - 1] > value:
        guess -= 1
    return guess


@inner
def _take_off_own(sums: np.ndarray, x: np.ndarray, owners: np.ndarray, means: np.ndarray) -> None:
    whole = sums[-1]
    for i in range(len(x)):
        if not np.isnan(x[i]):
            sums[owners[i]] -= abs(x[i] - means[owners[i]])
    for f in range(len(sums)):
        if sums[f] < CANCELLED * whole:
            sums[f] = 0.0
            for i in range(len(x)):
                if owners[i] != f and not np.isnan(x[i]):
                    sums[f] += abs(x[i] - means[f])


@jit
def _largest(XT: np.ndarray, owners: np.ndarray, n_folds: int) -> np.ndarray:
    """Each fold's largest value: the overall largest, except in its own patient's fold."""
    out = np.empty((len(XT), n_folds))
    for m in range(len(XT)):
        best, holder, others_best = -np.inf, -1, -np.inf
        for i in range(XT.shape[1]):
            if XT[m, i] > best:
                others_best = others_best if owners[i] == holder else best
                best, holder = XT[m, i], owners[i]
            elif XT[m, i] > others_best and owners[i] != holder:
                others_best = XT[m, i]
        for f in range(n_folds):
            out[m, f] = others_best if f == holder else best
    return out
