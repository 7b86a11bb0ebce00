"""A rectangle of cells that can be asked for numbers or for text, by row or by column."""

import warnings
from dataclasses import dataclass, replace
from io import BytesIO

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.cells import GAPS, TEXT, decimal_mark, is_numeral, number, tidy
from mirlib.reading.delimited import Records, records
from mirlib.reading.limits import check_shape

MOST_HEADERS = 100


@dataclass(frozen=True)
class Grid:
    """Only headers and columns with text are kept as written, which is what keeps reading fast."""

    name: str
    numbers: np.ndarray  # every cell, as `cells.number` gives it
    head: list[list[str]]  # the first rows
    words: dict[int, np.ndarray]  # the columns with text, below those rows
    lines: list[int]
    turned: bool = False

    def transposed(self) -> "Grid":
        return replace(self, numbers=self.numbers.T, turned=not self.turned)

    def row(self, i: int) -> list[str]:
        return self._down(i) if self.turned else self._across(i)

    def column(self, j: int) -> list[str]:
        return self._across(j) if self.turned else self._down(j)

    def block(
        self, rows: np.ndarray, columns: np.ndarray, features: list[str], samples: list[str]
    ) -> pd.DataFrame:
        """Samples x features, from features in `rows` and samples in `columns`. No text passes."""
        values = self.numbers[_span(rows)][:, _span(columns)]
        if (values == TEXT).any():
            i, j = np.argwhere(values == TEXT)[0]
            line, column = (columns[j], rows[i]) if self.turned else (rows[i], columns[j])
            raise InputError(
                f"{self.name}, line {self.lines[line]}, column {column + 1} ({features[i]} in "
                f"sample {samples[j]}): {self.row(rows[i])[columns[j]][:40]!r} is not a number. "
                "Correct it, or write NA for a missing value."
            )
        return pd.DataFrame(values.T, samples, features, copy=False)

    def _across(self, i: int) -> list[str]:
        if i < len(self.head):
            return self.head[i]
        cells = (self.numbers[:, i] if self.turned else self.numbers[i]).tolist()
        for j, column in self.words.items():
            cells[j] = column[i - len(self.head)]
        return list(map(tidy, cells))

    def _down(self, j: int) -> list[str]:
        numbers = (self.numbers[j] if self.turned else self.numbers[:, j])[len(self.head) :]
        return [row[j] for row in self.head] + list(map(tidy, self.words.get(j, numbers).tolist()))


def text_grid(name: str, text: str, decimal: str | None = None, first_line: int = 1) -> Grid:
    table = records(name, text, first_line)
    if len(table.rows) < 2:
        raise InputError(f"{name} has no rows of values below a header. Export it again.")
    head = _head(table)
    if decimal is None:
        probe = np.unique(np.linspace(1, len(table.rows) - 1, 30).astype(int))
        rows = [table.cells(i)[:: 1 + table.width // 100] for i in probe]
        decimal = decimal_mark(name, (cell for row in rows for cell in row), table.separator)
    return _grid(name, head, _body(table, len(head), decimal), table.lines, decimal)


def frame_grid(name: str, frame: pd.DataFrame) -> Grid:
    if frame.empty:
        raise InputError(f"{name} is empty. It needs a row or a column for each sample.")
    check_shape(name, *frame.shape)
    unnamed = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    index = frame.index.to_frame(index=False).iloc[:, : 0 if unnamed else None]
    head = [
        [tidy(cell) for cell in [*corner, *frame.columns.get_level_values(level)]]
        for level, title in enumerate(frame.columns.names)
        for corner in [[] if unnamed else [own or title for own in frame.index.names]]
    ]
    body = pd.concat([index, frame.reset_index(drop=True)], axis=1, ignore_index=True)
    return _grid(name, head, body, list(range(1, len(head) + len(body) + 1)), ".")


def _head(table: Records) -> list[list[str]]:
    """The rows above the first that is mostly numbers; sample names may be numbers too."""
    head: list[list[str]] = []
    for i in range(min(MOST_HEADERS, len(table.rows) - 1)):
        cells = table.cells(i)
        filled = [cell for cell in cells[1:300] if cell not in GAPS]
        has_names = any(2 * sum(map(bool, row)) >= table.width for row in head)
        if has_names and 2 * sum(map(is_numeral, filled)) > len(filled):
            break
        head.append(list(map(tidy, cells)))
    return head


def _body(table: Records, start: int, decimal: str) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            BytesIO("\n".join(table.rows[start:]).encode()),
            sep=table.separator,
            decimal=decimal,
            header=None,
            dtype={0: object},  # names such as 007 keep their zeros
            keep_default_na=False,
            na_values=GAPS,
            skipinitialspace=True,
            skip_blank_lines=False,
        )


def _grid(
    name: str, head: list[list[str]], body: pd.DataFrame, lines: list[int], decimal: str
) -> Grid:
    numbers = np.empty((len(head) + len(body), body.shape[1]), order="F")
    numbers[: len(head)] = _numbers(np.array(head, dtype=object), decimal)
    words = {}
    for j, (_, column) in enumerate(body.items()):
        if column.dtype.kind in "iuf":
            numbers[len(head) :, j] = column.to_numpy(dtype=float)
        else:
            words[j] = column.to_numpy(dtype=object, na_value=None)
    if words:
        cells = np.column_stack(list(words.values()))
        numbers[len(head) :, list(words)] = _numbers(cells, decimal)
    return Grid(name, numbers, head, words, lines)


def _numbers(cells: np.ndarray, decimal: str) -> np.ndarray:
    """Each distinct cell is parsed once."""
    codes, distinct = pd.factorize(cells.ravel())
    values = np.array([*(number(cell, decimal) for cell in distinct), np.nan], dtype=float)
    return values[codes].reshape(cells.shape)


def _span(positions: np.ndarray) -> slice | np.ndarray:
    """A slice where that is the same, since it copies nothing."""
    is_run = len(positions) and positions[-1] - positions[0] + 1 == len(positions)
    return slice(positions[0], positions[-1] + 1) if is_run else positions
