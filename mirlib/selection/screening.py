"""The second paper's preprocessing, step by step, so that it can be looked at."""

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.features.detection import Detection
from mirlib.features.ranking import snr


def snr_table(train: Cohort) -> pd.DataFrame:
    """Each detected miRNA's `snr` in standardised samples, and whether it is `kept`; best first."""
    X, y = train.expression.to_numpy(), train.outcome.y
    detection = Detection.learn(X, y)
    levels = detection.filled(X, standardise=True)
    table = pd.DataFrame({"snr": snr(levels, y), "kept": False}, train.expression.columns)
    if detection.detected.any():
        table["kept"] = np.isin(np.arange(len(table)), detection.filtered(levels, y))
    return table[detection.detected].sort_values(
        "snr", key=lambda ratio: -ratio.abs().astype("f4"), kind="stable"
    )
