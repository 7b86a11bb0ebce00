"""What a biostatistician would try first. Each starts from all the detected miRNAs."""

import warnings
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, enet_path

from mirlib.features.differential import auc
from mirlib.features.ranking import standardised, strongest
from mirlib.selection.base import PanelClassifier
from mirlib.selection.penalised import INNER_FOLDS, Hyperplane
from mirlib.selection.rivals import class_weights
from mirlib.splits import deal, subsample

L1_RATIO = 0.5
SHARES = np.geomspace(0.5, 0.02, 5)  # of the weakest penalty that leaves no marker
TUNING_SAMPLES, TREE_SAMPLES, TREES = 200, 300, 100


class BestSingle(PanelClassifier):
    """The one miRNA whose AUC is furthest from 0.5, with a logistic regression's cut-off."""

    def _choose(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        self.candidates_ = np.flatnonzero(self.detection_.detected)
        levels = X[:, self.candidates_]
        by_gap = strongest(class_weights(y) * (2 * y - 1) @ standardised(levels), levels.shape[1])
        return self.candidates_[by_gap[strongest(auc(levels[:, by_gap], y) - 0.5, 1)]]  # ties too

    def _classifier(self) -> Any:
        return LogisticRegression(class_weight="balanced")


class ElasticNetLogistic(PanelClassifier):
    """Logistic regression with half a lasso and half a ridge penalty, tuned by inner folds."""

    def __init__(
        self,
        random_state: int | None = 0,
        specificity: float | None = None,
        sensitivity: float | None = None,
    ) -> None:
        super().__init__(specificity, sensitivity)
        self.random_state = random_state

    def _choose(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        self.candidates_ = np.flatnonzero(self.detection_.detected)
        Z, rng = standardised(X[:, self.candidates_]), np.random.default_rng(self.random_state)
        fold, rows = deal(y, patients, INNER_FOLDS, rng), subsample(y, TUNING_SAMPLES, rng)
        penalties = SHARES * np.abs(class_weights(y) * (y - 0.5) @ Z).max() / L1_RATIO
        scores = np.zeros((len(penalties), len(y)))
        for held in (fold[rows] == part for part in np.unique(fold[rows])):
            train, test = rows[~held], rows[held]
            if 0 < y[train].sum() < len(train):
                planes = logistic_path(Z[train], y[train], penalties, steps=2)
                scores[:, test] = [plane.decision_function(Z[test]) for plane in planes]
        losses = np.logaddexp(0, np.where(y, -scores, scores))[:, rows] @ class_weights(y[rows])
        best = int(np.argmin(losses.round(6)))
        self.penalty_, plane = penalties[best], logistic_path(Z, y, penalties[: best + 1])[-1]
        picked = strongest(plane.weights, max(int(np.count_nonzero(plane.weights)), 1))
        return self.candidates_[picked]

    def _classifier(self) -> Any:
        return _Penalised(self.penalty_)


class RandomForest(PanelClassifier):
    """scikit-learn's forest of 100 trees, each grown on at most 300 samples."""

    def __init__(
        self,
        random_state: int | None = 0,
        specificity: float | None = None,
        sensitivity: float | None = None,
    ) -> None:
        super().__init__(specificity, sensitivity)
        self.random_state = random_state

    def _choose(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        self.candidates_, self.n_samples_ = np.flatnonzero(self.detection_.detected), len(y)
        gaps = class_weights(y) * (2 * y - 1) @ standardised(X[:, self.candidates_])
        return self.candidates_[strongest(gaps, len(gaps))]

    def _classifier(self) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        settings = {"class_weight": "balanced", "random_state": self.random_state}
        most = TREE_SAMPLES if self.n_samples_ > TREE_SAMPLES else None
        return RandomForestClassifier(TREES, max_samples=most, **settings)


class _Penalised:
    def __init__(self, penalty: float) -> None:
        self.penalty = penalty

    def fit(self, Z: np.ndarray, y: np.ndarray) -> Hyperplane:
        return logistic_path(Z, y, np.array([self.penalty]), steps=20)[0]


def logistic_path(
    Z: np.ndarray, y: np.ndarray, penalties: np.ndarray, steps: int = 4
) -> list[Hyperplane]:
    """The elastic-net fit at each falling penalty, with half of the weight on each class.

    As in glmnet, each Newton step is a weighted least-squares elastic net. scikit-learn's own
    solver for this model is a stochastic one, and needs far longer on wide tables.
    """
    balance, weights, bias, planes = class_weights(y), np.zeros(Z.shape[1]), 0.0, []
    for penalty in penalties:
        for _ in range(steps):
            score = Z @ weights + bias
            curvature = np.maximum((chance := expit(score)) * (1 - chance), 1e-3)
            weight, target = balance * curvature, score + (y - chance) / curvature
            centre, level, root = (
                weight @ Z / weight.sum(),
                np.average(target, weights=weight),
                np.sqrt(weight),
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                found = enet_path(
                    np.asfortranarray(root[:, None] * (Z - centre)), root * (target - level),
                    l1_ratio=L1_RATIO, alphas=np.array([penalty / len(y)]), precompute=False,
                    coef_init=weights.copy(), check_input=False, tol=1e-3, max_iter=200,
                )[1][:, 0]  # fmt: skip
            change, weights, bias = np.abs(found - weights).max(), found, level - centre @ found
            if change < 1e-3:
                break
        planes.append(Hyperplane(weights, float(bias)))
    return planes
