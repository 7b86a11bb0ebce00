"""What the formats share whose own headings say which columns are the samples."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.probes.names import is_mirna
from mirlib.reading.reading import Reading
from mirlib.reading.text.cells import TEXT
from mirlib.reading.text.grid import Grid


def read_columns(
    grid: Grid, options: CohortOptions, top: int, name_column: int, samples: dict[int, str]
) -> Reading:
    """The `samples`, by column, below the header in row `top`. Users may add rows of labels."""
    names, columns, ids = grid.column(name_column), np.array(list(samples)), list(samples.values())
    asked = {options.labels, options.patients}
    about = [
        i
        for i in range(top + 1, len(names))
        if not is_mirna(names[i]) and (names[i] in asked or _tells(names[i], grid, i, columns))
    ]
    totals = [i for i in range(top + 1, len(names)) if names[i].casefold() in ("total", "sum")]
    rows = np.setdiff1d(np.arange(top + 1, len(names)), about + totals)
    cells = {
        names[i] or f"row {i + 1}": [row[j] for j in samples] for i, row in grid.rows(about).items()
    }
    values = grid.block(rows, columns, [names[i] for i in rows], ids)
    sheet = pd.DataFrame({name: row for name, row in cells.items() if any(row)}, ids, dtype=str)
    empty = [name for name in cells if name not in sheet]
    return (
        Reading(grid.name, values, sheet)
        .setting_aside(empty, "dropped", "it has no values")
        .setting_aside((names[i] for i in totals), "annotation", "it sums the other rows")
    )


def as_counts(reading: Reading, note: str) -> Reading:
    return replace(reading, scale="counts").noting(note)


def unused(header: list[str], *used: int) -> list[str]:
    """The other columns' headings."""
    taken = set(used)
    return [cell or f"column {j + 1}" for j, cell in enumerate(header) if j not in taken]


def _tells(name: str, grid: Grid, i: int, columns: np.ndarray) -> bool:
    """Whether the row tells of the samples, or of nothing, and so is no feature."""
    has_numbers = (grid.numbers[i, columns] < TEXT).any()
    return not has_numbers or name in headings.CLASS or name in headings.PATIENT
