"""How each miRNA differs between the classes. It describes the whole cohort, and feeds no model."""

import numpy as np
import pandas as pd
from scipy import stats

from mirlib.cohort import Cohort
from mirlib.preprocessing import detected

FEWEST_PAIRS = 3


def pairs(cohort: Cohort) -> pd.Index:
    """The patients with a sample of each class."""
    kinds = cohort.is_cancer.groupby(cohort.patients, sort=False).nunique()
    return kinds.index[kinds == 2]


def is_paired(cohort: Cohort) -> bool:
    """Whether the test is paired: it is when most patients have a sample of each class."""
    return len(pairs(cohort)) >= max(FEWEST_PAIRS, cohort.patients.nunique() / 2)


def mirna_table(cohort: Cohort) -> pd.DataFrame:
    """Log2 fold change, AUC, t-test and Benjamini-Hochberg FDR of each miRNA, smallest p first.

    A patient counts once: repeated samples are averaged. The test is a paired t-test on the pairs
    if `is_paired`. Otherwise it is Welch's, and a pair gives only its sample of the rarer class.
    Gaps are skipped. A miRNA with no spread, or too few values, has no p-value.
    """
    X, y = cohort.expression.to_numpy(), cohort.is_cancer.to_numpy(dtype=bool)
    with np.errstate(divide="ignore", invalid="ignore"):
        change, t, freedom = _t_test(cohort)
        area = auc(X, y)
    p = 2 * stats.t.sf(np.abs(t), freedom)
    tested = np.isfinite(t)
    fdr = np.full(len(p), np.nan)
    fdr[tested] = stats.false_discovery_control(p[tested])
    columns = {"log2_fold_change": change, "auc": area, "p_value": np.where(tested, p, np.nan)}
    table = pd.DataFrame(
        columns | {"fdr": fdr, "detected": detected(X, y)}, cohort.expression.columns
    )
    # In single precision, so that the last bits of a sum cannot decide the order.
    return table.sort_values(
        "p_value", kind="stable", key=lambda p: np.log(p + 1e-300).astype("f4")
    )


def auc(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each miRNA (column), the chance that cancer exceeds normal; ties count half."""
    if 2 * y.sum() > len(y):  # looking up the smaller class is quicker
        return 1 - auc(X, ~y)
    areas = np.full(X.shape[1], np.nan)
    normals, cancers = (np.sort(np.ascontiguousarray(X[side].T)) for side in (~y, y))
    known = (np.count_nonzero(~np.isnan(side), axis=1).tolist() for side in (normals, cancers))
    for j, (n, m) in enumerate(zip(*known, strict=True)):  # NaN sorts last
        normal, cancer = normals[j, :n], cancers[j, :m]
        if n and m:
            below = normal.searchsorted(cancer, "left") + normal.searchsorted(cancer, "right")
            areas[j] = below.sum() / (2 * n * m)
    return areas


def _t_test(cohort: Cohort) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each miRNA's difference of means, its t, and the degrees of freedom."""
    normal, cancer = (_by_patient(cohort, side) for side in (~cohort.is_cancer, cohort.is_cancer))
    both = pairs(cohort)
    if is_paired(cohort):
        change, variance, n = _mean(cancer.loc[both].to_numpy() - normal.loc[both].to_numpy())
        return change, change / np.sqrt(variance), n - 1
    if len(normal) <= len(cancer):
        cancer = cancer.drop(both)
    else:
        normal = normal.drop(both)
    (mean_n, var_n, n), (mean_c, var_c, m) = _mean(normal.to_numpy()), _mean(cancer.to_numpy())
    freedom = (var_n + var_c) ** 2 / (var_n**2 / (n - 1) + var_c**2 / (m - 1))
    return mean_c - mean_n, (mean_c - mean_n) / np.sqrt(var_n + var_c), freedom


def _by_patient(cohort: Cohort, side: pd.Series) -> pd.DataFrame:
    levels = cohort.expression[side].set_axis(cohort.patients[side])
    return levels if levels.index.is_unique else levels.groupby(level=0, sort=False).mean()


def _mean(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, the variance of that mean, and the number of values."""
    known = ~np.isnan(X)
    n = known.sum(axis=0)
    mean = X.sum(axis=0, where=known) / n
    variance = ((X - mean) ** 2).sum(axis=0, where=known) / (n - 1) / n
    return mean, np.where(variance < 1e-24, 0.0, variance), n  # a constant's, but for rounding
