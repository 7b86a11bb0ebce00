"""The paper's tables, from votes: samples x miRNAs, 1 for a positive call, NaN if unasked.

In the names of columns, `normal` is the first class and `cancer` the second.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.metrics import call_metrics

MEASURES = ["sensitivity", "specificity", "f_score", "mcc"]


def table_1(cohort: Cohort, asked: pd.DataFrame) -> pd.DataFrame:
    """Table 1: the cohort's size, and how many of its miRNAs are asked."""
    row = {
        "normal": (~cohort.outcome.y).sum(),
        "cancer": cohort.outcome.y.sum(),
        "mirnas": cohort.expression.shape[1],
        "asked_per_sample": asked.sum(axis=1).max(),
        "asked_in_any_fold": asked.shape[1],
    }
    return pd.DataFrame([row], pd.Index([cohort.name], name="cohort"))


def pooled(votes: Mapping[str, pd.DataFrame], cohort: Cohort) -> pd.DataFrame:
    """Sensitivity, specificity, the paper's F and MCC over all the calls of each set of votes."""
    rows = {}
    for name, table in votes.items():
        calls = table.to_numpy()
        sample, mirna = np.nonzero(~np.isnan(calls))
        rows[name] = call_metrics(cohort.outcome.y[sample], calls[sample, mirna])
    return pd.DataFrame.from_dict(rows, orient="index")[MEASURES].rename_axis("method")


def support(votes: Mapping[str, pd.DataFrame], cohort: Cohort) -> pd.DataFrame:
    """Table 4: the mean percentage of a sample's miRNAs that say cancer, in both classes."""
    shares = pd.DataFrame({name: 100 * table.mean(axis=1) for name, table in votes.items()})
    means = shares.groupby(np.where(cohort.outcome.y, "cancer_samples", "normal_samples")).mean()
    return means.T.rename_axis("method")


def by_sample(votes: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """For each sample, how many of its miRNAs say cancer, what share, and which."""
    names = votes.columns.astype(str).to_numpy()
    table = {
        "patient": cohort.patients,
        "class": cohort.outcome.values,
        "asked": votes.count(axis=1),
        "say_cancer": (votes == 1).sum(axis=1),
        "share": votes.mean(axis=1),
        "which": [" ".join(names[row]) for row in (votes == 1).to_numpy()],
    }
    return pd.DataFrame(table, votes.index).rename_axis("sample")


def by_mirna(votes: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """Each miRNA's own record, the most often asked and most accurate first."""
    y = cohort.outcome.y
    rates = {"sensitivity": votes[y].mean(), "specificity": 1 - votes[~y].mean()}
    table = pd.DataFrame({"asked": votes.count(), **rates}).rename_axis("mirna")
    merit = (table["sensitivity"] + table["specificity"]).round(9)
    return table.iloc[np.lexsort((-merit, -table["asked"]))]
