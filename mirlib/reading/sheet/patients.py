"""Whose each sample is."""

import re
from dataclasses import replace

import pandas as pd

from mirlib.outcomes.classes import Classes
from mirlib.parameters import CohortOptions
from mirlib.reading import headings
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import tcga
from mirlib.reading.sheet.joining import find_column, sample_columns
from mirlib.reading.sheet.vocabulary import is_near_tumour

_NUMBER = r"(?i)^(?:subject|#)?[ _-]?(\d{1,6})(?:\.0)?$"
_PERSONAL = headings.Headings(r"(age|sex|gender)( .*)?")
_PATIENT = headings.Headings(r"(patient|case).*")
_PAIR = headings.Headings(r"pair.*")
_MATCHED = re.compile(r"matched|(?<!un)paired", re.IGNORECASE)
_OTHER_PEOPLE = re.compile(r"healthy|control|donor|volunteer", re.IGNORECASE)
_TISSUE = re.compile(r"tumou?r|tissue|mucosa", re.IGNORECASE)


def with_patients(reading: Reading, options: CohortOptions) -> Reading:
    """Fill `patients`: from the column asked for, from barcodes, or from a column so headed."""
    columns, codes = sample_columns(reading), tcga.barcodes(reading.samples)
    evident = [c for c in columns if c in headings.PATIENT and _tells_people_apart(columns[c])]
    if options.patients:
        cells = columns[find_column(reading.name, columns, options.patients, "--patients")]
    elif codes is not None:
        cells = tcga.patient(codes).rename("TCGA barcode")
    elif evident:
        # Numbers that restart in each class are the last resort.
        restarts = {column: _restarts(columns[column], reading) for column in evident}
        cells = columns[min(evident, key=lambda c: (restarts[c], columns[c].nunique()))]
        if restarts[cells.name] and not (paired := _are_pairs(cells, columns, reading)):
            return _unpaired(reading, cells, in_doubt=paired is None)
    else:
        note = "Each sample counts as its own patient. If any share one, give --patients COLUMN."
        return replace(reading, patients=columns.index.to_series()).noting(note)
    return replace(reading, patients=_people(cells)).noting(f"Patients from {cells.name}.")


def _people(cells: pd.Series) -> pd.Series:
    spelled = cells.groupby(cells.str.casefold()).transform("first")
    return spelled.where(cells != "", "sample " + cells.index)


def _tells_people_apart(cells: pd.Series) -> bool:
    """A column headed 'subject' may hold no more than 'patient' and 'control'."""
    known = cells[cells != ""]
    return known.nunique() > 2 or (0 < len(known) <= 2 * known.nunique())


def _restarts(cells: pd.Series, reading: Reading) -> bool:
    """Whether each class counts 1, 2, 3 and so on, with few numbers missing."""
    if not isinstance(reading.outcome, Classes):
        return False
    numbers = cells[cells != ""].str.extract(_NUMBER)[0].astype(float)
    by_class = numbers.groupby(reading.outcome.values, observed=True)
    counts = by_class.nunique()
    from_one = (by_class.min() <= 2) & (by_class.max() <= 1.25 * counts + 1)
    shared = counts.sum() > numbers[reading.outcome.values.notna()].nunique()
    return bool(numbers.notna().all() and shared and from_one.all())


def _are_pairs(cells: pd.Series, columns: pd.DataFrame, reading: Reading) -> bool | None:
    """Whether number 1 of one class is number 1 of the other. None, if nothing shows it."""
    outcome = reading.outcome
    assert isinstance(outcome, Classes)
    labels = columns.get(outcome.column, outcome.values)[outcome.known].unique().tolist()
    if cells.name in _PAIR or any(is_near_tumour(t) or _MATCHED.search(t) for t in labels):
        return True
    personal = columns[[c for c in columns if c in _PERSONAL]]
    facts = personal.where(personal != "").groupby(cells.where(cells != ""))
    twice = facts.count() > 1
    if ((facts.nunique() > 1).sum() > twice.sum() / 4).any():  # more than a slip or a birthday
        return False
    if ((twice.sum() > 2) & (facts.first().nunique() > 2)).any():  # their ages agree
        return True
    others, tissue = (any(map(words.search, labels)) for words in (_OTHER_PEOPLE, _TISSUE))
    if cells.name in _PATIENT:
        return None if others and tissue else not others
    return False if others or (outcome.versus_normal and not tissue) else None


def _unpaired(reading: Reading, cells: pd.Series, in_doubt: bool) -> Reading:
    classes = reading.outcome.values.astype(object).fillna("unlabelled")
    reading = replace(reading, patients=_people((classes + " " + cells).where(cells != "", "")))
    start = f"The numbers in {cells.name} restart in each class"
    advice = f"If one number is one person in every class, give --patients {cells.name!r}"
    if not in_doubt:
        return reading.noting(f"{start}, so they are not pairs. {advice}.")
    question = f"{reading.name}: {start}. {advice}; if each sample is another's, --patients sample."
    return replace(reading, obstacles=(*reading.obstacles, question))
