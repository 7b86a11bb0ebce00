"""Firehose's merged table: a row of barcodes, and under it three measures of each sample."""

from mirlib.parameters import CohortOptions
from mirlib.reading.formats.wide import as_counts, read_columns, unused
from mirlib.reading.reading import Reading
from mirlib.reading.text.grid import Grid


def read(grid: Grid, options: CohortOptions) -> Reading | None:
    for top, measures in enumerate(grid.head[1:], 1):
        if {"miRNA_ID", "read_count", "reads_per_million_miRNA_mapped"} <= set(measures):
            barcodes, names = grid.head[top - 1], measures.index("miRNA_ID")
            samples = {j: barcodes[j] for j, cell in enumerate(measures) if cell == "read_count"}
            if not all(samples.values()):
                return None
            header = [f"{barcode} {cell}" for barcode, cell in zip(barcodes, measures, strict=True)]
            reading = read_columns(grid, options, top, names, samples)
            return as_counts(reading, "A Firehose table; its read counts.").setting_aside(
                unused(header, names, *samples), "dropped", "the read counts are used"
            )
    return None
