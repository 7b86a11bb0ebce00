"""How each miRNA differs between three or more classes. It feeds no model."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from mirlib.cohort import Cohort
from mirlib.features.detection import detected, fill_gaps, medians
from mirlib.features.differential import adjusted_for, auc, by_p_value, residuals


def anova_table(cohort: Cohort) -> pd.DataFrame:
    """Each miRNA's class means, and the F-test of the class beside any batch and covariates.

    A patient counts once, with the mean of their samples of the rarest class that they gave.
    """
    X, codes, others = cohort.expression, cohort.outcome.y, adjusted_for(cohort)
    rarity = pd.Series(np.bincount(codes)[codes] + codes / (codes.max() + 1))
    rows = (rarity == rarity.groupby(cohort.patients.to_numpy()).transform("min")).to_numpy()
    parts = [
        X,
        np.eye(codes.max() + 1)[codes],
        np.ones(len(X)),
        *([] if others is None else [others]),
    ]
    table = pd.DataFrame(np.column_stack(parts)[rows]).groupby(cohort.patients.to_numpy()[rows])
    levels, classes, others = np.split(
        table.mean().to_numpy(), np.cumsum([X.shape[1], codes.max() + 1]), axis=1
    )
    F, p = np.full((2, X.shape[1]), np.nan)
    for columns, own, rest, freedom in residuals(levels, classes, others):
        axes, sizes, _ = np.linalg.svd(own, full_matrices=False)
        rank = np.count_nonzero(sizes > 1e-6)
        between, total = ((axes[:, :rank].T @ rest) ** 2).sum(axis=0), (rest**2).sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = between / rank / ((total - between) / (freedom - rank))
        F[columns] = np.where(total > 1e-20, ratio, np.nan)
        p[columns] = fdtrc(rank, freedom - rank, F[columns])
    found = class_levels(cohort).add_prefix("mean in ").assign(F=F)
    return by_p_value(found, p, detected(X.to_numpy(), codes))


def class_levels(cohort: Cohort) -> pd.DataFrame:
    """miRNAs x classes of mean levels."""
    means = cohort.expression.groupby(cohort.outcome.strata, observed=False).mean()
    return means.set_axis(cohort.classes.names).T


def separation(cohort: Cohort, markers: list[str]) -> pd.DataFrame:
    """For each pair of classes, each marker's AUC: above 0.5, it is higher in the second."""
    X, codes, names = cohort.expression[markers].to_numpy(), cohort.outcome.y, cohort.classes.names
    X, rows = fill_gaps(X, medians(X)), {}
    for first, second in combinations(range(len(names)), 2):
        both = np.isin(codes, (first, second))
        rows[names[first], names[second]] = auc(X[both], codes[both] == second)
    index = pd.MultiIndex.from_tuples(rows, names=["first", "second"])
    return pd.DataFrame(list(rows.values()), index, markers)
