"""The flow of samples, as a journal asks for it."""

import textwrap
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrow, Rectangle

from mirlib.figures.theme import INK, WIDTH, shorten
from mirlib.wording import counted

MOST_REASONS = 6
LINE, PAD, GAP = 0.2, 0.1, 0.3  # inches
BOX = 4.2


def sample_flow(flow: pd.DataFrame) -> Figure:
    """A box for each step of `manuscript.flow`; what was left out branches off to the right."""
    steps = {step: list(rows.itertuples()) for step, rows in flow.groupby("step", sort=False)}
    boxes = [(False, [f"Read: {_count(steps['read'][0])}"])]
    if reasons := steps.get("left out"):
        lines = [f"{row.samples:,}: {row.detail}" for row in reasons[:MOST_REASONS]]
        if rest := sum(row.samples for row in reasons[MOST_REASONS:]):
            lines.append(f"{rest:,}: other reasons")
        parts = (textwrap.wrap(line, 52, max_lines=3, placeholder=" …") for line in lines)
        total = counted(sum(row.samples for row in reasons), "sample")
        boxes.append((True, [f"Left out: {total}", *(line for part in parts for line in part)]))
    groups = [f"{shorten([row.detail], 20)[0]}: {_count(row)}" for row in steps["of which"]]
    boxes.append((False, [f"Analysed: {_count(steps['analysed'][0])}", *groups]))
    for row in steps.get("held out in turn", []):
        boxes.append((False, [f"Held out in turn: {_count(row)}", row.detail]))
    return _drawn(boxes)


def _count(row: Any) -> str:
    patients = "" if pd.isna(row.patients) else f" of {counted(row.patients, 'patient')}"
    return counted(row.samples, "sample") + patients


def _drawn(boxes: list[tuple[bool, list[str]]]) -> Figure:
    heights = [LINE * len(lines) + 2 * PAD for _, lines in boxes]
    top = sum(heights) + GAP * (len(boxes) - 1) + PAD
    figure = plt.figure(figsize=(WIDTH, top + PAD), layout="none")
    style: dict[str, Any] = {"transform": figure.dpi_scale_trans, "color": INK}
    arrow: dict[str, Any] = dict(style, width=0.004, head_width=0.08, length_includes_head=True)
    spine, last = PAD + BOX / 2, None
    for (is_aside, lines), height in zip(boxes, heights, strict=True):
        left = WIDTH - BOX - PAD if is_aside else PAD
        figure.add_artist(Rectangle((left, top), BOX, -height, fill=False, **style))
        for place, line in enumerate(lines):
            y, weight = top - PAD - LINE * (place + 0.72), "normal" if place else "bold"
            figure.text(left + PAD, y, line, weight=weight, size=9.5, **style)
        if is_aside:
            figure.add_artist(FancyArrow(spine, top - height / 2, left - spine, 0, **arrow))
        else:
            if last is not None:
                figure.add_artist(FancyArrow(spine, last, 0, top - last, **arrow))
            last = top - height
        top -= height + GAP
    return figure
