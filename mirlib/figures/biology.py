"""Figures of the markers' pathways and cancers."""

import re
import textwrap

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from mirlib.biology.cancers import OWN_PROJECT, projects
from mirlib.biology.enrichment import FDR, PANEL, top_pathways
from mirlib.figures.theme import ACCENT, DIVERGING, INK, MUTED, WIDTH, shorten

MOST_PATHWAYS, MOST_COLUMNS, MOST_ROWS = 36, 16, 50


def pathway_dots(tested: pd.DataFrame) -> Figure:
    """Each miRNA's best pathways, shown for every miRNA. `tested` comes from `enrichment`."""
    mirnas = list(tested["mirna"].unique())
    shown = [m for i, m in enumerate(mirnas) if i < MOST_COLUMNS - 1 or m == mirnas[-1]]
    tested = tested[tested["mirna"].isin(shown)]
    top = top_pathways(tested, max(1, min(5, MOST_PATHWAYS // len(shown))))
    pathways = pd.Index(top["pathway"].unique())
    dots = tested[tested["pathway"].isin(pathways) & (tested["overlap"] > 0)]
    labels = [_wrapped(pathway, 58) for pathway in pathways]
    step = 0.22 + 0.12 * max((label.count("\n") for label in labels), default=0)
    figure, ax = plt.subplots(figsize=(WIDTH + 1, 2.6 + step * len(pathways)))
    x, y = pd.Index(shown).get_indexer(dots["mirna"]), pathways.get_indexer(dots["pathway"])
    _dots(ax, x, y, dots)
    ax.set_xticks(range(len(shown)), shorten(shown), rotation=90)
    ax.set_yticks(range(len(pathways)), labels, linespacing=0.95)
    part = f" ({len(shown)} of {len(mirnas)})" if shown != mirnas else ""
    together = f"; {PANEL} is all together" if PANEL in shown else ""
    ax.set(xlabel=f"miRNA{part}{together}", ylabel="pathway")
    ax.set(xlim=(-0.6, len(shown) - 0.4), ylim=(len(pathways) - 0.3, -0.7))
    ax.grid(color="0.93")
    ax.set_axisbelow(True)
    return figure


def _dots(ax: Axes, x: np.ndarray, y: np.ndarray, dots: pd.DataFrame) -> None:
    most = dots["overlap"].max()
    strength = -np.log10(dots["p_value"].clip(lower=1e-300))
    stands_out = (dots["fdr"] < FDR) & (dots["empirical_p_best"] <= FDR)
    points = ax.scatter(
        x,
        y,
        s=12 + 150 * dots["overlap"] / most,
        c=strength,
        cmap=sns.blend_palette(["0.88", ACCENT, "#00382A"], as_cmap=True),
        vmin=0,
        vmax=max(3, strength.max()),
        edgecolors=np.where(stands_out, "#E69F00", "none").tolist(),
        linewidths=2,
    )
    plt.colorbar(points, ax=ax, label="−log10 p", shrink=min(1, 12 / (y.max() + 1)), aspect=15)
    sizes = sorted({1, (most + 1) // 2, most})
    key = [
        _key(f"{n} target{'s' * int(n > 1)}", np.sqrt(12 + 150 * n / most), MUTED) for n in sizes
    ]
    key.append(_key(f"FDR < {FDR} and ahead of its peers", 9, "#E69F00", "none"))
    ax.figure.legend(handles=key, loc="outside upper right", ncols=4, handletextpad=0.1)


def _key(label: str, size: float, colour: str, face: str | None = None) -> Line2D:
    return Line2D([], [], ls="", marker="o", ms=size, color=colour, mfc=face, label=label)


def _wrapped(pathway: str, width: int) -> str:
    """A pathway's name on up to three lines, broken only between words."""
    words = readable_pathway(pathway).replace("_", " ")
    return textwrap.fill(words, width, max_lines=3, placeholder=" …", break_on_hyphens=False)


def readable_pathway(pathway: str) -> str:
    """KEGG_PATHWAYS_IN_CANCER as `pathways in cancer`; other styles stay as they are."""
    prefixed = re.fullmatch(r"(?:KEGG|WP|REACTOME|HALLMARK)_(.*)", pathway)
    return prefixed[1].replace("_", " ").lower() if prefixed else pathway


def cancer_heat_map(cancers: pd.DataFrame) -> Figure:
    """Log2 fold changes by marker and TCGA project. `cancers` comes from `cancer_table`."""
    same = cancers["name"] == cancers["precursor"]
    label = cancers["name"].where(same, cancers["name"] + " (" + cancers["precursor"].str[4:] + ")")
    rows = label.unique()
    wide = cancers.assign(label=label).pivot(index="label", columns="project")
    change, direction = (
        wide[column].reindex(index=rows[:MOST_ROWS], columns=projects().index)
        for column in ("log2_fold_change", "direction")
    )
    figure, ax = plt.subplots(figsize=(WIDTH, 1.9 + 0.34 * len(change)))
    reach = max(2.0, change.abs().max(axis=None))
    text = change.map("{:+.1f}".format) + direction.isin(["up", "down"]).map(
        {True: "*", False: ""}.get
    )
    bar = {"label": "log2 fold change", "aspect": 6 + len(change)}
    sns.heatmap(change, vmin=-reach, vmax=reach, cmap=DIVERGING, annot=text, fmt="", cbar_kws=bar)
    ax.set_facecolor("0.8")
    ax.set_xticklabels(projects()["cancer"] + "\n" + projects().index, rotation=0)
    ax.set_yticks(np.arange(len(change)) + 0.5, shorten(change.index, 36), rotation=0)
    own = cancers["project"][cancers["evidence"] == OWN_PROJECT].unique()
    for column in projects().index.get_indexer(own):
        ax.add_patch(
            Rectangle((column, 0), 1, len(change), fill=False, ec=INK, lw=2, clip_on=False)
        )
    part = f" (first {MOST_ROWS} of {len(rows)})" if len(rows) > MOST_ROWS else ""
    notes = "*: changed; grey: not detected" + ("; framed: not independent" if len(own) else "")
    ax.set(xlabel=f"TCGA project ({notes})", ylabel=f"marker{part}")
    return figure


def among_peers(peers: pd.Series, own: float, mirna: str, pathway: str) -> Figure:
    """One miRNA's p-value in one pathway, against its peers' p-values there."""
    figure, ax = plt.subplots(figsize=(WIDTH, 2.8))
    ax.hist(-np.log10(peers.clip(lower=1e-300)), bins=25, color=MUTED, label="its peers")
    ax.axvline(-np.log10(max(own, 1e-300)), color=ACCENT, lw=2, label=shorten([mirna])[0])
    ax.axvline(-np.log10(0.05), color=INK, ls=":", label="p = 0.05")
    ax.set(xlabel=f"−log10 p in {_wrapped(pathway, 80)}", ylabel="miRNAs")
    figure.legend(loc="outside upper left", ncols=3)
    return figure
