"""Methods 1 to 3 as scikit-learn classifiers of whole samples."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from mirlib.errors import InputError
from mirlib.names.matching import find_columns
from mirlib.papers.single.calls import can_call, left_out_calls, too_small
from mirlib.papers.single.choice import NONE_USABLE, asked_in_folds, top_mirnas
from mirlib.papers.single.rules import RULES, apply_rule
from mirlib.papers.single.summary import ClassSummary
from mirlib.selection.base import ClassSelector
from mirlib.splits import patient_codes


class ShareClassifier(ClassSelector):
    """Call a sample cancer when the share of its miRNAs that say so passes a learned threshold.

    `X` is samples x miRNAs, is used as given, and may have gaps. The threshold has the best
    balanced accuracy on the training samples' shares, each found without its own patient.

    Parameters
    ----------
    n_mirnas : how many miRNAs Student's t-test keeps.
    mirnas : names or column numbers to use in their place.

    Attributes
    ----------
    panel_ : the columns used, best first; `markers_` holds their names.
    normal_, cancer_ : each class's `mean`, `sd` and so on, for those columns.
    threshold_ : a share above this is cancer.
    """

    method: ClassVar[str]

    def __init__(self, n_mirnas: int = 50, mirnas: Sequence[str | int] | None = None) -> None:
        self.n_mirnas = n_mirnas
        self.mirnas = mirnas

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the miRNAs, summarise the classes, set the threshold. `groups` holds patients."""
        values, cancer = self._training_data(X, y)
        patients = patient_codes(groups, len(cancer))
        if reason := too_small(cancer, patients):
            raise InputError(reason)
        fixed = find_columns(self._names(), self.mirnas, "mirnas")
        self.panel_ = fixed if len(fixed) else top_mirnas(values, cancer, self.n_mirnas)
        self.markers_ = self._names()[self.panel_].tolist()
        XT = np.array(values[:, self.panel_].T, order="C")
        self.normal_, self.cancer_ = ClassSummary(XT, ~cancer), ClassSummary(XT, cancer)
        columns, asked = asked_in_folds(values, cancer, patients, self.n_mirnas, fixed)
        calls = left_out_calls(values[:, columns], cancer, self.method, patients)
        self.threshold_ = best_threshold(_share(calls, asked), cancer)
        return self

    def share(self, X: ArrayLike) -> np.ndarray:
        """The share of each sample's miRNAs that say cancer; NaN if it has a value for none."""
        seen = self._new_data(X)[:, self.panel_].T, self.normal_, self.cancer_
        return _share(apply_rule(RULES[self.method], *seen).T, can_call(*seen).T)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The share minus the threshold: above zero is cancer. A sample with no share gets 0."""
        return np.nan_to_num(self.share(X) - self.threshold_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # the checks' two columns allow only three shares
        return tags


class Method1Classifier(ShareClassifier):
    """A miRNA says cancer when d_n > d_c. See `ShareClassifier`."""

    method = "method1"


class Method2Classifier(ShareClassifier):
    """A miRNA says cancer when d_n - t_n > d_c - t_c. See `ShareClassifier`."""

    method = "method2"


class Method3Classifier(ShareClassifier):
    """A miRNA says cancer when d_c <= w t_c. See `ShareClassifier`."""

    method = "method3"


def best_threshold(shares: np.ndarray, y: np.ndarray) -> float:
    """The cut between two shares with the best balanced accuracy; of equals, the middle one."""
    normal, cancer = (np.sort(shares[part & ~np.isnan(shares)]) for part in (~y, y))
    if not (len(normal) and len(cancer)):
        raise InputError(NONE_USABLE)
    seen = np.unique(np.r_[normal, cancer])
    cuts = (seen[:-1] + seen[1:]) / 2 if len(seen) > 1 else seen
    # Sensitivity + specificity, in whole numbers so that ties are exact.
    merit = np.searchsorted(normal, cuts) * len(cancer) - np.searchsorted(cancer, cuts) * len(
        normal
    )
    best = cuts[merit == merit.max()]
    return float(best[len(best) // 2])


def _share(calls: np.ndarray, asked: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return (calls & asked).sum(axis=1) / asked.sum(axis=1)
