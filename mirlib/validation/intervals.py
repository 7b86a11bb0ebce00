"""Measures of held-out scores, with 95% intervals that count patients and not samples.

Within a class each patient has the same weight, however many samples they gave. The intervals are
a Bayesian bootstrap over patients (Rubin 1981). Each class also holds one imaginary patient, half
right and half wrong (Jeffreys' prior), so that a perfect score still has an interval.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.errors import InputError
from mirlib.preprocessing import cancer_mask, patient_codes

HEADLINE = ["balanced_accuracy", "sensitivity", "specificity", "auc"]
FEWEST_DRAWS, WEIGHTS = 2000, 400_000  # a small cohort can afford more draws, and needs them
# In cross-validation each patient also helps to call the others, so the calls are not independent.
PATIENTS_WORTH = 0.5


def held_out(
    is_cancer: ArrayLike, scores: ArrayLike, patients: ArrayLike | None = None
) -> pd.DataFrame:
    """One test set's scores (above zero is cancer), in the form that `estimate` takes."""
    cancer = cancer_mask(is_cancer)
    if cancer.all() or not cancer.any():
        raise InputError("Measuring a panel needs both normal and cancer samples.")
    columns = {"repeat": 0, "fold": 0, "patient": patient_codes(patients, len(cancer))}
    return pd.DataFrame({**columns, "is_cancer": cancer, "score": np.asarray(scores, dtype=float)})


def estimate(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure, with its `estimate` and the `low` and `high` of its interval.

    `scores` has a row for each sample and repeat: `repeat, fold, patient, is_cancer, score`.
    """
    means = _patient_means(scores)
    share = means.index.get_level_values("is_cancer").to_numpy().mean()
    right, placed = means["right"], means["placement"]
    auc = mean_auc(scores)
    # DeLong's argument: to first order, each class's mean placement moves the AUC on its own.
    # These moves add up, so the two classes share one imaginary patient.
    moves = _resample(placed, scores, prior=0.25) - _class_means(placed)[:, None]
    points = _measures(_class_means(right), auc, share)
    draws = _measures(_resample(right, scores), np.clip(auc + moves.sum(axis=0), 0, 1), share)
    rows = {name: _interval(points[name], draws[name]) for name in points}
    return pd.DataFrame(rows).T.rename_axis("measure")


def advantage(scores: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
    """The balanced accuracy of `scores` less that of `other`, which scored the same folds."""
    gain = _patient_means(scores)["right"] - _patient_means(other)["right"]
    draws = _resample(gain, scores, worst=-1.0)
    return _interval(_class_means(gain).mean(), draws.mean(axis=0))


def with_interval(row: pd.Series) -> str:
    """An estimate and its two bounds, as in "0.90 (0.81 to 0.96)"."""
    point, low, high = row
    return f"{rounded(point)} ({low:z.2f} to {high:z.2f})"


def rounded(score: float) -> str:
    """Two decimals, or three where two would pass an imperfect score off as 1.00."""
    return f"{min(score, 0.999):.3f}" if 0.995 <= score < 1 else f"{score:z.2f}"


def mean_auc(scores: pd.DataFrame) -> float:
    """The mean of the folds' AUCs. Scores of different folds' models must not be compared."""
    folds = scores.groupby(["repeat", "fold"]).indices.values()
    weight = sample_weights(scores) * scores["is_cancer"].to_numpy()
    placement = _placements(scores)
    return float(np.mean([np.average(placement[rows], weights=weight[rows]) for rows in folds]))


def sample_weights(scores: pd.DataFrame) -> np.ndarray:
    """One over the number of samples that the patient has in that class."""
    return 1 / scores.groupby(["repeat", "patient", "is_cancer"])["score"].transform("size").values


def _placements(scores: pd.DataFrame) -> np.ndarray:
    """The share of its fold's other class that each sample is on the right side of; a tie is ½."""
    score, cancer = scores["score"].to_numpy(), scores["is_cancer"].to_numpy()
    weight, below = sample_weights(scores), np.empty(len(scores))
    for rows in scores.groupby(["repeat", "fold"]).indices.values():
        level = np.unique(score[rows], return_inverse=True)[1]
        for own in (cancer[rows], ~cancer[rows]):
            others = np.bincount(level, weight[rows] * ~own)
            upto = np.cumsum(others)
            below[rows[own]] = ((upto - others / 2) / upto[-1])[level[own]]
    return np.where(cancer, below, 1 - below)


def _patient_means(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each class and patient; `right` and `placement` have a column for each repeat."""
    right = (scores["score"] > 0) == scores["is_cancer"]
    judged = scores.assign(right=right.astype(float), placement=_placements(scores))
    return judged.pivot_table(["right", "placement"], ["is_cancer", "patient"], "repeat")


def _class_means(values: pd.DataFrame) -> np.ndarray:
    return values.groupby("is_cancer").mean().to_numpy().mean(axis=1)


def _resample(
    values: pd.DataFrame, scores: pd.DataFrame, worst: float = 0.0, prior: float = 0.5
) -> np.ndarray:
    """Classes x draws of the mean of `values`. A patient has one weight for both classes.

    The imaginary patient has the weight `prior` at the value `worst`, and the same at 1.
    Each repeat gives draws of its own: repeats show the luck of the folds, and add no patients.
    """
    rng = np.random.default_rng(0)
    worth = PATIENTS_WORTH if scores["fold"].nunique() > 1 else 1.0
    n_patients = scores["patient"].max() + 1
    n_draws = max(FEWEST_DRAWS, WEIGHTS // n_patients)
    weights = rng.standard_gamma(worth, (n_patients, n_draws))
    draws = []
    for _, group in values.groupby("is_cancer"):
        real = weights[group.index.get_level_values("patient")]
        imaginary = rng.standard_gamma(prior * worth, (2, n_draws))
        total = group.to_numpy().T @ real + np.array([worst, 1.0]) @ imaginary
        draws.append((total / (real.sum(axis=0) + imaginary.sum(axis=0))).ravel())
    return np.array(draws)


def _measures(right: np.ndarray, auc: ArrayLike, cancer_share: float) -> dict[str, np.ndarray]:
    cleared, found = right
    hits, false_alarms = cancer_share * found, (1 - cancer_share) * (1 - cleared)
    return {
        "balanced_accuracy": (found + cleared) / 2,
        "sensitivity": found,
        "specificity": cleared,
        "auc": np.asarray(auc),
        "accuracy": cancer_share * found + (1 - cancer_share) * cleared,
        "f1": 2 * hits / (hits + false_alarms + cancer_share),
    }


def _interval(point: np.ndarray, draws: np.ndarray) -> dict[str, float]:
    low, high = np.quantile(draws, [0.025, 0.975])
    bounds = {"estimate": point, "low": min(low, point), "high": max(high, point)}
    return {name: round(float(value), 10) for name, value in bounds.items()}  # equal sums tie
