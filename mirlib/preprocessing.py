"""What is learned from a training part before any model. Matrices are samples x miRNAs."""

import difflib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.errors import InputError


def cancer_mask(y: ArrayLike) -> np.ndarray:
    """`y` as booleans, where 1 or True is cancer and 0 or False is normal."""
    labels = np.asarray(y)
    if labels.ndim != 1 or not np.isin(labels, (0, 1)).all():
        raise InputError("y must hold one label a sample: 1 or True is cancer, 0 or False normal.")
    return labels.astype(bool)


def patient_codes(groups: ArrayLike | None, n_samples: int) -> np.ndarray:
    """Patients as 0, 1, 2, ... in order of appearance; without `groups`, one to each sample."""
    if groups is None:
        return np.arange(n_samples)
    codes, _ = pd.factorize(np.asarray(groups))
    if len(codes) != n_samples or (codes < 0).any():
        raise InputError(f"groups must name a patient for each of the {n_samples} samples.")
    return codes


def find_columns(mirnas: Iterable[object], given: Any, setting: str) -> np.ndarray:
    """The positions of the miRNAs that `setting` gives by name, in any case, or by position."""
    wanted = [] if given is None else [given] if isinstance(given, str) else list(given)
    names = [str(name) for name in mirnas]
    lookup: dict[Any, int] = {name.casefold(): i for i, name in enumerate(names)}
    lookup |= {name: i for i, name in enumerate(names)} | {i: i for i in range(len(names))}
    columns = [lookup.get(name, lookup.get(str(name).casefold())) for name in wanted]
    if None in columns:
        name = wanted[columns.index(None)]
        close = difflib.get_close_matches(str(name), names)
        hint = f" Similar names: {', '.join(close)}." if close else ""
        raise InputError(f"{setting} names {name!r}, which is not among the miRNAs.{hint}")
    return np.array(list(dict.fromkeys(columns)), dtype=int)


def medians(X: np.ndarray) -> np.ndarray:
    """Each miRNA's median over the samples that have a value (0 if none has)."""
    ordered = np.sort(X, axis=0)  # NaN sorts last
    last = np.maximum(np.count_nonzero(~np.isnan(X), axis=0) - 1, 0)
    columns = np.arange(X.shape[1])
    return np.nan_to_num((ordered[last // 2, columns] + ordered[(last + 1) // 2, columns]) / 2)


def fill_gaps(X: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`X` with each NaN replaced by its miRNA's entry in `values`, the training medians."""
    return np.where(np.isnan(X), values, X)


def detected(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Mask of the miRNAs that stand clear of the floor in half of one class's samples.

    Clear means above the miRNA's own lowest value, where undetected values pile up, and twofold
    above the lowest value of all (a tenth of the whole range, if that is less). For sequencing that
    is one read per million. A gap counts as not detected. One class is enough, since a miRNA that
    only tumours express is a fine marker.
    """
    lowest = np.fmin.reduce(X, axis=0)
    floor, top = np.fmin.reduce(lowest), np.fmax.reduce(X, axis=None)
    above = np.maximum(lowest, floor + min(1.0, (top - floor) / 10)) < X
    return (above[y].mean(axis=0) >= 0.5) | (above[~y].mean(axis=0) >= 0.5)


def snr(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Signal-to-noise ratio, (mean_c - mean_n) / (SD_c + SD_n); 0 for a constant miRNA."""
    signal = X[y].mean(axis=0) - X[~y].mean(axis=0)
    noise = X[y].std(axis=0, ddof=1) + X[~y].std(axis=0, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.ptp(X, axis=0) == 0, 0.0, signal / noise)


def strongest(scores: np.ndarray, k: int) -> np.ndarray:
    """Positions of the `k` largest absolute scores, best first; a tie goes to the earlier one."""
    # Single precision, so that the last bits of a sum cannot decide the order.
    return np.argsort(-np.abs(scores).astype(np.float32), kind="stable")[:k]


def snr_filter(X: np.ndarray, y: np.ndarray, most: int = 100) -> np.ndarray:
    """The second paper's filter: positions whose |SNR| is at least the mean |SNR|, best first."""
    ratio = np.abs(snr(X, y))
    above_mean = np.count_nonzero(ratio >= ratio[np.isfinite(ratio)].sum() / len(ratio))
    return strongest(ratio, min(most, max(int(above_mean), 1)))


def standardise_samples(X: np.ndarray) -> np.ndarray:
    """Each sample at mean 0 and SD 1 across its miRNAs."""
    spread = X.std(axis=1, ddof=1, keepdims=True)
    return (X - X.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1.0)
