"""Find the table of wells in a qPCR export, among its settings, curves and footers."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from io import StringIO

import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.formats.long import WIDEST, Columns
from mirlib.reading.headings import distinct
from mirlib.reading.limits import check_limit
from mirlib.reading.text.cells import TEXT, is_numeral, number, tidy

Finder = Callable[[list[str]], Columns | None]  # the three columns, if the cells are a header
PREAMBLE = 60_000  # characters in which a header is looked for
_CT_WORD = re.compile(r"\bc(?:[tqpт]\b|rt\b|\(t\)|\?)", re.IGNORECASE)
_STANDARD_CURVE = ("Slope", "Y-Intercept", "Y-intercept", "R^2", "NAP")  # SDS's, among the wells
_SECTION = re.compile(r'"?\[[\w ]+\]')


@dataclass
class Section:
    """The rows under one header, by their lines in the file."""

    header: list[str]
    columns: Columns
    rows: dict[int, list[str]] = field(default_factory=dict)

    def table(self, name: str, ragged: bool) -> pd.DataFrame:
        """Instruments leave out the empty cells at a row's end, which `ragged` allows."""
        width, rows = len(self.header), list(self.rows.values())
        named = all(len(row) == width + 1 and row[-1] for row in rows)
        if named and len({row[0] for row in rows}) == len(rows):  # R writes no cell above them
            rows = [row[1:] for row in rows]
        for line, row in zip(self.rows, rows, strict=True):
            if "".join(row[width:]).strip() or (len(row) < width and not ragged):
                raise _misshapen(name, line, len(row), width)
        columns = zip(*(row[:width] + [""] * (width - len(row)) for row in rows), strict=True)
        cells = dict(zip(self.header, map(_tidied, columns), strict=True))
        return pd.DataFrame(cells, list(self.rows), dtype=object)


def separator(text: str, find: Finder) -> str | None:
    """The separator of the first header that `find` knows; None if there is no such header."""
    results = max(text.find("[Results]"), 0) if text[:1] in '*[#"' else 0
    for line in filter(_CT_WORD.search, text[results : results + PREAMBLE].split("\n")):
        mark = max("\t,;|", key=line.count)
        if find(_header([cell.strip('"') for cell in line.split(mark)[:WIDEST]])):
            return mark
    return None


def sections(name: str, text: str, mark: str, find: Finder) -> tuple[list[Section], list[str]]:
    """The tables of wells, and the names of whatever else the file holds."""
    check_limit(name, "lines", text.count("\n"))
    found: dict[tuple[str, ...], Section] = {}  # SDS repeats the header for each detector
    others, section, value, after_gap = [], None, 0, False
    for line, content in enumerate(StringIO(text), 1):
        row = _cells(name, content, mark)
        cell = row[value].strip() if value < len(row) else ""
        if section and is_numeral(cell) and not after_gap:
            section.rows[line] = row
            continue
        filled = [cell for cell in row if cell.strip()]
        is_words = len(filled) > 1 and not any(map(is_numeral, filled))
        is_heading = is_words and (not cell or number(cell) == TEXT or not section)
        if not filled:
            after_gap = True
        elif is_heading and (columns := find(_header(row))):
            section = found.setdefault(tuple(_header(row)), Section(_header(row), columns))
            value, after_gap = section.header.index(columns.value), False
        elif len(filled) == 1 and _SECTION.match(content):
            others.append(filled[0])
            section = None
        elif section and after_gap and is_heading and len(filled) > 3:
            others.append(f"the table from line {line}")
            section = None
        elif section and not cell and _is_remark(row, after_gap, content):
            others.append(f"line {line} ({filled[0][:40]})")
        elif section:
            section.rows[line], after_gap = row, False
    if section and not text.endswith("\n"):
        _check_end(name, section)
    return [s for s in found.values() if s.rows], [
        other for other in others if other != "[Results]"
    ]


def _cells(name: str, line: str, mark: str) -> list[str]:
    if '"' not in line:
        return line.rstrip("\n").split(mark)
    try:
        return next(csv.reader([line.rstrip("\n")], delimiter=mark, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{name} is no table ({error}). Export it again.") from None


def _header(row: list[str]) -> list[str]:
    return distinct(list(map(tidy, row)))


def _is_remark(row: list[str], after_gap: bool, line: str) -> bool:
    """Without a Ct, a short row is a footer's, unless it starts with a well."""
    is_well = any(re.fullmatch(r"[A-P]?\d+", cell) for cell in row[:1])
    is_short = sum(map(bool, row)) < 2 + after_gap or (row[0] in _STANDARD_CURVE)
    return is_short and not is_well and (after_gap or line.endswith("\n"))


def _check_end(name: str, section: Section) -> None:
    *lengths, last = [len(section.header), *map(len, section.rows.values())]
    if len(lengths) > 1 and last < min(lengths):
        raise _misshapen(name, max(section.rows), last, min(lengths))


def _misshapen(name: str, line: int, cells: int, width: int) -> InputError:
    return InputError(
        f"{name}, line {line}: {cells} cells where other rows have {width}. If the file is "
        "truncated, get it again; otherwise correct that row."
    )


def _tidied(cells: tuple[str, ...]) -> list[str]:
    return list(map({cell: tidy(cell) for cell in set(cells)}.__getitem__, cells))
