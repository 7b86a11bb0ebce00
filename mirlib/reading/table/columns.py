"""In a table whose rows are miRNAs: which columns are samples, and which row names them."""

from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from mirlib.cohort import Aside
from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.table import measures
from mirlib.reading.table.orientation import header_row
from mirlib.reading.table.unlike import not_samples
from mirlib.reading.text.cells import TEXT, is_numeral
from mirlib.reading.text.grid import Grid
from mirlib.wording import listed

Rows = dict[int, list[str]]  # the text of the rows that are no features, by position
SECOND_MEASURE = "another measure than the one used"
PROBED = 120  # miRNAs whose values show what a column is
STRAY = 0.02  # a column without a name, and no fuller than this, holds only notes in the margin


@dataclass(frozen=True)
class Header:
    columns: list[int]  # those that hold numbers
    titles: list[str]  # of all columns
    row: int | None  # that names the samples, if one does
    measure_row: int | None  # that says what each column measures, if one does


@dataclass(frozen=True)
class SampleColumns:
    positions: np.ndarray
    names: list[str]
    measure: str  # what their headings say that they hold
    scale: str | None  # if they were chosen for it
    aside: list[Aside]  # the other columns


def find_header(
    grid: Grid, name_column: int, is_marker: np.ndarray, about: Rows, asked: np.ndarray
) -> Header:
    """`asked` masks the rows that the options name, as labels, patients and the like."""
    columns = _numeric(grid, name_column, is_marker)
    top = len(is_marker) if grid.turned else is_marker.argmax()
    heads = {i: [cells[j] for j in columns] for i, cells in about.items() if i < top}
    measured = next((i for i, cells in heads.items() if measures.names_measures(cells)), None)
    measured = measured if len(heads) > 1 else None
    fits = {
        i: _title_merit(grid, i, about[i][name_column], cells, columns, asked[i])
        for i, cells in heads.items()
        if i != measured
    }
    row = max(filter(fits.get, fits), key=fits.__getitem__, default=None)
    titles = _numbered(grid, columns) if row is None else about[row]
    if measured is not None:
        names, kinds = (
            unmerged([cells[j] for j in columns]) for cells in (titles, about[measured])
        )
        titles = [title or cell for title, cell in zip(titles, about[measured], strict=True)]
        for j, name, kind in zip(columns, names, kinds, strict=True):
            titles[j] = f"{name} {kind}".strip()
    _check_named(grid, columns, titles, about)
    return Header(columns, titles, row, measured)


def sample_columns(
    grid: Grid, header: Header, markers: np.ndarray, options: CohortOptions, known: Collection[str]
) -> SampleColumns:
    """The columns that are samples, each once. `known` are the cells of a sample sheet."""
    titles = {j: header.titles[j] for j in header.columns if header.titles[j]}
    if options.sample_columns:
        kept, measure = _asked_for(grid.name, titles, options.sample_columns), ""
        why = dict.fromkeys(titles.keys() - kept.keys(), "not among --sample-columns")
        second: Collection[int] = ()
    else:
        levels = dict(enumerate(np.ascontiguousarray(_probe(grid, markers).T)))
        named = _without_annotation(titles, known)
        why = dict.fromkeys(titles.keys() - named.keys(), "no sample, by its heading")
        kept, measure = measures.one_measure(grid.name, named, levels, options.scale)
        second = named.keys() - kept.keys()
        if header.row is not None:
            vouched = {*known, *(options.exclude or ())}
            why |= not_samples(grid.name, kept, levels, vouched)
        kept = {j: name for j, name in kept.items() if j not in why}
    if not kept:
        raise InputError(f"{grid.name} has no sample, only {listed(titles.values())}.")
    aside = [
        Aside(title, "dropped", SECOND_MEASURE)
        if j in second
        else Aside(title, "annotation", why.get(j, "describes the miRNAs"))
        for j, title in enumerate(header.titles)
        if title and j not in kept
    ]
    aside += [
        Aside(f"{'row' if grid.turned else 'column'} {j + 1}", "dropped", "a few numbers, no name")
        for j in header.columns
        if not header.titles[j] and _filled(grid, j)
    ]
    is_counts = bool(second) and measures.scale_of(measure) == "counts"
    scale = "counts" if is_counts else None
    return SampleColumns(np.array(list(kept)), list(kept.values()), measure, scale, aside)


def unmerged(cells: list[str]) -> list[str]:
    """A spreadsheet saves merged cells as one filled and the rest empty."""
    return pd.Series(cells, dtype=str).replace("", None).ffill().fillna("").tolist()


def _asked_for(source: str, titles: dict[int, str], patterns: list[str]) -> dict[int, str]:
    """If all that match end in one measure's words, the samples' names are without them."""
    kept: dict[int, str] = {}
    for pattern in patterns:
        folded = pattern.casefold().replace("[", "[[]")
        found = {j: title for j, title in titles.items() if fnmatchcase(title.casefold(), folded)}
        if not found:
            raise InputError(
                f"{source} has no sample {pattern!r} for --sample-columns. It has "
                f"{listed(titles.values(), 12)}."
            )
        kept |= found
    parts = {j: measures.split(kept[j]) for j in sorted(kept)}
    is_one = len({measure for _, measure in parts.values()}) == 1
    return {j: name if is_one else kept[j] for j, (name, _) in parts.items()}


def _probe(grid: Grid, markers: np.ndarray) -> np.ndarray:
    return grid.numbers[markers[:: 1 + len(markers) // PROBED]]


def _numeric(grid: Grid, name_column: int, is_marker: np.ndarray) -> list[int]:
    """The columns whose miRNAs are mostly numbers."""
    probe = _probe(grid, np.flatnonzero(is_marker))
    texts, numbers = (probe == TEXT).sum(axis=0), (probe < TEXT).sum(axis=0)
    unclear = np.flatnonzero((texts > 0) | (numbers == 0))
    cells = grid.numbers[:, unclear][is_marker]
    texts[unclear], numbers[unclear] = (cells == TEXT).sum(axis=0), (cells < TEXT).sum(axis=0)
    numeric = texts <= numbers
    if (~numeric).sum() > 1:  # a sample written with the other decimal mark is still a sample
        first = grid.row(int(is_marker.argmax()))
        numeric[~numeric] = [is_numeral(first[j]) for j in np.flatnonzero(~numeric)]
    numeric[name_column] = False
    is_after = numeric[name_column:].any() and numbers[name_column:].any()
    if is_after and numeric[:name_column].sum() <= max(3, numeric[name_column:].sum()):
        numeric[:name_column] = False  # a few numbers before the names are row or probe IDs
    if not numbers[numeric].any():
        raise InputError(f"{grid.name} has no sample with numbers. Is this the table of levels?")
    return np.flatnonzero(numeric).tolist()


def _title_merit(
    grid: Grid, i: int, heading: str, cells: list[str], columns: list[int], asked: bool
) -> tuple:
    """How well row `i` names the samples; the more varied, the better. Empty if it cannot."""
    variety = len(set(cells) - {""}) / len(cells)
    is_text, headed = bool((grid.numbers[i, columns] == TEXT).any()), heading in headings.SAMPLE
    if not grid.turned:
        fits = is_text or headed or heading in headings.FEATURE or i == header_row(grid)
    elif heading in headings.PATIENT:
        fits = variety == 1
    elif asked or heading in headings.CLASS:
        fits = variety == 1 and is_text and len(cells) > 2
    else:
        fits = headed or heading in headings.ROW_NAMES or (is_text and variety > 0.8)
    place = -i if grid.turned else i
    return (round(variety + headed / 2, 1), is_text, place) if fits and variety else ()


def _numbered(grid: Grid, columns: list[int]) -> list[str]:
    """Samples in rows can do without names, since their labels stand beside them."""
    if not grid.turned:
        raise InputError(f"{grid.name} has no header. Add a first row that names the samples.")
    numbers = {j: str(count) for count, j in enumerate(columns, 1)}
    return [numbers.get(j, "") for j in range(grid.numbers.shape[1])]


def _check_named(grid: Grid, columns: list[int], titles: list[str], about: Rows) -> None:
    """A header that lacks a name would otherwise lose a sample, or shift the others' names."""
    blank = [j for j in columns if not titles[j] and _filled(grid, j) > STRAY]
    blank = [j for j in blank if not any(row[j] in headings.ANNOTATION for row in about.values())]
    shifted = [j for j in columns[:1] if titles[j] in headings.FEATURE and not titles[0]]
    for j in blank + shifted:
        place = f"line {grid.lines[j]}" if grid.turned else f"column {j + 1}"
        raise InputError(f"{grid.name}, {place}: a sample's name is missing. Name every sample.")


def _filled(grid: Grid, j: int) -> float:
    return float(np.isfinite(grid.numbers[:, j]).mean())


def _without_annotation(titles: dict[int, str], known: Collection[str]) -> dict[int, str]:
    """A heading that the sample sheet lists is a sample's, even if it reads Max or SD."""
    kept = {j: t for j, t in titles.items() if t not in headings.ANNOTATION or t in known}
    # One sample's table may have only its read_count.
    return kept or {j: title for j, title in titles.items() if title in headings.LEVEL}
