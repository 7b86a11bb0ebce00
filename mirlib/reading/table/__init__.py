"""Find the miRNAs, the samples and their labels in a table of any layout.

The table is first turned so that miRNAs are rows. Every row is then a feature or tells of the
samples, and every column is a sample or tells of the features.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.cells import TEXT
from mirlib.reading.grid import Grid
from mirlib.reading.names import has_mirna_names, is_control, is_mirna, marker_mask
from mirlib.reading.reading import Reading
from mirlib.reading.table.columns import Rows, SampleColumns, sample_columns
from mirlib.reading.table.orientation import header_row, upright
from mirlib.wording import listed

MOST_COVARIATES = 200
_NO_FEATURES = (
    headings.SAMPLE,
    headings.ROW_NAMES,
    headings.FEATURE,
    headings.PATIENT,
    headings.CLASS,
    headings.COVARIATE,
)


def read_table(grid: Grid, options: CohortOptions, known_samples: Collection[str] = ()) -> Reading:
    """`known_samples`, the cells of a sample sheet, may show which way the table lies."""
    grid, name_column = upright(grid, options, known_samples)
    names = grid.column(name_column)
    asked = _named(names, [options.labels, options.patients])
    is_marker = _markers(grid, names) & ~asked
    is_spare = _controls(grid, names, options.references or []) & ~is_marker & ~asked
    others = np.flatnonzero(~(is_marker | is_spare))[:MOST_COVARIATES]
    about = grid.rows(np.union1d(others, np.flatnonzero(asked)).tolist())
    found = sample_columns(grid, name_column, is_marker, about, asked)
    rows = np.flatnonzero(is_marker | is_spare)
    reading = Reading(
        grid.name,
        grid.block(rows, found.positions, [names[i] for i in rows], found.names),
        _sheet(grid, about, names, found),
        controls=frozenset(names[i] for i in np.flatnonzero(is_spare)),
        numbered=found.title is None,
    )
    return _described(reading, grid, found.ignored)


def _named(names: list[str], wanted: Collection[str | None]) -> np.ndarray:
    words = {headings.plain(name) for name in wanted if name}
    return np.array([bool(words) and headings.plain(name) in words for name in names])


def _markers(grid: Grid, names: list[str]) -> np.ndarray:
    """Mask of the rows that may be markers. Among unknown names, the headings must decide."""
    mask = marker_mask(names) & _endogenous(grid)
    if not has_mirna_names(names):
        mask &= [not any(name in kind for kind in _NO_FEATURES) for name in names]
        mask &= _is_numeric(grid.numbers)
        mask[: 0 if grid.turned else header_row(grid) + 1] = False
    if not mask.any():
        raise InputError(f"{grid.name} has no miRNA with numbers. Is this the table of levels?")
    return mask


def _controls(grid: Grid, names: list[str], references: list[str]) -> np.ndarray:
    """Mask of the other measured rows, which can serve as references."""
    mask = _named(names, references) | [is_control(name) for name in names]
    mask |= ~marker_mask(names) & [is_mirna(name) for name in names]  # spike-ins
    mask |= ~_endogenous(grid) & (np.arange(len(names)) >= len(grid.head))
    mask[mask] = _is_numeric(grid.numbers[mask])
    return mask


def _is_numeric(rows: np.ndarray) -> np.ndarray:
    """Which rows have numbers, and no more text than that, besides a name and some annotation."""
    numbers = (rows < TEXT).sum(axis=1)
    return (numbers > 0) & ((rows == TEXT).sum(axis=1) <= numbers + 3)


def _endogenous(grid: Grid) -> np.ndarray:
    """NanoString files name each probe's class."""
    for row in grid.head if not grid.turned else []:
        for j in (j for j, heading in enumerate(row[:12]) if heading in headings.CODE_CLASS):
            own = np.array([cell.casefold().startswith("endog") for cell in grid.column(j)])
            if own.any():
                return own
    return np.ones(len(grid.numbers), dtype=bool)


def _sheet(grid: Grid, about: Rows, names: list[str], found: SampleColumns) -> pd.DataFrame:
    sheet: dict[str, list[str]] = {}
    for i, row in about.items():
        cells = [row[j] for j in found.positions.tolist()]
        filled, name = list(filter(None, cells)), names[i] or f"header {i + 1}"
        is_above = not grid.turned and i < (found.title or 0)
        if is_above and cells[0] and 1 < len(set(filled)) == len(filled):  # merged cells
            cells = list(accumulate(cells, lambda left, cell: cell or left))
        is_index = i == found.title and (not grid.turned or names[i] in ("", "sample"))
        if filled and not is_index:
            sheet[f"{name} ({i + 1})" if name in sheet else name] = cells
    return pd.DataFrame(sheet, found.names, dtype=str)


def _described(reading: Reading, grid: Grid, ignored: list[str]) -> Reading:
    notes = [f"A table with one {'column' if grid.turned else 'row'} a miRNA."]
    if any(title.endswith("(norm)") for title in ignored):
        reading, notes = replace(reading, scale="counts"), ["A miRDeep2 table; its raw counts."]
    if ignored:
        notes.append(f"Not samples: {listed(ignored)}.")
    if reading.numbered:
        notes.append("The samples have no names, so they are numbered from 1.")
    return reading.noting(*notes)
