"""The sheet's columns that an analysis adjusts for: the batch, and the covariates."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading.sheet.joining import find_column
from mirlib.reading.text.cells import decimal_mark, is_gap, numbers_of
from mirlib.wording import counted, listed

MOST_LEVELS = 30
_UNKNOWN = re.compile(
    r"\[.*\]|'--|unk(nown)?|missing|not (available|reported|recorded|known)", re.I
)
_CODES = (-999, -99, 999, 9999)  # for a gap, where they lie far outside the other values


def with_adjustments(cohort: Cohort, options: CohortOptions) -> Cohort:
    if options.batch:
        batch = _categories(_column(cohort, options.batch, "--batch"))
        if batch.isna().any():
            raise InputError(
                f"{cohort.name}: {batch.name} gives no batch for "
                f"{listed(batch.index[batch.isna()])}. Fill it in, or use --exclude."
            )
        note = f"Batches from {batch.name}: {listed(batch.unique())}."
        cohort = replace(cohort, batch=batch, notes=(*cohort.notes, note))
    if options.covariates:
        columns = [_column(cohort, name, "--covariates") for name in options.covariates]
        table = pd.DataFrame({cells.name: _covariate(cohort, cells, options) for cells in columns})
        note = f"Covariates: {listed((_described(cells) for _, cells in table.items()), 30)}."
        cohort = replace(cohort, covariates=table, notes=(*cohort.notes, note))
    return replace(cohort, specimen=options.specimen)


def known_cells(cells: pd.Series) -> pd.Series:
    """`cells` as text, with NaN for a gap or a clinical table's word for one."""
    text = cells.astype(str).astype(object)
    return text.mask(cells.isna() | text.map(lambda c: is_gap(c) or bool(_UNKNOWN.fullmatch(c))))


def as_numbers(source: str, cells: pd.Series, decimal: str | None = None) -> pd.Series | None:
    """`known_cells` as numbers, or None if they are mostly words. A stray word is an error."""
    given = cells.dropna()
    mark = decimal or decimal_mark(f"{source}, column {cells.name}", given, ";")
    numbers = pd.Series(numbers_of(given.to_numpy(), mark), given.index, name=cells.name)
    is_word = ~np.isfinite(numbers)
    if is_word.mean() >= 0.5 or (is_word.any() and numbers[~is_word].nunique() <= 10):
        return None
    others = numbers[~numbers.isin(_CODES)].abs().max()
    for sample in given.index[is_word | (numbers.isin(_CODES) & (numbers.abs() > 5 * others))][:1]:
        raise InputError(
            f"{source}: {cells.name} holds numbers, but {given[sample]!r} for sample {sample} does "
            "not fit them. Write its value as a number, or leave the cell empty."
        )
    return numbers.reindex(cells.index)


def _column(cohort: Cohort, wanted: str, option: str) -> pd.Series:
    name = find_column(cohort.name, cohort.samples, wanted, option)
    if name in cohort.outcome.columns:
        raise InputError(f"{cohort.name}: {name} is the outcome itself, so {option} cannot use it.")
    return known_cells(cohort.samples[name])


def _categories(cells: pd.Series) -> pd.Series:
    """Each value under the first of its spellings."""
    return cells.groupby(cells.str.casefold()).transform("first").astype(object)


def _covariate(cohort: Cohort, cells: pd.Series, options: CohortOptions) -> pd.Series:
    known = cells.notna().groupby(cohort.outcome.strata, observed=True).any()
    if not known.all():
        raise InputError(
            f"{cohort.name}: no sample of the class {known.idxmin()} has a value of {cells.name}, "
            "so having one would give the class away. Leave it out of --covariates."
        )
    numbers = as_numbers(cohort.name, cells, options.decimal)
    if numbers is not None:
        return numbers
    categories = _categories(cells)
    if categories.nunique() > min(MOST_LEVELS, max(len(cells) / 2, 2)):
        raise InputError(
            f"{cohort.name}: {cells.name} has {categories.nunique()} different values "
            f"({listed(categories.dropna().unique(), 3)}), too many for a covariate. Group them."
        )
    return categories


def _described(cells: pd.Series) -> str:
    kind = counted(cells.nunique(), "level") if cells.dtype == object else "numbers"
    gaps = f"; {counted(int(cells.isna().sum()), 'gap')}" if cells.isna().any() else ""
    return f"{cells.name} ({kind}{gaps})"
