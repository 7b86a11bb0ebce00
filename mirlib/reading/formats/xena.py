"""TCGA's mature miRNAs, as Xena and Firehose sum them from the isoform files.

An isoform file lists only what was seen, so NA is a miRNA without reads, and no gap.
"""

import re
from dataclasses import replace

from mirlib.parameters import CohortOptions
from mirlib.reading.formats.wide import read_columns
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import tcga
from mirlib.reading.text.cells import BELOW_DETECTION
from mirlib.reading.text.grid import Grid

HIGHEST = 20  # log2 of a million
_MATURE = re.compile(r"(.+\|)?MIMAT\d{7}(_\d+)?")  # Firehose puts the name first


def read(grid: Grid, options: CohortOptions) -> Reading | None:
    header = grid.head[0]
    if not all(map(tcga.BARCODE.match, header[1:])):
        return None
    if not all(map(_MATURE.fullmatch, grid.column(0)[1:])):
        return None
    reading = read_columns(grid, options, 0, 0, dict(enumerate(header[1:], 1)))
    values, note = reading.values, "TCGA's mature miRNAs, where NA is no reads."
    if "|" in values.columns[0]:
        values = values.rename(columns=lambda name: name.rpartition("|")[2])
        return replace(
            reading, values=values.fillna(BELOW_DETECTION), described=(grid.name,)
        ).noting(note)
    if not 0 <= values.min(axis=None) <= values.max(axis=None) <= HIGHEST:
        return None  # no longer Xena's log2(RPM + 1)
    return replace(reading, values=values.fillna(0), scale="log").noting(note)
