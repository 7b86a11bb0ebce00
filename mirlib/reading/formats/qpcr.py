"""The exports of qPCR instruments, with one row a well.

| instrument | miRNA | left out by the operator | no amplification |
|---|---|---|---|
| QuantStudio, StepOne, ViiA | Target Name | Omit | Undetermined, or Amp Status: No Amp |
| SDS | Detector | Omit | Undetermined |
| OpenArray | Assay.Assay Name | ThroughHole.Outlier | 40 |
| CFX | Target | (not exported) | NaN, N/A or nothing |
| LightCycler 480 | Name | Include | nothing |
| LightCycler 96 | Gene Name | Excluded | a dash |
| Biomark | Name, under the dye | Ct Call: Fail | 999 |
| AriaMx, QIAquant | Target, Gene | (not exported) | No Cq, No Ct |
"""

import re
from dataclasses import replace
from functools import partial
from itertools import starmap

import numpy as np
import pandas as pd

from mirlib.cohort import Aside
from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.formats import long
from mirlib.reading.formats.long import Columns
from mirlib.reading.formats.sections import PREAMBLE, Section, sections, separator
from mirlib.reading.headings import Headings, plain
from mirlib.reading.probes.names import is_control, is_mirna, name_merit
from mirlib.reading.reading import Reading
from mirlib.reading.text.cells import BELOW_DETECTION, TEXT, decimal_mark, is_gap, numbers_of
from mirlib.wording import listed

ROLES = Columns("sample", "miRNA", "Ct")
_CT = Headings(r"(raw |throughhole )?(ct|cq|cp|crt|cт|c t)( values?)?|threshold cycle( c t)?")
_SIGNAL = re.compile(r" \([∆Δd]?Rn?\)$")  # the curve that a Ct was read from
_WELL = Headings(r"well( position)?|pos(ition)?|throughhole address|chamber id")
_ASSAY = Headings(r"assay assay (name|id)")
_TASK = Headings(r"task|content")
_TYPE = Headings(r"(sample|well) type")
_INSTRUMENT = Headings(r"task|content|reporter|fluor|omit")
_NO_SAMPLE = Headings(
    r"(ntc|nrt|nac|std|standard|(pos|neg)\w* (ctrl|control)|non reverse .*)( \d+)?"
)
_YES = ["true", "yes", "y", "1", "wahr", "vrai", "checked"]
_NO = ["false", "no", "n", "0", "falsch", "faux", "unchecked"]
_OMITTED = {"omit": _YES, "omitted": _YES, "excluded": _YES, "throughhole outlier": _YES}
_OMITTED |= {"include": _NO}
_SILENT = ({"fluor", "content"}, {"pos", "cp"}, {"position", "gene name"})  # no word for no Ct
_BIOMARK_HEADER = re.compile(r'^(.*\bChamber\b.*)(\n[\s,;"]*\n|\n)(.*\bID\b.*)', re.MULTILINE)
BIOMARK_NO_CT = 999


def recognises(text: str, options: CohortOptions) -> bool:
    return separator(_with_one_header(text), partial(_columns, options)) is not None


def read(name: str, files: dict[str, str], options: CohortOptions) -> Reading:
    """The wells of one export, or of several plates' exports, from each file's text."""
    tables, aside, value = [], [], ""
    find = partial(_columns, options)
    for file, text in zip(files, map(_with_one_header, files.values()), strict=True):
        found, others = sections(file, text, separator(text, find) or "\t", find)
        prefix = f"{file}: " * (len(files) > 1)
        aside += [(prefix + other, "annotation", "not the table of wells") for other in others]
        for section in found:
            (wells, dropped), value = _wells(file, section, options), section.columns.value
            tables.append(wells.assign(file=file) if prefix else wells)
            aside += [(prefix + well, role, why) for well, role, why in dropped]
    if not tables:
        raise InputError(f"{name} has no wells below its header. Export it again.")
    table = pd.concat(tables)
    levels = table.pop(ROLES.value).to_numpy(dtype=float)
    if len(files) > 1:
        _check_plates(name, table)
    reading = long.pivoted(name, table.fillna(""), levels, ROLES._replace(value=value))
    scale = "ct" if _is_ct(value) else None
    return replace(reading, scale=scale, aside=(*reading.aside, *starmap(Aside, aside)))


def _with_one_header(text: str) -> str:
    """Biomark spreads each heading over two lines, and heads the assays with their dye."""
    found = "Chamber" in text[:PREAMBLE] and _BIOMARK_HEADER.search(text, 0, PREAMBLE)
    if not found:
        return text
    mark = max("\t,;|", key=found[1].count)
    above, below = ([c.strip('" ') for c in line.split(mark)] for line in found.group(1, 3))
    pairs = list(zip(above, below, strict=False))
    if ("Ct", "Value") not in pairs:
        return text
    header = ["Target" if b == "Name" and a != "Sample" else f"{a} {b}" for a, b in pairs]
    return text[: found.start()] + found[2] + mark.join(header) + text[found.end() :]


def _is_ct(heading: str) -> bool:
    """A sign before it is a delta, and C? is what an encoding leaves of a small capital T."""
    is_ct = _SIGNAL.sub("", heading) in _CT or heading in headings.CT
    return (is_ct and heading[0].isalnum()) or heading == "C?"


def _columns(options: CohortOptions, header: list[str]) -> Columns | None:
    """Without a column for the sample or for the miRNA, the file's name must give it."""
    if options.long:
        return long.named_columns(header, options)
    cts = sorted(filter(_is_ct, header), key=lambda cell: "mean" in plain(cell))
    has_wells = any(cell in _WELL for cell in header)
    sample = next((cell for cell in header if cell in long.SAMPLE), "")
    assays = [cell for cell in header if cell in headings.FEATURE or cell in _ASSAY]
    mirna = min(assays, key=lambda cell: plain(cell).endswith("id"), default="")
    if has_wells and not sample:
        sample = "Well Name" * ("Well Name" in header) or "Name" * (not mirna and "Name" in header)
    # A table with a column for each sample may list wells too, and a mean Ct.
    is_export = has_wells and (sample or (mirna and any(cell in _INSTRUMENT for cell in header)))
    if not cts or not ((sample and mirna) or is_export) or any(map(is_mirna, header)):
        return None
    is_wide = any(re.fullmatch(rf"{re.escape(cts[0])}( \(\d+\)|\.1)", cell) for cell in header)
    return None if is_wide and not (sample and mirna) else Columns(sample, mirna, cts[0])


def _wells(
    file: str, section: Section, options: CohortOptions
) -> tuple[pd.DataFrame, list[tuple[str, str, str]]]:
    """The samples' wells under the headings of `ROLES`, and the other wells with their reasons."""
    table = section.table(file, ragged=any(cell in _WELL for cell in section.header))
    samples, mirnas = _names(file, table, section.columns)
    levels = _levels(file, table, section.columns.value, options.decimal)
    place = next((table[c] for c in reversed(section.header) if c in _WELL), None)
    place = "well " + place if place is not None else "line " + table.index.to_series().astype(str)
    omitted, controls = _omitted(file, table, levels), _control_wells(table, mirnas)
    labels = place + " (" + samples + ", " + mirnas + ")"
    dropped = [(well, "dropped", "the export marks it as omitted") for well in labels[omitted]]
    dropped += [(well, "dropped", "a blank or a standard") for well in labels[controls & ~omitted]]
    rest = table.drop(columns=[c for c in table if c in (*section.columns, *ROLES)])
    wells = rest.assign(**dict(zip(ROLES, (samples, mirnas, levels), strict=True)))
    return wells[~(omitted | controls)], dropped


def _names(file: str, table: pd.DataFrame, columns: Columns) -> tuple[pd.Series, pd.Series]:
    """Each well's sample and miRNA. A plate of one sample, or of one assay, is named after it."""
    stem = pd.Series(re.sub(r"(\.(txt|csv|tsv|xlsx?|gz))+$", "", file, flags=re.I), table.index)
    samples, mirnas = (table[column] if column else stem for column in columns[:2])
    if (samples == "").all():
        return stem, mirnas
    if mirnas[mirnas != ""].nunique() < 2 and name_merit(samples.unique().tolist()) > 1:
        return stem, samples  # the assays were typed in as the wells' names
    if not columns.mirna or (mirnas == "").all():
        if not is_mirna(stem.iloc[0]) and not is_control(stem.iloc[0]):
            raise InputError(
                f"{file} does not say which miRNA each well measures. Add a column Target, or, if "
                "it holds one assay, name the file after it."
            )
        return samples, stem
    return samples, mirnas


def _levels(file: str, table: pd.DataFrame, heading: str, decimal: str | None) -> np.ndarray:
    cells = table[heading]
    if _is_ct(heading):  # none reaches a thousand, so any mark is a decimal one
        cells, decimal = cells.str.replace(",", "."), "."
    decimal = decimal or decimal_mark(file, cells.unique(), "\t")
    levels = numbers_of(cells.to_numpy(dtype=object), decimal)
    for line in table.index[levels == TEXT]:
        raise InputError(
            f"{file}, line {line}, column {heading}: {cells[line][:40]!r} is not a number. "
            "Correct it, or write NA for a missing value."
        )
    words = {plain(column): column for column in table}
    if _is_ct(heading) and any(signs <= words.keys() for signs in _SILENT):
        levels[np.isnan(levels)] = BELOW_DETECTION
    if "chamber id" in words:
        levels[levels == BIOMARK_NO_CT] = BELOW_DETECTION
    if _is_ct(heading) and "amp status" in words:
        levels[table[words["amp status"]].map(plain) == "no amp"] = BELOW_DETECTION
    return levels


def _omitted(file: str, table: pd.DataFrame, levels: np.ndarray) -> pd.Series:
    """The wells that the operator left out, and those whose curve failed but has a Ct."""
    found = pd.Series(table.get("Ct Call", "") == "Fail", table.index) & np.isfinite(levels)
    for column in (c for c in table if plain(c) in _OMITTED):
        flags = table[column].str.casefold()
        for line in table.index[~flags.isin([*_YES, *_NO]) & ~flags.map(is_gap).astype(bool)]:
            raise InputError(
                f"{file}, line {line}, column {column}: {table[column][line][:40]!r} may or may "
                "not leave the well out. Write true or false."
            )
        found |= flags.isin(_OMITTED[plain(column)])
    return found


def _control_wells(table: pd.DataFrame, mirnas: pd.Series) -> pd.Series:
    """Blanks, standards, and the wells that keep a LightCycler's own name, such as Sample 12."""
    # An instrument's own type for a sample is Unknown. A user's may call patients controls.
    types = {c: (table[c].str.casefold() == "unknown").mean() for c in table if c in _TYPE}
    tasks = [c for c in table if c in _TASK or types.get(c, 0) > 0.1]
    found = mirnas.str.fullmatch(r"(?i)(sample|standard) \d+|no template control")
    for task in tasks:
        found |= table[task].isin([cell for cell in table[task].unique() if cell in _NO_SAMPLE])
    if "Standard" in table and "Cp" in table:  # its known concentration
        found |= numbers_of(table["Standard"].to_numpy(dtype=object)) > 0
    return found


def _check_plates(name: str, table: pd.DataFrame) -> None:
    """Plates may share out a sample's assays. The same assays twice may be two people."""
    wells = table[~table[ROLES.sample].map(long.NO_TEMPLATE.__contains__)]
    plates = wells.groupby([ROLES.sample, ROLES.mirna])["file"].nunique()
    twice = (plates > 1).groupby(level=0).mean() > 0.5
    if twice.any():
        raise InputError(
            f"{name}: several files measure the same miRNAs in {listed(twice.index[twice], 3)}. "
            "Give different samples different names, and keep one export of each."
        )
