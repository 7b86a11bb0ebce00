"""From held-out scores of two classes to probabilities, by Platt's (1999) logistic curve."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mirlib.outcomes.measures import sample_weights


def patient_weights(scores: pd.DataFrame) -> np.ndarray:
    """A patient counts once in each of their classes, over all samples and repeats."""
    return sample_weights(scores) / scores["repeat"].nunique()


def positive_share(scores: pd.DataFrame) -> float:
    return float(np.average(scores["positive"], weights=sample_weights(scores)))


def log_likelihood_ratio(scores: pd.DataFrame) -> tuple[float, float]:
    """The slope and intercept that turn a score into log odds, were the classes equally common.

    Each class's labels are softened by one patient in n + 2, so that a perfect separation promises
    no certainty. Scores that run the wrong way say nothing.
    """
    from sklearn.linear_model import LogisticRegression

    x, y = scores["score"].to_numpy(), scores["positive"].to_numpy()
    weight = patient_weights(scores)
    positives, negatives = weight[y].sum(), weight[~y].sum()
    soft = np.where(y, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    centre, spread = x.mean(), x.std()
    if not spread > 0:
        return 0.0, 0.0
    model = LogisticRegression(C=1e8, solver="newton-cholesky", tol=1e-8).fit(
        np.tile((x - centre) / spread, 2)[:, None],
        np.repeat([True, False], len(x)),
        np.r_[weight * soft, weight * (1 - soft)],
    )
    slope = model.coef_.item() / spread
    intercept = model.intercept_.item() - slope * centre - np.log(positives / negatives)
    return (float(slope), float(intercept)) if slope > 0 else (0.0, 0.0)


def probability(score: np.ndarray, slope: float, intercept: float, prevalence: float) -> np.ndarray:
    """Bayes' rule: the prior log odds, plus the score's log likelihood ratio."""
    return expit(logit(prevalence) + intercept + slope * score)


def held_out_probabilities(scores: pd.DataFrame, prevalence: float) -> np.ndarray:
    """Each fold's probabilities, by a curve from the other folds of its repeat."""
    found, score = np.empty(len(scores)), scores["score"].to_numpy()
    repeat, fold = scores["repeat"].to_numpy(), scores["fold"].to_numpy()
    for r, f in set(zip(repeat, fold, strict=True)):
        own = (repeat == r) & (fold == f)
        curve = log_likelihood_ratio(scores[(repeat == r) & ~own])
        found[own] = probability(score[own], *curve, prevalence)
    return found
