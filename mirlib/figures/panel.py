"""Figures of a saved panel at work."""

from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from mirlib.figures.theme import (
    ACCENT,
    INK,
    MUTED,
    WIDTH,
    class_colours,
    shorten,
)
from mirlib.panel.model import Panel
from mirlib.panel.predict import Prediction

MOST_NAMED, MOST_ACROSS = 45, 6
SHAPES = "o^sDvP*"


def markers_in_range(panel: Panel, prediction: Prediction) -> Figure:
    """A row for each new sample, in order of score, over the ranges of the training classes."""
    calls = prediction.calls.sort_values("score", kind="stable")
    levels = prediction.levels.where(prediction.levels.isna(), panel.filled(prediction.levels))
    across = min(len(panel.markers), MOST_ACROSS)
    down = -(-len(panel.markers) // across)
    height = 1.3 + 0.15 * min(len(calls), MOST_NAMED if down == 1 else 12)
    figure, axes = plt.subplots(
        down, across, figsize=(WIDTH + 1, 0.6 + down * height), sharey=True, squeeze=False
    )
    for ax, marker in zip(axes.flat, panel.markers, strict=False):
        _marker(ax, panel, levels.loc[calls.index, marker], calls["call"])
    for ax in axes.flat[len(panel.markers) :]:
        ax.remove()
    named = len(calls) <= (MOST_NAMED if down == 1 else 12)
    axes[0, 0].set_yticks(range(len(calls) * named), shorten(calls.index) if named else [])
    for ax in axes[:, 0]:
        ax.tick_params(axis="y", labelsize=7)
    unit = "z-score" if panel.preprocessing.scale == "zscore" else "log2 level"
    figure.supxlabel(unit, fontsize="medium")
    figure.supylabel(f"new samples ({len(calls):,}), by score", fontsize="medium")
    figure.legend(handles=_key(panel), loc="outside upper center", ncols=5, columnspacing=1)
    return figure


def _marker(ax: Axes, panel: Panel, levels: pd.Series, calls: pd.Series) -> None:
    strip = max(1.0, len(calls) / 30)
    for place, (label, colour) in enumerate(class_colours(panel.classes).items()):
        least, low, high, most = panel.levels(label)[levels.name].quantile([0, 0.25, 0.75, 1])
        ax.axvspan(least, most, color=colour, alpha=0.12, lw=0)
        y = -strip * (2 - 0.8 * place / (len(panel.classes) - 1)) - 0.3
        ax.plot([least, most], [y, y], color=colour, lw=1)
        ax.plot([low, high], [y, y], color=colour, lw=5, solid_capstyle="butt")
    size = 22 if len(calls) <= MOST_NAMED else 6
    for call, (shape, colour) in _call_marks(panel).items():
        rows = np.flatnonzero(calls == call)
        ax.scatter(levels.iloc[rows], rows, s=size, marker=shape, color=colour, linewidths=0.8)
    ax.set_ylim(len(calls) - 0.5 + strip / 3, -2.7 * strip - 0.3)
    ax.locator_params(axis="x", nbins=3, steps=[1, 2, 5, 10])
    ax.set_title(shorten([levels.name], 18)[0], fontsize="small")


def _call_marks(panel: Panel) -> dict[str, tuple[str, str]]:
    marks = zip(cycle(SHAPES), class_colours(panel.calls).values())
    return dict(zip([*panel.calls, ""], [*marks, ("x", INK)], strict=True))


def _key(panel: Panel) -> list[Patch | Line2D]:
    ranges = [
        Patch(color=c, alpha=0.25, label=f"{n} in training")
        for n, c in class_colours(panel.classes).items()
    ]
    labels = [*(f"called {name}" for name in panel.classes), "no call"]
    points = [
        Line2D([], [], ls="", marker=shape, color=colour, label=label)
        for label, (shape, colour) in zip(labels, _call_marks(panel).values(), strict=True)
    ]
    return [*ranges, *points]


def directions(markers: pd.DataFrame) -> Figure:
    """Each marker's fold change in training and on another platform, from `transfer`."""
    figure, ax = plt.subplots(figsize=(WIDTH, 1.4 + 0.45 * len(markers)))
    y = np.arange(len(markers))
    ax.barh(y - 0.2, markers["training_log2_fold_change"], 0.4, color=MUTED, label="training")
    ax.barh(y + 0.2, markers["new_log2_fold_change"], 0.4, color=ACCENT, label="other platform")
    ax.axvline(0, color=INK, lw=0.8)
    pairs = zip(shorten(markers.index), shorten(markers["measured_as"]), strict=True)
    ax.set_yticks(y, [f"{ours}\n→ {theirs}" for ours, theirs in pairs])
    ax.set(xlabel="log2 fold change", ylabel="marker")
    ax.invert_yaxis()
    figure.legend(loc="outside upper right", ncols=2)
    return figure
