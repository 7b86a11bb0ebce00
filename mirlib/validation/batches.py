"""How a procedure does on a batch or site that it has never met."""

from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.selection.target import Target
from mirlib.splits import patient_counts
from mirlib.validation.nested import nested_validation
from mirlib.validation.permutation import single_run
from mirlib.wording import in_words

MOST_FULL_SEARCHES = 10
FEWEST_TO_TRAIN = 3  # patients of each class


def by_batch(procedure: Any, cohort: Cohort) -> pd.DataFrame:
    """A row for each batch: its samples, and the measures when it is left out, unadjusted.

    Training also leaves out the batch's patients' other samples. A measure is empty where the
    batch lacks a class that it needs, or where too few patients are left to train on.
    """
    assert cohort.batch is not None
    outcome, patients, splits = cohort.outcome, cohort.patients, {}
    target = Target.of(procedure)
    for name in cohort.batch.unique():
        test = (cohort.batch == name).to_numpy()
        train = ~patients.isin(patients[test]).to_numpy()
        left = outcome.strata[train], patients[train]
        fewest = min(patient_counts(*left).values())
        if fewest >= FEWEST_TO_TRAIN and not (target and target.shortage(*left)):
            splits[name] = train, test
    light = procedure
    if len(splits) > MOST_FULL_SEARCHES:
        light = single_run(procedure).set_params(**(target.setting if target else {}))
    scores = nested_validation(light, cohort, list(splits.values())).scores if splits else None
    rows = {
        name: outcome.point_estimates(scores[scores["fold"] == fold])  # type: ignore[index]
        for fold, name in enumerate(splits)
    }
    counts = pd.crosstab(cohort.batch.to_numpy(), np.asarray(outcome.strata))
    counts = counts.reindex(columns=outcome.strata.categories, fill_value=0).add_suffix(" samples")
    measures = pd.DataFrame(list(rows.values()), list(rows), outcome.headline, dtype=float)
    return counts.join(measures).rename_axis(index="batch", columns=None)


def batches_verdict(table: pd.DataFrame, measure: str) -> str:
    """A `by_batch` table in a sentence."""
    values = table[measure].dropna()
    if values.empty:
        return f"No batch could be left out and measured: {len(table)} are too few or too uniform."
    return (
        f"Left out in turn, {len(values)} of {len(table)} batches could be measured. Their "
        f"{in_words(measure)} is {values.mean():.2f} on average, and lowest for {values.idxmin()} "
        f"({values.min():.2f})."
    )
