"""One colour-blind-safe look (Okabe and Ito's palette) for every figure."""

from collections.abc import Iterable
from itertools import cycle

import seaborn as sns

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
        font="DejaVu Sans",
        font_scale=0.85,
        rc={
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "figure.constrained_layout.use": True,
            "figure.dpi": 96,
            "figure.figsize": (WIDTH, 3.6),
            "legend.frameon": False,
            "text.parse_math": False,  # a name with dollar signs stays text
        },
    )


def class_colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each class, by its place among the outcome's `names`."""
    return dict(zip(names, cycle([NEGATIVE, POSITIVE, *SERIES]), strict=False))


def level_name(cohort: Cohort) -> str:
    return "z-score" if cohort.standardised else "log2 level"


def shorten(names: Iterable[object], most: int = 28) -> list[str]:
    """Names that fit on an axis. The middle goes, since names tend to differ at their ends."""
    half = (most - 1) // 2
    return [s if len(s) <= most else f"{s[:half]}…{s[-half:]}" for s in map(str, names)]
