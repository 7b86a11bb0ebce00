"""Figures of the ledger."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mirlib.figures.theme import ACCENT, INK, MUTED, WIDTH


def split_aucs(aucs: pd.DataFrame, published: float) -> Figure:
    """Each selector's AUC on each split. `aucs` is (order, seed) x selectors."""
    orders = aucs.groupby(level="order", sort=False)
    figure, panels = plt.subplots(1, len(orders), figsize=(WIDTH, 3.2), sharex=True, sharey=True)
    rows = np.arange(aucs.shape[1])
    for axes, (order, splits) in zip(panels, orders, strict=True):
        heights = rows + np.linspace(-0.2, 0.2, len(splits))[:, None]
        axes.scatter(splits, heights, s=16, color=ACCENT, label="one split")
        axes.scatter(splits.median(), rows, s=260, marker="|", color=INK, label="median")
        axes.axvline(published, color=MUTED, linestyle="--", linewidth=1, label="published")
        axes.set(title=order, xlabel="AUC on the test half")
    panels[0].set_yticks(rows, aucs.columns)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure
