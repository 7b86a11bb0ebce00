"""A panel as a test: its ROC curve, its calibration and its net benefit."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mirlib.figures.theme import INK, MUTED, SERIES, WIDTH
from mirlib.outcomes.measures import point_estimates
from mirlib.validation.operating import SCREENING, calibration_table, decision_curve, roc_table


def as_a_test(scores: dict[str, pd.DataFrame], prevalence: float | None = None) -> Figure:
    """Three plots of each panel's held-out scores, which come `with_probabilities`."""
    figure, (roc, calibration, decision) = plt.subplots(1, 3, figsize=(WIDTH, 3.1))
    for colour, (name, table) in zip(SERIES, scores.items(), strict=False):
        curve, own = roc_table(table), point_estimates(table)
        roc.plot(1 - curve.index, curve["sensitivity"], color=colour, label=name)
        roc.plot(1 - own["specificity"], own["sensitivity"], "o", color=colour, clip_on=False)
        bins = calibration_table(table)
        calibration.vlines(bins["predicted"], bins["low"], bins["high"], color=colour, alpha=0.5)
        sizes = 10 + 90 * bins["patients"] / bins["patients"].sum()
        calibration.scatter(bins["predicted"], bins["observed"], sizes, colour, clip_on=False)
        benefit = decision_curve(table, prevalence)
        decision.plot(benefit["panel"], color=colour)
    roc.axvline(1 - SCREENING, color=MUTED, linewidth=0.8)
    for axes in (roc, calibration):
        axes.plot([0, 1], [0, 1], color=MUTED, linestyle=":")
        axes.set(xticks=np.linspace(0, 1, 3), yticks=np.linspace(0, 1, 3))
    decision.plot(benefit["everyone"], color=MUTED, linestyle="--", label="act on everyone")
    decision.axhline(0, color=INK, linewidth=0.8, label="act on no one")
    most = benefit["everyone"].iloc[0]
    roc.set(title="ROC curve", xlabel="1 − specificity", ylabel="sensitivity")
    calibration.set(title="calibration", xlabel="probability given", ylabel="share positive")
    decision.set(title="decision curve", xlabel="risk worth acting on", ylabel="net benefit")
    decision.set_ylim(-0.2 * most, 1.3 * most)
    figure.legend(loc="outside lower center", ncols=4)
    return figure
