"""The simple selectors that the search has to beat. Matrices are samples x miRNAs.

Each picks from the training part's 100 detected miRNAs of largest |SNR|, and hands its markers to
the same smooth SVM, so that only the choice of markers differs. With several classes, they are
those of largest F, and the classifier is the search's discriminant.
"""

import warnings

import numpy as np
from scipy.stats import rankdata
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path, lasso_path

from mirlib.errors import InputError
from mirlib.features.ranking import between_classes, snr, spread, standardised, strongest
from mirlib.selection.base import PanelClassifier

N_CANDIDATES = 100


class Rival(PanelClassifier):
    """Keeps the `candidates_`, best |SNR| first. Subclasses say how to `_pick` among them."""

    def _choose(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        allowed = np.flatnonzero(self.detection_.detected)
        merit = snr if len(self.classes_) == 2 else between_classes
        self.candidates_ = allowed[strongest(merit(X[:, allowed], y), N_CANDIDATES)]
        return self.candidates_[self._pick(standardised(X[:, self.candidates_]), y, patients)]

    def _pick(self, Z: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        """The markers' columns in `Z`, the standardised candidates, best first."""
        raise NotImplementedError


class AllCandidates(Rival):
    """No choice at all: what a panel gives up by being small."""

    def _takes_several(self) -> bool:
        return True

    def _pick(self, Z: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        return np.arange(Z.shape[1])


class RankingRival(Rival):
    """Takes the `n_markers` candidates with the largest absolute `_scores`."""

    def __init__(
        self, n_markers: int = 5, specificity: float | None = None, sensitivity: float | None = None
    ) -> None:
        super().__init__(specificity, sensitivity)
        self.n_markers = n_markers

    def _pick(self, Z: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        if not isinstance(self.n_markers, int | np.integer) or self.n_markers < 1:
            raise InputError(f"n_markers must be a whole number from 1, not {self.n_markers!r}.")
        return strongest(self._scores(Z, y), self.n_markers)

    def _scores(self, Z: np.ndarray, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class SNRSelector(RankingRival):
    """The top `n_markers` by signal-to-noise ratio."""

    def _scores(self, Z: np.ndarray, y: np.ndarray) -> np.ndarray:
        return snr(Z, y)


class TTestSelector(RankingRival):
    """The top `n_markers` by Student's t-test."""

    def _scores(self, Z: np.ndarray, y: np.ndarray) -> np.ndarray:
        # At equal total variance, |t| rises with the difference of the class means.
        return Z[y].mean(axis=0) - Z[~y].mean(axis=0)


class RankSumSelector(RankingRival):
    """The top `n_markers` by Wilcoxon's rank-sum test, with the correction for tied values."""

    def _scores(self, Z: np.ndarray, y: np.ndarray) -> np.ndarray:
        ranks = rankdata(Z, axis=0)
        return (ranks[y].mean(axis=0) - ranks[~y].mean(axis=0)) / spread(ranks)


class LassoPathSelector(RankingRival):
    """The first `n_markers` to share the lasso's model as its penalty falls.

    The model is least squares on the labels, with both classes given the same total weight.
    """

    def _scores(self, Z: np.ndarray, y: np.ndarray) -> np.ndarray:
        weight = class_weights(y)
        root = np.sqrt(weight)
        design, target = root[:, None] * (Z - weight @ Z), root * np.where(y, 1.0, -1.0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # it drops duplicates, and says so
            _, _, path = lars_path(design, target, method="lasso", max_iter=4 * self.n_markers + 8)
        return first_with(path, self.n_markers)


class AnovaSelector(RankingRival):
    """The top `n_markers` by the F of a one-way analysis of variance."""

    def _takes_several(self) -> bool:
        return True

    def _scores(self, Z: np.ndarray, y: np.ndarray) -> np.ndarray:
        return between_classes(Z, y)


class GroupLassoSelector(AnovaSelector):
    """The first `n_markers` to enter the multi-task lasso of the classes' indicators."""

    def _scores(self, Z: np.ndarray, y: np.ndarray) -> np.ndarray:
        weight = class_weights(y)[:, None]
        indicators = y[:, None] == np.unique(y)
        design, target = (
            np.sqrt(weight) * (A - (weight * A).sum(0) / weight.sum()) for A in (Z, indicators)
        )
        pull, coefficients = np.linalg.norm(design.T @ target, axis=1), None
        for alphas in pull.max() / len(y) * np.geomspace(1, 0.01, 160).reshape(-1, 16):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                path = lasso_path(design, target, alphas=alphas, coef_init=coefficients, tol=1e-3)[
                    1
                ]
            sizes, coefficients = np.linalg.norm(path, axis=0), np.asfortranarray(path[..., -1])
            if (full := np.count_nonzero(sizes, axis=0) >= min(self.n_markers, len(pull))).any():
                return sizes[:, full.argmax()]
        return sizes[:, -1]


def first_with(path: np.ndarray, size: int) -> np.ndarray:
    """The first column of a lasso's path that uses `size` miRNAs, or else the last."""
    full = np.count_nonzero(path, axis=0) >= size
    return path[:, full.argmax() if full.any() else -1]


def class_weights(y: np.ndarray) -> np.ndarray:
    """A weight for each sample, such that each class weighs one half."""
    return 0.5 / np.bincount(y)[y.astype(int)]
