"""Sources with one file a sample: GDC downloads and NanoString's RCC files."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.files import File, Members
from mirlib.reading.grid import Grid, text_grid
from mirlib.reading.limits import check_limit
from mirlib.reading.reading import Reading
from mirlib.reading.wording import counted

GDC_FILE = re.compile(r"mirnas?\.quantification\.txt(\.gz)?$", re.IGNORECASE)
RCC_FILE = re.compile(r"\.rcc(\.gz)?$", re.IGNORECASE)


def read_gdc(name: str, files: Members) -> Reading:
    """Samples are named by their files, as in the column File Name of GDC's sample sheet."""
    counts = _each(name, files, _gdc_counts)
    note = f"A GDC download of {counted(len(files), 'file')}."
    return Reading(name, counts, pd.DataFrame(index=counts.index), (note,), scale="counts")


def with_gdc_names(reading: Reading) -> Reading:
    """Barcodes in place of file names. A sample's second aliquot is told apart by a number."""
    if "Sample ID" not in reading.samples or not GDC_FILE.search(reading.values.index[0]):
        return reading
    ids = reading.samples["Sample ID"].str.partition(",")[0]
    ids = ids.where(ids != "", ids.index)
    turn = ids.groupby(ids).cumcount() + 1
    names = ids.where(turn == 1, ids + " (" + turn.astype(str) + ")").tolist()
    return replace(
        reading, values=reading.values.set_axis(names), samples=reading.samples.set_axis(names)
    )


def read_rcc(name: str, files: Members) -> Reading:
    counts = _each(name, files, _rcc_counts).rename(index=lambda file: RCC_FILE.sub("", file))
    classes, probes = (counts.columns.get_level_values(level) for level in (0, 1))
    return Reading(
        name,
        counts.set_axis(probes, axis=1),
        pd.DataFrame(index=counts.index),
        (f"{counted(len(files), 'NanoString RCC file')}.",),
        scale="counts",
        controls=frozenset(probes[~classes.str.startswith("Endogenous")]),
    )


def _each(name: str, files: Members, parse: Callable[[File], pd.Series]) -> pd.DataFrame:
    check_limit(name, "samples", len(files))
    samples: list[pd.Series] = []
    size = 0
    for file in (read() for read in files.values()):
        size += len(file.content)
        check_limit(name, "bytes unpacked", size)
        samples.append(parse(file).rename(file.name))
        if not samples[-1].index.equals(samples[0].index):
            raise InputError(
                f"{file.name} lists {len(samples[-1])} probes and {samples[0].name} "
                f"{len(samples[0])}, and they are not the same. One is truncated, or of another "
                "release: download it again, or remove it."
            )
    return pd.DataFrame(np.array(samples), [s.name for s in samples], samples[0].index)


def _gdc_counts(file: File) -> pd.Series:
    grid = text_grid(file.name, file.text, ".")
    return _counts(grid, "read_count", 0).sort_index()


def _rcc_counts(file: File) -> pd.Series:
    table = re.search(r"<Code_Summary>(.*)</Code_Summary>", file.text, re.DOTALL)
    if not table:
        raise InputError(f"{file.name} is truncated: it has no whole Code_Summary. Copy it again.")
    grid = text_grid(file.name, table[1], ".", file.text.count("\n", 0, table.start()) + 1)
    counts = _counts(grid, "Count", 1)
    return counts.set_axis([grid.column(0)[1:], counts.index]).sort_index()


def _counts(grid: Grid, heading: str, name_column: int) -> pd.Series:
    if heading not in grid.head[0]:
        raise InputError(f"{grid.name} has no column {heading}. Use the file as it was delivered.")
    rows, column = np.arange(1, len(grid.numbers)), np.array([grid.head[0].index(heading)])
    return grid.block(rows, column, grid.column(name_column)[1:], [grid.name]).iloc[0]
