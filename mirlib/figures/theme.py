"""One colour-blind-safe look (Okabe and Ito's palette) for every figure."""

from collections.abc import Iterable
from itertools import cycle

import seaborn as sns
from matplotlib.axes import Axes

from mirlib.cohort import Cohort

NEGATIVE, POSITIVE = "#0072B2", "#D55E00"  # kept for the first two classes, and for nothing else
ACCENT, MUTED, INK = "#009E73", "#999999", "#222222"
SERIES = [ACCENT, "#E69F00", "#CC79A7", "#56B4E9", INK, MUTED, "#882255", "#999933"]
DIVERGING = "PuOr_r"  # low to high levels
WIDTH = 8.0  # inches


def use_theme() -> None:
    sns.set_theme(
        context="notebook",
        style="ticks",
        palette=SERIES,
        font_scale=0.85,
        rc={
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "figure.constrained_layout.use": True,
            "figure.dpi": 96,
            "figure.figsize": (WIDTH, 3.6),
            "font.sans-serif": ["DejaVu Sans"],  # comes with matplotlib
            "legend.frameon": False,
            "text.parse_math": False,  # a name with dollar signs stays text
        },
    )


def class_colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each class, by its place among the outcome's `names`."""
    return dict(zip(names, cycle([NEGATIVE, POSITIVE, *SERIES]), strict=False))


def level_name(cohort: Cohort) -> str:
    return "z-score" if cohort.standardised else "log2 level"


def keep_within(axes: Axes, which: str, high: float = float("inf")) -> None:
    """Show no value below 0 or above `high` on the x or y axis, or both, beyond room for a dot.

    Left alone, matplotlib centres a constant, so that errors of 0 get an axis from -0.05 to 0.05.
    """
    for name in which:
        start, end = getattr(axes, f"get_{name}lim")()
        room = 0.03 * (min(end, high) - max(start, 0))
        axes.set(**{f"{name}lim": (max(start, -room), min(end, high + room))})


def shorten(names: Iterable[object], most: int = 28) -> list[str]:
    """Names that fit on an axis. The middle goes, since names tend to differ at their ends."""
    half = (most - 1) // 2
    return [s if len(s) <= most else f"{s[:half]}…{s[-half:]}" for s in map(str, names)]
