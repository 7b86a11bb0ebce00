"""Find the miRNAs, the samples and their labels in a table of any layout.

The table is first turned so that miRNAs are rows (`orientation`). Every row is then given a role
(`rows`), and every column is a sample or is set aside (`columns`, `measures`, `unlike`).
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mirlib.cohort import Aside
from mirlib.parameters import CohortOptions
from mirlib.reading.limits import MARGIN, check_limit
from mirlib.reading.probes.roles import CLINICAL, CONTROL, MARKER
from mirlib.reading.reading import Reading
from mirlib.reading.table.columns import (
    SECOND_MEASURE,
    Header,
    Rows,
    SampleColumns,
    find_header,
    sample_columns,
    unmerged,
)
from mirlib.reading.table.orientation import upright
from mirlib.reading.table.repeats import with_repeats_settled
from mirlib.reading.table.rows import asked_rows, row_roles
from mirlib.reading.text.grid import Grid
from mirlib.wording import listed


def read_table(grid: Grid, options: CohortOptions, known_samples: Collection[str] = ()) -> Reading:
    """`known_samples`, the cells of a sample sheet, may show which way the table lies."""
    check_limit(grid.name, "features", len(grid.numbers) - MARGIN)
    grid, name_column = upright(grid, options, known_samples)
    names = grid.column(name_column)
    asked = asked_rows(names, options)
    roles = row_roles(grid, names, asked, options.references or [])
    is_marker = np.array([role == MARKER for role in roles])
    about = grid.rows([i for i, role in enumerate(roles) if role == CLINICAL])
    header = find_header(grid, name_column, is_marker, about, asked)
    found = sample_columns(grid, header, np.flatnonzero(is_marker), options, known_samples)
    rows = np.flatnonzero([role in (MARKER, CONTROL) for role in roles])
    sheet, remarks = _sheet(grid, about, names, header, found)
    corner = [names[i] for i in (header.row, header.measure_row) if i is not None]
    aside = [
        *(Aside(name, *CLINICAL) for name in sheet),
        *(item for item in found.aside if item.name != header.titles[name_column]),
        *(Aside(text, "annotation", "a title or a remark") for text in remarks),
        *(
            Aside(names[i] or _place(grid, i), *role)
            for i, role in enumerate(roles)
            if role.role == "dropped"
        ),
    ]
    reading = Reading(
        grid.name,
        grid.block(rows, found.positions, [names[i] for i in rows], found.names),
        sheet,
        _notes(grid, header, found),
        scale=found.scale,
        described=tuple(filter(None, [*remarks, *corner, found.measure])),
        controls=frozenset(names[i] for i in rows if roles[i] == CONTROL),
        numbered=header.row is None,
        aside=tuple(aside),
    )
    return with_repeats_settled(reading, options.repeated_names)


def _sheet(
    grid: Grid, about: Rows, names: list[str], header: Header, found: SampleColumns
) -> tuple[pd.DataFrame, list[str]]:
    """What the table says of its samples, and the text that says nothing of any one of them."""
    sheet: dict[str, list[str]] = {}
    remarks = list(grid.remarks)
    for i, row in about.items():
        cells = [row[j] for j in found.positions.tolist()]
        filled, name = list(filter(None, cells)), names[i] or f"header {i + 1}"
        is_above = not grid.turned and i < (header.row or 0)
        if is_above and cells[0] and 1 < len(set(filled)) == len(filled):
            cells = unmerged(cells)
        is_index = i == header.row and (not grid.turned or names[i] in ("", "sample"))
        if is_index or i == header.measure_row:
            continue
        if filled:
            sheet[f"{name} ({i + 1})" if name in sheet else name] = cells
        if any(row) and (not filled or (is_above and len(filled) == 1)):
            remarks.append(" ".join(filter(None, row)))
    return pd.DataFrame(sheet, found.names, dtype=str), remarks


def _place(grid: Grid, i: int) -> str:
    return f"column {i + 1}" if grid.turned else f"line {grid.lines[i]}"


def _notes(grid: Grid, header: Header, found: SampleColumns) -> tuple[str, ...]:
    notes = [f"A table with one {'column' if grid.turned else 'row'} a miRNA."]
    if any(item.why == SECOND_MEASURE for item in found.aside):
        notes.append(
            f"Each sample has several measures. Used: {found.measure or listed(found.names, 1)}."
        )
    numeric = {header.titles[j] for j in header.columns}
    if others := [a.name for a in found.aside if a.role == "annotation" and a.name in numeric]:
        notes.append(f"Not samples: {listed(others)}.")
    if header.row is None:
        notes.append("The samples have no names, so they are numbered from 1.")
    return tuple(notes)
