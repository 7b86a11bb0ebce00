"""Any source -> `Cohort`: read it, find classes and patients, and normalise each sample."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from pandas.api.types import is_list_like

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.outcomes.classes import Classes
from mirlib.parameters import CohortOptions, checked
from mirlib.progress import doing
from mirlib.reading.companions import Sheet, with_sheet
from mirlib.reading.formats import geo
from mirlib.reading.named import COHORTS, read_named
from mirlib.reading.preparing import prepared
from mirlib.reading.probes.markers import with_markers
from mirlib.reading.reading import Reading
from mirlib.reading.sheet.covariates import with_adjustments
from mirlib.reading.sheet.labels import with_classes
from mirlib.reading.sheet.patients import with_patients
from mirlib.reading.sheet.tcga_clinical import with_clinical
from mirlib.reading.sources import read_frame, read_path
from mirlib.reading.table.orientation import WhichWayError
from mirlib.reading.table.repeats import with_repeats_settled
from mirlib.reading.text.cells import tidy
from mirlib.reading.text.files import open_file
from mirlib.wording import listed

Source: TypeAlias = str | os.PathLike | pd.DataFrame


def load_cohort(
    source: Source = "lung", sheet: Any = None, *, require_labels: bool = True, **options: Any
) -> Cohort:
    """A cohort from a file, a folder, a GEO accession, a cohort's name or a DataFrame.

    `sheet` is a sample sheet, as a path or a DataFrame. The other options are those of
    `CohortOptions`, such as `labels`, `classes`, `patients` and `scale`; see
    docs/your-data.md. With `require_labels=False`, one class or none is no error.
    """
    expected = options.pop("expected", ())  # a panel's classes
    reading = read_source(source, sheet, expected=expected, **options)
    if require_labels and reading.obstacles:
        raise InputError(reading.obstacles[0])
    if require_labels or reading.outcome.known.any():
        reading = reading.without(reading.unclassed)
    chosen = _options(source, sheet, options)
    cohort = prepared(reading, chosen, only_to_look=not require_labels)
    if require_labels and not isinstance(cohort.outcome, Classes):
        from mirlib.reading.sheet.follow_up import check_events

        check_events(cohort, cohort.outcome)  # type: ignore[arg-type]
    elif require_labels:
        _check_classes(cohort)
    return with_adjustments(cohort, chosen)


@doing("Reading the samples")
def read_source(
    source: Source,
    sheet: Any = None,
    *,
    expected: Sequence[str] = (),
    trained_on: Sequence[str] = (),
    **options: Any,
) -> Reading:
    """The values as stored, with classes and patients. Only `exclude` leaves samples out.

    `expected` are a panel's classes, which are looked for if the options name none.
    `trained_on` are its features, whose names may show which way a table lies.
    """
    chosen = _options(source, sheet, options)
    given: Sheet = open_file(Path(chosen.sheet).expanduser()) if chosen.sheet else None
    if isinstance(sheet, pd.DataFrame | pd.Series):
        given = pd.DataFrame(sheet)
    try:
        reading = _read(source, chosen, given)
    except WhichWayError as question:
        ways = [way for way, names in question.names.items() if set(names) & set(trained_on)]
        if len(ways) != 1:
            raise
        reading = _read(source, chosen.model_copy(update={"mirnas_in": ways[0]}), given)
    if chosen.repeated_names:  # a platform's probes and replicate wells follow it too
        reading = with_repeats_settled(reading, chosen.repeated_names)
    reading = with_markers(reading, chosen.references or (), trained_on)
    reading = _excluding(reading, chosen.exclude or [])
    reading = replace(reading, scale=chosen.scale or reading.scale)
    if not (chosen.time or chosen.event or chosen.event_is or chosen.horizons):
        return with_patients(with_classes(reading, chosen, expected), chosen)
    from mirlib.reading.sheet.follow_up import with_follow_up  # survival imports scikit-learn

    return with_follow_up(with_patients(with_classes(reading, chosen), chosen), chosen)


def _options(source: Source, sheet: Any, options: dict[str, Any]) -> CohortOptions:
    given = {name: value for name, value in options.items() if value is not None}
    if not isinstance(sheet, pd.DataFrame | pd.Series):
        given["sheet"] = sheet
    given = {n: os.fspath(v) if isinstance(v, os.PathLike) else v for n, v in given.items()}
    for name in given.keys() & {"normal", "cancer", "classes", "event_is"}:  # True, 0 or an array
        given[name] = list(map(tidy, given[name] if is_list_like(given[name]) else [given[name]]))
    own = COHORTS[source].options if isinstance(source, str) and source in COHORTS else {}
    parameters = checked(own | given)
    for name in given.keys() - CohortOptions.model_fields.keys():
        raise InputError(
            f"{name} is no cohort option. Use {listed(CohortOptions.model_fields, 20)}."
        )
    return parameters


def _read(source: Source, options: CohortOptions, sheet: Sheet) -> Reading:
    if isinstance(source, pd.DataFrame):
        return read_frame(source, options, sheet)
    if not isinstance(source, str | os.PathLike) or not str(source):
        raise InputError("The source must be a path, a name, a GEO accession or a DataFrame.")
    if source in COHORTS:
        reading = with_sheet(read_named(str(source)), sheet, options)
        return with_clinical(reading, options) if str(source).startswith("tcga-") else reading
    path = Path(source).expanduser()
    if geo.ACCESSION.fullmatch(str(source)) and isinstance(source, str) and not path.is_file():
        accession = source.upper()
        return replace(read_path(geo.fetch_series(accession), options, sheet), name=accession)
    if not path.exists():
        close = difflib.get_close_matches(str(source), COHORTS, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`mirlib cohorts` lists the names."
        raise InputError(f"There is no file, folder or cohort {source}. {hint}")
    return read_path(path, options, sheet)


def _excluding(reading: Reading, names: list[str]) -> Reading:
    samples, wanted = reading.values.index, list(map(tidy, names))
    for name in (name for name in wanted if name not in samples):
        close = difflib.get_close_matches(name, samples, n=3, cutoff=0.4) or samples
        raise InputError(
            f"{reading.name} has no sample {name!r} to exclude; it has {listed(close)}."
        )
    return reading.without(dict.fromkeys(wanted, "excluded by name"))


def _check_classes(cohort: Cohort) -> None:
    counts = cohort.classes.counts
    if empty := [name for name, count in counts.items() if not count]:
        reasons = listed(dict.fromkeys(cohort.left_out.values()), 3)
        aside = f" ({len(cohort.left_out)} were left out: {reasons})" if cohort.left_out else ""
        lack = "only one class" if len(counts) == 2 else f"no sample of {listed(empty)}"
        raise InputError(
            f"{cohort.name} has {lack}: {cohort.outcome}{aside}. Markers are found by comparing "
            "classes: add the missing samples, or check --labels, --classes, --normal and --cancer."
        )
