"""In a table whose rows are miRNAs: which columns are samples, and which row names them."""

from dataclasses import dataclass

import numpy as np

from mirlib.errors import InputError
from mirlib.reading import headings
from mirlib.reading.cells import TEXT, is_numeral
from mirlib.reading.grid import Grid
from mirlib.reading.table.orientation import header_row
from mirlib.wording import listed

Rows = dict[int, list[str]]  # the text of the rows that are no features, by position


@dataclass(frozen=True)
class SampleColumns:
    positions: np.ndarray
    names: list[str]
    title: int | None  # the row that names them, if one does
    ignored: list[str]  # the headings of the other columns


def sample_columns(
    grid: Grid, name_column: int, is_marker: np.ndarray, about: Rows, asked: np.ndarray
) -> SampleColumns:
    """`asked` masks the rows that the options name as labels or patients."""
    columns = _numeric(grid, name_column, is_marker, about)
    fits = {
        i: _title_merit(grid, i, cells[name_column], [cells[j] for j in columns], columns, asked[i])
        for i, cells in about.items()
        if grid.turned or i < is_marker.argmax()
    }
    title = max(filter(fits.get, fits), key=fits.__getitem__, default=None)
    titles = _numbered(grid, columns) if title is None else about[title]
    _check_named(grid, columns, titles, about)
    kept = _without_annotation(grid, columns, titles)
    names = [titles[j] for j in kept]
    spoken_for = {"", titles[name_column], *names}
    ignored = [heading for heading in dict.fromkeys(titles) if heading not in spoken_for]
    return SampleColumns(np.array(kept), names, title, ignored)


def _numeric(grid: Grid, name_column: int, is_marker: np.ndarray, about: Rows) -> list[int]:
    """The columns whose miRNAs are mostly numbers."""
    texts, numbers = (
        mask.sum(axis=0, dtype=np.int32) - mask[~is_marker].sum(axis=0)
        for mask in (grid.numbers == TEXT, grid.numbers < TEXT)
    )
    numeric = texts <= numbers
    if (~numeric).sum() > 1:  # a sample written with the other decimal mark is still a sample
        first = grid.row(int(is_marker.argmax()))
        numeric[~numeric] = [is_numeral(first[j]) for j in np.flatnonzero(~numeric)]
    numeric[name_column] = False
    for cells in about.values():
        if "reads_per_million_miRNA_mapped" in cells and "read_count" in cells:
            numeric &= np.array(cells) == "read_count"  # Firehose has three columns a sample
    if numeric[name_column:].any() and numbers[name_column:].any():
        numeric[:name_column] = False  # numbers before the names are row or probe IDs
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
    blank = [j for j in columns if not titles[j] and np.isfinite(grid.numbers[:, j]).any()]
    blank = [j for j in blank if not any(row[j] in headings.ANNOTATION for row in about.values())]
    shifted = [j for j in columns[:1] if titles[j] in headings.FEATURE and not titles[0]]
    for j in blank + shifted:
        place = f"line {grid.lines[j]}" if grid.turned else f"column {j + 1}"
        raise InputError(f"{grid.name}, {place}: a sample's name is missing. Name every sample.")


def _without_annotation(grid: Grid, columns: list[int], titles: list[str]) -> list[int]:
    named = [j for j in columns if titles[j] and not titles[j].endswith("(norm)")]
    kept = [j for j in named if titles[j] not in headings.ANNOTATION]
    kept = kept or [j for j in named if titles[j] in headings.LEVEL]  # one sample's read_count
    if not kept:
        raise InputError(f"{grid.name} has no sample, only {listed(filter(None, titles))}.")
    return kept
