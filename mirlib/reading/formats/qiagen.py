"""QIAGEN's summary of a QIAseq miRNA run: each sample's reads, and its distinct molecules (UMIs).

Reads count the copies that PCR made of a molecule too, so the UMIs are the measure.
"""

import re

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading.formats.wide import as_counts, read_columns, unused
from mirlib.reading.reading import Reading
from mirlib.reading.table.orientation import best_names
from mirlib.reading.text.grid import Grid

_UMIS = re.compile(r"(.+)[-._ ]UMIs", re.IGNORECASE)


def read(grid: Grid, options: CohortOptions) -> Reading | None:
    for top, header in enumerate(grid.head):
        samples = {j: match[1] for j, cell in enumerate(header) if (match := _UMIS.fullmatch(cell))}
        if not samples or 3 * len(samples) < len(header) - 2:
            continue
        merit, names = best_names(grid, range(min(samples))[:3])
        if merit:
            reading = read_columns(grid, options, top, names, samples)
            if not options.scale and (reading.values % 1 > 0).any(axis=None):
                raise InputError(
                    f"{grid.name}: its UMI counts are not whole numbers. If a point sets off "
                    "thousands, give --decimal , and if they were normalised, give --scale."
                )
            return as_counts(reading, "A QIAGEN summary; its UMI counts.").setting_aside(
                unused(header, names, *samples), "dropped", "the UMI counts are used"
            )
    return None
