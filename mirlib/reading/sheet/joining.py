"""Sample sheets, and joining them to the samples by name."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from mirlib.errors import InputError
from mirlib.reading import headings
from mirlib.reading.reading import Reading
from mirlib.reading.sheet.sample_names import Join, by_name, nearest, without_tails
from mirlib.reading.text.cells import is_gap, tidy
from mirlib.reading.text.delimited import Records
from mirlib.wording import counted, listed


def text_table(table: Records) -> pd.DataFrame:
    """Every cell as text, under the first row that is about as full as the rows below it."""
    rows = [table.row(i) for i in range(len(table.rows))] or [[""]]
    filled = [sum(map(bool, row)) for row in rows]
    top = next(
        i for i, count in enumerate(filled) if count + (not rows[i][0]) >= max(filled) * 0.75
    )
    return pd.DataFrame(rows[top + 1 :], columns=headings.distinct(rows[top]), dtype=str)


def frame_table(frame: pd.DataFrame | pd.Series) -> pd.DataFrame:
    table = pd.DataFrame(frame)
    if table.index.name or not isinstance(table.index, pd.RangeIndex):
        table = table.reset_index(allow_duplicates=True)
    rows = [list(map(tidy, row)) for row in table.to_numpy(dtype=object, na_value=None)]
    return pd.DataFrame(rows, columns=headings.distinct(list(map(tidy, table.columns))), dtype=str)


def sample_columns(reading: Reading, keep: Iterable[str] = ()) -> pd.DataFrame:
    """The sheet with gaps blank, and the samples' names as one more column.

    `keep` are labels that only look like gaps, such as None.
    """
    kept = {label.casefold() for label in keep}
    sheet = reading.samples
    filled = set(sheet.to_numpy().ravel().tolist()) - {""}
    if gaps := [cell for cell in filled if is_gap(cell) and cell.casefold() not in kept]:
        sheet = sheet.replace(gaps, "")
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
    if not id_column and _lacks_header(samples, sheet):
        sheet = pd.DataFrame([sheet.columns, *sheet.to_numpy()]).rename(
            columns=lambda j: f"column {j + 1}"
        )
    sheet = sheet.drop_duplicates(ignore_index=True)
    column, join = _id_column(reading, name, sheet, id_column)
    rows, (absent, spare) = join.rows, _unmatched(samples, sheet[column], join)
    added = sheet.drop(columns=[column] * (column == "sample"))  # the name of the index
    added = added.reindex([rows.get(s, -1) for s in samples], fill_value="")
    own = reading.samples.rename(columns=lambda c: f"{c} (data)" if c in added else c)
    reading = replace(reading, samples=pd.concat([added.set_axis(samples), own], axis=1))
    notes = [f"Column {column} of {name} names {len(rows):,} of {counted(len(samples), 'sample')}."]
    for sample in join.trimmed[:1]:
        notes.append(
            f"To match {counted(len(join.trimmed), 'name')}, a folder or a tail was set aside: "
            f"{sample} is the sheet's {sheet[column][rows[sample]]}."
        )
    if absent:
        notes.append(f"Not in the sheet: {listed(absent)}.{_nearest(absent, spare)}")
    if spare:
        notes.append(f"Only in the sheet: {listed(spare)}.")
    return reading.noting(*notes)


def matches(samples: list[str], sheet: pd.DataFrame) -> int:
    """The most samples that one column names."""
    return max((len(join.rows) for join in _joins(samples, sheet).values()), default=0)


def upright(samples: list[str], sheet: pd.DataFrame) -> pd.DataFrame:
    """The sheet with one row a sample, if its header names more of them than any column does."""
    across = len(by_name(samples, sheet.columns[1:].tolist()).rows)
    if across < 2 or across <= matches(samples, sheet):
        return sheet
    header, *rows = zip(sheet.columns, *sheet.to_numpy(), strict=True)
    return pd.DataFrame(rows, columns=headings.distinct(list(header)), dtype=str)


def _lacks_header(samples: list[str], sheet: pd.DataFrame) -> bool:
    """Whether the first heading is a sample's name."""
    ids = [*sheet.columns[:1], *sheet.iloc[:, :1].to_numpy().ravel()]
    join = by_name(samples, ids)
    kinds = (headings.SAMPLE, headings.PATIENT, headings.CLASS)
    if ids and not any(ids[0] in kind for kind in kinds):  # "sample" is no sample_7 without a tail
        join = without_tails(samples, ids, join)
    return 0 in join.rows.values()


def _joins(samples: list[str], sheet: pd.DataFrame) -> dict[str, Join]:
    found = {column: by_name(samples, sheet[column].tolist()) for column in sheet}
    if any(len(join.rows) == len(samples) for join in found.values()):
        return found
    for column, ids in sheet.items():
        counts_rows = ids.str.isdigit().all() and column not in headings.SAMPLE
        if not counts_rows or sheet.shape[1] == 1:
            found[column] = without_tails(samples, ids.tolist(), found[column])
    return found


def _id_column(
    reading: Reading, name: str, sheet: pd.DataFrame, wanted: str | None
) -> tuple[str, Join]:
    samples = list(reading.values.index)
    if wanted:
        sheet = sheet[[find_column(name, sheet, wanted, "--sheet-id")]]
    if sheet.empty:
        raise InputError(f"The sheet {name} is empty. It needs a header, and a row a sample.")
    found = _joins(samples, sheet)
    # Row numbers match samples with numbers for names by chance.
    headed = [c for c in found if c in headings.SAMPLE and found[c].rows]
    if headed and all(map(str.isdigit, samples)):
        found = {column: found[column] for column in headed}
    mismatch = f"The sheet {name} does not match {reading.name}"
    column = max(found, key=lambda c: (found[c].merit, len(set(sheet[c])) * len(found[c].torn)))
    join = found[column]
    absent, spare = _unmatched(samples, sheet[column], join)
    if join.torn:
        raise InputError(
            f"{mismatch}: without folders and tails, {listed(join.torn)} fit several rows of "
            f"{column}, or share one.{_nearest(list(join.torn), spare)} Give each sample one row "
            "with its whole name, and the rows of one patient the same --patients value."
        )
    if not join.rows:
        firsts = (f"{c} ({listed(sheet[c][:1])})" for c in sheet)
        raise InputError(
            f"{mismatch}: no column names the samples ({listed(samples, 3)}). It has "
            f"{listed(firsts, 10)}.{_nearest(samples, sheet.to_numpy().ravel().tolist())} Use "
            "these samples' own sheet, or write the names alike."
        )
    if join.trimmed and absent and spare:
        raise InputError(
            f"{mismatch}: no row of {column} names {listed(absent)}, and no sample is named "
            f"{listed(spare)}.{_nearest(absent, spare)} Give each sample a row."
        )
    best = [c for c in found if found[c].merit == join.merit]
    if any(found[c].rows != join.rows for c in best):
        raise InputError(f"In {name}, {listed(best)} all name samples. Choose with --sheet-id.")
    _check_once(name, sheet[column], join.rows)
    return column, join


def _unmatched(samples: list[str], ids: pd.Series, join: Join) -> tuple[list[str], list[str]]:
    """The samples without a row, and the sheet's names without a sample."""
    spare = ids.drop(list(set(join.rows.values())))
    return [sample for sample in samples if sample not in join.rows], list(filter(None, spare))


def _nearest(samples: list[str], ids: list[str]) -> str:
    pairs = [f"{listed([s])} (data) and {listed([n])} (sheet)" for s, n in nearest(samples, ids)]
    return f" Nearest names: {'; '.join(pairs)}." if pairs else ""


def _check_once(name: str, ids: pd.Series, rows: dict[str, int]) -> None:
    twice = ids[ids.duplicated(keep=False) & ids.index.isin(rows.values())]
    if len(twice):
        raise InputError(
            f"{name} has duplicate sample names in column {ids.name}, in rows that differ: "
            f"{listed(twice)}. Keep one row a sample."
        )
