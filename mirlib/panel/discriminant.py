"""The saved model of three or more classes."""

from itertools import chain
from typing import Any, Literal, Self

import numpy as np
from pydantic import PositiveFloat
from scipy.special import log_softmax, logsumexp

from mirlib.cohort import Cohort
from mirlib.panel.parts import Part, Rows
from mirlib.selection.discriminant import log_densities, squared_distances
from mirlib.splits import too_few_for_folds


class Discriminant(Part):
    """Several classes, each a Student's t cloud. The score is the likeliest one's log odds."""

    kind: Literal["discriminant"] = "discriminant"
    means: Rows
    covariances: list[Rows]
    temperature: PositiveFloat  # divides the log densities, as held-out patients called for
    farthest: PositiveFloat  # the squared Mahalanobis distance beyond which no class is near

    @classmethod
    def of(cls, selector: Any, cohort: Cohort, order: np.ndarray) -> Self:
        """`order` holds the position in the selector of each of the cohort's classes."""
        from mirlib.procedure import levels_for

        fitted, y = selector.classifier_, cohort.outcome.y
        clouds = fitted.means_[order], fitted.covariances_[order]
        levels = selector.prepared(levels_for(selector, cohort).to_numpy())[:, selector.panel_]
        own = squared_distances((levels - selector.mean_) / selector.scale_, *clouds)
        usual = np.quantile(own[np.arange(len(y)), y], 0.95)
        return cls(
            means=clouds[0].tolist(),
            covariances=clouds[1].tolist(),
            temperature=_temperature(selector, cohort),
            farthest=usual * (1.3 + 12 * len(order) / len(y)),  # training samples lie too near
        )

    def log_densities(self, z: np.ndarray) -> np.ndarray:
        return log_densities(z, np.array(self.means), np.array(self.covariances)) / self.temperature

    def score(self, z: np.ndarray) -> np.ndarray:
        ranked = np.sort(self.log_densities(z), axis=1)
        return ranked[:, -1] - logsumexp(ranked[:, :-1], axis=1)

    def is_far(self, z: np.ndarray) -> np.ndarray:
        distances = squared_distances(z, np.array(self.means), np.array(self.covariances))
        return distances.min(axis=1) > self.farthest

    def marker_rows(self) -> list[list[float]]:
        covariances = np.array(self.covariances)
        if len(covariances) != len(self.means) or np.linalg.eigvalsh(covariances).min() <= 0:
            raise ValueError("each class needs a mean and a positive definite covariance")
        return [*self.means, *chain(*self.covariances)]


def _temperature(selector: Any, cohort: Cohort) -> float:
    """Chosen markers look better than they are, so raw probabilities are too sure."""
    from mirlib.validation.nested import nested_validation  # which `predict` does not need
    from mirlib.validation.permutation import single_run

    if too_few_for_folds(cohort.outcome.strata, cohort.patients):
        return 2.0
    scores = nested_validation(single_run(selector), cohort, repeats=1).scores
    logs, truth = np.log(scores.filter(like="score_").to_numpy() + 1e-300), scores["truth"]
    choices, weight = np.geomspace(0.7, 50, 60), 1 / np.bincount(truth)[truth]
    fits = [weight @ log_softmax(logs / t, axis=1)[np.arange(len(logs)), truth] for t in choices]
    return float(choices[np.argmax(fits)])
