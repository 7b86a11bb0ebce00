"""What a manuscript needs beside the results: the flow of samples, and the patients."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from mirlib.artefacts.columns import BATCH, CLINICAL
from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.reading.headings import PATIENT, SAMPLE
from mirlib.reading.sheet.covariates import as_numbers, known_cells
from mirlib.validation.assessment import Assessment
from mirlib.wording import counted

MOST_LEVELS, FEWEST_NUMBERS, MOST_COLUMNS = 10, 6, 40
Row = tuple[str, str, list[str]]


def flow(assessment: Assessment) -> pd.DataFrame:
    """Each `step` from the source to the estimate, with its `samples` and `patients`."""
    cohort, evidence = assessment.cohort, assessment.evidence
    everyone = len(cohort), cohort.patients.nunique()
    rows: list[tuple[str, str, int, int | None]] = [
        ("read", "", len(cohort) + len(cohort.left_out), None if cohort.left_out else everyone[1]),
        *(("left out", why, n, None) for why, n in Counter(cohort.left_out.values()).most_common()),
        ("analysed", "", *everyone),
    ]
    for name, members in _groups(cohort).items():
        rows.append(("of which", name, int(members.sum()), cohort.patients[members].nunique()))
    if evidence:
        nested = evidence.nested
        how = f"{nested.folds} folds by patient, {counted(nested.repeats, 'repeat')}"
        rows.append(("held out in turn", how, nested.scores.index.nunique(), everyone[1]))
        shuffles = counted(len(evidence.permutation.shuffled), "shuffle")
        rows.append(("permutation test", shuffles, evidence.permutation.n_samples, None))
    table = pd.DataFrame(rows, columns=["step", "detail", "samples", "patients"])
    return table.astype({"patients": "Int64"})


def patients(cohort: Cohort) -> pd.DataFrame:
    """The sheet's columns for each group and for all.

    A patient counts once in a group, unless the column differs between some patient's samples.
    """
    groups = [*_groups(cohort).items(), ("overall", pd.Series(True, cohort.patients.index))]
    ids = [cohort.patients[members] for _, members in groups]
    rows: list[Row] = [
        ("patients", "", [f"{own.nunique():,}" for own in ids]),
        ("samples", "", [f"{len(own):,}" for own in ids]),
    ]
    columns = list(_characteristics(cohort))
    for cells in columns[:MOST_COLUMNS]:
        parts = [cells[own.index] for own in ids]
        if cells.groupby(cohort.patients).nunique().max() > 1:
            rows += _summed_up(cells.rename(f"{cells.name} (of samples)"), parts)
        else:
            rows += _summed_up(cells, [part.groupby(cohort.patients).first() for part in parts])
    if rest := len(columns[MOST_COLUMNS:]):
        rows.append((counted(rest, "further column"), "not shown", [""] * len(ids)))
    index = pd.MultiIndex.from_tuples([row[:2] for row in rows], names=["characteristic", "value"])
    headings = pd.Index([name for name, _ in groups], name="")
    return pd.DataFrame([row[2] for row in rows], index, headings)


def _groups(cohort: Cohort) -> dict[str, pd.Series]:
    outcome = cohort.outcome
    if outcome.kind == "survival":  # whose strata may be halves of the follow-up
        return {"event": outcome.values["event"] == 1, "censored": outcome.values["event"] == 0}
    return {name: outcome.values == name for name in cohort.classes.names}


def _characteristics(cohort: Cohort) -> Iterator[pd.Series]:
    """The follow-up, the covariates, and the other columns that name nobody."""
    if cohort.outcome.kind == "survival":
        yield cohort.outcome.values["time"].rename(cohort.outcome.columns[0])
    covariates = pd.DataFrame() if cohort.covariates is None else cohort.covariates
    yield from (cells for _, cells in covariates.items())
    for name, column in cohort.samples.items():
        if name in (*cohort.outcome.columns, *covariates) or name in PATIENT or name in SAMPLE:
            continue
        cells = known_cells(column)
        numbers = None if name in BATCH and name not in CLINICAL else _numbers(cells)
        if numbers is not None and numbers.nunique() >= FEWEST_NUMBERS:
            yield numbers
        elif name in BATCH or 0 < cells.nunique() <= min(MOST_LEVELS, max(cells.count() / 2, 2)):
            yield cells


def _numbers(cells: pd.Series) -> pd.Series | None:
    try:
        return as_numbers("", cells)
    except InputError:  # no median is better than a doubtful one
        return None


def _summed_up(cells: pd.Series, groups: list[pd.Series]) -> list[Row]:
    name = str(cells.name)
    if cells.dtype.kind in "iuf":
        rows = [(name, "median (quartiles)", [_quartiles(group) for group in groups])]
    elif cells.nunique() > MOST_LEVELS:
        rows = [(name, "different values", [str(group.nunique()) for group in groups])]
    else:
        levels = sorted(cells.dropna().unique())
        rows = [(name, level, [_share(group == level) for group in groups]) for level in levels]
    if any(group.isna().any() for group in groups):
        rows.append((name, "missing", [_share(group.isna()) for group in groups]))
    return rows


def _quartiles(values: pd.Series) -> str:
    three = values.quantile([0.5, 0.25, 0.75])
    shown = (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in three)
    return "{} ({} to {})".format(*shown) if values.notna().any() else ""


def _share(mask: pd.Series) -> str:
    return f"{mask.sum():,} ({mask.mean():.0%})" if len(mask) else ""
