"""Recognise a file's or a folder's form, read it, and add its platform and its sample sheet."""

import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mirlib.downloads import local_copy
from mirlib.errors import InputError
from mirlib.inputs import input_checksum
from mirlib.parameters import CohortOptions
from mirlib.reading import sheet
from mirlib.reading.delimited import records
from mirlib.reading.files import File, Members, members, open_file
from mirlib.reading.formats import gct, geo, per_sample
from mirlib.reading.formats.long import read_long
from mirlib.reading.formats.platforms import probe_names, with_platform
from mirlib.reading.grid import Grid, frame_grid, text_grid
from mirlib.reading.names import has_mirna_names
from mirlib.reading.reading import Reading
from mirlib.reading.table import read_table
from mirlib.reading.workbook import data_worksheet, worksheets
from mirlib.wording import listed

Sheet: TypeAlias = File | pd.DataFrame | None
_NO_DATA = re.compile(
    r"manifest|readme|licen[cs]e|annotations\.txt|\.(cls|md|pdf|html?|log)$", re.I
)


def read_frame(frame: pd.DataFrame, options: CohortOptions, given: Sheet) -> Reading:
    reading = _read_grid(frame_grid("DataFrame", frame), options, given)
    return with_sheet(_with_probe_names(reading, None, options), given, options)


def read_path(path: Path, options: CohortOptions, given: Sheet) -> Reading:
    found = members(path)
    name = path.resolve().name
    if files := _named(found, per_sample.GDC_FILE):
        reading = per_sample.read_gdc(name, files)
    elif files := _named(found, per_sample.RCC_FILE):
        reading = per_sample.read_rcc(name, files)
    else:
        files = _the_table(name, found, options)
        reading = _read_file(next(iter(files.values()))(), options, given)
    sums = (
        {n: input_checksum(path / n) for n in files}
        if path.is_dir()
        else {name: input_checksum(path)}
    )
    reading = _with_probe_names(replace(reading, checksums=sums), path, options)
    if given is None and (own := _own_sheet(path, found, reading)):
        try:
            return with_sheet(reading, own, options)
        except InputError as error:
            return replace(reading, obstacles=(*reading.obstacles, str(error)))
    return with_sheet(reading, given, options)


def with_sheet(reading: Reading, given: Sheet, options: CohortOptions) -> Reading:
    if given is None:
        return reading
    if isinstance(given, File):
        own = {given.name: sha256(given.content).hexdigest()}
        reading = replace(reading, checksums=own | reading.checksums)
        if _is_cls(given):
            return gct.with_cls(reading, given.name, given.text, options)
    samples = list(reading.values.index)
    first, *others = _sheet_tables(given)
    table = max(first, *others, key=lambda t: sheet.matches(samples, t)) if others else first
    name = given.name if isinstance(given, File) else "the sheet"
    return per_sample.with_gdc_names(sheet.joined(reading, name, table, options.sheet_id))


def _named(found: Members, pattern: re.Pattern) -> Members:
    return {name: read for name, read in found.items() if pattern.search(name)}


def _the_table(name: str, found: Members, options: CohortOptions) -> Members:
    """The one file of a folder or an archive that can hold the levels."""
    helpers = {Path(path).name for path in (options.sheet, options.platform) if path}
    tables = {
        n: r for n, r in found.items() if not _NO_DATA.search(n) and Path(n).name not in helpers
    }
    tables = _named(found, re.compile(r"miR\.Counts\.csv$|\.gct$|_series_matrix")) or tables
    if len(found) == 1:
        return found
    if len(tables) != 1:
        raise InputError(
            f"{name} holds neither GDC nor RCC files, nor one single table; its files: "
            f"{listed(found)}. Give the table's own path, unpacked if it is in an archive."
        )
    return tables


def _read_file(file: File, options: CohortOptions, given: Sheet) -> Reading:
    if file.is_workbook:
        worksheet, text = data_worksheet(file, options.worksheet)
        grid = text_grid(file.name, text, options.decimal or _workbook_mark(text))
        return _read_grid(grid, options, given).noting(f"Worksheet {worksheet}.")
    for start, read in (
        (geo.MATRIX_START, geo.read_matrix),
        (geo.SOFT_START, geo.read_soft),
        (gct.GCT_START, gct.read_gct),
    ):
        if start.match(file.text):
            return read(file.name, file.text, options)
    if file.text.startswith("miRNA_ID\tread_count\treads_per_million"):
        return per_sample.read_gdc(file.name, {file.name: lambda: file})
    return _read_grid(text_grid(file.name, file.text, options.decimal), options, given)


def _workbook_mark(text: str) -> str | None:
    """Numbers come with a point. Only those stored as text can have a comma."""
    return None if re.search(r"\t-?\d+,\d+\s", text) else "."


def _read_grid(grid: Grid, options: CohortOptions, given: Sheet) -> Reading:
    tables = [] if given is None or _is_cls(given) else _sheet_tables(given)
    known = {cell for table in tables for cell in table.to_numpy().ravel() if cell}
    return read_long(grid) or read_table(grid, options, known)


def _is_cls(given: File | pd.DataFrame) -> bool:
    if not isinstance(given, File) or given.is_workbook:
        return False
    return given.name.lower().endswith(".cls") or bool(gct.CLS_START.match(given.text))


def _sheet_tables(given: File | pd.DataFrame) -> list[pd.DataFrame]:
    """The sheet as text; from a workbook, every worksheet that could be it."""
    if not isinstance(given, File):
        return [sheet.frame_table(given)]
    if given.is_workbook:
        texts = [text for text in worksheets(given).values() if "\t" in text] or [""]
    elif geo.MATRIX_START.match(given.text):
        return [geo.matrix_samples(given.name, given.text).reset_index(names="geo_accession")]
    elif geo.SOFT_START.match(given.text):
        return [geo.soft_samples(given.name, given.text).reset_index(names="geo_accession")]
    else:
        texts = [given.text]
    return [sheet.text_table(records(given.name, text, ragged=True)) for text in texts]


def _own_sheet(path: Path, found: Members, reading: Reading) -> File | None:
    """GDC's sheet within the download, or the CLS file that shares a GCT file's name."""
    stem = re.sub(r"\.gct(\.\w+)?$", ".cls", reading.name, flags=re.IGNORECASE)
    inside = _named(found, re.compile(r"gdc_sample_sheet|\.cls$"))
    if len(inside) == 1 and len(found) > 1:
        return next(iter(inside.values()))()
    beside = path.parent / stem
    return open_file(beside) if stem != reading.name and beside.is_file() else None


def _with_probe_names(reading: Reading, path: Path | None, options: CohortOptions) -> Reading:
    used = next(iter(reading.samples.get("platform_id", [])), "")
    if options.platform and options.platform.upper() != used:
        platform: Path | None = Path(options.platform).expanduser()
    elif not re.fullmatch(r"GPL\d+", used) or has_mirna_names(list(reading.values)):
        return reading
    else:
        beside = sorted(path.parent.glob(f"{used}[.-]*")) if path else []
        platform = next(iter(beside), None) or local_copy(f"{used}.soft")
    if platform is None:
        obstacle = (
            f"{reading.name} has probe IDs ({listed(reading.values, 3)}) for names, so miRNAs "
            f"cannot be told from controls. Download {used} from GEO, and give it with --platform."
        )
        return replace(reading, obstacles=(*reading.obstacles, obstacle))
    file = open_file(platform)
    text = next(iter(worksheets(file).values())) if file.is_workbook else file.text
    reading = replace(reading, checksums=reading.checksums | {file.name: input_checksum(platform)})
    return with_platform(reading, file.name, probe_names(file.name, text))
