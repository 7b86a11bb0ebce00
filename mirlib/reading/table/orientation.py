"""Which way a table lies, and where its miRNAs are named."""

from collections.abc import Collection

import numpy as np

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.cells import TEXT
from mirlib.reading.grid import Grid
from mirlib.reading.names import SAMPLE_ACCESSION, has_mirna_names, name_merit


def upright(grid: Grid, options: CohortOptions, known_samples: Collection[str]) -> tuple[Grid, int]:
    """The grid with one row a miRNA, and the column that holds their names."""
    down, column = best_names(grid, text_columns(grid))
    across, row = best_names(grid.transposed(), range(len(grid.head)))
    if options.mirnas_in:
        turn = options.mirnas_in == "columns"
    elif down or across:
        turn = across > down
    else:
        turn = _has_sample_rows(grid, options, known_samples)
    if turn:
        return grid.transposed(), row if across else header_row(grid)
    return grid, column if down else _first_text_column(grid)


def header_row(grid: Grid) -> int:
    """The first row that is at least half full."""
    full = (i for i, row in enumerate(grid.head) if 2 * sum(map(bool, row)) >= len(row))
    return next(full, 0)


def text_columns(grid: Grid) -> list[int]:
    """The columns whose last rows hold more text than numbers."""
    tail = grid.numbers[len(grid.head) :][-100:]
    return np.flatnonzero((tail == TEXT).sum(axis=0) > (tail < TEXT).sum(axis=0))[:200].tolist()


def best_names(grid: Grid, columns: Collection[int]) -> tuple[float, int]:
    """The merit and position of the column that best names the miRNAs; merit 0 if none does."""
    cells = grid.transposed().rows(list(columns))
    merits = {j: name_merit(names) for j, names in cells.items() if has_mirna_names(names)}
    top = max(merits.values(), default=0.0)
    # Of a mature and a precursor column the first is meant, even if it has a few controls more.
    return top, next((j for j, merit in merits.items() if merit >= 0.9 * top), 0)


def _has_sample_rows(grid: Grid, options: CohortOptions, known: Collection[str]) -> bool:
    """For features of unknown names: the signs are the samples' names, and a column of labels."""
    header = grid.head[header_row(grid)]
    across, down = (
        sum(cell in known or bool(SAMPLE_ACCESSION.match(cell)) for cell in cells[1:])
        for cells in (header, grid.column(0))
    )
    if max(across, down) > 1:
        return down > across
    if header[0] in headings.FEATURE:
        return False
    labelled = any(cell in headings.CLASS or cell == options.labels for cell in header[1:])
    by_sample = header[0].casefold().startswith("sample") or header[0] in headings.PATIENT
    has_label_row = any(cell in headings.CLASS for cell in grid.column(0)[1:])
    return (labelled or by_sample) and not has_label_row


def _first_text_column(grid: Grid) -> int:
    corner = grid.head[header_row(grid)][0]
    if corner in headings.FEATURE or corner in headings.SAMPLE:
        return 0
    columns = text_columns(grid) or [0] * (corner in headings.ROW_NAMES)
    if not columns or not any(grid.column(columns[0])[1:]):
        raise InputError(f"{grid.name} has no miRNA names. Add them as the first column.")
    return columns[0]
