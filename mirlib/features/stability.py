"""Rank miRNAs as references: abundant, steady, and alike in every class."""

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.features.loading import NO_RATIO_OF_Z, abundant, level_with_most
from mirlib.features.ranking import class_residuals


def cannot_rank_references(cohort: Cohort) -> str | None:
    if cohort.standardised:
        return NO_RATIO_OF_Z
    few = abundant(cohort.expression.to_numpy(), cohort.outcome.strata.codes).sum() < 3
    return "To rank references takes at least three abundant miRNAs." if few else None


def reference_table(cohort: Cohort) -> pd.DataFrame:
    """The abundant miRNAs, steadiest first. Every column is in log2 units.

    With each sample's loading removed, `sd` is the spread within the classes, `class_difference`
    the range of their means, and `instability` the root of sd^2 + class_difference^2: a reference
    passes both on to whatever is normalised against it.
    """
    if reason := cannot_rank_references(cohort):
        raise InputError(reason)
    X, codes = cohort.expression.to_numpy(), cohort.outcome.strata.codes
    usable = abundant(X, codes)
    levels = pd.DataFrame(level_with_most(X[:, usable]), columns=cohort.expression.columns[usable])
    means, residuals = levels.groupby(codes).mean(), class_residuals(levels.to_numpy(), codes)
    sd = np.sqrt((residuals**2).sum(axis=0) / max(len(codes) - len(means), 1))
    table = pd.DataFrame({"sd": sd, "class_difference": means.max() - means.min()})
    table.insert(0, "instability", np.hypot(table["sd"], table["class_difference"]))
    table["median_level"] = cohort.expression[table.index].median()
    return table.sort_values("instability", kind="stable")
