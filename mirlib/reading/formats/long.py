"""Tables with one row a measurement: a column each for the sample, the miRNA and the value."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.headings import distinct
from mirlib.reading.limits import check_limit
from mirlib.reading.probes.names import has_mirna_names, is_mirna
from mirlib.reading.reading import Reading
from mirlib.reading.table.repeats import with_repeats_settled
from mirlib.reading.text.cells import TEXT, is_numeral
from mirlib.reading.text.grid import Grid
from mirlib.wording import listed

WIDEST = 100
SAMPLE = headings.Headings(r"(sampleinfo )?sample ?(id|name)?")
NO_TEMPLATE = headings.Headings(r"|(ntc|no template( control)?|blank|water|h2o)( ?\d+)?")
# What may differ between the replicates of one measurement.
_TECHNICAL = headings.Headings(
    r"(.* )?(well|pos|position|address|plate|card|pool|panel|block|row|col|column|spot|probe|assay"
    r"|rep|repl?icate|repeat|run|file|filename|date|serialnumber|barcode|flag|call|comments?|color"
    r"|chamber|content|amp|issues|quality|experiment)( ?\d+| .*)?"
)


class Columns(NamedTuple):
    sample: str
    mirna: str
    value: str


def read(grid: Grid, options: CohortOptions) -> Reading | None:
    """None unless `--long` or the headings name the three columns."""
    for top, cells in enumerate(grid.head):
        header = distinct(cells[:WIDEST])
        if columns := named_columns(header, options) if options.long else _evident(header):
            return _read(grid, top, header, columns, options.repeated_names)
    if options.long:
        raise InputError(
            f"{grid.name} lacks one of the columns {listed(options.long)} for --long. "
            f"Choose from: {listed(grid.head[_top(grid)], 40)}."
        )
    return None


def named_columns(header: list[str], options: CohortOptions) -> Columns | None:
    """The columns of `--long`, whatever their case and punctuation, if this header has them."""
    wanted = options.long or []
    if len(set(wanted)) != 3 or len(wanted) != 3:
        raise InputError("--long takes three different columns: --long SAMPLE,MIRNA,VALUE.")
    plain = {headings.plain(cell): cell for cell in reversed(header)}
    found = [name if name in header else plain.get(headings.plain(name), "") for name in wanted]
    return Columns(*found) if all(found) else None


def pivoted(name: str, table: pd.DataFrame, levels: np.ndarray, columns: Columns) -> Reading:
    """`table` holds each measurement's other cells, as text, and `levels` its value."""
    sample, mirna, value = columns
    blanks = [cell for cell in table[sample].unique() if cell in NO_TEMPLATE]
    kept = (~table[sample].isin(blanks) & (table[mirna] != "")).to_numpy()
    nameless = table.index[((table[sample] == "") | (table[mirna] == "")) & ~np.isnan(levels)]
    table = table[kept]
    if table.empty:
        raise InputError(f"{name} has no row with both a sample ({sample}) and a miRNA ({mirna}).")
    rows, samples = pd.factorize(table[sample])
    assays, mirnas = pd.factorize(table[mirna])
    # A replicate well becomes a repeat of its miRNA, and so follows the rule for repeats.
    pairs = pd.Series(rows * len(mirnas) + assays, table.index)
    turn = pairs.groupby(pairs).cumcount().to_numpy()
    places, features = pd.factorize(turn * len(mirnas) + assays)
    check_limit(name, "cells", len(samples) * len(features))
    values = np.full((len(samples), len(features)), np.nan)
    values[rows, places] = levels[kept]
    others = table.drop(columns=[sample, mirna])
    by_sample = others.groupby(rows)
    sheet = by_sample.first().loc[:, by_sample.nunique().max() == 1].set_axis(list(samples))
    if turn.any():
        _check_replicates(name, others.drop(columns=list(sheet)), pairs, sample)
    return (
        Reading(
            name,
            pd.DataFrame(values, list(samples), list(mirnas[features % len(mirnas)])),
            sheet,
            (f"A table with one row a measurement, in column {value}.",),
            described=(value,),
        )
        .setting_aside(others.columns.drop(list(sheet)), "annotation", "it describes measurements")
        .setting_aside(filter(None, blanks), "dropped", "it holds no template")
        .setting_aside((f"line {line}" for line in nameless), "dropped", "no sample or no miRNA")
    )


def _evident(header: list[str]) -> Columns | None:
    sample, mirna, ct, level = (
        next((cell for cell in header if cell in kind and cell[0].isalnum()), "")
        for kind in (SAMPLE, headings.FEATURE, headings.CT, headings.LEVEL)
    )
    if sample and mirna and (ct or level) and not any(map(is_mirna, header)):
        return Columns(sample, mirna, ct or level)
    return None


def _read(
    grid: Grid, top: int, header: list[str], columns: Columns, repeats: str | None
) -> Reading:
    value, rows = header.index(columns.value), np.arange(top + 1, len(grid.numbers))
    cells = grid.transposed().rows([j for j in range(len(header)) if j != value])
    table = pd.DataFrame({header[j]: cells[j][top + 1 :] for j in cells}, grid.lines[top + 1 :])
    levels = grid.block(rows, np.array([value]), table[columns.mirna].tolist(), [columns.value])
    reading = pivoted(grid.name, table, levels.to_numpy()[0], columns)
    is_ct = columns.value in headings.CT and columns.value[0].isalnum()  # ∆Ct starts with a sign
    return replace(reading, scale="ct") if is_ct else with_repeats_settled(reading, repeats)


def _top(grid: Grid) -> int:
    """The header: the first row that is as full as any."""
    return int(np.argmax([sum(map(bool, row[1:])) for row in grid.head]))


def _check_replicates(name: str, others: pd.DataFrame, pairs: pd.Series, sample: str) -> None:
    """Rows of one sample and miRNA that a group or a time tells apart are not replicates."""
    repeated = pairs.duplicated(keep=False).to_numpy()
    for heading, cells in others[repeated].items():
        telling = any(heading in kind for kind in (headings.CLASS, headings.PATIENT))
        telling |= bool(re.match(r"time|visit|day|week", str(heading), re.IGNORECASE))
        has_words = not any(map(is_numeral, cells.unique()[:50]))
        if heading in _TECHNICAL or not (telling or has_words):
            continue
        if (cells.groupby(pairs[repeated].to_numpy()).nunique() > 1).mean() > 0.5:
            raise InputError(
                f"{name}: rows of the same {sample} and miRNA differ in column {heading} "
                f"({listed(cells.unique(), 3)}), so they may not be replicates. Give each sample "
                "its own name, or remove that column if they are."
            )


def check_wide(grid: Grid) -> None:
    """Ask for `--long` where most miRNAs come once more for each value of another column."""
    top = _top(grid)
    header, body = grid.head[top], grid.numbers[top + 1 :]
    if not 3 <= len(header) <= WIDEST or any(map(is_mirna, header)):
        return
    texts = np.flatnonzero((body[:100] == TEXT).mean(axis=0) > 0.5).tolist()
    named = [j for j, cell in enumerate(header) if cell in SAMPLE or cell in headings.PATIENT]
    if len({*texts, *named}) < 2:
        return
    found = grid.transposed().rows(sorted({*texts, *named}))
    cells = {j: column[top + 1 :] for j, column in found.items()}
    kinds = {j: list(set(column)) for j, column in cells.items()}
    for m in (j for j in cells if len(kinds[j]) > 1 and has_mirna_names(kinds[j])):
        for s in (j for j in cells if len(kinds[j]) > 1 and header[j] not in _TECHNICAL):
            pairs = len(set(zip(cells[m], cells[s], strict=True)))
            crossed = pairs > 0.6 * len(kinds[m]) * len(kinds[s]) and pairs > len(kinds[s])
            if crossed and 2 * pairs > 3 * len(kinds[m]):
                raise InputError(
                    f"{grid.name} seems to have one row a measurement: the miRNAs of column "
                    f"{header[m]} repeat for each {header[s]}. Name its columns with --long "
                    f"SAMPLE,MIRNA,VALUE, from: {listed(header, 40)}. If it has one column a "
                    "sample, give --mirnas-in rows."
                )
