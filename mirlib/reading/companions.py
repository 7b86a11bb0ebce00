"""The files that go with a source: its sample sheet, and its platform."""

import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mirlib.downloads import local_copy
from mirlib.inputs import input_checksum
from mirlib.parameters import CohortOptions
from mirlib.reading.formats import gct, gdc, geo
from mirlib.reading.formats.platforms import probe_names, with_platform
from mirlib.reading.probes.names import has_mirna_names
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import joining
from mirlib.reading.text.delimited import records
from mirlib.reading.text.files import File, Members, open_file
from mirlib.reading.text.workbook import worksheets
from mirlib.wording import listed

Sheet: TypeAlias = File | pd.DataFrame | None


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
    table = max(first, *others, key=lambda t: joining.matches(samples, t)) if others else first
    table = joining.upright(samples, table)
    name = given.name if isinstance(given, File) else "the sheet"
    return gdc.with_sample_ids(joining.joined(reading, name, table, options.sheet_id))


def sheet_cells(given: Sheet) -> set[str]:
    """Among them are the samples' names, which may show which way a table lies."""
    tables = [] if given is None or _is_cls(given) else _sheet_tables(given)
    return {cell for table in tables for cell in table.to_numpy().ravel() if cell}


def own_sheet(path: Path, found: Members, reading: Reading) -> File | None:
    """GDC's sheet within the download, or the CLS file that shares a GCT file's name."""
    stem = re.sub(r"\.gct(\.\w+)?$", ".cls", reading.name, flags=re.IGNORECASE)
    inside = [read for name, read in found.items() if re.search(r"gdc_sample_sheet|\.cls$", name)]
    if len(inside) == 1 and len(found) > 1:
        return inside[0]()
    beside = path.parent / stem
    return open_file(beside) if stem != reading.name and beside.is_file() else None


def with_probe_names(reading: Reading, path: Path | None, options: CohortOptions) -> Reading:
    used = next(iter(reading.samples.get("platform_id", [])), "")
    if options.platform and options.platform.upper() != used:
        platform: Path | None = Path(options.platform).expanduser()
    elif not re.fullmatch(r"GPL\d+", used) or has_mirna_names(list(reading.values)):
        return reading
    else:
        platform = _platform_beside(path, used) or local_copy(f"{used}.soft")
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


def _platform_beside(path: Path | None, accession: str) -> Path | None:
    """Under any of the names that GEO and ArrayExpress give it."""
    if path is None:
        return None
    named = re.compile(rf"{accession}[._-]|A-GEOD-{accession[3:]}\.adf")
    files = sorted((path if path.is_dir() else path.parent).iterdir())
    return next(
        (file for file in files if named.match(file.name) and file != path and file.is_file()), None
    )


def _is_cls(given: File | pd.DataFrame) -> bool:
    if not isinstance(given, File) or given.is_workbook:
        return False
    return given.name.lower().endswith(".cls") or bool(gct.CLS_START.match(given.text))


def _sheet_tables(given: File | pd.DataFrame) -> list[pd.DataFrame]:
    """The sheet as text; from a workbook, every worksheet that could be it."""
    if not isinstance(given, File):
        return [joining.frame_table(given)]
    if given.is_workbook:
        texts = [text for text in worksheets(given).values() if "\t" in text] or [""]
    elif geo.MATRIX_START.match(given.text):
        return [geo.matrix_samples(given.name, given.text).reset_index(names="geo_accession")]
    elif geo.SOFT_START.match(given.text):
        return [geo.soft_samples(given.name, given.text).reset_index(names="geo_accession")]
    else:
        texts = [given.text]
    return [joining.text_table(records(given.name, text, ragged=True)) for text in texts]
