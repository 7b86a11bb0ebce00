"""Measures of held-out scores for two classes.

Within a class each patient has the same weight, however many samples they gave.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.errors import InputError
from mirlib.outcomes.bootstrap import class_means, interval, resampled_means
from mirlib.splits import patient_codes, positive_mask

HEADLINE = ["balanced_accuracy", "sensitivity", "specificity", "auc"]


def held_out(y: ArrayLike, scores: ArrayLike, patients: ArrayLike | None = None) -> pd.DataFrame:
    """One test set's scores (above zero is positive), in the form that `estimate` takes."""
    positive = positive_mask(y)
    if positive.all() or not positive.any():
        raise InputError("Measuring a panel needs samples of both classes.")
    columns = {"repeat": 0, "fold": 0, "patient": patient_codes(patients, len(positive))}
    return pd.DataFrame({**columns, "positive": positive, "score": np.asarray(scores, dtype=float)})


def estimate(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure, with its `estimate` and the `low` and `high` of its interval.

    `scores` has a row for each sample and repeat: `repeat, fold, patient, positive, score`.
    """
    right, (auc, aucs) = _right(scores), auc_draws(scores)
    share = right.index.get_level_values(0).to_numpy().mean()
    points = _measures(class_means(right), auc, share)
    draws = _measures(resampled_means(right, scores), aucs, share)
    rows = {name: interval(points[name], draws[name]) for name in points}
    return pd.DataFrame(rows).T.rename_axis("measure")


def advantage(scores: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
    """The balanced accuracy of `scores` less that of `other`, which scored the same folds."""
    gain = _right(scores) - _right(other)
    draws = resampled_means(gain, scores, worst=-1.0)
    return interval(class_means(gain).mean(), draws.mean(axis=0))


def auc_gain(scores: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
    """As `advantage`, for the AUC."""
    return interval(*auc_draws(scores, other))


def auc_draws(
    scores: pd.DataFrame, other: pd.DataFrame | None = None, prior: float = 0.25
) -> tuple[float, np.ndarray]:
    """The AUC, less that of `other` if given, and its bootstrap draws.

    DeLong's argument: to first order, each class's mean placement moves the AUC on its own.
    These moves add up, so the two classes share one imaginary patient.
    """
    point, placed, worst = mean_auc(scores), placements(scores), 0.0
    if other is not None:
        point, placed, worst = point - mean_auc(other), placed - placements(other), -1.0
    means = patient_means(scores, placed)
    moves = resampled_means(means, scores, worst, prior) - class_means(means)[:, None]
    return point, np.clip(point + moves.sum(axis=0), worst, 1)


def point_estimates(scores: pd.DataFrame) -> dict[str, float]:
    """The headline measures, or only the one that a single class allows."""
    right = _right(scores).groupby(level=0).mean().mean(axis=1)
    found = right.rename({False: "specificity", True: "sensitivity"}).to_dict()
    if len(found) == 1:
        return found
    return found | {"balanced_accuracy": right.mean(), "auc": mean_auc(scores)}


def mean_auc(scores: pd.DataFrame) -> float:
    """The mean of the folds' AUCs. Scores of different folds' models must not be compared."""
    weight, placement = sample_weights(scores) * scores["positive"].to_numpy(), placements(scores)
    aucs = [np.average(placement[rows], weights=weight[rows]) for rows in _comparable(scores)]
    return float(np.mean(aucs))


def sample_weights(scores: pd.DataFrame) -> np.ndarray:
    """One over the number of samples that the patient has in that class."""
    repeat, patient, positive = (scores[c].to_numpy() for c in ("repeat", "patient", "positive"))
    key = 2 * (patient * (repeat.max() + 1) + repeat) + positive
    return 1 / np.bincount(key)[key]


def placements(scores: pd.DataFrame) -> np.ndarray:
    """The share of its fold's other class that each sample is on the right side of; a tie is ½."""
    score, positive = scores["score"].to_numpy(), scores["positive"].to_numpy()
    weight, below = sample_weights(scores), np.empty(len(scores))
    for rows in _comparable(scores):
        level = np.unique(score[rows], return_inverse=True)[1]
        for own in (positive[rows], ~positive[rows]):
            others = np.bincount(level, weight[rows] * ~own)
            upto = np.cumsum(others)
            below[rows[own]] = ((upto - others / 2) / upto[-1])[level[own]]
    return np.where(positive, below, 1 - below)


def patient_means(scores: pd.DataFrame, values: ArrayLike, by: str = "positive") -> pd.DataFrame:
    """The mean of `values`, with a row for each class and patient and a column for each repeat."""
    table = scores.assign(value=np.asarray(values, dtype=float))
    return table.groupby([by, "patient", "repeat"])["value"].mean().unstack()


def _comparable(scores: pd.DataFrame) -> list[np.ndarray]:
    """Each fold's rows. Where a user's folds hold one class, only whole repeats have an AUC."""
    repeat, fold, positive = (scores[c].to_numpy() for c in ("repeat", "fold", "positive"))
    for key in (repeat * (fold.max() + 1) + fold, repeat, 0 * repeat):
        parts = [np.flatnonzero(key == value) for value in np.unique(key)]
        if all(0 < positive[rows].sum() < len(rows) for rows in parts):
            return parts
    raise InputError("Measuring a panel needs test samples of both classes.")


def _right(scores: pd.DataFrame) -> pd.DataFrame:
    return patient_means(scores, (scores["score"] > 0) == scores["positive"])


def _measures(right: np.ndarray, auc: ArrayLike, positive_share: float) -> dict[str, np.ndarray]:
    cleared, found = right
    hits, false_alarms = positive_share * found, (1 - positive_share) * (1 - cleared)
    return {
        "balanced_accuracy": (found + cleared) / 2,
        "sensitivity": found,
        "specificity": cleared,
        "auc": np.asarray(auc),
        "accuracy": positive_share * found + (1 - positive_share) * cleared,
        "f1": 2 * hits / (hits + false_alarms + positive_share),
    }
