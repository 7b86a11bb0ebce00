"""Text -> the rows of its table, without titles, comments, quotes and empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise

from mirlib.errors import InputError
from mirlib.reading.limits import LIMITS, MARGIN, check_limit, check_shape
from mirlib.reading.probes.names import is_mirna
from mirlib.reading.text.cells import is_numeral, tidy

_QUOTED = re.compile(r'"[^"]*"')
_COMMENTS = ("#", "!", "```", "//")
Row = tuple[int, str, int]  # its line in the file, its cells with tabs between, and their number


@dataclass(frozen=True)
class Records:
    """Each row is `width` cells with tabs between them, and is split only when it is asked for."""

    rows: list[str]
    lines: list[int]  # where each starts in the file
    separator: str  # the file's own
    width: int
    remarks: tuple[str, ...] = ()  # the titles, comments and footers
    _split: dict[int, list[str]] = field(default_factory=dict)  # the columns asked for so far

    def row(self, i: int) -> list[str]:
        return list(map(tidy, self.rows[i].split("\t")))

    def columns(self, positions: Sequence[int]) -> list[list[str]]:
        if 0 in positions and 0 not in self._split:  # mostly the names, so spare the long rest
            self._split[0] = [tidy(row[: row.index("\t")]) for row in self.rows]
        if new := [j for j in positions if j not in self._split]:
            self._split.update(zip(new, self._columns(new), strict=True))
        return [self._split[j].copy() for j in positions]

    def _columns(self, positions: Sequence[int]) -> list[list[str]]:
        """Rows are split from both ends, and only as far as needed."""
        left = max((j + 1 for j in positions if 2 * j < self.width), default=0)
        right = max((self.width - j for j in positions if 2 * j >= self.width), default=0)
        places = [j if j < left else j - self.width for j in positions]
        ends = (row.split("\t", left)[:left] + row.rsplit("\t", right)[1:] for row in self.rows)
        picked = ([tidy(cells[place]) for place in places] for cells in ends)
        return [list(column) for column in zip(*picked, strict=True)]


def records(name: str, text: str, first_line: int = 1, ragged: bool = False) -> Records:
    """The table in `text`. A row that is cut short is an error, unless `ragged` allows it."""
    lines = text.split("\n", LIMITS["lines"])
    check_limit(name, "lines", len(lines))
    probe = _probe(lines)
    separator = _separator(probe)
    try:
        widths = Counter(width for *_, width in _rows(probe, separator, 0))
        width = max(widths, key=lambda width: (width * widths[width], width), default=0)
        if width < 2:
            raise InputError(f"{name} holds no table. Separate its columns by tabs or commas.")
        check_shape(name, len(lines) - lines.count(""), width)
        _check_names(name, lines, separator, width)
        remarks: list[str] = []
        kept = dict(_squared(name, _rows(lines, separator, first_line), width, ragged, remarks))
    except csv.Error as error:
        raise InputError(f"{name} is no table ({error}). Look for an unclosed quote.") from None
    return Records(list(kept.values()), list(kept), separator, width, tuple(map(tidy, remarks)))


def _check_names(name: str, lines: list[str], separator: str, width: int) -> None:
    """Refuse too many features before all is parsed. Long tables have more rows than names."""
    enough = LIMITS["features"] * 3 // 2
    if len(lines) <= enough:
        return
    spaced = lines[:: len(lines) // enough]
    rows = [
        row.split("\t") for _, row, count in _rows(spaced[-20:], separator, 0) if count == width
    ]
    texts = [j for j, cells in enumerate(zip(*rows, strict=True)) if not is_numeral(cells[0])]
    naming = [j for j in texts if is_mirna(rows[0][j])] or texts[:1] or [0]
    starts = (line.split(separator, naming[-1] + 1)[: naming[-1] + 1] for line in spaced)
    cells = [start for start in starts if len(start) > naming[-1]]
    check_limit(name, "features", min(len({row[j] for row in cells}) for j in naming) - MARGIN)


def _probe(lines: list[str]) -> list[str]:
    """The last lines, since titles come first."""
    filled = (line for line in reversed(lines) if line.strip(' \t,;"'))
    return list(islice((line for line in filled if not line.startswith(_COMMENTS)), 20))[::-1]


def _separator(lines: list[str]) -> str:
    """The one that gives the most rows of one width, and then the most numbers."""
    bare = [_QUOTED.sub("", line) for line in lines]

    def merit(separator: str) -> tuple[int, int]:
        parted = [line for line in bare if separator in line]
        cells = chain.from_iterable(line[:200].split(separator) for line in parted)
        widths = Counter(line.count(separator) for line in parted)
        return max(widths.values(), default=0), sum(map(is_numeral, cells))

    if 2 * sum("\t" in line for line in bare) > len(bare):
        return "\t"
    best = max(";,|\t", key=merit)
    rows = merit(best)[0]
    return best if rows and 2 * rows >= merit(" ")[0] else " "


def _rows(lines: list[str], separator: str, first: int) -> Iterator[Row]:
    numbered, plain = enumerate(lines, first), str.maketrans(separator, "\t", '"')
    for position, line in numbered:
        if separator != "\t":
            line = line.replace("\t", " ")
        if separator != " " and ('"' not in line or _has_plain_quotes(line, separator)):
            row = line.translate(plain)
        else:  # a quoted cell may run on over the next lines
            onward = chain([line.strip(" ")], (f" {later}" for _, later in numbered))
            cells = next(csv.reader(onward, delimiter=separator, skipinitialspace=True))
            row = "\t".join(cell.replace("\t", " ") for cell in cells)
        if row and not row.isspace():
            yield position, row, row.count("\t") + 1


def _has_plain_quotes(line: str, separator: str) -> bool:
    """Whether the line means the same without its quotes."""
    parts = line.split('"')
    closed = len(parts) % 2 and all(parts[2:-1:2]) and separator not in "".join(parts[1::2])
    return bool(closed) or (line.startswith(_COMMENTS) and not len(parts) % 2)


def _squared(
    name: str, rows: Iterator[Row], width: int, ragged: bool, remarks: list[str]
) -> Iterator[tuple[int, str]]:
    """The rows of the table itself, each of `width` cells. The others are added to `remarks`."""
    started = False
    for (line, row, count), following in pairwise(chain(rows, [(0, "", 0)])):
        if not started and count == width - 1 and following[2] == width:
            row, count = _with_corner(row, following[1])
        if count > width and not row.split("\t", width)[-1].strip():
            row, count = row.rsplit("\t", count - width)[0], width
        if count != width and (not started or _is_remark(row, ragged)):
            remarks.append(row)
            continue
        if count > width or (count < width and not ragged):
            raise InputError(
                f"{name}, line {line}: {count} cells where other rows have {width}. If the file is "
                "truncated, get it again; otherwise correct that row."
            )
        started = started or not _is_title(row)
        if started:
            yield line, row + "\t" * (width - count)
        else:
            remarks.append(row)


def _with_corner(header: str, following: str) -> tuple[str, int]:
    """R writes no cell above the row names. Other programs end each later row with a separator."""
    count, cells = header.count("\t") + 1, following.split("\t")
    if header.startswith(_COMMENTS) or (count < 3 and not any(map(is_numeral, cells))):
        return header, count
    return (f"\t{header}" if cells[-1].strip() or count < 2 else f"{header}\t"), count + 1


def _is_remark(row: str, ragged: bool) -> bool:
    cells = row.split("\t")
    is_prose = " " in cells[0] and not any(is_numeral(cell) or is_mirna(cell) for cell in cells)
    return row.startswith(_COMMENTS) or (is_prose and not ragged)


def _is_title(row: str) -> bool:
    """A spreadsheet pads a title or a comment with empty cells."""
    first, *rest = row.split("\t")
    return bool(first and not any(rest)) or (row.startswith(("# ", "!")) and not rest[-1])
