"""Rivals that choose while they fit: linear SVMs whose penalty sets most weights to zero.

Both minimise `sum_i cost_i * max(0, 1 - sign_i * (z_i . w + b)) + sum_j penalty(|w_j|)`, where
each class has half of the cost. Matrices are samples x miRNAs, standardised.
"""

from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from scipy.optimize import linprog

from mirlib.features.ranking import strongest
from mirlib.selection.rivals import Rival, class_weights
from mirlib.splits import deal, subsample

SHARES = (0.7, 0.35, 0.15, 0.05, 0.015)  # of the weakest penalty that leaves no marker
INNER_FOLDS = 3
MOST_SAMPLES = 200
SCAD_A = 3.7  # Fan and Li (2001)
SCAD_STEPS = 3


@dataclass(frozen=True)
class Hyperplane:
    """A linear classifier that is already fitted."""

    weights: np.ndarray
    bias: float

    def fit(self, Z: np.ndarray, y: np.ndarray) -> Self:
        return self

    def decision_function(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self.weights + self.bias


def l1_svm(Z: np.ndarray, y: np.ndarray, slopes: np.ndarray) -> Hyperplane:
    """The SVM with the penalty `sum_j slopes_j * |w_j|`, solved exactly by HiGHS.

    The dual is the smaller programme: maximise `sum(alpha)` where `0 <= alpha <= cost`,
    `sign . alpha = 0` and `|Z' (sign * alpha)| <= slopes`. Its multipliers are `b` and `w`.
    """
    n, p = Z.shape
    signed = np.c_[Z, np.ones(n)].T * np.where(y, 1.0, -1.0)
    solution = linprog(
        np.r_[-np.ones(n), np.zeros(p)],
        A_eq=np.c_[signed, -np.eye(p + 1, p)],
        b_eq=np.zeros(p + 1),
        bounds=n * np.c_[np.r_[np.zeros(n), -slopes], np.r_[class_weights(y), slopes]],
        method="highs-ds",
        options={"presolve": False},
    )
    multipliers = -solution.eqlin.marginals
    multipliers[np.abs(multipliers) < 1e-9] = 0.0
    return Hyperplane(multipliers[:p], multipliers[p])


def scad_svm(Z: np.ndarray, y: np.ndarray, penalty: float) -> Hyperplane:
    """The SCAD SVM by local linear approximation (Zou and Li 2008), starting from the LASSO's.

    The penalty's slope is `penalty` up to `|w| = penalty`, and falls to 0 at `3.7 * penalty`.
    """
    slopes = np.full(Z.shape[1], penalty)
    for _ in range(SCAD_STEPS):
        plane, before = l1_svm(Z, y, slopes), slopes
        falling = (SCAD_A * penalty - np.abs(plane.weights)) / (SCAD_A - 1)
        slopes = np.clip(falling, penalty / 1000, penalty)  # at 0, many planes would tie
        if np.allclose(slopes, before):
            break
    return plane


class LassoSVM(Rival):
    """The SVM with the penalty `penalty_ * sum_j |w_j|`. It picks its own number of markers.

    `penalty_` is tuned by cross-validation over the training patients. Of a large training part,
    the SVM sees a subsample of 200.
    """

    def __init__(
        self,
        random_state: int | None = 0,
        specificity: float | None = None,
        sensitivity: float | None = None,
    ) -> None:
        super().__init__(specificity, sensitivity)
        self.random_state = random_state

    def _solve(self, Z: np.ndarray, y: np.ndarray, penalty: float) -> Hyperplane:
        return l1_svm(Z, y, np.full(Z.shape[1], penalty))

    def _pick(self, Z: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        rng = np.random.default_rng(self.random_state)
        fold, rows = deal(y, patients, INNER_FOLDS, rng), subsample(y, MOST_SAMPLES, rng)
        Z, y, fold = Z[rows], y[rows], fold[rows]
        ceiling = np.abs(Z[y].mean(axis=0) - Z[~y].mean(axis=0)).max() / 2
        losses = [self._held_out_loss(Z, y, fold, share * ceiling) for share in SHARES]
        self.penalty_ = ceiling * SHARES[np.argmin(np.round(losses, 6))]
        plane = self._solve(Z, y, self.penalty_)
        picked = strongest(plane.weights, max(int(np.count_nonzero(plane.weights)), 1))
        self.plane_ = Hyperplane(plane.weights[picked], plane.bias)
        return picked

    def _held_out_loss(
        self, Z: np.ndarray, y: np.ndarray, fold: np.ndarray, penalty: float
    ) -> float:
        """The hinge loss, capped so that no single sample decides. Error counts tie too often."""
        scores = np.zeros(len(y))
        for held in (fold == part for part in np.unique(fold)):
            if 0 < y[~held].sum() < (~held).sum():
                scores[held] = self._solve(Z[~held], y[~held], penalty).decision_function(Z[held])
        return float(class_weights(y) @ np.clip(1 - np.where(y, scores, -scores), 0, 2))

    def _classifier(self) -> Any:
        is_whole = len(self.panel_) == len(self.plane_.weights)
        return (
            self.plane_
            if is_whole
            else SimpleNamespace(fit=partial(self._solve, penalty=self.penalty_))
        )


class ScadSVM(LassoSVM):
    """As `LassoSVM`, but the SCAD penalty stops growing, so that large weights are not shrunk."""

    def _solve(self, Z: np.ndarray, y: np.ndarray, penalty: float) -> Hyperplane:
        return scad_svm(Z, y, penalty)
