"""Reading a large table, against pandas.read_csv; and the table of miRNAs, against SciPy."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.timing import comparison, timed
from mirlib import load_cohort
from mirlib.features.differential import mirna_table
from mirlib.reading.load import read_source

COPIES = 8  # of lung-all's samples


def measure():
    cohort = load_cohort("lung-all")
    labels = np.where(cohort.is_cancer, "tumour", "normal")
    rpm = cohort.linear.set_axis([f"{label}_{i}" for i, label in enumerate(labels)])
    counts = rpm.mul(cohort.samples["total_reads"].to_numpy() / 1e6, axis=0).round().astype(int)
    rpm, counts = (
        pd.concat(t.add_prefix(f"{i}_", 0) for i in range(COPIES)) for t in (rpm, counts)
    )
    yield [
        reading("reads per million, miRNAs in rows", rpm.T, "linear"),
        reading("counts, miRNAs in rows", counts.T, "counts"),
        reading("reads per million, miRNAs in columns", rpm, "linear"),
        reading("counts, miRNAs in columns", counts, "counts"),
        per_mirna(),
    ]


def reading(layout: str, table: pd.DataFrame, scale: str) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        table.to_csv(path)
        theirs, peer_seconds = timed(lambda: pd.read_csv(path, index_col=0), repeats=3)
        ours, mirlib_seconds = timed(load_cohort, path, repeats=3)
        _, unnormalised = timed(read_source, path, repeats=3)
    theirs = theirs.T if layout.endswith("rows") else theirs
    expected = theirs if scale == "linear" else theirs.div(theirs.sum(axis=1), axis=0) * 1e6
    np.testing.assert_allclose(ours.linear, expected)
    return comparison(
        f"Read {len(ours):,} samples x {ours.linear.shape[1]:,} miRNAs ({layout})",
        f"pandas {pd.__version__}, read_csv",
        peer_seconds,
        mirlib_seconds,
        f"{mirlib_seconds / peer_seconds:.1f} times as long; "
        f"{unnormalised / peer_seconds:.1f} before normalising",
    )


def per_mirna() -> dict:
    whole = load_cohort("lung-all")
    cohort = whole.take(~(whole.is_cancer & whole.patients.duplicated(keep=False)).to_numpy())
    varied = cohort.expression.loc[:, cohort.expression.std() > 0]
    cancer, normal = varied[cohort.is_cancer], varied[~cohort.is_cancer]

    def with_scipy() -> tuple[np.ndarray, np.ndarray]:
        p = stats.ttest_ind(cancer, normal, equal_var=False).pvalue
        u = stats.mannwhitneyu(cancer, normal).statistic
        return stats.false_discovery_control(p), u / len(cancer) / len(normal)

    theirs, peer_seconds = timed(with_scipy, repeats=3)
    ours, mirlib_seconds = timed(mirna_table, cohort, repeats=3)
    np.testing.assert_allclose(ours.loc[varied.columns, ["fdr", "auc"]].T, theirs, rtol=1e-6)
    return comparison(
        f"t-test, FDR and AUC of {varied.shape[1]:,} miRNAs in {len(cohort)} samples",
        "SciPy, vectorised ttest_ind and mannwhitneyu",
        peer_seconds,
        mirlib_seconds,
        "lung-all, one sample a patient",
    )
