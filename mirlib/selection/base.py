"""What all selectors share: detect, fill, choose markers, and fit a classifier on them."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.preprocessing import detected, fill_gaps, medians, patient_codes

SMOOTH_C, SMOOTH_GAMMA = 2.0, 0.25
_FLOATS = {"dtype": float, "order": "C", "ensure_all_finite": "allow-nan"}


def smooth_svm(size: int) -> SVC:
    """The classifier of a panel of `size` standardised markers."""
    return SVC(C=SMOOTH_C, gamma=SMOOTH_GAMMA / size, class_weight="balanced")


def fit_cohort(estimator: Any, cohort: Cohort) -> Any:
    """A copy of `estimator`, fitted on all of `cohort`."""
    return clone(estimator).fit(cohort.expression, cohort.is_cancer, groups=cohort.patients)


class TwoClassSelector(ClassifierMixin, SelectorMixin, BaseEstimator):
    """scikit-learn's conventions, for an estimator with a `panel_` and a `decision_function`."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        is_cancer = self.decision_function(X) > 0
        return self.classes_[is_cancer.astype(int)]

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """`X` as floats and `y` as a mask of the cancer samples. Learns the names of both."""
        values, labels = check_X_y(_plain(X), y, estimator=self, **_FLOATS)
        validate_data(self, X, skip_check_array=True)
        return values, self._learn_classes(labels)

    def _new_data(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = check_array(_plain(X), estimator=self, **_FLOATS)
        validate_data(self, X, skip_check_array=True, reset=False)
        return values

    def _learn_classes(self, labels: np.ndarray) -> np.ndarray:
        check_classification_targets(labels)
        self.classes_, counts = np.unique(labels, return_counts=True)
        if len(counts) > 2:
            raise InputError("Only binary classification is supported: 1 is cancer, 0 is normal.")
        if len(counts) < 2 or counts.min() < 2:
            raise InputError(
                "Choosing markers needs at least 2 samples of each of two classes; "
                f"got {len(counts)} class(es), the smallest with {counts.min()} sample(s)."
            )
        return labels == self.classes_[1]

    def _names(self) -> np.ndarray:
        numbered = [f"x{column}" for column in range(self.n_features_in_)]
        return np.asarray(getattr(self, "feature_names_in_", numbered), dtype=object)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.panel_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags


class PanelClassifier(TwoClassSelector):
    """A selector that also classifies. Subclasses say how to `_choose`. `X` is samples x miRNAs.

    Attributes
    ----------
    panel_ : the markers' columns in `X`, best first; `markers_` holds their names.
    detected_ : mask of the miRNAs that could be chosen.
    medians_ : each miRNA's training median, which fills its gaps.
    mean_, scale_ : standardise the markers, in the order of `panel_`, for `classifier_`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the markers and fit their classifier. `groups` holds each sample's patient."""
        values, cancer = self._training_data(X, y)
        self.medians_ = medians(values)
        self.detected_ = detected(values, cancer)
        if not self.detected_.any():
            raise InputError("No miRNA is detected in half of the samples of either class.")
        ready = self._prepare(values)
        self.panel_ = self._choose(ready, cancer, patient_codes(groups, len(cancer)))
        self.markers_ = self._names()[self.panel_].tolist()
        markers = ready[:, self.panel_]
        self.mean_, self.scale_ = markers.mean(axis=0), spread(markers)
        self.classifier_ = self._classifier().fit((markers - self.mean_) / self.scale_, cancer)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """One score a sample; above zero is cancer."""
        values = self._new_data(X)
        markers = (self._prepare(values)[:, self.panel_] - self.mean_) / self.scale_
        return cancer_score(self.classifier_, markers)

    def _choose(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        """The markers' columns, best first, from among `detected_`. `X` has no gaps."""
        raise NotImplementedError

    def _classifier(self) -> Any:
        return smooth_svm(len(self.panel_))

    def _prepare(self, X: np.ndarray) -> np.ndarray:
        return fill_gaps(X, self.medians_)


def _plain(X: ArrayLike) -> ArrayLike:
    """scikit-learn checks a table column by column, which would take as long as a search."""
    return X.to_numpy(dtype=float, na_value=np.nan) if isinstance(X, pd.DataFrame) else X


def spread(X: np.ndarray) -> np.ndarray:
    """Each column's SD, or 1 where it is constant."""
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), 1.0)


def standardised(X: np.ndarray) -> np.ndarray:
    """Each column at mean 0 and SD 1; a constant one is all 0."""
    return (X - X.mean(axis=0)) / spread(X)


def cancer_score(classifier: Any, X: np.ndarray) -> np.ndarray:
    """Any fitted classifier's score, positive for cancer."""
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(X)
    if hasattr(classifier, "predict_proba"):
        return 2 * classifier.predict_proba(X)[:, 1] - 1
    return 2.0 * classifier.predict(X) - 1
