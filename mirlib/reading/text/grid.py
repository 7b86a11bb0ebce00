"""A rectangle of cells that can be asked for numbers or for text, by row or by column."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import groupby

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.limits import check_shape
from mirlib.reading.text.cells import GAPS, TEXT, decimal_mark, is_numeral, numbers_of, tidy
from mirlib.reading.text.delimited import Records, records

MOST_HEADERS = 100
BLOCK = 200_000  # cells parsed at a time


@dataclass(frozen=True)
class FrameCells:
    """A DataFrame, asked for its text in the way that `Records` are."""

    head: list[list[str]]
    body: pd.DataFrame

    def row(self, i: int) -> list[str]:
        return self.head[i] if i < len(self.head) else _texts(self.body.iloc[i - len(self.head)])

    def columns(self, positions: Sequence[int]) -> list[list[str]]:
        return [[row[j] for row in self.head] + _texts(self.body[j]) for j in positions]


@dataclass(frozen=True)
class Grid:
    name: str
    numbers: np.ndarray  # every cell, as `cells.number` gives it
    cells: Records | FrameCells
    head: list[list[str]]  # the rows above the numbers, before any turning
    lines: Sequence[int]
    turned: bool = False
    remarks: tuple[str, ...] = ()  # titles, comments and footers, which are not among the cells

    def transposed(self) -> "Grid":
        return replace(self, numbers=self.numbers.T, turned=not self.turned)

    def rows(self, positions: Sequence[int]) -> dict[int, list[str]]:
        texts = self.cells.columns(positions) if self.turned else map(self.cells.row, positions)
        return dict(zip(positions, texts, strict=True))

    def row(self, i: int) -> list[str]:
        return self.rows([i])[i]

    def column(self, j: int) -> list[str]:
        return self.transposed().row(j)

    def block(
        self, rows: np.ndarray, columns: np.ndarray, features: list[str], samples: list[str]
    ) -> pd.DataFrame:
        """Samples x features, from features in `rows` and samples in `columns`. No text passes."""
        values = self.numbers[_span(rows)][:, _span(columns)]
        if (values == TEXT).any():
            i, j = np.argwhere(values == TEXT)[0]
            line, column = (columns[j], rows[i]) if self.turned else (rows[i], columns[j])
            raise InputError(
                f"{self.name}, line {self.lines[line]}, column {column + 1} ({features[i]}, "
                f"{samples[j]}): {self.row(rows[i])[columns[j]][:40]!r} is not a number. "
                "Correct it, or write NA for a missing value."
            )
        return pd.DataFrame(values.T, samples, features, copy=False)


def text_grid(name: str, text: str, decimal: str | None = None, first_line: int = 1) -> Grid:
    table = records(name, text, first_line)
    if len(table.rows) < 2:
        raise InputError(f"{name} has no rows of values below a header. Export it again.")
    head = _head(table)
    spread = np.unique(np.linspace(len(head), len(table.rows) - 1, 12).astype(int))
    probe = np.array([table.rows[i].split("\t") for i in spread], dtype=object)
    some = probe[:, :: 1 + table.width // 100].ravel()
    decimal = decimal or decimal_mark(name, some, table.separator)
    numbers = np.empty((len(table.rows), table.width))
    numbers[: len(head)] = numbers_of(np.array(head, dtype=object), decimal)
    is_text = (numbers_of(probe[-3:], decimal) == TEXT).all(axis=0)
    _parse(table.rows[len(head) :], numbers[len(head) :], *_longest_run(~is_text), decimal)
    return Grid(name, numbers, table, head, table.lines, remarks=table.remarks)


def frame_grid(name: str, frame: pd.DataFrame) -> Grid:
    if frame.empty:
        raise InputError(f"{name} is empty. It needs a row or a column for each sample.")
    check_shape(name, *frame.shape)
    unnamed = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    index = frame.index.to_frame(index=False).iloc[:, : 0 if unnamed else None]
    head = [
        [tidy(own or title) for own in frame.index.names[: index.shape[1]]]
        + _texts(frame.columns.get_level_values(level))
        for level, title in enumerate(frame.columns.names)
    ]
    body = pd.concat([index, frame.reset_index(drop=True)], axis=1, ignore_index=True)
    numeric = np.array([dtype.kind in "iuf" for dtype in body.dtypes])
    numbers = np.empty((len(head) + len(body), body.shape[1]))
    numbers[: len(head)] = numbers_of(np.array(head, dtype=object))
    numbers[len(head) :, numeric] = body.loc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    numbers[len(head) :, ~numeric] = numbers_of(body.loc[:, ~numeric].to_numpy(dtype=object))
    return Grid(name, numbers, FrameCells(head, body), head, range(1, len(numbers) + 1))


def _head(table: Records) -> list[list[str]]:
    """The rows above the first that is mostly numbers; sample names may be numbers too."""
    head: list[list[str]] = []
    for i in range(min(MOST_HEADERS, len(table.rows) - 1)):
        filled = [c for c in map(tidy, table.rows[i].split("\t", 300)[1:300]) if c not in GAPS]
        has_names = any(2 * sum(map(bool, row)) >= table.width for row in head)
        if has_names and 2 * sum(map(is_numeral, filled)) > len(filled):
            break
        head.append(table.row(i))
    return head


def _longest_run(mask: np.ndarray) -> tuple[int, int]:
    """Where the longest run of True starts and stops."""
    runs = [list(run) for true, run in groupby(range(len(mask)), mask.__getitem__) if true]
    longest = max(runs, key=len, default=[0])
    return longest[0], longest[-1] + 1


def _parse(rows: list[str], numbers: np.ndarray, start: int, stop: int, decimal: str) -> None:
    """Fill `numbers`. The columns from `start` to `stop` are expected to hold no text."""
    after, step = numbers.shape[1] - stop, 1 + BLOCK // numbers.shape[1]
    edges = []
    for top in range(0, len(rows), step):
        middles = []
        for row in rows[top : top + step]:
            *left, rest = row.split("\t", start)
            middle, *right = rest.rsplit("\t", after)
            middles.append(middle)
            edges.append(left + right)
        numbers[top : top + step, start:stop] = _run(middles, decimal).reshape(len(middles), -1)
    outside = np.r_[:start, stop : numbers.shape[1]]
    numbers[:, outside] = numbers_of(np.array(edges, dtype=object), decimal)


def _run(rows: list[str], decimal: str) -> np.ndarray:
    """All cells as one long column, which pandas reads twice as fast as a wide table."""
    text = "\t".join([*rows, ""])
    if "U" in text:
        text = text.replace("Undetermined", "-inf")
    column = pd.read_csv(
        BytesIO(text.encode()),
        sep="\0",
        lineterminator="\t",
        names=["cell"],
        decimal=decimal,
        keep_default_na=False,
        na_values=GAPS,
        quoting=csv.QUOTE_NONE,
        skip_blank_lines=False,
        low_memory=False,
    )["cell"]
    if column.dtype.kind in "iuf":
        return column.to_numpy()
    return numbers_of(np.array(text.split("\t")[:-1], dtype=object), decimal)


def _texts(cells: pd.Series | pd.Index) -> list[str]:
    return list(map(tidy, cells.to_numpy(dtype=object, na_value=None)))


def _span(positions: np.ndarray) -> slice | np.ndarray:
    """A slice where that is the same, since it copies nothing."""
    is_run = len(positions) and positions[-1] - positions[0] + 1 == len(positions)
    return slice(positions[0], positions[-1] + 1) if is_run else positions
