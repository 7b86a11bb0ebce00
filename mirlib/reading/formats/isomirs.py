"""Tables with one row an isomiR, as mirtop, isomiRs and miRge write them. A miRNA is their sum."""

from dataclasses import replace

import numpy as np

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.formats.wide import read_columns, unused
from mirlib.reading.reading import Reading
from mirlib.reading.text.cells import TEXT
from mirlib.reading.text.grid import Grid

_MIRNA = headings.Headings(r"(mirna|mir|mature( mirna)?)( ?(id|name))?")
_VARIANT = headings.Headings(r"iso (5p|3p|add\w*|snp|snv)( nt)?|mism|t5|t3|isomir( ?(id|name))?")
_READ = headings.Headings(r"read|seq|(read )?sequence")
_ABOUT = headings.Headings(r"uid|variant|add|entropy|ambiguity|db")


def read(grid: Grid, options: CohortOptions) -> Reading | None:
    for top, header in enumerate(grid.head):
        start = header[:16]
        names = next((j for j, cell in enumerate(start) if cell in _MIRNA), None)
        # T3 and T5 are also what people call tumours.
        varies = any(cell in _VARIANT and len(cell) > 2 for cell in start)
        if names is None or not (varies or any(cell in _READ for cell in start)):
            continue
        samples = _samples(grid, top, names)
        if not samples:
            return None
        reading = read_columns(grid, options, top, names, samples)
        whole = not (reading.values % 1 > 0).any(axis=None)
        if varies or (whole and _has_several_reads(grid, top, names)):
            return _summed(reading, whole).setting_aside(
                unused(header, names, *samples), "annotation", "it describes the isomiRs"
            )
    return None


def _samples(grid: Grid, top: int, names: int) -> dict[int, str]:
    header, body = grid.head[top], grid.numbers[top + 1 :]
    numeric = (body == TEXT).sum(axis=0) < (body < TEXT).sum(axis=0)
    return {
        j: cell
        for j, cell in enumerate(header)
        if j > names and numeric[j] and not _describes(cell)
    }


def _describes(heading: str) -> bool:
    is_variant = heading in _VARIANT and heading not in ("T3", "T5")
    return is_variant or heading in _ABOUT or heading in headings.ANNOTATION


def _has_several_reads(grid: Grid, top: int, names: int) -> bool:
    """Whether most rows are further sequences of a miRNA. An array has only a few for each."""
    reads = next(j for j, cell in enumerate(grid.head[top]) if cell in _READ)
    mirnas, sequences = (grid.column(j)[top + 1 :] for j in (names, reads))
    return len(set(sequences)) > 3 * len(set(mirnas))


def _summed(reading: Reading, whole: bool) -> Reading:
    sums = reading.values.T.groupby(level=0, sort=False).sum().T
    note = f"The {reading.values.shape[1]:,} isomiRs were summed for each miRNA."
    if not whole and (np.nanmin(reading.values) < 0 or sums.sum(axis=1).max() < 1e5):
        raise InputError(
            f"{reading.name} has one row an isomiR, but neither counts nor reads per million, so "
            "they cannot be summed. Give counts, with --decimal , if points set off thousands."
        )
    return replace(reading, values=sums, scale="counts" if whole else "linear").noting(note)
