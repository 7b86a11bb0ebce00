"""What all selectors share: detect, fill, choose markers, and fit a classifier on them."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from mirlib.errors import InputError
from mirlib.features.detection import Detection
from mirlib.features.ranking import spread
from mirlib.outcomes.classes import positive_score
from mirlib.outcomes.several import MOST_CLASSES
from mirlib.selection.discriminant import Discriminant
from mirlib.selection.target import InnerFolds, Target, aimed_at
from mirlib.splits import patient_codes

SMOOTH_C, SMOOTH_GAMMA = 2.0, 0.25
_FLOATS = {"dtype": float, "order": "C", "ensure_all_finite": "allow-nan"}


def smooth_svm(size: int) -> SVC:
    """The classifier of a panel of `size` standardised markers."""
    return SVC(C=SMOOTH_C, gamma=SMOOTH_GAMMA / size, class_weight="balanced")


def default_size(n_classes: int = 2) -> int:
    """Five markers for two classes, and one more for each further class."""
    return n_classes + 3


class ClassSelector(ClassifierMixin, SelectorMixin, BaseEstimator):
    """scikit-learn's conventions, for an estimator with a `panel_` and a `decision_function`."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim > 1 else (scores > 0).astype(int)]

    def _takes_several(self) -> bool:
        return False

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """`X` as floats and `y` as positions in `classes_`; of two, as a mask of the second."""
        values, labels = check_X_y(_plain(X), y, estimator=self, **_FLOATS)
        if (names := _text_names(X)) is None:
            validate_data(self, X, skip_check_array=True)
        else:
            self.feature_names_in_, self.n_features_in_ = names.copy(), len(names)
        return values, self._learn_classes(labels)

    def _new_data(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = check_array(_plain(X), estimator=self, **_FLOATS)
        if not np.array_equal(_text_names(X), getattr(self, "feature_names_in_", [])):
            validate_data(self, X, skip_check_array=True, reset=False)
        return values

    def _learn_classes(self, labels: np.ndarray) -> np.ndarray:
        check_classification_targets(labels)
        self.classes_, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        if len(counts) > MOST_CLASSES and self._takes_several():
            raise InputError(f"mirlib compares at most {MOST_CLASSES} classes, not {len(counts)}.")
        if len(counts) > 2 and not self._takes_several():
            raise InputError("Only binary classification is supported.")
        if len(counts) < 2 or counts.min() < 2:
            raise InputError(
                "Choosing markers needs at least 2 samples of each of two or more classes; "
                f"got {len(counts)} class(es), the smallest with {counts.min()} sample(s)."
            )
        return codes if len(counts) > 2 else codes == 1

    def _names(self) -> np.ndarray:
        if hasattr(self, "feature_names_in_"):
            return self.feature_names_in_
        return np.array([f"x{column}" for column in range(self.n_features_in_)], dtype=object)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.panel_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self._takes_several()
        tags.input_tags.allow_nan = True
        return tags


class PanelClassifier(ClassSelector):
    """A selector that also classifies. Subclasses say how to `_choose`. `X` is samples x miRNAs.

    Attributes
    ----------
    panel_ : the markers' columns in `X`, best first; `markers_` holds their names.
    detection_ : each miRNA's training median, and whether it could be chosen.
    mean_, scale_ : standardise the markers, in the order of `panel_`, for `classifier_`.
    class_means_ : classes x markers, by which a saved panel tells which class is positive.
    cut_off_ : taken off each score to meet a `specificity` or `sensitivity`; else 0.
    """

    cut_off_ = 0.0
    inner_: InnerFolds | None = None

    def __init__(self, specificity: float | None = None, sensitivity: float | None = None) -> None:
        self.specificity = specificity
        self.sensitivity = sensitivity

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the markers and fit their classifier. `groups` holds each sample's patient."""
        values, codes = self._training_data(X, y)
        self.cut_off_, self.inner_ = 0.0, None
        if target := Target.of(self):
            self.inner_, self.cut_off_ = aimed_at(self, target, X, codes, groups)
        self.detection_ = Detection.learn(values, codes)
        if not self.detection_.detected.any():
            raise InputError("No miRNA is detected in half of the samples of any class.")
        panel = self._choose(self._to_choose_from(values), codes, patient_codes(groups, len(codes)))
        return self._fit_markers(values, codes, panel)

    def first_markers(self, size: int, X: ArrayLike, y: ArrayLike) -> Self:
        """A copy that keeps only its best `size` markers. `X` and `y` are those of `fit`."""
        smaller = copy(self)
        values, codes = smaller._training_data(X, y)
        if self.inner_:
            smaller.inner_, smaller.cut_off_ = self.inner_.first_markers(size, X)
        return smaller._fit_markers(values, codes, self.panel_[:size])

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """One score a sample, above zero for `classes_[1]`; with several classes, one for each."""
        Z = self._standardised(X)
        if len(self.classes_) == 2:
            return positive_score(self.classifier_, Z) - self.cut_off_
        return self.classifier_.decision_function(Z)

    @available_if(lambda self: len(getattr(self, "classes_", ())) > 2)
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Samples x `classes_`, if all classes were equally common."""
        return softmax(self.decision_function(X), axis=1)

    def _standardised(self, X: ArrayLike) -> np.ndarray:
        return (self._marker_levels(self._new_data(X)) - self.mean_) / self.scale_

    def prepared(self, X: np.ndarray) -> np.ndarray:
        """Levels as the selector sees them."""
        return self.detection_.filled(X)

    def _to_choose_from(self, X: np.ndarray) -> np.ndarray:
        return self.prepared(X)

    def _marker_levels(self, X: np.ndarray) -> np.ndarray:
        return self.prepared(X)[:, self.panel_]

    def _fit_markers(self, X: np.ndarray, y: np.ndarray, panel: np.ndarray) -> Self:
        self.panel_, self.markers_ = panel, self._names()[panel].tolist()
        markers = self._marker_levels(X)
        self.mean_, self.scale_ = markers.mean(axis=0), spread(markers)
        self.class_means_ = np.array([markers[y == code].mean(axis=0) for code in np.unique(y)])
        self.classifier_ = self._classifier().fit((markers - self.mean_) / self.scale_, y)
        return self

    def _choose(self, X: np.ndarray, y: np.ndarray, patients: np.ndarray) -> np.ndarray:
        """The markers' columns, best first, from among the detected. `X` is `_to_choose_from`."""
        raise NotImplementedError

    def _classifier(self) -> Any:
        return Discriminant() if len(self.classes_) > 2 else smooth_svm(len(self.panel_))


def _text_names(X: ArrayLike) -> Any:
    """A table's columns, if they need no check. scikit-learn's takes a tenth of a search's time."""
    if isinstance(X, pd.DataFrame) and X.columns.inferred_type == "string" and X.columns.is_unique:
        return np.asarray(X.columns, dtype=object)
    return None


def _plain(X: ArrayLike) -> ArrayLike:
    """scikit-learn checks a table column by column, which would take as long as a search."""
    return X.to_numpy(dtype=float, na_value=np.nan) if isinstance(X, pd.DataFrame) else X
