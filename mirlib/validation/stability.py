"""Whether other patients would have given the same markers."""

from collections import Counter

import numpy as np
import pandas as pd

POOR, EXCELLENT = 0.4, 0.75  # the bands of Nogueira, Sechidis and Brown (2018)


def selection_frequency(panels: list[list[str]]) -> pd.Series:
    """The share of `panels` that holds each miRNA, for those chosen at all, highest first."""
    counts = dict(Counter(name for panel in panels for name in panel).most_common())
    return pd.Series(counts, dtype=float, name="frequency").rename_axis("mirna") / len(panels)


def nogueira_index(panels: list[list[str]], n_mirnas: int) -> float:
    """1 if all panels are the same, and 0 on average if they are drawn at random.

    With M panels of mean size k out of d miRNAs, each chosen with frequency f:
    `1 - M / (M - 1) * sum(f * (1 - f)) / (k * (1 - k / d))`. NaN if there was no choice to make.
    """
    frequency = selection_frequency(panels)
    size = sum(map(len, panels)) / len(panels)
    if len(panels) < 2 or size in (0, n_mirnas):
        return np.nan
    variance = len(panels) / (len(panels) - 1) * (frequency * (1 - frequency)).sum()
    return float(1 - variance / (size * (1 - size / n_mirnas)))


def stability_band(index: float) -> str:
    if np.isnan(index):
        return "undefined"
    return "poor" if index < POOR else "excellent" if index > EXCELLENT else "intermediate"
