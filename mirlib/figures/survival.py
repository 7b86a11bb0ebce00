"""Figures for survival."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mirlib.figures.theme import WIDTH, class_colours, shorten
from mirlib.outcomes.hazards import curve_at, kaplan_meier
from mirlib.outcomes.survival import GROUPS, with_groups


def risk_curves(scores: pd.DataFrame, time_name: str = "time") -> Figure:
    """Each risk group's Kaplan-Meier curve, with its interval, censorings and numbers at risk."""
    figure, (axes, below) = plt.subplots(2, figsize=(WIDTH, 4.6), sharex=True, height_ratios=[7, 1])
    held, end = with_groups(scores), scores["time"].max()
    ticks = [t for t in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= t <= end]
    for row, (name, colour) in enumerate(class_colours(GROUPS).items()):
        time, event = held.loc[held["group"] == name, ["time", "event"]].to_numpy(dtype=float).T
        if not len(time):
            continue
        curve = kaplan_meier(time, event)
        steps = pd.concat([curve, curve_at(curve, [time.max()])])
        label = f"{name}: {event.sum():.0f} events in {len(time)} patients"
        axes.step(steps.index, steps["survival"], where="post", color=colour, label=label)
        band = steps.index, steps["low"], steps["high"]
        axes.fill_between(*band, step="post", color=colour, alpha=0.12, lw=0)
        axes.plot(curve_at(curve, time[event == 0])["survival"], "|", color=colour, ms=5, mew=0.6)
        for tick in ticks:
            below.text(tick, row, np.sum(time >= tick), color=colour, ha="center", va="center")
    axes.set(ylabel="share without the event", ylim=(0, 1.02), xlim=(-0.04 * end, 1.02 * end))
    axes.set_xlabel(shorten([time_name], 60)[0])
    axes.set_xticks(ticks)
    axes.tick_params(labelbottom=True)
    axes.legend(loc="lower left")
    below.set(yticks=[0, 1], yticklabels=GROUPS, ylim=(1.5, -0.5), frame_on=False)
    below.set_title("number at risk", fontsize="medium")
    below.tick_params(length=0, labelbottom=False)
    return figure
