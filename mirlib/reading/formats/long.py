"""Tables with one row a measurement, as qPCR instruments export them."""

import numpy as np
import pandas as pd

from mirlib.reading import headings
from mirlib.reading.grid import Grid
from mirlib.reading.limits import check_limit
from mirlib.reading.names import is_mirna
from mirlib.reading.reading import Reading

_SAMPLE = headings.Headings(r"sample ?(id|name)?")
_NO_TEMPLATE = headings.Headings(r"|ntc|blank|water|h2o")


def read_long(grid: Grid) -> Reading | None:
    """None unless a header has columns for the sample, the miRNA and the value."""
    for top, header in enumerate(grid.head):
        sample, mirna, ct, level = (
            next((j for j, cell in enumerate(header[:100]) if cell in kind), None)
            for kind in (_SAMPLE, headings.FEATURE, headings.CT, headings.LEVEL)
        )
        value = level if ct is None else ct
        is_wide = any(map(is_mirna, header))
        if sample is not None and mirna is not None and value is not None and not is_wide:
            return _pivoted(grid, top, sample, mirna, value)
    return None


def _pivoted(grid: Grid, top: int, sample: int, mirna: int, value: int) -> Reading:
    header = grid.head[top]
    others = [j for j in range(len(header)) if j != value]
    table = pd.DataFrame(grid.transposed().rows(others))[top + 1 :]
    real = [name for name in table[sample].unique() if name not in _NO_TEMPLATE]
    table = table[table[sample].isin(real) & (table[mirna] != "")]
    levels = grid.block(
        table.index.to_numpy(), np.array([value]), list(table[mirna]), [header[value]]
    )
    # A replicate well becomes a repeat of its miRNA, and so follows the rule for repeats.
    well = table.groupby([sample, mirna]).cumcount()
    rows, samples = pd.factorize(table[sample])
    columns, features = pd.factorize(pd.MultiIndex.from_arrays([table[mirna], well]))
    check_limit(grid.name, "cells", len(samples) * len(features))
    values = np.full((len(samples), len(features)), np.nan)
    values[rows, columns] = levels.to_numpy()[0]
    by_sample = table.drop(columns=mirna).groupby(sample, sort=False)
    sheet = by_sample.first().loc[:, by_sample.nunique().max() == 1]
    return Reading(
        grid.name,
        pd.DataFrame(values, samples, features.get_level_values(0)),
        pd.DataFrame({header[j] or f"column {j + 1}": sheet[j] for j in sheet}, samples),
        (f"A table with one row a measurement, in column {header[value]}.",),
        scale="ct" if header[value] in headings.CT else None,
    )
