"""One colour-blind-safe look (Okabe and Ito's palette) for every figure."""

from collections.abc import Iterable

import numpy as np
import seaborn as sns
from numpy.typing import ArrayLike

NORMAL, CANCER = "#0072B2", "#D55E00"  # kept for the two classes, and for nothing else
CLASS_COLOURS = {"normal": NORMAL, "cancer": CANCER}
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


def class_names(is_cancer: ArrayLike) -> np.ndarray:
    return np.where(np.asarray(is_cancer, dtype=bool), "cancer", "normal")


def shorten(names: Iterable[object], most: int = 28) -> list[str]:
    """Names that fit on an axis. The middle goes, since names tend to differ at their ends."""
    half = (most - 1) // 2
    return [s if len(s) <= most else f"{s[:half]}…{s[-half:]}" for s in map(str, names)]
