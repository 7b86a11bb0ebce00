"""In a table whose rows are miRNAs: what each row is."""

import re
from collections.abc import Collection

import numpy as np

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.probes.names import has_mirna_names, is_mirna
from mirlib.reading.probes.roles import CLINICAL, CONTROL, FOREIGN, MARKER, UNKNOWN, Role, roles
from mirlib.reading.table.orientation import header_row
from mirlib.reading.text.cells import TEXT
from mirlib.reading.text.grid import Grid

NAMELESS = Role("dropped", "no name")
EMPTY = Role("dropped", "no values")
FEW = 20  # rows of unknown name may describe the samples; more are other genes
MANY = 200  # the same for columns beside one row a sample, unless they are spelled as genes are
MOST_LABELS = 1000
_GENE = re.compile(r"[A-Z][A-Z\d.-]+")


def asked_rows(names: list[str], options: CohortOptions) -> np.ndarray:
    """Mask of the rows that an option names as a column of the sample sheet."""
    given = options.model_dump(
        include={"labels", "patients", "covariates", "batch", "time", "event"}
    )
    return _named(names, [n for v in given.values() if v for n in np.atleast_1d(v).tolist()])


def row_roles(grid: Grid, names: list[str], asked: np.ndarray, references: list[str]) -> list[Role]:
    """Other species' probes count as markers here, since a sheet may yet name the species."""
    found = [MARKER if role == FOREIGN else role for role in roles(names)]
    top = 0 if grid.turned else header_row(grid) + 1
    by_name = has_mirna_names(names)
    is_reference, is_probe = _named(names, references), ~_endogenous(grid)
    is_probe[:top] = False
    doubtful = [
        i
        for i, role in enumerate(found)
        if role != MARKER or not by_name or is_probe[i] or asked[i] or not is_mirna(names[i])
    ]
    cells = grid.numbers[doubtful]
    is_flag = _is_flag(cells) & (grid.turned and not by_name)
    is_empty = np.isnan(cells).sum(axis=1) == cells.shape[1] - 1
    is_empty &= np.array([bool(names[i]) for i in doubtful], dtype=bool)
    for i, numeric, flag, empty in zip(
        doubtful, _is_numeric(cells), is_flag, is_empty, strict=True
    ):
        if asked[i] or flag or (i < top and not is_mirna(names[i])) or not numeric:
            is_remark = " " in names[i] or i < top
            found[i] = EMPTY if empty and not (is_remark or asked[i]) else CLINICAL
        elif not names[i]:
            found[i] = CLINICAL if i == 0 else NAMELESS
        elif is_probe[i] or (is_reference[i] and found[i] != MARKER):
            found[i] = CONTROL
    if MARKER not in found:
        raise InputError(f"{grid.name} has no miRNA with numbers. Is this the table of levels?")
    unknown = [i for i, role in enumerate(found) if role == UNKNOWN]
    if len(genes := {i for i in unknown if _GENE.fullmatch(names[i])}) > FEW:
        unknown = [i for i in unknown if i not in genes and grid.turned]
    for i in unknown if len(unknown) <= (MANY if grid.turned else FEW) else []:
        found[i] = CLINICAL
    for i in [i for i, role in enumerate(found) if role == CLINICAL and not asked[i]][MOST_LABELS:]:
        found[i] = UNKNOWN
    return found


def _named(names: list[str], wanted: Collection[str]) -> np.ndarray:
    words = set(map(headings.plain, wanted))
    return np.array([bool(words) and headings.plain(name) in words for name in names])


def _is_numeric(rows: np.ndarray) -> np.ndarray:
    """Which rows have numbers, and no more text than that, besides a name and some annotation."""
    numbers = (rows < TEXT).sum(axis=1)
    return (numbers > 0) & ((rows == TEXT).sum(axis=1) <= numbers + 3)


def _is_flag(rows: np.ndarray) -> np.ndarray:
    """Which rows hold only 0 and 1, in a table where the others are not whole numbers."""
    some = rows[:, :200]
    known = np.where(np.isfinite(some), some, 0)
    is_flag = np.isin(known, (0, 1)).all(axis=1) & known.any(axis=1)
    return is_flag & (2 * (known % 1).any(axis=1).sum() > len(rows))


def _endogenous(grid: Grid) -> np.ndarray:
    """NanoString files name each probe's class."""
    for row in grid.head if not grid.turned else []:
        for j in (j for j, heading in enumerate(row[:12]) if heading in headings.CODE_CLASS):
            own = np.array([cell.casefold().startswith("endog") for cell in grid.column(j)])
            if own.any():
                return own
    return np.ones(len(grid.numbers), dtype=bool)
