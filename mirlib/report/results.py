"""Show a table, figure or sentence in a notebook, and keep it in the run's folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from mirlib.figures.files import described, png_and_svg
from mirlib.paths import write_whole
from mirlib.report.text import csv_text, fill
from mirlib.splits import NORMAL_AND_CANCER
from mirlib.wording import in_words, listed

_OUR_NAME = re.compile(r"[a-z][a-z0-9_]*")


def say(template: str, /, **values: Any) -> None:
    """Show a sentence made from a result. Values go in `{fields}`, never in the template."""
    display({"text/markdown": str(fill(template, **values))}, raw=True)


def show(table: pd.DataFrame, rows: int = 20, classes: Sequence[str] = NORMAL_AND_CANCER) -> None:
    """Show the first `rows` of a table, as plain text too, so that nbval compares it.

    Headings are put in words, with the names of the two `classes` for "normal" and "cancer".
    """
    if not len(table):
        return
    style: dict[str, Any] = {"index": _has_labels(table), "float_format": number, "na_rep": ""}
    head = _worded(table.head(rows).apply(_readable), classes)
    rest = f"The first {rows} of {len(table):,} rows." if len(table) > rows else ""
    html = (
        f'<div class="tex2jax_ignore mathjax_ignore">{head.to_html(**style, border=0)}{rest}</div>'
    )
    display(
        {"text/plain": f"{head.to_string(**style)}\n{rest}".rstrip(), "text/html": html}, raw=True
    )


@dataclass(frozen=True)
class Results:
    """A run's folder. With no folder, things are only shown."""

    folder: Path | None
    classes: Sequence[str] = NORMAL_AND_CANCER  # the names of the two

    def table(
        self, name: str, table: pd.DataFrame, rows: int = 20, hide: Sequence[str] = ()
    ) -> None:
        """Keep all of `table` as tables/NAME.csv, and show its first `rows` (none if 0).

        The file's columns keep their fixed names, such as `say_cancer`; the page has the classes'.
        """
        self.write(f"tables/{name}.csv", csv_text(table, _has_labels(table)).encode())
        if rows:
            show(table.drop(columns=list(hide)), rows, self.classes)

    def figure(self, name: str, figure: Figure, alt: str = "") -> None:
        """Keep `figure` as figures/NAME.png and .svg, and show it. `alt` says what it shows."""
        alt = alt or described(figure)
        png, svg = png_and_svg(figure)
        plt.close(figure)
        self.write(f"figures/{name}.png", png)
        self.write(f"figures/{name}.svg", svg)
        display(
            {"image/png": png, "text/plain": f"<{alt}>"},
            metadata={"image/png": {"width": round(96 * figure.get_figwidth()), "alt": alt}},
            raw=True,
        )

    def write(self, name: str, content: bytes) -> None:
        """Write a file whole or not at all."""
        if self.folder is not None:
            write_whole(self.folder / name, content)


def _readable(column: pd.Series) -> pd.Series:
    """pandas would print a list in Python's spelling, and a gap among whole numbers as <NA>."""
    if column.dtype not in (object, "Int64"):
        return column
    cells = ["" if c is pd.NA else listed(c, 3) if isinstance(c, list) else c for c in column]
    return pd.Series(cells, column.index, object)


def _worded(table: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """Columns that have a name of their own, or repeat the rows, are the user's words, and stay."""
    own = dict(zip(NORMAL_AND_CANCER, classes, strict=True))

    def heading(name: Any) -> Any:
        if name in classes or not (isinstance(name, str) and _OUR_NAME.fullmatch(name)):
            return name
        measure, _, bound = name.rpartition("_")
        if measure in table and bound in ("low", "high"):
            return bound
        return " ".join(own.get(word, word) for word in in_words(name).split())

    worded = table.rename_axis(index=[heading(name) for name in table.index.names])
    if "measure" in table.index.names:
        worded = worded.rename(index=heading, level="measure")
    is_data = table.columns.name not in (None, "measure") or table.columns.equals(table.index)
    return worded if is_data else worded.rename(columns=heading)


def _has_labels(table: pd.DataFrame) -> bool:
    return any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)


def number(value: float) -> str:
    if 0 < abs(value) < 0.001:
        return f"{value:.1e}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"
