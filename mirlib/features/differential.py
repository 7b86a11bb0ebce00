"""How each miRNA differs between the classes. It describes the whole cohort, and feeds no model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import stdtr, stdtrit

from mirlib.cohort import Cohort
from mirlib.features.adjustment import mixes_classes
from mirlib.features.detection import detected

FEWEST_PAIRS = 3
FOLD_CHANGE = ["log2_fold_change", "log2_fold_change_low", "log2_fold_change_high"]


def pairs(cohort: Cohort) -> pd.Index:
    """The patients with a sample of each class."""
    kinds = cohort.outcome.values.groupby(cohort.patients, sort=False).nunique()
    return kinds.index[kinds == 2]


def is_paired(cohort: Cohort) -> bool:
    """Whether the test is paired: it is when most patients have a sample of each class."""
    n = cohort.patients.nunique()
    return len(pairs(cohort)) >= max(min(FEWEST_PAIRS, n), n / 2)


def mirna_table(cohort: Cohort) -> pd.DataFrame:
    """Each miRNA's log2 fold change with its 95% interval, AUC, t-test and FDR, smallest p first.

    A patient counts once: repeated samples are averaged. The test is a paired t-test on the pairs
    if `is_paired`. Otherwise it is Welch's, and a pair gives only its sample of the rarer class.
    With a batch or covariates it is least squares on those and the class, for the same samples.
    Gaps are skipped. A miRNA with no spread, or too few values, has no p-value.
    """
    X, y = cohort.expression.to_numpy(), cohort.outcome.y
    with np.errstate(divide="ignore", invalid="ignore"):
        change, error, freedom = _contrast(cohort, cohort.expression)
        t, area = change / error, auc(X, y)
    p = np.where(np.isfinite(t), 2 * stdtr(freedom, -np.abs(t)), np.nan)
    margin = stdtrit(freedom, 0.975) * error
    bounds = dict(zip(FOLD_CHANGE, (change, change - margin, change + margin), strict=True))
    columns = {name: np.nan if cohort.standardised else value for name, value in bounds.items()}
    table = pd.DataFrame(columns | {"auc": area}, cohort.expression.columns)
    return by_p_value(table, p, detected(X, y))


def by_p_value(table: pd.DataFrame, p: np.ndarray, is_detected: np.ndarray) -> pd.DataFrame:
    """`table` with each miRNA's `p_value`, `fdr` and whether it is `detected`; smallest p first."""
    fdr = np.full(len(p), np.nan)
    fdr[~np.isnan(p)] = stats.false_discovery_control(p[~np.isnan(p)])
    table = table.assign(p_value=p, fdr=fdr, detected=is_detected)
    # In single precision, so that the last bits of a sum cannot decide the order.
    return table.sort_values(
        "p_value", kind="stable", key=lambda p: np.log(p + 1e-300).astype("f4")
    )


def differences(cohort: Cohort, names: list[str]) -> pd.Series:
    """The second class's level less the first's: the log2 fold change, unless of z-scores."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return pd.Series(_contrast(cohort, cohort.expression[names])[0], names)


def auc(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each miRNA (column), the chance that the positive class is higher; ties count half."""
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


def _contrast(cohort: Cohort, levels: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's difference of class means, its standard error, and the degrees of freedom."""
    y, both, width = cohort.outcome.y, pairs(cohort), levels.shape[1]
    if (others := adjusted_for(cohort)) is not None:
        levels = pd.DataFrame(np.c_[levels, others])
    first, second = (_by_patient(levels[side], cohort.patients[side]) for side in (~y, y))
    if is_paired(cohort):
        within = second.loc[both].to_numpy() - first.loc[both].to_numpy()
        if others is not None:
            return _regression(within[:, :width], np.ones(len(both)), within[:, width:])
        change, variance, n = _mean(within)
        return change, np.sqrt(variance), n - 1
    if len(first) <= len(second):
        second = second.drop(both)
    else:
        first = first.drop(both)
    if others is not None:
        table, side = np.r_[first, second], np.repeat([0.0, 1.0], [len(first), len(second)])
        return _regression(table[:, :width], side, np.c_[np.ones(len(table)), table[:, width:]])
    (mean_1, var_1, n), (mean_2, var_2, m) = _mean(first.to_numpy()), _mean(second.to_numpy())
    freedom = (var_1 + var_2) ** 2 / (var_1**2 / (n - 1) + var_2**2 / (m - 1))
    return mean_2 - mean_1, np.sqrt(var_1 + var_2), freedom


def adjusted_for(cohort: Cohort) -> np.ndarray | None:
    """The covariates and batches as columns of numbers, with NaN where one is unknown."""
    columns = [] if cohort.covariates is None else [c for _, c in cohort.covariates.items()]
    if cohort.batch is not None and mixes_classes(cohort.outcome.strata.codes, cohort.batch):
        columns.append(cohort.batch)
    coded = [
        pd.get_dummies(c, dtype=float).mask(c.isna()) if c.dtype.kind == "O" else c for c in columns
    ]
    return np.column_stack(coded) if coded else None


def residuals(
    X: np.ndarray, terms: np.ndarray, others: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, int]]:
    """For the columns of `X` that share their gaps: those columns, what `others` leave of `terms`
    and of them, and the degrees of freedom left."""
    known = ~np.isnan(X) & ~np.isnan(others).any(axis=1, keepdims=True)
    patterns = pd.Series(map(bytes, np.packbits(known, axis=0).T))
    for columns in patterns.groupby(patterns).indices.values():
        if (rows := known[:, columns[0]]).any():
            table = np.c_[terms[rows], X[rows][:, columns]]
            weights, _, rank, _ = np.linalg.lstsq(others[rows], table, rcond=1e-10)
            own, rest = np.split(table - others[rows] @ weights, [terms.shape[1]], axis=1)
            yield columns, own, rest, rows.sum() - rank


def _regression(
    X: np.ndarray, side: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's coefficient of `side` beside `others`, on the rows that have every value."""
    change, error, freedom = np.full((3, X.shape[1]), np.nan)
    for columns, own, rest, left in residuals(X, side[:, None], others):
        if (size := (own**2).sum()) > 1e-9:  # else the others say all that the class does
            change[columns], freedom[columns] = own[:, 0] @ rest / size, left - 1
            squares = ((rest - own * change[columns]) ** 2).sum(axis=0)
            error[columns] = np.sqrt(
                np.where(squares < 1e-20, 0, squares) / freedom[columns] / size
            )
    return change, np.where(error > 0, error, np.nan), freedom


def _by_patient(levels: pd.DataFrame, patients: pd.Series) -> pd.DataFrame:
    levels = levels.set_axis(patients)
    return levels if levels.index.is_unique else levels.groupby(level=0, sort=False).mean()


def _mean(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, the variance of that mean, and the number of values."""
    known = ~np.isnan(X)
    n = known.sum(axis=0)
    mean = X.sum(axis=0, where=known) / n
    variance = ((X - mean) ** 2).sum(axis=0, where=known) / (n - 1) / n
    return mean, np.where(variance < 1e-24, 0.0, variance), n  # a constant's, but for rounding
