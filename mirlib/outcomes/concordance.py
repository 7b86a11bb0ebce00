"""Measures of held-out risk scores: the share of pairs of patients that are put in the right order.

Scores of different folds' models must not be compared, so a pair lies within one fold.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.outcomes.bootstrap import patient_weights, worth_of

PRIOR = 0.5  # one imaginary patient, half right and half wrong
# (time, event) -> samples x samples: the weight of each pair whose first has the worse outcome
Pairs = Callable[[np.ndarray, np.ndarray], np.ndarray]


def harrell_pairs(time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """An event, and anybody who was still without one then."""
    return event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))


def c_index(time: np.ndarray, event: np.ndarray, score: np.ndarray) -> float:
    """Harrell's C. A higher score means more risk, and equal scores count one half."""
    table = pd.DataFrame({"time": time, "event": event, "score": score}).reset_index(drop=True)
    return share_right(table.assign(repeat=0, fold=0, patient=table.index))


def share_right(scores: pd.DataFrame, pairs: Pairs = harrell_pairs) -> float:
    right, judged = _pair_sums(scores, pairs)
    return float(right.sum() / judged.sum()) if judged.any() else 0.5


def share_draws(
    scores: pd.DataFrame, other: pd.DataFrame | None = None, pairs: Pairs = harrell_pairs
) -> tuple[float, np.ndarray]:
    """`share_right`, less that of `other` if given, and its bootstrap draws.

    To first order, weighting the patients moves the share twice as far as it moves the mean of
    their own shares, since a pair has two patients.
    """
    (right, judged), worst = _pair_sums(scores, pairs), 0.0
    if not judged.any():
        raise InputError("No event comes before another patient's last follow-up in any test part.")
    if other is not None:
        right, worst = right - _pair_sums(other, pairs)[0], -1.0
    (weights, rng), point = patient_weights(scores), right.sum() / judged.sum()
    imaginary = rng.standard_gamma(PRIOR * worth_of(scores), (2, weights.shape[1]))
    imaginary *= judged.sum(axis=1).mean() / judged.any(axis=0).sum()
    means = (right @ weights + [worst, 1.0] @ imaginary) / (judged @ weights + imaginary.sum(0))
    own = (right.sum(axis=1) / np.maximum(judged.sum(axis=1), 1e-12))[:, None]
    return float(point), np.clip(own + 2 * (means - own), worst, 1).ravel()


def _pair_sums(scores: pd.DataFrame, pairs: Pairs) -> np.ndarray:
    """2 x repeats x patients: the weight of a patient's pairs in the right order, and of all."""
    names = ("repeat", "fold", "patient", "time", "event", "score")
    repeat, fold, patient, time, event, score = (scores[name].to_numpy() for name in names)
    sums = np.zeros((2, repeat.max() + 1, patient.max() + 1))
    place = repeat * (fold.max() + 1) + fold
    for rows in (np.flatnonzero(place == value) for value in np.unique(place)):
        share = 1 / np.bincount(patient[rows])[patient[rows]]  # a patient counts once
        judged = pairs(time[rows], event[rows].astype(bool))
        right = judged * (np.sign(score[rows, None] - score[rows]) + 1) / 2
        for total, table in zip(sums, (right, judged), strict=True):
            own = share * (table @ share + share @ table)
            np.add.at(total[repeat[rows[0]]], patient[rows], own)
    return sums
