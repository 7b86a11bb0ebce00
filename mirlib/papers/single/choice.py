"""Which miRNAs are asked about a sample: the t-test's best, or a fixed list."""

from numbers import Integral

import numpy as np
from scipy.special import stdtr

from mirlib.errors import InputError
from mirlib.papers.single.calls import can_call
from mirlib.papers.single.summary import ClassSummary, folds

NONE_USABLE = "No miRNA both varies and has values in 3 patients of each class."


def top_mirnas(X: np.ndarray, y: np.ndarray, n: int) -> np.ndarray:
    """The columns with the `n` smallest p of Student's t-test on all of `X`, best first."""
    best, testable = _best(X, y, None, n)
    return best[0, testable[0]]


def asked_in_folds(
    X: np.ndarray, y: np.ndarray, patients: np.ndarray, n: int, fixed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns that any fold uses, and a samples x columns mask of who is asked about whom.

    A sample's miRNAs are the `fixed` columns or, with none, the `n` best without its patient.
    """
    if len(fixed):
        columns, chosen = fixed, np.ones((len(y), len(fixed)), dtype=bool)
    else:
        best, testable = _best(X, y, patients, n)
        everywhere = np.zeros(X.shape, dtype=bool)
        np.put_along_axis(everywhere, best, testable, axis=1)
        columns = np.flatnonzero(everywhere.any(axis=0))
        chosen = everywhere[:, columns]
    if len(columns):
        chosen &= np.concatenate([can_call(*fold) for fold in folds(X[:, columns], y, patients)]).T
    return columns, chosen


def student_t(normal: ClassSummary, cancer: ClassSummary) -> tuple[np.ndarray, np.ndarray]:
    """t = (mean_c - mean_n) / (pooled SD * sqrt(1/N + 1/M)), and its N + M - 2 degrees of freedom.

    t is NaN for a constant miRNA, and with fewer than 2 values in a class.
    """
    freedom = normal.count + cancer.count - 2
    squares = (normal.count - 1) * normal.sd**2 + (cancer.count - 1) * cancer.sd**2
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(squares / freedom * (1 / normal.count + 1 / cancer.count))
        return (cancer.mean - normal.mean) / error, freedom


def _best(
    X: np.ndarray, y: np.ndarray, patients: np.ndarray | None, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """Folds x n: each fold's best columns, and whether they could be tested at all."""
    if not isinstance(n, Integral) or n < 1:
        raise InputError(f"n_mirnas must be a whole number from 1 up, not {n!r}.")
    gaps = np.isnan(X).any()
    blocks = [
        _sort_keys(*student_t(normal, cancer), gaps) for _, normal, cancer in folds(X, y, patients)
    ]
    keys = np.concatenate(blocks, axis=1).transpose(0, 2, 1)
    best = np.lexsort(keys)[:, :n]  # NaN sorts last, and a tie goes to the earlier column
    return best, ~np.isnan(np.take_along_axis(keys[0], best, axis=1))


def _sort_keys(t: np.ndarray, freedom: np.ndarray, gaps: bool) -> np.ndarray:
    """-|t|, and after it the p that overrules it where gaps make the degrees of freedom differ."""
    keys = [-np.abs(t), stdtr(freedom, -np.abs(t))] if gaps else [-np.abs(t)]
    with np.errstate(over="ignore"):  # single precision: the last bits must not decide the order
        return np.array(keys, dtype=np.float32)
