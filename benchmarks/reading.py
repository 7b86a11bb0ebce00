"""Reading a large table, against pandas.read_csv; and the table of miRNAs, against SciPy."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mirlib import load_cohort
from mirlib.differential import mirna_table

COPIES = 8  # of lung-all's samples


def measure() -> list[dict]:
    cohort = load_cohort("lung-all")
    labels = np.where(cohort.is_cancer, "tumour", "normal")
    rpm = cohort.linear.set_axis([f"{label}_{i}" for i, label in enumerate(labels)])
    counts = rpm.mul(cohort.samples["total_reads"].to_numpy() / 1e6, axis=0).round().astype(int)
    rpm, counts = (
        pd.concat(t.add_prefix(f"{i}_", 0) for i in range(COPIES)) for t in (rpm, counts)
    )
    return [
        reading("reads per million, miRNAs in rows", rpm.T, "linear"),
        reading("counts, miRNAs in columns", counts, "counts"),
        per_mirna(),
    ]


def reading(layout: str, table: pd.DataFrame, scale: str) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        table.to_csv(path)
        theirs, peer_seconds = timed(lambda: pd.read_csv(path, index_col=0))
        ours, mirlib_seconds = timed(lambda: load_cohort(path))
    expected = theirs.T if scale == "linear" else theirs.div(theirs.sum(axis=1), axis=0) * 1e6
    np.testing.assert_allclose(ours.linear, expected)
    return {
        "work": f"Read {len(ours):,} samples x {ours.linear.shape[1]:,} miRNAs ({layout})",
        "peer": f"pandas {pd.__version__}, read_csv",
        "peer_seconds": peer_seconds,
        "mirlib_seconds": mirlib_seconds,
        "note": "mirlib also checks, labels and normalises; its aim is at most twice the time",
    }


def per_mirna() -> dict:
    whole = load_cohort("lung-all")
    cohort = whole.take(~(whole.is_cancer & whole.patients.duplicated(keep=False)).to_numpy())
    varied = cohort.expression.loc[:, cohort.expression.std() > 0]
    cancer, normal = varied[cohort.is_cancer], varied[~cohort.is_cancer]

    def with_scipy() -> tuple[np.ndarray, np.ndarray]:
        p = stats.ttest_ind(cancer, normal, equal_var=False).pvalue
        u = stats.mannwhitneyu(cancer, normal).statistic
        return stats.false_discovery_control(p), u / len(cancer) / len(normal)

    theirs, peer_seconds = timed(with_scipy)
    ours, mirlib_seconds = timed(lambda: mirna_table(cohort))
    np.testing.assert_allclose(ours.loc[varied.columns, ["fdr", "auc"]].T, theirs, rtol=1e-6)
    return {
        "work": f"t-test, FDR and AUC of {varied.shape[1]:,} miRNAs in {len(cohort)} samples",
        "peer": "SciPy, vectorised ttest_ind and mannwhitneyu",
        "peer_seconds": peer_seconds,
        "mirlib_seconds": mirlib_seconds,
        "note": "lung-all, one sample a patient",
    }


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the least processor time of three calls."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, min(seconds)
