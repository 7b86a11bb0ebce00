"""Figures of the first paper, in which each miRNA votes on its own."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mirlib.cohort import Cohort
from mirlib.figures.theme import INK, MUTED, NEGATIVE, POSITIVE, SERIES, WIDTH, level_name, shorten

MOST_ROWS = 50  # of the heat map, so that each name can be read
UNASKED = "#EEEEEE"
SHAPES = "osD^v<>P"


def one_mirna(
    values: pd.Series, regions: pd.DataFrame, cohort: Cohort, linear: bool = False
) -> Figure:
    """Both classes' levels of one miRNA, above the stretches where each rule makes each call."""
    y, names = cohort.outcome.y, cohort.classes.names
    rows = [*(f"{name} samples" for name in shorten(names)), *regions]
    figure, axes = plt.subplots(figsize=(WIDTH, 1.0 + 0.45 * len(rows)))
    rng = np.random.default_rng(0)
    for row, (part, colour) in enumerate([(~y, NEGATIVE), (y, POSITIVE)]):
        jitter = rng.uniform(-0.3, 0.3, part.sum())
        axes.scatter(values[part], row + jitter, s=14, color=colour, alpha=0.6, linewidths=0)
    for row, name in enumerate(regions, start=2):
        says, band = regions[name], (regions.index, row - 0.25, row + 0.25)
        axes.fill_between(*band, color=NEGATIVE, linewidth=0)
        axes.fill_between(*band, where=says, color=POSITIVE, linewidth=0)
    axes.set_yticks(range(len(rows)), rows)
    level = "level" if linear else level_name(cohort)
    axes.set(xlabel=f"{level} of {shorten([values.name])[0]}", ylim=(len(rows) - 0.5, -0.5))
    _key(figure, {f"says {names[0]}": NEGATIVE, f"says {names[1]}": POSITIVE})
    return figure


def vote_map(votes: pd.DataFrame, cohort: Cohort) -> Figure:
    """A heat map of the most often asked miRNAs' votes, above each sample's share of all votes."""
    share, y, names = votes.mean(axis=1), cohort.outcome.y, shorten(cohort.classes.names)
    often = votes.count().sort_values(ascending=False, kind="stable").index[:MOST_ROWS]
    heights = [0.4 + 0.125 * len(often), 1.2]
    widths = np.clip([1 - y.mean(), y.mean()], 0.2, 0.8)
    layout = {"height_ratios": heights, "width_ratios": widths}
    size = (WIDTH, sum(heights) + 1)
    figure, axes = plt.subplots(2, 2, figsize=size, sharex="col", sharey="row", gridspec_kw=layout)
    for column, (name, part) in enumerate(zip(names, (~y, y), strict=True)):
        order = share[part].sort_values(kind="stable").index
        _class_votes(axes[0, column], axes[1, column], votes.loc[order, often], share[order])
        axes[0, column].set_title(f"{part.sum():,} {name} samples")
    axes[0, 0].set_yticks(range(len(often)), shorten(often), fontsize=7)
    axes[1, 0].set_ylabel(f"share that\nsays {names[1]}")
    _key(figure, {f"says {names[0]}": NEGATIVE, f"says {names[1]}": POSITIVE, "not asked": UNASKED})
    return figure


def f_scores(scores: pd.DataFrame) -> Figure:
    """The paper's Figure 1: each method's F score, beside the two rates that make it."""
    titles = {"f_score": "F score", "sensitivity": "sensitivity", "specificity": "specificity"}
    figure, panels = plt.subplots(1, 3, figsize=(WIDTH, 0.9 + 0.4 * len(scores)), sharey=True)
    for axes, (measure, title) in zip(panels, titles.items(), strict=True):
        bars = axes.barh(scores.index, scores[measure], color=SERIES[0], height=0.6)
        axes.bar_label(bars, fmt="%.2f", padding=3)
        axes.set(xlabel=title, xlim=(0, 1.2), xticks=[0, 0.5, 1])
    panels[0].invert_yaxis()
    return figure


def roc_space(scores: pd.DataFrame) -> Figure:
    """The paper's Figure 2: one point a method, in the whole square and close up."""
    figure, (whole, close) = plt.subplots(1, 2, figsize=(WIDTH, 3.4))
    x, y = 1 - scores["specificity"], scores["sensitivity"]
    for axes in (whole, close):
        for name, shape, colour in zip(scores.index, SHAPES, SERIES, strict=False):
            style = {"marker": shape, "facecolors": "none", "edgecolors": colour, "linewidths": 1.6}
            axes.scatter(x[name], y[name], s=55, label=name, **style)
        axes.set(xlabel="1 - specificity", ylabel="sensitivity")
    whole.plot([0, 1], [0, 1], color=MUTED, linestyle="--", linewidth=1, label="guessing")
    whole.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), title="ROC space")
    close.set_title("close up")
    close.margins(0.2)
    close.locator_params(nbins=4)
    figure.legend(*whole.get_legend_handles_labels(), loc="outside right center")
    return figure


def _class_votes(above: Axes, below: Axes, votes: pd.DataFrame, share: pd.Series) -> None:
    colours = ListedColormap([NEGATIVE, POSITIVE]).with_extremes(bad=UNASKED)
    above.imshow(votes.T, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    above.tick_params(length=0)
    above.spines[:].set_visible(False)
    below.plot(share.to_numpy(), ".", color=INK, markersize=4)
    below.axhline(0.5, color=MUTED, linestyle="--", linewidth=1)
    below.set(xticks=[], xlabel="samples, by share", ylim=(-0.05, 1.05))


def _key(figure: Figure, colours: dict[str, str]) -> None:
    patches = [Patch(color=colour, label=label) for label, colour in colours.items()]
    figure.legend(handles=patches, loc="outside upper right", ncols=len(patches))
