"""Figures for three or more classes."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mirlib.cohort import Cohort
from mirlib.features.anova import class_levels
from mirlib.figures.theme import DIVERGING, INK, WIDTH, shorten

MOST_NUMBERED = 400  # cells
MOST_PAIRS = 45


def confusion_matrix(shares: pd.DataFrame) -> Figure:
    return _tiles(shares, "Greens", (0, 1), "share of the true class", "call", "true class")


def class_profiles(cohort: Cohort, markers: list[str]) -> Figure:
    """Each marker's mean in each class, in SDs from its mean over the classes."""
    means = class_levels(cohort).loc[markers]
    z = means.sub(means.mean(axis=1), axis=0).div(cohort.expression[markers].std(), axis=0)
    return _tiles(z, DIVERGING, (-3, 3), "mean level, in SDs", "class", "marker", "{:z.1f}")


def marker_separation(table: pd.DataFrame) -> Figure:
    """A `separation` table; of many pairs, those that the best marker separates least."""
    hardest = (table - 0.5).abs().max(axis=1).nsmallest(MOST_PAIRS).index
    table = table[table.index.isin(hardest)]
    table = table.set_axis([" / ".join(shorten(pair, 16)) for pair in table.index])
    return _tiles(table, DIVERGING, (0, 1), "AUC (1: higher in the second)", "marker", "classes")


def _tiles(
    table: pd.DataFrame,
    colours: str,
    limits: tuple[float, float],
    meaning: str,
    across: str,
    down: str,
    number: str = "{:.2f}",
) -> Figure:
    figure, axes = plt.subplots(figsize=(WIDTH, 1.7 + 0.3 * len(table)))
    image = axes.imshow(table, colours, aspect="auto", vmin=limits[0], vmax=limits[1])
    for (row, column), value in np.ndenumerate(table if table.size <= MOST_NUMBERED else []):
        ink = "white" if np.mean(image.to_rgba(value)[:3]) < 0.5 else INK
        axes.text(column, row, number.format(value), ha="center", va="center", color=ink, size=8)
    axes.set_xticks(range(table.shape[1]), shorten(table.columns, 20), rotation=30, ha="right")
    axes.set_yticks(range(len(table)), shorten(table.index, 36))
    axes.set(xlabel=across, ylabel=down)
    figure.colorbar(image, label=meaning)
    return figure
