"""The second paper's preprocessing, step by step, so that it can be looked at."""

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.preprocessing import detected, fill_gaps, medians, snr, snr_filter, standardise_samples


def snr_table(train: Cohort) -> pd.DataFrame:
    """Each detected miRNA's `snr` in standardised samples, and whether it is `kept`; best first."""
    X, y = train.expression.to_numpy(), train.is_cancer.to_numpy(dtype=bool)
    seen = detected(X, y)
    table = pd.DataFrame({"snr": 0.0, "kept": False}, train.expression.columns[seen])
    if seen.sum() < 2:
        return table[:0]
    standard = standardise_samples(fill_gaps(X, medians(X))[:, seen])
    table["snr"] = snr(standard, y)
    table["kept"] = np.isin(np.arange(len(table)), snr_filter(standard, y))
    return table.sort_values("snr", key=lambda ratio: -ratio.abs().astype("f4"), kind="stable")
