"""Tables about a fitted selector's markers."""

from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort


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
