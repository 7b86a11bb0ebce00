"""Write a command's tables and figures as one result folder."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mirlib import __version__
from mirlib.figures.theme import use_theme
from mirlib.report.folder import claim
from mirlib.report.text import csv_text


def save(
    out: Path,
    record_name: str,
    settings: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    figures: Mapping[str, Callable[[], Figure]],
) -> None:
    """NAME.csv, NAME.png and a record of the `settings`. Only an earlier result is replaced."""
    plt.switch_backend("agg")
    use_theme()
    with claim(out, record_name) as folder:
        folder.refuse_others_files()
        folder.draft.mkdir()
        for name, table in tables.items():
            (folder.draft / f"{name}.csv").write_bytes(csv_text(table, index=False).encode())
        for name, draw in figures.items():
            draw().savefig(folder.draft / f"{name}.png", dpi=120)
            plt.close()
        folder.publish({"mirlib": __version__, "settings": settings})
