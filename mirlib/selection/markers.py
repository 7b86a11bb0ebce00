"""Tables about a fitted selector's markers."""

from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.features.anova import class_levels
from mirlib.features.differential import FOLD_CHANGE, differences, mirna_table
from mirlib.features.prognosis import hazard_table
from mirlib.features.ranking import class_residuals, standardised, strongest
from mirlib.outcomes.classes import TwoClasses


def marker_table(selector: Any, cohort: Cohort, test: Cohort | None = None) -> pd.DataFrame:
    """The second paper's Table III, for a selector fitted on `cohort`."""
    markers = selector.markers_
    if cohort.outcome.kind == "survival":
        table = hazard_table(cohort, markers).loc[markers, ["hazard_ratio", "low", "high"]]
        table.insert(0, "direction", np.where(table["hazard_ratio"] > 1, "up", "down"))
    else:
        table = pd.DataFrame({"direction": _directions(cohort, markers)}, markers)
    if hasattr(selector, "frequency_"):
        table["frequency"] = selector.frequency_.to_numpy()[selector.panel_]
    if isinstance(cohort.outcome, TwoClasses) and not cohort.standardised:
        table[FOLD_CHANGE] = mirna_table(cohort).loc[markers, FOLD_CHANGE]
        if test is not None:
            table["log2_fold_change_test"] = differences(test, markers)
    return table.rename_axis("mirna")


def _directions(cohort: Cohort, markers: list[str]) -> list[str]:
    """Up or down in the second class; of several, in the one that stands out most."""
    if isinstance(cohort.outcome, TwoClasses):
        return ["up" if change > 0 else "down" for change in differences(cohort, markers)]
    means = class_levels(cohort).loc[markers]
    away = means.sub(means.median(axis=1), axis=0)
    oddest = away.abs().idxmax(axis=1).items()
    return [f"{'up' if away.at[marker, name] > 0 else 'down'} in {name}" for marker, name in oddest]


def stand_ins(selector: Any, cohort: Cohort, most: int = 3) -> pd.DataFrame:
    """For each marker, the detected miRNAs outside the panel that follow it most closely.

    `correlation` is over all samples, so unrelated miRNAs that both follow the class score high.
    `within_classes` leaves that out, and is high only for miRNAs that really move together.
    """
    X = selector.detection_.filled(cohort.expression.to_numpy())
    y, names = cohort.outcome.strata.codes, cohort.expression.columns
    others = np.flatnonzero(selector.detection_.detected & ~selector.get_support())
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
