"""Error on unseen patients against the size of the panel."""

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.preprocessing import fill_gaps, medians
from mirlib.selection.base import smooth_svm, spread
from mirlib.validation.intervals import estimate
from mirlib.validation.nested import Nested


def error_by_size(nested: Nested, cohort: Cohort) -> pd.DataFrame:
    """The balanced error, with its interval, had each outer fold kept only its first markers."""
    folds = [fold for _, fold in nested.scores.groupby(["repeat", "fold"])]
    rows = {}
    for size in range(1, max(map(len, nested.panels)) + 1):
        parts = zip(folds, nested.panels, strict=True)
        scores = pd.concat(_rescored(fold, panel[:size], cohort) for fold, panel in parts)
        error = 1 - estimate(scores).loc["balanced_accuracy"]
        rows[size] = {
            "balanced_error": error["estimate"],
            "low": error["high"],
            "high": error["low"],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("size")


def _rescored(fold: pd.DataFrame, markers: list[str], cohort: Cohort) -> pd.DataFrame:
    X, y = cohort.expression[markers].to_numpy(), cohort.is_cancer.to_numpy(dtype=bool)
    test = cohort.expression.index.get_indexer(fold.index)
    train = np.setdiff1d(np.arange(len(y)), test)
    X = fill_gaps(X, medians(X[train]))
    X = (X - X[train].mean(axis=0)) / spread(X[train])
    svm = smooth_svm(len(markers)).fit(X[train], y[train])
    return fold.assign(score=svm.decision_function(X[test]))
