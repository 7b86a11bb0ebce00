"""Find the miRNAs, the samples and their labels in a table of any layout.

The table is first turned so that miRNAs are rows. Every row is then a feature or tells of the
samples, and every column is a sample or tells of the features.
"""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.cells import TEXT
from mirlib.reading.grid import Grid
from mirlib.reading.names import has_mirna_names, is_control, marker_mask
from mirlib.reading.orientation import header_row, upright
from mirlib.reading.reading import Reading
from mirlib.reading.wording import listed

Rows = dict[int, list[str]]
MOST_COVARIATES = 200


def read_table(grid: Grid, options: CohortOptions, known_samples: Collection[str] = ()) -> Reading:
    """`known_samples`, the cells of a sample sheet, may show which way the table lies."""
    grid, name_column = upright(grid, options, known_samples)
    names = grid.column(name_column)
    is_marker, is_feature = _feature_rows(grid, names, options)
    about = {int(i): grid.row(i) for i in np.flatnonzero(~is_feature)[:MOST_COVARIATES]}
    about |= {i: grid.row(i) for i, name in enumerate(names) if _is_asked_for(name, options)}
    columns = _numeric_columns(grid, is_marker, name_column, about)
    title = _title_row(grid, about, names, columns, first_marker=int(is_marker.argmax()))
    titles = about.pop(title) if title is not None else _numbers_for(grid, columns)
    columns, ignored = _sample_columns(grid, columns, titles, name_column, about)
    rows, samples = np.flatnonzero(is_feature), [titles[j] for j in columns]
    reading = Reading(
        grid.name,
        grid.block(rows, columns, [names[i] for i in rows], samples),
        _sheet(about, names, columns, title if not grid.turned else None).set_axis(samples),
        controls=frozenset(names[i] for i in np.flatnonzero(is_feature & ~is_marker)),
        numbered=title is None,
    )
    return _described(reading, grid, titles, ignored)


def _is_asked_for(name: str, options: CohortOptions) -> bool:
    return name.casefold() in {o.casefold() for o in (options.labels, options.patients) if o}


def _feature_rows(
    grid: Grid, names: list[str], options: CohortOptions
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows that may be markers, and of those together with the controls."""
    is_text = grid.numbers == TEXT
    wordy = is_text.sum(axis=1) > len(grid.words if not grid.turned else grid.head)
    wordy &= is_text.sum(axis=1) > np.isfinite(grid.numbers).sum(axis=1)
    free = np.array([not _is_asked_for(name, options) for name in names])
    is_marker = marker_mask(names) & free
    if not has_mirna_names(names):
        kinds = (headings.SAMPLE, headings.PATIENT, headings.CLASS, headings.COVARIATE)
        free &= [not any(name in kind for kind in (*kinds, headings.ROW_NAMES)) for name in names]
        free &= ~wordy & np.isfinite(grid.numbers).any(axis=1)
        free[: 0 if grid.turned else header_row(grid) + 1] = False
        is_marker &= free
    is_marker &= _endogenous(grid)
    if not is_marker.any():
        raise InputError(f"{grid.name} has no miRNA with numbers. Is this the table of levels?")
    wanted = {name.casefold() for name in options.references or ()}
    controls = [is_control(name) or name.casefold() in wanted for name in names]
    return is_marker, is_marker | (free & ~wordy & (controls | marker_mask(names)))


def _endogenous(grid: Grid) -> np.ndarray | bool:
    """NanoString files name each probe's class."""
    for row in grid.head[:20] if not grid.turned else []:
        for j, heading in enumerate(row[:12]):
            if heading in headings.CODE_CLASS:
                own = np.array([cell.casefold().startswith("endog") for cell in grid.column(j)])
                return own if own.any() else True
    return True


def _numeric_columns(
    grid: Grid, is_marker: np.ndarray, name_column: int, about: Rows
) -> np.ndarray:
    texts, numbers = (
        mask[is_marker].sum(axis=0) for mask in (grid.numbers == TEXT, grid.numbers < TEXT)
    )
    numeric = texts <= numbers
    numeric[name_column] = False
    for cells in about.values():
        if cells.count("read_count") and "reads_per_million_miRNA_mapped" in cells:
            numeric &= np.array(cells) == "read_count"  # Firehose has three columns a sample
    if not (numeric & (numbers > 0)).any():
        raise InputError(f"{grid.name} has no sample with numbers. Is this the table of levels?")
    return np.flatnonzero(numeric)


def _title_row(
    grid: Grid, about: Rows, names: list[str], columns: np.ndarray, first_marker: int
) -> int | None:
    """The row that names the samples: the most varied of those that could."""
    merits = {}
    for i, cells in about.items():
        titles = [cells[j] for j in columns if cells[j]]
        variety = len(set(titles)) / len(columns)
        is_text = (grid.numbers[i, columns] == TEXT).any()
        headed = names[i] in headings.SAMPLE
        if not grid.turned:
            fits = i < first_marker and (is_text or headed or i == header_row(grid))
        elif names[i] in headings.PATIENT or names[i] in headings.CLASS:
            fits = variety == 1 and names[i] in headings.PATIENT
        else:
            fits = headed or names[i] in headings.ROW_NAMES or (is_text and variety > 0.8)
        if fits and titles:
            merits[i] = (round(variety + headed / 2, 1), is_text, -i if grid.turned else i)
    if not merits and not grid.turned:
        raise InputError(f"{grid.name} has no header. Add a first row that names the samples.")
    return max(merits, key=merits.__getitem__, default=None)


def _numbers_for(grid: Grid, columns: np.ndarray) -> list[str]:
    titles = [""] * grid.numbers.shape[1]
    for count, j in enumerate(columns, 1):
        titles[j] = str(count)
    return titles


def _sample_columns(
    grid: Grid, columns: np.ndarray, titles: list[str], name_column: int, about: Rows
) -> tuple[np.ndarray, list[str]]:
    """The columns that are samples, and the headings of the other columns."""
    if columns[-1] > name_column:
        columns = columns[columns > name_column]  # numbers before the names are row or probe IDs
    _check_named(grid, columns, titles, about)
    kept = [j for j in columns if titles[j] and titles[j] not in headings.ANNOTATION]
    kept = [j for j in kept if not titles[j].endswith("(norm)")]
    if not kept:
        raise InputError(f"{grid.name} has no sample, only {listed(filter(None, titles))}.")
    others = sorted(set(range(len(titles))) - {*kept, name_column})
    return np.array(kept), list(dict.fromkeys(titles[j] for j in others if titles[j]))


def _check_named(grid: Grid, columns: np.ndarray, titles: list[str], about: Rows) -> None:
    """A header that lacks a name would otherwise lose a sample, or shift the others' names."""
    blank = [j for j in columns if not titles[j] and np.isfinite(grid.numbers[:, j]).any()]
    blank = [j for j in blank if not any(row[j] in headings.ANNOTATION for row in about.values())]
    shifted = [j for j in columns[:1] if titles[j] in headings.FEATURE and not titles[0]]
    for j in blank + shifted:
        place = f"line {grid.lines[j]}" if grid.turned else f"column {j + 1}"
        raise InputError(f"{grid.name}, {place}: a sample's name is missing. Name every sample.")


def _sheet(about: Rows, names: list[str], columns: np.ndarray, title: int | None) -> pd.DataFrame:
    sheet: dict[str, list[str]] = {}
    for i, row in about.items():
        cells = [row[j] for j in columns]
        filled = list(filter(None, cells))
        if title is not None and i < title and cells[0] and 1 < len(set(filled)) == len(filled):
            cells = pd.Series(cells).replace("", None).ffill().tolist()  # merged cells
        if filled:
            name = names[i] or f"header {i + 1}"
            sheet[f"{name} ({i + 1})" if name in sheet else name] = cells
    return pd.DataFrame(sheet, range(len(columns)), dtype=str)


def _described(reading: Reading, grid: Grid, titles: list[str], ignored: list[str]) -> Reading:
    samples = set(reading.values.index)
    ignored = [t for t in ignored if t not in samples and not re.search(r"\(norm\)$", t)]
    notes = [f"A table with one {'column' if grid.turned else 'row'} a miRNA."]
    if any(title.endswith("(norm)") for title in titles):
        reading, notes = replace(reading, scale="counts"), ["A miRDeep2 table; its raw counts."]
    if ignored:
        notes.append(f"Not samples: {listed(ignored)}.")
    if reading.numbered:
        notes.append("The samples have no names, so they are numbered from 1.")
    return reading.noting(*notes)
