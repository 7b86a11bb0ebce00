"""Sample sheets, and joining them to the samples by name."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from mirlib.errors import InputError
from mirlib.reading import headings
from mirlib.reading.cells import is_gap, tidy
from mirlib.reading.delimited import Records
from mirlib.reading.reading import Reading
from mirlib.reading.tcga import BARCODE
from mirlib.wording import counted, listed


def text_table(table: Records) -> pd.DataFrame:
    """Every cell as text, under the first row that is about as full as the rows below it."""
    rows = [table.row(i) for i in range(len(table.rows))] or [[""]]
    filled = [sum(map(bool, row)) for row in rows]
    top = next(
        i for i, count in enumerate(filled) if count + (not rows[i][0]) >= max(filled) * 0.75
    )
    return pd.DataFrame(rows[top + 1 :], columns=_distinct(rows[top]), dtype=str)


def frame_table(frame: pd.DataFrame | pd.Series) -> pd.DataFrame:
    table = pd.DataFrame(frame)
    if table.index.name or not isinstance(table.index, pd.RangeIndex):
        table = table.reset_index(allow_duplicates=True)
    rows = [list(map(tidy, row)) for row in table.to_numpy(dtype=object, na_value=None)]
    return pd.DataFrame(rows, columns=_distinct(list(map(tidy, table.columns))), dtype=str)


def _distinct(header: list[str]) -> list[str]:
    return [
        name if name and name not in header[:j] else f"{name or 'column'} ({j + 1})"
        for j, name in enumerate(header)
    ]


def sample_columns(reading: Reading, keep: Iterable[str] = ()) -> pd.DataFrame:
    """The sheet with gaps blank, and the samples' names as one more column.

    `keep` are labels that only look like gaps, such as None.
    """
    kept = {label.casefold() for label in keep}
    sheet = reading.samples.map(lambda c: "" if is_gap(c) and c.casefold() not in kept else c)
    return sheet if "sample" in sheet else sheet.assign(sample=sheet.index)


def find_column(source: str, table: pd.DataFrame, wanted: str, option: str) -> str:
    """The column that the user means, whatever its case and punctuation."""
    close = [name for name in table if headings.plain(name) == headings.plain(wanted)]
    if wanted not in table and len(close) != 1:
        raise InputError(
            f"{source} has no column {wanted!r} for {option}. Choose from: {listed(table, 40)}."
        )
    return wanted if wanted in table else close[0]


def joined(reading: Reading, name: str, sheet: pd.DataFrame, id_column: str | None) -> Reading:
    """`reading` with the sheet's columns. A sample that the sheet lacks gets empty cells."""
    samples = list(reading.values.index)
    if reading.numbered:
        raise InputError(f"{reading.name} does not name its samples, so {name} cannot be joined.")
    if not id_column and set(sheet.columns[:1]) & set(samples):  # the sheet has no header
        sheet = pd.DataFrame([sheet.columns, *sheet.to_numpy()]).rename(
            columns=lambda j: f"column {j + 1}"
        )
    sheet = sheet.drop_duplicates(ignore_index=True)
    column, rows = _id_column(reading, name, sheet, id_column)
    added = sheet.drop(columns=[column] * (column == "sample"))  # the name of the index
    added = added.reindex([rows.get(s, -1) for s in samples], fill_value="")
    own = reading.samples.rename(columns=lambda c: f"{c} (data)" if c in added else c)
    reading = replace(reading, samples=pd.concat([added.set_axis(samples), own], axis=1))
    notes = [f"Column {column} of {name} names {len(rows):,} of {counted(len(samples), 'sample')}."]
    if absent := [sample for sample in samples if sample not in rows]:
        notes.append(f"Not in the sheet: {listed(absent)}.")
    if spare := list(sheet[column].drop(list(set(rows.values())))):
        notes.append(f"Only in the sheet: {listed(spare)}.")
    return reading.noting(*notes)


def matches(samples: list[str], sheet: pd.DataFrame) -> int:
    """The most samples that one column names."""
    return max((len(_rows(samples, sheet[column].tolist())) for column in sheet), default=0)


def _id_column(
    reading: Reading, name: str, sheet: pd.DataFrame, wanted: str | None
) -> tuple[str, dict[str, int]]:
    samples = list(reading.values.index)
    columns = [find_column(name, sheet, wanted, "--sheet-id")] if wanted else list(sheet)
    found = {column: _rows(samples, sheet[column].tolist()) for column in columns}
    # Row numbers match samples with numbers for names by chance.
    headed = [c for c in found if c in headings.SAMPLE and found[c]]
    if headed and all(map(str.isdigit, samples)):
        found = {column: found[column] for column in headed}
    most = max(map(len, found.values()), default=0)
    if not most:
        firsts = (f"{column} ({listed(sheet[column][:1])})" for column in columns)
        raise InputError(
            f"The sheet {name} does not match {reading.name}: no column names the samples "
            f"({listed(samples, 3)}). It has {listed(firsts, 10)}. Use these samples' own sheet."
        )
    best = [column for column, rows in found.items() if len(rows) == most]
    if any(found[column] != found[best[0]] for column in best):
        raise InputError(f"In {name}, {listed(best)} all name samples. Choose with --sheet-id.")
    _check_once(name, sheet[best[0]], found[best[0]])
    return best[0], found[best[0]]


def _check_once(name: str, ids: pd.Series, rows: dict[str, int]) -> None:
    twice = ids[ids.duplicated(keep=False) & ids.index.isin(rows.values())]
    if len(twice):
        raise InputError(
            f"{name} has duplicate sample names in column {ids.name}, in rows that differ: "
            f"{listed(twice)}. Keep one row a sample."
        )


def _rows(samples: list[str], ids: list[str]) -> dict[str, int]:
    """Each sample's row: by its exact name, else by a loose spelling that no other one shares."""
    exact = {cell: i for i, cell in enumerate(ids)}
    rows = {sample: exact[sample] for sample in samples if sample in exact}
    if len(rows) == len(samples):
        return rows
    loose = {_loose(cell): i for cell, i in exact.items() if cell}
    keys = {sample: _loose(sample) for sample in samples}
    uses = Counter([*keys.values(), *map(_loose, exact)])
    for sample, key in keys.items():
        fits = [key] if uses[key] == 2 else []
        if BARCODE.match(sample):  # a sheet may name the vial, the sample, or only the patient
            fits += [_loose(sample[:length]) for length in (16, 15, 12)]
        for fit in filter(loose.__contains__, fits):
            rows.setdefault(sample, loose[fit])
    return rows


def _loose(name: str) -> str:
    """Without case, punctuation, leading zeros, or the X that R puts before a digit."""
    return re.sub(r"^x(?=\d)0*(?=\d)|^0+(?=\d)", "", headings.plain(name))
