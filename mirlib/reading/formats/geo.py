"""GEO's series matrix and family SOFT files, its platforms, and its accessions."""

import csv
import re
import shlex
from collections.abc import Iterable
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from mirlib.downloads import download, local_copy
from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading.formats.channels import SECOND, with_one_channel
from mirlib.reading.formats.per_sample import aligned
from mirlib.reading.formats.platforms import probe_names, with_platform
from mirlib.reading.limits import check_limit
from mirlib.reading.reading import Reading
from mirlib.reading.table.repeats import with_repeats_settled
from mirlib.reading.text.cells import TEXT, numbers_of, tidy
from mirlib.reading.text.files import open_file
from mirlib.reading.text.grid import text_grid
from mirlib.wording import listed

SERIES_URL = "https://ftp.ncbi.nlm.nih.gov/geo/series"
ACCESSION = re.compile(r"GSE\d+", re.IGNORECASE)
MATRIX_START = re.compile(r'\s*"?!(Series|Sample|series)_\w+"?[\t\n]')
SOFT_START = re.compile(r"\s*\^(DATABASE|SERIES|PLATFORM|SAMPLE) *=")
FIELDS = (
    "title",
    "source_name_ch1",
    "source_name_ch2",
    "description",
    "platform_id",
    "submission_date",
)
_OF_VALUES = re.compile(
    r'\n"?(?:!Series_type|!Sample_data_processing|#VALUE)"?(?:\t| = )([^\t\n]+)'
)


class NoValuesError(Exception):
    """Only the caller knows where the file lies, which `no_values` needs for its advice."""


def fetch_series(accession: str) -> Path:
    """A series' file. The family file is the one to download, since it holds the platform too."""
    family = f"{accession}_family.soft.gz"
    url = f"{SERIES_URL}/GSE{accession[3:-3]}nnn/{accession}/soft/{family}"
    found = local_copy(family) or local_copy(f"{accession}_series_matrix.txt.gz")
    return found or download(family, url, check=_check_download)


def _check_download(path: Path) -> None:
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"  # only then does a cut show
    if not (is_packed and SOFT_START.match(open_file(path).content[:100].decode("latin-1"))):
        raise ValueError("not a SOFT file")


def read_matrix(name: str, text: str, options: CohortOptions) -> Reading:
    samples = matrix_samples(name, text)
    start, end = (text.find(f"!series_matrix_table_{edge}") for edge in ("begin", "end"))
    if not 0 <= start < end:
        raise InputError(f"{name} is truncated: its table does not end. Download it again.")
    if text.find("!series_matrix_table_begin", end) > 0:
        raise InputError(
            f"{name} holds more than one series matrix, and their values cannot be compared. "
            "Give each as a file of its own."
        )
    table = text[text.index("\n", start) + 1 : text.rindex("\n", 0, end)]
    if "\n" not in table.strip():
        raise NoValuesError
    grid = text_grid(name, table, options.decimal or ".", text.count("\n", 0, start) + 2)
    rows, columns = (np.arange(1, size) for size in grid.numbers.shape)
    values = grid.block(rows, columns, grid.column(0)[1:], grid.row(0)[1:])
    samples = samples.reindex(values.index, fill_value="")
    described = _of_the_values(text[:start])
    reading = Reading(name, values, samples, ("A GEO series matrix.",), described=described)
    return with_repeats_settled(with_one_channel(reading), options.repeated_names)


def matrix_samples(name: str, text: str) -> pd.DataFrame:
    """The sample sheet in a series matrix's header."""
    header = text.partition("!series_matrix_table_begin")[0]
    start = re.search(r'^"?!Sample_', header, re.MULTILINE)
    csv.field_size_limit(max(csv.field_size_limit(), len(header)))
    lines = csv.reader(StringIO(header[start.start() :] if start else ""), delimiter="\t")
    rows = [(row[0].removeprefix("!Sample_"), row[1:]) for row in lines if row]
    names = next((list(filter(None, cells)) for key, cells in rows if key == "geo_accession"), [])
    if not names or len(set(names)) < len(names):
        raise InputError(
            f"{name} is truncated, or has duplicate sample names in !Sample_geo_accession. "
            "Download it again."
        )
    described = (
        _described((key, cells[j]) for key, cells in rows if j < len(cells))
        for j in range(len(names))
    )
    return pd.DataFrame(described, names, dtype=str).fillna("")


def read_soft(name: str, text: str, options: CohortOptions) -> Reading:
    samples, entries = soft_samples(name, text), _entries(text, "SAMPLE")
    platforms = _entries(text, "PLATFORM")
    used = _platform_in_use(name, samples, options)
    if used:
        samples = samples[samples["platform_id"] == used]
        samples = samples.loc[:, (samples != "").any()]
    heads = {sample: entries[sample].partition("!sample_table_begin") for sample in samples.index}
    if not any(begun for _, begun, _ in heads.values()):
        raise NoValuesError
    values = aligned([_levels(name, own, entries[own]).rename(own) for own in samples.index])
    head, _, table = next(parts for parts in heads.values() if parts[1])
    described = _of_the_values(text.partition("\n^PLATFORM")[0][:200_000] + "\n" + head)
    extra = [c for c in table.split("\n", 2)[1].split("\t")[1:] if c != "VALUE"]
    reading = (
        Reading(name, values, samples, ("A GEO family SOFT file.",), described=described)
        .setting_aside(extra, "annotation", "GEO's levels are in VALUE")
        .setting_aside((s for s in entries if s not in heads), "dropped", "on another platform")
    )
    reading = with_repeats_settled(with_one_channel(reading), options.repeated_names)
    if "!platform_table_begin" in platforms.get(used, ""):
        return with_platform(reading, used, probe_names(name, platforms[used]))
    return reading


def soft_samples(name: str, text: str) -> pd.DataFrame:
    """The sample sheet of a family file."""
    entries = _entries(text, "SAMPLE")
    check_limit(name, "samples", len(entries))
    declared = re.findall(r"^!Series_sample_id = (\S+)", text, re.MULTILINE)
    if not entries or set(declared) - set(entries):
        raise InputError(
            f"{name} holds {len(entries)} of its series' samples, so it is truncated or only a "
            "platform. Download the series' family file, and give a platform with --platform."
        )
    fields = re.compile(r"^!Sample_(\w+) = (.*)", re.MULTILINE)
    described = (
        _described(fields.findall(e.partition("table_begin")[0])) for e in entries.values()
    )
    return pd.DataFrame(described, list(entries), dtype=str).fillna("")


def _entries(text: str, kind: str) -> dict[str, str]:
    parts = (part.partition("\n") for part in f"\n{text}".split("\n^") if part.startswith(kind))
    return {title.partition("=")[2].strip(): body for title, _, body in parts}


def _described(fields: Iterable[tuple[str, str]]) -> dict[str, str]:
    """One sample's columns. A characteristic goes by its own key, never by the row it is in."""
    columns: dict[str, str] = {}
    for field, cell in fields:
        if not cell or not (field in FIELDS or field.startswith("characteristics")):
            continue
        key, value = re.sub("_ch[12]$", "", field), tidy(cell)
        if field not in FIELDS and ":" in value:
            key, value = map(str.strip, value.split(":", 1))
        key += SECOND * field.endswith("ch2")
        names = [key, *(f"{key} ({n})" for n in range(2, len(columns) + 2))]
        columns[next(name for name in names if name not in columns)] = value
    return columns


def _of_the_values(header: str) -> tuple[str, ...]:
    """What the series and its first sample say of the values."""
    return ("GEO", *dict.fromkeys(tidy(text.strip('"')) for text in _OF_VALUES.findall(header)))


def _platform_in_use(name: str, samples: pd.DataFrame, options: CohortOptions) -> str:
    platforms = list(dict.fromkeys(samples.get("platform_id", [""])))
    asked = re.findall(r"GPL\d+", (options.platform or "").upper())[-1:]
    chosen = platforms if len(platforms) == 1 else [p for p in platforms if p in asked]
    if len(chosen) != 1:
        raise InputError(
            f"{name} holds samples of the platforms {listed(platforms)}, whose values cannot be "
            f"compared. Choose one, as in --platform {platforms[0]}."
        )
    return chosen[0]


def _levels(name: str, sample: str, entry: str) -> pd.Series:
    if "!Sample_data_row_count = 0\n" in f"{entry}\n":
        return pd.Series(dtype=float)
    table, ended, _ = entry.partition("!sample_table_begin\n")[2].partition("!sample_table_end")
    header, *rows = (line.split("\t") for line in table.split("\n"))
    if not ended or "VALUE" not in header:
        raise InputError(f"{name} is truncated in the table of {sample}. Download it again.")
    j = header.index("VALUE")
    cells = np.array([row[j] if j < len(row) else "" for row in rows if row[0]], dtype=object)
    levels = pd.Series(numbers_of(cells), [row[0] for row in rows if row[0]])
    for i in np.flatnonzero(levels == TEXT):
        raise InputError(
            f"{name}, {levels.index[i]} in sample {sample}: {cells[i]!r} is not a number. "
            "Correct it, or write NA for a missing value."
        )
    return levels


def no_values(path: Path) -> InputError:
    return InputError(
        f"{path.name} describes the samples but holds no values, as is usual for sequencing. "
        "Download the series' supplementary table, and give that as the source, with "
        f"--sheet {shlex.quote(str(path))}"
    )
