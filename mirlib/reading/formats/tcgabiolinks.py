"""TCGAbiolinks' table: three columns a sample, each headed by its measure and the barcode."""

from mirlib.parameters import CohortOptions
from mirlib.reading.formats.wide import as_counts, read_columns, unused
from mirlib.reading.reading import Reading
from mirlib.reading.text.grid import Grid

COUNTS = "read_count_"


def read(grid: Grid, options: CohortOptions) -> Reading | None:
    if options.scale not in (None, "counts"):
        return None  # another of its measures is wanted
    for top, header in enumerate(grid.head):
        samples = {j: c.removeprefix(COUNTS) for j, c in enumerate(header) if c.startswith(COUNTS)}
        if samples and (header[0] == "" or "miRNA_ID" in header):
            names = header.index("miRNA_ID") if "miRNA_ID" in header else 0  # or R's row names
            reading = read_columns(grid, options, top, names, samples)
            return as_counts(reading, "A TCGAbiolinks table; its read counts.").setting_aside(
                unused(header, names, *samples), "dropped", "the read counts are used"
            )
    return None
