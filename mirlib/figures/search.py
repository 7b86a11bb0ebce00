"""Figures of the genetic search and its markers."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mirlib.cohort import Cohort
from mirlib.figures.theme import (
    ACCENT,
    DIVERGING,
    INK,
    MUTED,
    NEGATIVE,
    POSITIVE,
    WIDTH,
    keep_within,
    shorten,
)

MOST_ROWS = 30


def fronts(table: pd.DataFrame, loss: str, names: list[str]) -> Figure:
    """All runs' last fronts, from `front_table`: size against loss, and loss against loss."""
    figure, (left, right) = plt.subplots(1, 2)
    table = table.assign(mean=(table["cancer_loss"] + table["normal_loss"]) / 2)
    for axes, x, y in ((left, "size", "mean"), (right, "normal_loss", "cancer_loss")):
        picks = table[table["chosen"]]
        axes.scatter(table[x], table[y], s=14, color=MUTED, alpha=0.5, label="on a run's front")
        axes.scatter(picks[x], picks[y], s=40, color=ACCENT, ec="white", label="a run's pick")
        keep_within(axes, "xy")
    left.set(xlabel="miRNAs in the panel", ylabel=f"{loss}, mean of both classes")
    left.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    right.set(xlabel=f"{loss} on {names[0]} samples", ylabel=f"{loss} on {names[1]} samples")
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def progress(table: pd.DataFrame, loss: str) -> Figure:
    """Each run's path over the generations, from `convergence`, and their mean."""
    figure, panels = plt.subplots(1, 2, figsize=(WIDTH, 3.0))
    labels = {"best_loss": f"lowest {loss}", "mean_size": "mean panel size"}
    for axes, (column, label) in zip(panels, labels.items(), strict=True):
        paths = table.pivot(index="generation", columns="run", values=column)
        runs = axes.plot(paths, color=MUTED, linewidth=0.7, alpha=0.7)
        mean = axes.plot(paths.mean(axis=1), color=ACCENT, linewidth=2)
        axes.set(xlabel="generation", ylabel=label)
        keep_within(axes, "y")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend([runs[0], *mean], ["one run", "their mean"], loc="outside upper right", ncols=2)
    return figure


def heat_maps(markers: list[str], train: Cohort, test: Cohort) -> Figure:
    """The second paper's Figure 4. Both parts are standardised as the training part is."""
    shown = markers[:MOST_ROWS]
    mean, sd = train.expression[shown].mean(), train.expression[shown].std()
    size, heights = (WIDTH, 1.5 + 0.25 * len(shown)), [0.6, len(shown)]
    figure, axes = plt.subplots(2, 2, figsize=size, sharey="row", height_ratios=heights)
    style = {"aspect": "auto", "interpolation": "nearest"}
    for (strip, body), name, part in zip(axes.T, ("training", "test"), (train, test), strict=True):
        classes = pd.Series(part.outcome.y, part.expression.index).sort_values(kind="stable")
        levels = (part.expression.loc[classes.index, shown] - mean) / sd
        strip.imshow([classes.astype(int)], cmap=ListedColormap([NEGATIVE, POSITIVE]), **style)
        strip.set_title(f"{name} samples")
        strip.set_axis_off()
        image = body.imshow(levels.T, cmap=DIVERGING, vmin=-2.5, vmax=2.5, **style)
        counts = (f"{count} {label}" for label, count in part.classes.counts.items())
        body.set(xticks=[], xlabel=", then ".join(counts))
        sns.despine(ax=body, left=True, bottom=True)
    axes[1, 0].set_yticks(range(len(shown)), shorten(shown))
    figure.colorbar(image, ax=axes, label="level, in SDs", aspect=10)
    return figure


def size_curve(table: pd.DataFrame) -> Figure:
    """Balanced error on unseen patients against panel size, from `error_by_size`."""
    figure, axes = plt.subplots(figsize=(WIDTH, 3.0))
    axes.vlines(table.index, table["low"], table["high"], color=MUTED, label="95% interval")
    axes.plot(table.index, table["balanced_error"], "o-", color=ACCENT, label="estimate")
    axes.set(xlabel="markers kept", ylabel="balanced error on unseen patients", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def found_and_true(found: pd.DataFrame, truth: pd.DataFrame, names: list[str]) -> Figure:
    """One run's front on top of the true front, with a plot for each panel size."""
    sizes = np.unique(truth["size"])
    figure, panels = plt.subplots(1, len(sizes), figsize=(WIDTH, 3.2), squeeze=False)
    for axes, size in zip(panels[0], sizes, strict=True):
        best, ours = (table[table["size"] == size] for table in (truth, found))
        ring = {"s": 90, "facecolor": "none", "edgecolor": INK}
        axes.scatter(best["normal_loss"], best["cancer_loss"], label="true front", **ring)
        axes.scatter(ours["normal_loss"], ours["cancer_loss"], s=22, color=ACCENT, label="NSGA-II")
        axes.set(title=f"panels of {size}", xlabel=f"loss on {names[0]} samples")
        axes.locator_params(nbins=4)
        axes.margins(0.15)
        keep_within(axes, "xy")
    panels[0, 0].set_ylabel(f"loss on {names[1]} samples")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure
