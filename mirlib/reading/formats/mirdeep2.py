"""miRDeep2's quantifier: a row for each miRNA and precursor, with raw and normalised counts."""

from dataclasses import replace

from mirlib.parameters import CohortOptions
from mirlib.reading.formats.wide import as_counts, read_columns, unused
from mirlib.reading.reading import Reading
from mirlib.reading.text.grid import Grid

START = ["read_count", "precursor", "total"]


def read(grid: Grid, options: CohortOptions) -> Reading | None:
    for top, header in enumerate(grid.head):
        own = enumerate(header[4:], 4) if header[1:4] == START else ()
        if samples := {j: cell for j, cell in own if not cell.endswith(("(norm)", ".norm."))}:
            reading = _once_each(read_columns(grid, options, top, 0, samples))
            return (
                as_counts(reading, "A miRDeep2 table; its raw counts.")
                .setting_aside(START, "annotation", "it describes the miRNAs")
                .setting_aside(
                    unused(header, *range(4), *samples), "dropped", "the raw counts are used"
                )
            )
    return None


def _once_each(reading: Reading) -> Reading:
    """A read counts in full for each precursor that it fits, unless -W shared it out among them."""
    if reading.values.columns.is_unique:
        return reading
    precursors = reading.values.T.groupby(level=0, sort=False)
    if (reading.values % 1 > 0).any(axis=None):
        merged, how = precursors.sum(min_count=1), "summed, since its reads were shared out"
    else:
        merged, how = precursors.mean(), "averaged, since each counts the same reads"
    return replace(reading, values=merged.T).noting(f"The rows of a miRNA's precursors were {how}.")
