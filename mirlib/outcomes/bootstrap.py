"""95% intervals that count patients and not samples: a Bayesian bootstrap (Rubin 1981).

Each class also holds one imaginary patient, half right and half wrong (Jeffreys' prior), so that
a perfect score still has an interval.
"""

from copy import deepcopy
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

FEWEST_DRAWS, WEIGHTS = 2000, 400_000  # a small cohort can afford more draws, and needs them
# In cross-validation each patient also helps to call the others, so the calls are not independent.
PATIENTS_WORTH = 0.5


def worth_of(scores: pd.DataFrame) -> float:
    return PATIENTS_WORTH if scores["fold"].nunique() > 1 else 1.0


def patient_weights(scores: pd.DataFrame) -> tuple[np.ndarray, np.random.Generator]:
    """Patients x draws of random weights, and a generator for the imaginary patients'."""
    weights, rng = _patient_weights(scores["patient"].max() + 1, worth_of(scores))
    return weights, deepcopy(rng)


@lru_cache(maxsize=2)  # every measure of every method asks for the same
def _patient_weights(n_patients: int, worth: float) -> tuple[np.ndarray, np.random.Generator]:
    rng, n_draws = np.random.default_rng(0), max(FEWEST_DRAWS, WEIGHTS // n_patients)
    return rng.standard_gamma(worth, (n_patients, n_draws)), rng


def class_means(values: pd.DataFrame) -> np.ndarray:
    """`values` has a row for each class and patient, and a column for each repeat."""
    return values.groupby(level=0).mean().mean(axis=1).to_numpy()


def resampled_means(
    values: pd.DataFrame, scores: pd.DataFrame, worst: float = 0.0, prior: float = 0.5
) -> np.ndarray:
    """Classes x draws of `class_means`. A patient has one weight for all of their classes.

    The imaginary patient has the weight `prior` at the value `worst`, and the same at 1.
    Each repeat gives draws of its own: repeats show the luck of the folds, and add no patients.
    """
    (weights, rng), worth, draws = patient_weights(scores), worth_of(scores), []
    for _, group in values.groupby(level=0):
        real, cells = weights[group.index.get_level_values("patient")], group.to_numpy().T
        imaginary = rng.standard_gamma(prior * worth, (2, weights.shape[1]))
        total = np.nan_to_num(cells) @ real + np.array([worst, 1.0]) @ imaginary
        draws.append((total / (~np.isnan(cells) @ real + imaginary.sum(axis=0))).ravel())
    return np.array(draws)


def interval(point: ArrayLike, draws: np.ndarray) -> dict[str, float]:
    low, high = np.quantile(draws, [0.025, 0.975])
    bounds = {"estimate": point, "low": min(low, point), "high": max(high, point)}
    return {name: round(float(value), 10) for name, value in bounds.items()}  # equal sums tie
