"""Figures of a cohort's quality, and of its miRNAs one by one."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from mirlib.artefacts.haemolysis import HIGH_RISK
from mirlib.cohort import DEPTH, Cohort
from mirlib.figures.theme import ACCENT, INK, MUTED, WIDTH, class_colours, level_name, shorten
from mirlib.wording import in_words


def level_histograms(cohort: Cohort) -> Figure:
    """All measured levels before and after the logarithm."""
    tables = {"linear level": cohort.linear, "log2 level": cohort.expression}
    if cohort.standardised:  # what they were made from is unknown
        tables = {"z-score": cohort.expression}
    figure, axes = plt.subplots(1, len(tables), figsize=(WIDTH, 2.8), squeeze=False)
    for ax, (label, table) in zip(axes[0], tables.items(), strict=True):
        levels = table.to_numpy()[:: 1 + table.size // 1_000_000].ravel()
        ax.hist(levels[np.isfinite(levels)], bins=50, color=MUTED, log=True)
        ax.set(xlabel=label, ylabel="number of values")
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        ax.yaxis.set_major_formatter(EngFormatter(sep=""))
        ax.yaxis.set_minor_formatter(NullFormatter())
    return figure


def depth_and_detection(cohort: Cohort, samples: pd.DataFrame) -> Figure:
    """miRNAs detected against depth; without a depth, against the sample's mean level."""
    figure, ax = plt.subplots()
    if DEPTH in samples:
        _by_class(ax, samples[DEPTH], samples["detected"], cohort)
        ax.set(xscale="log", xlabel="depth (reads in the sample)")
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        is_narrow = samples[DEPTH].max() < 10 * samples[DEPTH].min()
        ax.xaxis.set_minor_formatter(EngFormatter(sep="") if is_narrow else NullFormatter())
    else:
        _by_class(ax, cohort.expression.mean(axis=1), samples["detected"], cohort)
        ax.set(xlabel=f"mean {level_name(cohort)} of the sample")
    ax.set(ylabel="miRNAs above the floor")
    _legend_beside(ax)
    return figure


def haemolysis_dots(cohort: Cohort, table: pd.DataFrame) -> Figure:
    """A `haemolysis_table`, from the lowest ratio to the highest."""
    figure, ax = plt.subplots()
    _by_class(ax, table["haemolysis"].rank(method="first"), table["haemolysis"], cohort)
    if "high_risk" in table:
        ax.axhline(HIGH_RISK, color=INK, ls="--", lw=1, label="high risk")
    ax.set(xlabel="samples, in order", ylabel="log2 of miR-451a over miR-23a-3p")
    _legend_beside(ax)
    return figure


def scores_by_signal(cohort: Cohort, signal: pd.Series, scores: pd.Series) -> Figure:
    """Each sample's held-out score against a technical signal, whose name labels the axis."""
    figure, ax = plt.subplots()
    _by_class(ax, signal, scores, cohort)
    ax.set(xlabel=str(signal.name), ylabel="held-out score")
    _legend_beside(ax)
    return figure


def pca_map(
    cohort: Cohort, places: pd.DataFrame, shares: np.ndarray, outliers: pd.Series
) -> Figure:
    figure, ax = plt.subplots(figsize=(WIDTH, 4.2))
    _by_class(ax, places["PC1"], places["PC2"], cohort)
    if outliers.any():
        odd = places[outliers]
        ax.scatter(odd["PC1"], odd["PC2"], s=120, fc="none", ec=INK, label="outlier")
    ax.set(
        xlabel=f"first component ({shares[0]:.0%} of the variance)",
        ylabel=f"second component ({shares[1]:.0%})",
    )
    _legend_beside(ax)
    return figure


def volcano(table: pd.DataFrame, positive: str, named: int = 5) -> Figure:
    """A `mirna_table`; of z-scores, the AUC stands in for the fold change."""
    figure, ax = plt.subplots(figsize=(WIDTH, 4.2))
    tested = table.dropna(subset="fdr")
    has_folds = table["log2_fold_change"].notna().any()
    column, middle = ("log2_fold_change", 0.0) if has_folds else ("auc", 0.5)
    x, y = tested[column], -np.log10(tested["p_value"].clip(lower=1e-300))
    found = tested["fdr"] < 0.05
    ax.scatter(x[~found], y[~found], s=10, color=MUTED, lw=0, label="FDR of 0.05 or more")
    ax.scatter(x[found], y[found], s=10, color=ACCENT, lw=0, label="FDR under 0.05")
    top = tested.index[found][:named]
    for name, label, marker in zip(top, shorten(top), "osD^v", strict=False):
        ax.scatter(x[name], y[name], s=60, marker=marker, fc="none", ec=INK, label=label)
    ax.axvline(middle, color=MUTED, lw=0.5)
    ax.set(xlabel=f"{in_words(column)} (right: higher in {positive})", ylabel="-log10 p")
    _legend_beside(ax)
    return figure


def snr_ranking(ratios: np.ndarray, n_kept: int) -> Figure:
    """Every miRNA's |SNR| in falling order, and where the filter cuts."""
    figure, ax = plt.subplots(figsize=(WIDTH, 3.2))
    sizes, ranks = np.sort(np.abs(ratios))[::-1], np.arange(1, len(ratios) + 1)
    ax.scatter(ranks[:n_kept], sizes[:n_kept], s=10, color=ACCENT, lw=0, label="kept")
    ax.scatter(ranks[n_kept:], sizes[n_kept:], s=10, color=MUTED, lw=0, label="dropped")
    ax.axhline(sizes[np.isfinite(sizes)].sum() / len(sizes), color=INK, lw=1, label="mean |SNR|")
    ax.set(xlabel="rank of the miRNA", ylabel="|SNR| in the training half", ylim=(0, None))
    _legend_beside(ax)
    return figure


def _by_class(ax: Axes, x: pd.Series, y: pd.Series, cohort: Cohort) -> None:
    classes, colours = (
        np.asarray(cohort.outcome.strata),
        class_colours(cohort.outcome.strata.categories),
    )
    style = {"hue_order": [*colours], "style_order": [*colours], "palette": colours, "alpha": 0.8}
    size = 36 if len(cohort) < 300 else 14
    sns.scatterplot(x=x, y=y, hue=classes, style=classes, s=size, ax=ax, **style)


def _legend_beside(ax: Axes) -> None:
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
