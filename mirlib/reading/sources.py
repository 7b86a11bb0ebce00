"""Recognise a source's format, read it, and add its platform and its sample sheet.

Each known format is tried by its own signs. Only what is left goes to the general table reader.
"""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from mirlib.errors import InputError
from mirlib.inputs import input_checksum
from mirlib.parameters import CohortOptions
from mirlib.reading.companions import Sheet, own_sheet, sheet_cells, with_probe_names, with_sheet
from mirlib.reading.formats import (
    firehose,
    gct,
    gdc,
    geo,
    isomirs,
    long,
    mirdeep2,
    qiagen,
    qpcr,
    rcc,
    tcgabiolinks,
    xena,
)
from mirlib.reading.formats.per_sample import opened, side_by_side
from mirlib.reading.reading import Reading
from mirlib.reading.table import read_table
from mirlib.reading.text.files import File, Members, members
from mirlib.reading.text.grid import Grid, frame_grid, text_grid
from mirlib.reading.text.workbook import data_worksheet
from mirlib.wording import listed

ONE_FILE_A_SAMPLE = {
    gdc.GENE_FILE: gdc.read_genes,
    gdc.ISOFORM_FILE: gdc.read_isoforms,
    rcc.FILE: rcc.read_files,
}
BY_FIRST_LINE = {
    geo.MATRIX_START: geo.read_matrix,
    geo.SOFT_START: geo.read_soft,
    gct.GCT_START: gct.read_gct,
}
BY_HEADER = (firehose, tcgabiolinks, qiagen, mirdeep2, xena, long, isomirs)
_NO_DATA = re.compile(
    r"manifest|readme|licen[cs]e|annotations\.txt|\.(cls|md|pdf|html?|log)$", re.I
)
_MAIN_TABLE = re.compile(r"miR\.Counts\.csv$|\.gct$|_series_matrix")


def read_frame(frame: pd.DataFrame, options: CohortOptions, given: Sheet) -> Reading:
    header = "\t".join(map(str, [*filter(None, frame.index.names), *frame.columns[: long.WIDEST]]))
    if gdc.recognises(header) or qpcr.recognises(header, options):
        text = frame.to_csv(sep="\t", index=any(frame.index.names), lineterminator="\n")
        reading = _read_text("DataFrame", text, options, given)
    else:
        reading = _read_grid(frame_grid("DataFrame", frame), options, given)
    return with_sheet(with_probe_names(reading, None, options), given, options)


def read_path(path: Path, options: CohortOptions, given: Sheet) -> Reading:
    name, found = path.resolve().name, members(path)
    try:
        reading, used = _read_members(name, found, options, given)
    except geo.NoValuesError:
        raise geo.no_values(path) from None
    paths = {file: path / file for file in used} if path.is_dir() else {name: path}
    reading = replace(reading, checksums={file: input_checksum(p) for file, p in paths.items()})
    reading = with_probe_names(reading, path, options)
    if given is None and (own := own_sheet(path, found, reading)):
        try:
            return with_sheet(reading, own, options)
        except InputError as error:
            return replace(reading, obstacles=(*reading.obstacles, str(error)))
    return with_sheet(reading, given, options)


def _read_members(
    name: str, found: Members, options: CohortOptions, given: Sheet
) -> tuple[Reading, Members]:
    """The reading of a file, a folder or an archive, and the files that went into it."""
    for pattern, read in ONE_FILE_A_SAMPLE.items():
        if files := _named(found, pattern):
            others = [f for f in found if f not in files and gdc.ISOFORM_FILE.search(f)]
            return read(name, files).setting_aside(others, "dropped", "gene files are used"), files
    tables = found if len(found) == 1 else _tables(found, options)
    if len(tables) == 1:
        return _read_file(next(iter(tables.values()))(), options, given), tables
    plates = {}
    for path, file in zip(tables, opened(name, tables), strict=True):
        plates[path if file.name in plates else file.name] = text = _text(file, options)[0]
        if not qpcr.recognises(text, options):
            break
    else:
        if plates:
            return qpcr.read(name, plates, options), tables
    if reading := side_by_side(name, tables, options, sheet_cells(given)):
        return reading, tables
    raise InputError(
        f"{name} holds neither GDC nor RCC files, nor qPCR exports alone, nor one file a "
        f"sample, nor one single table; its files: {listed(found)}. "
        "Give the table's own path, unpacked if it is in an archive."
    )


def _read_file(file: File, options: CohortOptions, given: Sheet) -> Reading:
    text, worksheet = _text(file, options)
    if not worksheet:
        return _read_text(file.name, text, options, given)
    # A workbook's numbers come with a point. Only those stored as text can have a comma.
    if not options.decimal and not re.search(r"\t-?\d+,\d+\s", text):
        options = options.model_copy(update={"decimal": "."})
    return _read_text(file.name, text, options, given).noting(f"Worksheet {worksheet}.")


def _read_text(name: str, text: str, options: CohortOptions, given: Sheet) -> Reading:
    for start, read in BY_FIRST_LINE.items():
        if start.match(text):
            return read(name, text, options)
    if gdc.recognises(text):
        return gdc.read(name, text)
    if qpcr.recognises(text, options):
        return qpcr.read(name, {name: text}, options)
    return _read_grid(text_grid(name, text, options.decimal), options, given)


def _read_grid(grid: Grid, options: CohortOptions, given: Sheet) -> Reading:
    for known in (long,) if options.long else () if options.sample_columns else BY_HEADER:
        if reading := known.read(grid, options):
            return reading
    if not (options.mirnas_in or options.sample_columns or options.repeated_names):
        long.check_wide(grid)
    return read_table(grid, options, sheet_cells(given))


def _text(file: File, options: CohortOptions) -> tuple[str, str]:
    """The file's text; for a workbook, that of its worksheet of levels, and that one's name."""
    if not file.is_workbook:
        return file.text, ""
    name, text = data_worksheet(file, options.worksheet, partial(qpcr.recognises, options=options))
    return text, name


def _named(found: Members, pattern: re.Pattern) -> Members:
    return {name: read for name, read in found.items() if pattern.search(name)}


def _tables(found: Members, options: CohortOptions) -> Members:
    """The files of a folder or an archive that can hold levels."""
    helpers = {Path(path).name for path in (options.sheet, options.platform) if path}
    return _named(found, _MAIN_TABLE) or {
        n: r for n, r in found.items() if not _NO_DATA.search(n) and Path(n).name not in helpers
    }
