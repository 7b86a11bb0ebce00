"""Text -> the records of its table, without titles, comments and empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from mirlib.errors import InputError
from mirlib.reading.cells import is_numeral
from mirlib.reading.limits import check_limit, check_shape
from mirlib.reading.names import is_mirna

_QUOTED = re.compile(r'"[^"]*"')
_COMMENTS = ("#", "!", "```", "//")


@dataclass(frozen=True)
class Records:
    """A table's rows as delimited text. All have `width` cells."""

    rows: list[str]
    lines: list[int]  # where each starts in the file
    separator: str
    width: int

    def cells(self, row: int) -> list[str]:
        return split(self.rows[row], self.separator)


def split(row: str, separator: str) -> list[str]:
    return next(csv.reader([row], delimiter=separator, skipinitialspace=True))


def records(name: str, text: str, first_line: int = 1, ragged: bool = False) -> Records:
    """The table in `text`. A row that is cut short is an error, unless `ragged` allows it."""
    check_limit(name, "cells", 20 * text.count("\n"))  # a line takes the memory of 20 cells
    lines = text.split("\n")
    filled = [line for line in lines if line.strip(' \t,;"')]
    probe = [line for line in filled[-200:] if not line.startswith(_COMMENTS)][-20:]
    separator = _separator(probe)
    if separator == " ":
        lines, probe = [line.strip() for line in lines], [line.strip() for line in probe]
    try:
        width = _width(probe, separator)
        if width < 2:
            raise InputError(f"{name} holds no table. Separate its columns by tabs or commas.")
        check_shape(name, len(filled), width)
        found = list(_rows(lines, separator, width, first_line))
        return _squared(name, found, separator, width, ragged)
    except csv.Error as error:
        raise InputError(f"{name} is no table ({error}). Look for an unclosed quote.") from None


def _separator(lines: list[str]) -> str:
    """The one that gives the most rows of one width, and then the most numbers."""
    bare = [_QUOTED.sub("", line) for line in lines]

    def merit(separator: str) -> tuple[int, int]:
        widths = Counter(line.count(separator) for line in bare if separator in line)
        cells = chain.from_iterable(line[:400].split(separator) for line in bare)
        return max(widths.values(), default=0), sum(map(is_numeral, cells))

    if 2 * sum("\t" in line for line in bare) > len(bare):
        return "\t"
    best = max(";,|\t", key=merit)
    return best if 2 * merit(best)[0] >= min(len(bare), merit(" ")[0]) and merit(best)[0] else " "


def _width(lines: list[str], separator: str) -> int:
    widths = Counter(
        len(split(line, separator)) if separator == " " else _count(line, separator)
        for line in lines
    )
    return max(widths, key=lambda width: (width * widths[width], width), default=0)


def _count(line: str, separator: str) -> int:
    return _QUOTED.sub("", line).count(separator) + 1


def _rows(
    lines: list[str], separator: str, width: int, first: int
) -> Iterator[tuple[int, str | list[str]]]:
    """Each row with its line number: as it stands if it is regular, and otherwise as cells."""
    numbered = enumerate(lines, first)
    for position, line in numbered:
        if not line.strip(f' \t"{separator}'):
            continue
        bare = _QUOTED.sub("", line) if '"' in line else line
        if separator != " " and '"' not in bare and bare.count(separator) == width - 1:
            yield position, line
        elif line.startswith(_COMMENTS):
            yield position, line.split(separator)
        else:  # a quoted cell may run on over the next lines
            onward = chain([line], (f" {later}" for _, later in numbered))
            yield position, next(csv.reader(onward, delimiter=separator, skipinitialspace=True))


def _squared(
    name: str, found: list[tuple[int, str | list[str]]], separator: str, width: int, ragged: bool
) -> Records:
    kept: dict[int, str] = {}
    for (line, row), (_, following) in zip(found, [*found[1:], (0, "")], strict=True):
        if isinstance(row, list):
            if not kept and len(row) == width - 1:
                row = _with_corner(row, following, separator)
            if len(row) < width and (not kept or _is_remark(row, ragged)):
                continue
            if any(row[width:]) and (not kept or row[0].startswith(_COMMENTS)):
                continue
            if any(row[width:]) or (len(row) < width and not ragged):
                raise InputError(
                    f"{name}, line {line}: {len(row)} cells where other rows have {width}. If the "
                    "file is truncated, get it again; otherwise correct that row."
                )
            row = _joined([*row, *[""] * width][:width], separator)
        if kept or not _is_title(row, separator, width):
            kept[line] = row
    return Records(list(kept.values()), list(kept), separator, width)


def _with_corner(header: list[str], following: str | list[str], separator: str) -> list[str]:
    """R writes no cell above the row names. Other programs end each later row with a separator."""
    cells = following if isinstance(following, list) else split(following, separator)
    is_title = len(header) < 3 and not any(map(is_numeral, cells))
    if header[0].startswith(_COMMENTS) or is_title or len(cells) != len(header) + 1:
        return header
    return ["", *header] if cells[-1].strip() or len(header) < 2 else [*header, ""]


def _is_remark(cells: list[str], ragged: bool) -> bool:
    if cells[0].startswith(_COMMENTS):
        return True
    return not ragged and " " in cells[0] and not any(is_numeral(c) or is_mirna(c) for c in cells)


def _is_title(row: str, separator: str, width: int) -> bool:
    """A spreadsheet pads a title with empty cells."""
    cells = split(row, separator)
    is_comment = re.match(r"#+ |!", cells[0]) and not all(cells) or row.startswith("sep=")
    return bool(is_comment) or (not any(cells[1:]) and bool(cells[0]))


def _joined(cells: list[str], separator: str) -> str:
    return separator.join('"' + cell.replace('"', '""') + '"' for cell in cells)
