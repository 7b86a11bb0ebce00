"""How each miRNA, on its own, goes with survival. It feeds no model."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from mirlib.cohort import Cohort
from mirlib.features.detection import Detection
from mirlib.features.differential import by_p_value
from mirlib.features.ranking import standardised

MOST_STEPS = 12


def hazard_table(cohort: Cohort, mirnas: list[str] | None = None) -> pd.DataFrame:
    """Each miRNA's unadjusted hazard ratio per SD, with its 95% interval and Wald's test.

    Only these `mirnas` get one, or else the detected ones.
    """
    cohort = cohort.take(~cohort.patients.duplicated())
    X, y = cohort.expression.to_numpy(), cohort.outcome.y
    detection = Detection.learn(X, y["event"])
    slope, error = np.full((2, X.shape[1]), np.nan)
    tested = detection.detected if mirnas is None else cohort.expression.columns.isin(mirnas)
    Z = standardised(detection.filled(X)[:, tested])
    slope[tested], error[tested] = _fits(Z, y["time"], y["event"])
    reach = ndtri(0.975) * error
    logs = {"hazard_ratio": slope, "low": slope - reach, "high": slope + reach}
    table = np.exp(pd.DataFrame(logs, cohort.expression.columns).clip(upper=700))
    return by_p_value(table, 2 * ndtr(-np.abs(slope / error)), detection.detected)


def _fits(Z: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method on every column's own Cox model at once, with Breslow's ties."""
    at_risk, slope = (time[event, None] <= time).astype(float), np.zeros(Z.shape[1])
    for _ in range(MOST_STEPS):
        risks = np.exp(Z * slope)
        total, first, second = (at_risk @ (risks * Z**power) for power in range(3))
        information = (second / total - (first / total) ** 2).sum(axis=0).clip(1e-9)
        step = (Z[event] - first / total).sum(axis=0) / information
        slope += step.clip(-0.5, 0.5)
        if np.abs(step).max(initial=0) < 1e-6:
            break
    return slope, 1 / np.sqrt(information)
