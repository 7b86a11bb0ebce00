"""Figures that compare selectors, and that show how far a result can be trusted."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import roc_curve

from mirlib.cohort import Cohort
from mirlib.figures.theme import (
    ACCENT,
    INK,
    MUTED,
    WIDTH,
    class_colours,
    keep_within,
    level_name,
    shorten,
)
from mirlib.outcomes.measures import mean_auc, sample_weights
from mirlib.validation.permutation import PermutationTest
from mirlib.validation.randomisation import Randomisation
from mirlib.wording import in_words

MOST_BARS = 20


def roc_curves(scores: dict[str, pd.DataFrame]) -> Figure:
    """The paper's Figure 3, with a panel for each selector's `held_out` scores."""
    figure, panels = _grid(len(scores), 5, height=1.85)
    for axes, (name, table) in zip(panels, scores.items(), strict=True):
        curve = roc_curve(table["positive"], table["score"], sample_weight=sample_weights(table))
        axes.plot([0, 1], [0, 1], color=MUTED, linestyle=":")
        axes.plot(*curve[:2], color=ACCENT, linewidth=2)
        axes.text(1, 0.02, f"AUC {mean_auc(table):.3f}", ha="right")
        axes.set(title=name, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], aspect="equal")
    _label(figure, "1 − specificity", "sensitivity")
    return figure


def random_panels(tests: dict[str, Randomisation]) -> Figure:
    """The random panels' accuracies for each selector, and that of its own panel."""
    figure, panels = _grid(len(tests), 4, height=1.7)
    for axes, (name, test) in zip(panels, tests.items(), strict=True):
        values, counts = np.unique(test.random, return_counts=True)
        axes.vlines(values, 0, counts / counts.sum(), color=MUTED, linewidth=2.5)
        axes.plot(test.accuracy, 0, "^", color=ACCENT, markersize=9, clip_on=False, zorder=3)
        axes.axvline(test.accuracy, color=ACCENT, linewidth=1)
        axes.set_title(f"{name}\np = {test.p_value:.2g}")
        axes.xaxis.set_major_locator(MaxNLocator(3))
    panels[0].set_ylim(bottom=0)
    keep_within(panels[0], "x", 1)
    _label(figure, "test accuracy (the triangle is the chosen panel)", "share of random panels")
    return figure


def league(table: pd.DataFrame, chance: float = 0.5) -> Figure:
    """A `league_table`: each selector's first measure, and its advantage over the first."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 0.9 + 0.3 * len(table)), sharey=True)
    for axes, measure in ((left, table.columns[1]), (right, "advantage")):
        rows, colours = np.arange(len(table)), [ACCENT] + [INK] * (len(table) - 1)
        axes.hlines(rows, table[f"{measure}_low"], table[f"{measure}_high"], color=colours)
        axes.scatter(table[measure], rows, color=colours, s=24)
    left.axvline(chance, color=MUTED, linestyle=":")
    keep_within(left, "x", 1)
    right.axvline(0, color=ACCENT, linestyle=":")
    names = [f"{name} ({size:.0f})" for name, size in table["markers"].items()]
    left.set_yticks(range(len(table)), names)
    left.set(
        xlabel=f"{in_words(table.columns[1])} (dotted: guessing)", ylabel="selector (miRNAs used)"
    )
    right.set(xlabel=f"advantage over {table.index[0]}", ylim=(len(table) - 0.5, -0.5))
    return figure


def held_out_scores(scores: pd.DataFrame, names: list[str]) -> Figure:
    """Each sample's score from the fold that held it out, a row for each fold of one repeat."""
    first, rng = scores[scores["repeat"] == 0], np.random.default_rng(0)
    figure, axes = plt.subplots(figsize=(WIDTH, 3.2))
    for (name, colour), side in zip(class_colours(names).items(), (-0.17, 0.17), strict=True):
        part = first[first["positive"] == (name == names[1])]
        height = part["fold"] + 1 + side + rng.uniform(-0.12, 0.12, len(part))
        axes.scatter(part["score"], height, s=16, color=colour, alpha=0.7, lw=0, label=name)
    axes.axvline(0, color=INK, linewidth=1)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=f"score (above 0, the call is {names[1]})", ylabel="fold")
    axes.set_ylim(first["fold"].max() + 1.5, 0.5)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def frequencies(frequency: pd.Series, markers: list[str], of: str = "folds") -> Figure:
    """How often folds or runs chose their commonest miRNAs, and which are in `markers`."""
    top = frequency[(np.arange(len(frequency)) < MOST_BARS) | frequency.index.isin(markers)]
    figure, axes = plt.subplots(figsize=(WIDTH, 1.2 + 0.2 * len(top)))
    inside = top.index.isin(markers)
    for chosen, colour, label in ((inside, ACCENT, "in the panel"), (~inside, MUTED, "not in it")):
        if chosen.any():
            axes.barh(np.flatnonzero(chosen), top[chosen], color=colour, label=label)
    axes.set_yticks(range(len(top)), shorten(top.index))
    axes.set(xlabel=f"share of {of} that chose it", xlim=(0, 1), ylim=(len(top) - 0.4, -0.6))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def shuffled_labels(test: PermutationTest, statistic: str = "AUC") -> Figure:
    figure, axes = plt.subplots(figsize=(WIDTH, 2.6))
    axes.hist(test.shuffled, bins=40, range=(0, 1), color=MUTED, label="shuffled labels")
    axes.axvline(test.observed, color=ACCENT, linewidth=2.5, label="real labels")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=f"cross-validated {statistic}", ylabel="shuffles")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def leak_dots(tables: dict[str, pd.DataFrame]) -> Figure:
    """Tables from `leak_table`, side by side: a dot for each round, and a bar at their mean."""
    figure, panels = _grid(len(tables), len(tables), height=2.2)
    for axes, (name, table) in zip(panels, tables.items(), strict=True):
        rows = np.arange(table.shape[1])
        for offset, values in zip(np.linspace(-0.2, 0.2, len(table)), table.values, strict=True):
            axes.scatter(values, rows + offset, s=16, color=MUTED, lw=0)
        axes.vlines(table.mean(), rows - 0.35, rows + 0.35, color=ACCENT, linewidth=2.5)
        axes.axvline(0.5, color=MUTED, linestyle=":")
        axes.set_yticks(rows, table.columns)
        axes.set(title=shorten([name])[0], ylim=(len(rows) - 0.5, -0.5))
    keep_within(panels[0], "x", 1)
    _label(figure, "balanced accuracy that would be reported (dotted: guessing)", "")
    return figure


def marker_levels(cohort: Cohort, markers: list[str]) -> Figure:
    """Every sample's level of each marker, with a strip for each class."""
    levels, strata = cohort.expression[markers[:MOST_BARS]], cohort.outcome.strata
    colours = class_colours(strata.categories)
    strip = 0.72 / len(colours)
    figure, axes = plt.subplots(figsize=(WIDTH, 1.0 + 0.21 * len(colours) * levels.shape[1]))
    rng, rows = np.random.default_rng(0), np.arange(levels.shape[1])
    for place, (name, colour) in enumerate(colours.items()):
        part = levels[strata == name].to_numpy()
        height = rows - 0.36 + strip * (place + rng.uniform(0.14, 0.86, part.shape))
        axes.scatter(part, height, s=12, color=colour, alpha=0.6, lw=0, label=name)
    axes.set_yticks(rows, shorten(levels))
    axes.set(xlabel=level_name(cohort), ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside upper right", ncols=min(len(colours), 4), markerscale=1.5)
    return figure


def _grid(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    size = (WIDTH, 0.4 + height * rows)
    figure, grid = plt.subplots(rows, columns, figsize=size, sharex=True, sharey=True)
    panels = list(np.ravel(grid))
    for spare in range(count, len(panels)):
        panels[spare].remove()
        panels[spare - columns].tick_params(labelbottom=True)
    return figure, panels[:count]


def _label(figure: Figure, x: str, y: str) -> None:
    figure.supxlabel(x, fontsize="medium")
    figure.supylabel(y, fontsize="medium")
