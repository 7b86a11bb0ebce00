"""Which way a table lies, and where its miRNAs are named."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.probes.names import SAMPLE_ACCESSION, has_mirna_names, name_merit
from mirlib.reading.sheet.vocabulary import meaning
from mirlib.reading.text.cells import TEXT
from mirlib.reading.text.grid import Grid
from mirlib.wording import listed

CLEARLY = 3  # times as much as the other way
FEWEST_FEATURES = 20  # for their levels to show it
_SAMPLE = re.compile(r"(sample|patient|subject|donor|case|ctrl|[snt])[ _.-]?\d+\b", re.IGNORECASE)
_PRECURSOR = headings.Headings(r"(precursor|hairpin|pre ?mi(r|rna))s?( ?(id|name))?")
_NO_NAME = re.compile(r"|[-+]|chr\w{1,2}", re.IGNORECASE)


class WhichWayError(InputError):
    """`names` holds the features' names under each answer, for a caller who knows some."""

    names: dict[str, list[str]]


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
    # The first is meant, even if it has a few controls more, unless it is headed as precursors.
    best = [j for j, merit in merits.items() if merit >= 0.9 * top]
    return top, min(best, key=lambda j: any(c in _PRECURSOR for c in cells[j][:3]), default=0)


def _has_sample_rows(grid: Grid, options: CohortOptions, known: Collection[str]) -> bool:
    """For features of unknown names: the signs are the samples' names, labels, and the levels."""
    header, first = grid.head[header_row(grid)], grid.column(0)[1:]
    across, down = (
        sum(cell in known or bool(SAMPLE_ACCESSION.match(cell)) for cell in cells)
        for cells in (header[1:], first)
    )
    if max(across, down) > 1:
        return down > across
    if header[0] in headings.FEATURE or any(cell in headings.CLASS for cell in first):
        return False
    if any(cell in headings.CLASS or cell == options.labels for cell in header[1:]):
        return True
    across, down = (_name_samples(cells) for cells in (header[1:], first))
    if across != down:
        return down
    if header[0].casefold().startswith("sample") or header[0] in headings.PATIENT:
        return True
    _first_text_column(grid)  # without any names, the way is beside the point
    columns, rows = _spreads(grid)
    if max(columns, rows) > CLEARLY * min(columns, rows):
        return columns > rows
    question = WhichWayError(
        f"{grid.name} has no miRNA names, so either its rows ({listed(first, 2)}) or its columns "
        f"({listed(header[1:], 2)}) may be the miRNAs. Give --mirnas-in rows or columns."
    )
    question.names = {"rows": first, "columns": header[1:]}
    raise question


def _name_samples(cells: list[str]) -> bool:
    some = cells[:200]
    return 2 * sum(bool(_SAMPLE.match(c)) or meaning(c) is not None for c in some) > len(some)


def _spreads(grid: Grid) -> tuple[float, float]:
    """How much the columns differ in level, and the rows. Features differ far more than samples."""
    x = grid.numbers[len(grid.head) :][:500, 1:500]
    x = pd.DataFrame(np.arcsinh(np.where(np.isfinite(x), x, np.nan)))
    across, down = x.median(axis=0).std(), x.median(axis=1).std()
    rows, columns = x.shape
    # Centred values show nothing, since medians of fewer cells scatter more by chance.
    fits = across > x.std(axis=0).median() and columns >= FEWEST_FEATURES
    fits |= down > x.std(axis=1).median() and rows >= FEWEST_FEATURES
    return (across, down) if fits else (0, 0)


def _first_text_column(grid: Grid) -> int:
    corner = grid.head[header_row(grid)][0]
    if corner in headings.FEATURE or corner in headings.SAMPLE:
        return 0
    for j in text_columns(grid) or [0] * (corner in headings.ROW_NAMES):
        if not all(map(_NO_NAME.fullmatch, grid.column(j)[header_row(grid) + 1 :])):
            return j
    raise InputError(f"{grid.name} has no miRNA names. Add them as the first column.")
