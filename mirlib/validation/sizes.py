"""Error on unseen patients against the size of the panel."""

import pandas as pd

from mirlib.cohort import Cohort
from mirlib.procedure import scored
from mirlib.validation.nested import Nested


def error_by_size(nested: Nested, cohort: Cohort) -> pd.DataFrame:
    """The balanced error, with its interval, had each outer fold kept only its first markers."""
    X, outcome, rows = cohort.expression, cohort.outcome, {}
    places = {name: nested.scores[name].to_numpy() for name in ("repeat", "fold")}
    for size in range(1, max(map(len, nested.panels)) + 1):
        scores = pd.concat(
            scored(fitted.first_markers(size, X.iloc[train], outcome.take(train).y), cohort, test)
            for fitted, (train, test) in zip(nested.fitted, nested.splits, strict=True)
        )
        point, high, low = 1 - outcome.estimate(scores.assign(**places)).loc[outcome.headline[0]]
        rows[size] = {"balanced_error": point, "low": low, "high": high}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("size")
