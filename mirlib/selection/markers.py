"""Tables about a fitted selector's markers."""

from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.preprocessing import fill_gaps, strongest
from mirlib.selection.base import standardised
from mirlib.selection.robust import class_residuals


def fold_changes(cohort: Cohort, names: list[str]) -> pd.Series:
    """Mean log2 level in cancer minus that in normal samples, before any standardising."""
    levels = cohort.expression[names]
    return levels[cohort.is_cancer].mean() - levels[~cohort.is_cancer].mean()


def marker_table(selector: Any, cohort: Cohort, test: Cohort | None = None) -> pd.DataFrame:
    """The second paper's Table III, for a selector fitted on `cohort`."""
    change = fold_changes(cohort, selector.markers_)
    table = pd.DataFrame(
        {
            "direction": np.where(change > 0, "up", "down"),
            "frequency": selector.frequency_.to_numpy()[selector.panel_],
            "log2_fold_change": change,
        }
    )
    if test is not None:
        table["log2_fold_change_test"] = fold_changes(test, selector.markers_)
    return table.rename_axis("mirna")


def stand_ins(selector: Any, cohort: Cohort, most: int = 3) -> pd.DataFrame:
    """For each marker, the detected miRNAs outside the panel that follow it most closely.

    `correlation` is over all samples, so unrelated miRNAs that both change in cancer score high.
    `within_classes` leaves that out, and is high only for miRNAs that really move together.
    """
    X = fill_gaps(cohort.expression.to_numpy(), selector.medians_)
    y, names = cohort.is_cancer.to_numpy(dtype=bool), cohort.expression.columns
    others = np.flatnonzero(selector.detected_ & ~selector.get_support())
    overall, within = (
        standardised(levels[:, selector.panel_]).T @ standardised(levels[:, others]) / (len(y) - 1)
        for levels in (X, class_residuals(X, y))
    )
    rows = [
        (marker, names[others[j]], overall[i, j], within[i, j])
        for i, marker in enumerate(selector.markers_)
        for j in strongest(overall[i], most)
    ]
    return pd.DataFrame(rows, columns=["marker", "stand_in", "correlation", "within_classes"])
