"""Error on unseen patients against the size of the panel."""

from typing import Any

import pandas as pd

from mirlib.cohort import Cohort
from mirlib.procedure import levels_for, scored
from mirlib.splits import Split
from mirlib.validation.nested import Nested


def error_by_size(nested: Nested, cohort: Cohort) -> pd.DataFrame:
    """The balanced error, with its interval, had each outer fold kept only its first markers."""
    outcome, rows = cohort.outcome, {}
    places = {name: nested.scores[name].to_numpy() for name in ("repeat", "fold")}
    folds = list(zip(nested.fitted, nested.splits, strict=True))
    for size in range(1, max(map(len, nested.panels)) + 1):
        scores = pd.concat(_rescored(*fold, size, cohort) for fold in folds)
        point, high, low = 1 - outcome.estimate(scores.assign(**places)).loc[outcome.headline[0]]
        rows[size] = {"balanced_error": point, "low": low, "high": high}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("size")


def _rescored(fitted: Any, split: Split, size: int, cohort: Cohort) -> pd.DataFrame:
    train, test = split
    smaller = fitted.first_markers(
        size, levels_for(fitted, cohort, train), cohort.outcome.take(train).y
    )
    return scored(smaller, cohort, test)
