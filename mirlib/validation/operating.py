"""What held-out scores of two classes say about using a panel as a test.

Every function takes a table of held-out scores. A patient counts once in each class.
"""

import numpy as np
import pandas as pd

from mirlib.outcomes.bootstrap import PATIENTS_WORTH, class_means, interval, resampled_means
from mirlib.outcomes.calibration import held_out_probabilities, patient_weights, positive_share
from mirlib.outcomes.measures import patient_means, sample_weights

SCREENING = 0.95  # the specificity at which tests for screening are usually compared
DRAWS, BINS = 1000, 5


def sensitivity_at(scores: pd.DataFrame, specificity: float = SCREENING) -> dict[str, float]:
    """The height of the ROC curve at `specificity`, with a 95% interval; the mean over repeats.

    Each draw of the bootstrap finds its own cut-off. Its imaginary negative patients lie an SD
    beyond the real ones, since a few dozen patients do not show where their tail ends.
    """
    worth, rng = PATIENTS_WORTH if scores["fold"].nunique() > 1 else 1.0, np.random.default_rng(0)
    luck = rng.standard_gamma(worth, (scores["patient"].max() + 1, DRAWS))
    weights = np.c_[np.ones(len(luck)), luck]  # the first column gives the estimate
    imaginary = np.c_[np.zeros(4), rng.standard_gamma(worth / 2, (4, DRAWS))]
    found = []
    for _, table in scores.groupby("repeat"):
        score, y = table["score"].to_numpy(), table["positive"].to_numpy()
        weight = sample_weights(table)[:, None] * weights[table["patient"]]
        order, reach = np.argsort(score[~y]), score[~y].std()
        rising = np.r_[score[~y].min() - reach, score[~y][order], score[~y].max() + reach]
        below = np.vstack([imaginary[0], weight[~y][order], imaginary[1]]).cumsum(axis=0)
        cut_offs = rising[(below >= specificity * below[-1] - 1e-9).argmax(axis=0)]
        hits = (weight[y] * (score[y, None] > cut_offs)).sum(axis=0) + imaginary[2]
        found.append(hits / (weight[y].sum(axis=0) + imaginary[2:].sum(axis=0)))
    return interval(np.mean(found, axis=0)[0], np.array(found)[:, 1:])


def roc_table(scores: pd.DataFrame) -> pd.DataFrame:
    """The `sensitivity` at each specificity, as the mean of the repeats' ROC curves."""
    from sklearn.metrics import roc_curve

    grid, heights = np.linspace(0, 1, 201), []
    for _, table in scores.groupby("repeat"):
        weights = sample_weights(table)
        false, true, _ = roc_curve(table["positive"], table["score"], sample_weight=weights)
        heights.append(true[np.searchsorted(false, grid + 1e-9) - 1])
    index = pd.Index(np.r_[1, 1 - grid], name="specificity")
    return pd.DataFrame({"sensitivity": np.r_[0, np.mean(heights, axis=0)]}, index)


def two_by_two(scores: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """True class x call, in patients. Repeats and several samples a patient give fractions."""
    cells = 2 * scores["positive"].to_numpy() + (scores["score"].to_numpy() > 0)
    counts = np.bincount(cells, patient_weights(scores), 4).reshape(2, 2)
    return pd.DataFrame(counts, pd.Index(names, name="truth"), [f"called {n}" for n in names])


def predictive_values(scores: pd.DataFrame, prevalences: list[float]) -> pd.DataFrame:
    """The share of positive calls (`ppv`) and of negative calls (`npv`) that would be right."""
    right = patient_means(scores, (scores["score"] > 0) == scores["positive"])
    cleared, found = np.c_[class_means(right), resampled_means(right, scores)]
    rows: dict[float, dict[str, float]] = {}
    for p in prevalences:
        pairs = {
            "ppv": (p * found, (1 - p) * (1 - cleared)),
            "npv": ((1 - p) * cleared, p * (1 - found)),
        }
        rows[p] = {}
        for name, (true, false) in pairs.items():
            with np.errstate(invalid="ignore"):  # if that call is never made
                share = true / (true + false)
            bounds = interval(share[0], share[1:]).values()
            rows[p] |= dict(zip([name, f"{name}_low", f"{name}_high"], bounds, strict=True))
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("prevalence")


def with_probabilities(scores: pd.DataFrame) -> pd.DataFrame:
    """`scores` and a `probability` at the cohort's own prevalence, calibrated on other folds."""
    return scores.assign(probability=held_out_probabilities(scores, positive_share(scores)))


def calibration_table(scores: pd.DataFrame, bins: int = BINS) -> pd.DataFrame:
    """For equal ranges of `probability`: the patients, their mean, and the share of positives."""
    from scipy.stats import beta

    p, weight = scores["probability"].to_numpy(), patient_weights(scores)
    place = np.minimum((p * bins).astype(int), bins - 1)
    n, expected, positive = (
        np.bincount(place, weight * values, bins) for values in (1, p, scores["positive"])
    )
    low, high = beta.ppf([[0.025], [0.975]], positive + 0.5, n - positive + 0.5)  # Jeffreys
    ranges = pd.Index([f"{k / bins:g} to {(k + 1) / bins:g}" for k in range(bins)], name="range")
    table = pd.DataFrame({"patients": n, "predicted": expected, "observed": positive}, ranges)
    table[["predicted", "observed"]] = table[["predicted", "observed"]].div(n, axis=0)
    observed = table["observed"]
    return table.assign(low=np.fmin(low, observed), high=np.fmax(high, observed))[n > 0]


def brier_score(scores: pd.DataFrame) -> float:
    """The mean squared gap between `probability` and the truth."""
    errors = (scores["probability"] - scores["positive"]) ** 2
    return float(np.average(errors, weights=patient_weights(scores)))


def decision_curve(scores: pd.DataFrame, prevalence: float | None = None) -> pd.DataFrame:
    """Net benefit (Vickers and Elkin 2006) of acting where the probability reaches each `risk`.

    The risks run up to twenty times the prevalence, at which no test is of much use any more.
    """
    own, y = positive_share(scores), scores["positive"].to_numpy()
    prevalence, weight = prevalence or own, patient_weights(scores)
    risk = np.linspace(0.01, 0.99, 99) * min(1, 20 * prevalence)
    odds = risk / (1 - risk)
    needed = odds * own / (1 - own) * (1 - prevalence) / prevalence  # at the cohort's prevalence
    acts = scores["probability"].to_numpy()[:, None] >= needed / (1 + needed)
    hits, alarms = (np.average(acts[rows], axis=0, weights=weight[rows]) for rows in (y, ~y))
    benefits = {
        "panel": prevalence * hits - (1 - prevalence) * alarms * odds,
        "everyone": prevalence - (1 - prevalence) * odds,
    }
    return pd.DataFrame(benefits, pd.Index(risk, name="risk"))
