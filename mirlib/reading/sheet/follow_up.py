"""Each patient's time and event, for one tumour a patient."""

import re
from dataclasses import replace

import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.outcomes.classes import Classes
from mirlib.outcomes.survival import FEWEST_AT_HORIZON, Survival
from mirlib.parameters import CohortOptions
from mirlib.reading.headings import Headings, plain
from mirlib.reading.reading import Reading
from mirlib.reading.sheet.covariates import as_numbers, known_cells
from mirlib.reading.sheet.joining import find_column
from mirlib.reading.sheet.labels import ANSWERS, tally
from mirlib.splits import NORMAL_AND_CANCER
from mirlib.wording import counted, listed

FEWEST_EVENTS = 10
NORMAL = "normal tissue"
_DEATH = r"dead|deceased|died|death|expired"
_RELAPSE = r"relapsed?|recurred|recurrence|progressed|progression|recurred progressed"
_EVENTS = (Headings(_DEATH), Headings(_RELAPSE), Headings("event"))
_CENSORED = Headings(
    rf"alive|living|censor(ed)?|(no|not|non) ({_DEATH}|{_RELAPSE}|event)"
    r"|(disease|event|relapse|recurrence|progression) ?free"
)
# Under these headings, 1 or yes may well mean that nothing happened.
_TURNED = Headings(
    r".*(cens|cnsr|alive|living|survived|survivor).*|(.* )?(\w*free|survival)|(no|not|non) .*"
)
_YES_MAY_BE_WELL = Headings(r"(?!.*(event|death)).*(surviv|vital|free).*")
_CODED = re.compile(r"([01])(?:[.,]0+)?(?:\s*[:=(-]\s*(\D.*))?")  # 1, 1.0 or 1:DECEASED


def with_follow_up(reading: Reading, options: CohortOptions) -> Reading:
    """Survival in place of the classes. Whatever is left without it gets a reason."""
    if not (options.time and options.event):
        raise InputError("Survival needs both --time COLUMN and --event COLUMN.")
    reasons = reading.unclassed | dict.fromkeys(normals(reading), NORMAL)
    times, events = (
        known_cells(reading.samples[find_column(reading.name, reading.samples, *asked)])
        .drop(list(reasons))
        .dropna()
        for asked in ((options.time, "--time"), (options.event, "--event"))
    )
    time, event = _times(reading.name, times, options), _events(reading.name, events, options)
    both = pd.concat([time, event], axis=1, keys=["time", "event"]).reindex(event.index)
    _check_gaps(reading.name, both["time"].isna(), events, str(time.name))
    both = both[(both["time"] > 0) | (both["event"] == 1)].dropna().sort_index()
    unfollowed = reading.values.index.difference([*reasons, *both.index], sort=False)
    reasons |= dict.fromkeys(unfollowed, "no follow-up")
    reasons |= dict.fromkeys(_further(reading, both), "a further tumour of the same patient")
    both = both.drop(list(reasons), errors="ignore")
    time, event = (part[both.index].reindex(reading.values.index) for part in (time, event))
    outcome = Survival.of(time, event, tuple(options.horizons or ()))
    said = [tally(events[both.index[both["event"] == code]]) for code in (1, 0)]
    return replace(reading, outcome=outcome, unclassed=reasons).noting(
        f"Follow-up from {time.name} and {event.name}. Events: {said[0]}. Censored: {said[1]}."
    )


def check_events(cohort: Cohort, outcome: Survival) -> None:
    if (events := cohort.patients[outcome.event].nunique()) < FEWEST_EVENTS:
        has = f"too few events, {events}" if events else "no events"
        raise InputError(
            f"{cohort.name} has {has} among {counted(len(cohort), 'tumour')} with follow-up. "
            f"Choosing and testing a panel needs at least {FEWEST_EVENTS}. Check --event and "
            "--event-is, or take a commoner event, such as progression."
        )
    if outcome.time[outcome.event].min() == outcome.time.max():
        raise InputError(f"{cohort.name}: nobody's {outcome.time_column} is after the first event.")
    for time in (time for time in outcome.asked_horizons if not outcome.reaches(time)):
        raise InputError(
            f"{cohort.name}: an AUC at --horizons {time:g} needs {FEWEST_AT_HORIZON} events by "
            f"then, and as many patients followed for longer. {outcome.time_column} runs from "
            f"{outcome.time.min():g} to {outcome.time.max():g}."
        )


def normals(reading: Reading) -> list[str]:
    """The samples that are known to be normal tissue."""
    classes = reading.outcome
    if not isinstance(classes, Classes):
        return [sample for sample, why in reading.unclassed.items() if why == NORMAL]
    has_normal = classes.versus_normal or classes.calls == NORMAL_AND_CANCER
    return classes.values.index[has_normal & (classes.strata.codes == 0)].tolist()


def _times(source: str, cells: pd.Series, options: CohortOptions) -> pd.Series:
    time = as_numbers(source, cells, options.decimal) if len(cells) else None
    if time is None:
        words = cells[pd.to_numeric(cells, errors="coerce").isna()]
        raise InputError(
            f"{source}: --time needs each tumour's length of follow-up as a plain number, and "
            f"{cells.name} holds {listed(words.unique(), 3)}."
        )
    if (time < 0).any():
        raise InputError(
            f"{source}: {cells.name} is negative for {listed(time.index[time < 0])}. A time of "
            "follow-up cannot be: correct it, empty the cell, or use --exclude."
        )
    return time


def _events(source: str, cells: pd.Series, options: CohortOptions) -> pd.Series:
    labels = cells.unique().tolist()
    if not options.event_is:
        meant, cause = (
            _evident(labels, str(cells.name)),
            "it is not evident which value is the event",
        )
    else:
        wanted = set(map(_key, options.event_is))
        is_met = wanted <= set(map(_key, labels))
        meant = {label: _key(label) in wanted for label in labels} if is_met else None
        cause = f"not all of {listed(options.event_is)} occur"
    if meant is None:
        raise InputError(
            f"{source}: in {cells.name}, {cause}. It holds {tally(cells, 12)}. Give "
            "--event-is VALUE for each value that means the event happened; the others count as "
            "censored."
        )
    return cells.map(meant).astype(float)


def _key(label: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", label.casefold().strip())


def _evident(labels: list[str], heading: str) -> dict[str, bool] | None:
    """By the labels' words; failing that by 1 and 0 or yes and no, if nothing speaks against it."""
    words, answers, kinds = {}, {}, set()
    for label in labels:
        coded = _CODED.fullmatch(label)
        text = (coded[2] or "") if coded else label
        kind = [pattern for pattern in _EVENTS if text in pattern]
        kinds.update(kind)
        if (kind or text in _CENSORED) and "?" not in text:
            words[label] = bool(kind)
        answer = coded[1] if coded else {"y": "yes", "n": "no"}.get(plain(label), label.casefold())
        if answer in ANSWERS:
            answers[label] = ANSWERS[answer]
    if len(words) == len(labels) and len(kinds) < 2:  # is a relapse the event, where some died?
        return words
    is_plain = len(answers) == len(labels) and words.items() <= answers.items()
    is_yes_or_no = not all(map(_CODED.fullmatch, labels))
    in_doubt = heading in _TURNED or (is_yes_or_no and heading in _YES_MAY_BE_WELL)
    return answers if is_plain and (words or not in_doubt) else None


def _check_gaps(source: str, lacks_time: pd.Series, events: pd.Series, column: str) -> None:
    """A column such as days_to_death is empty for the living, who would all be left out."""
    by_status = lacks_time.groupby(events)
    shares = by_status.mean()[by_status.sum() >= 3]
    if len(shares) and shares.max() > 0.5 + lacks_time[events != shares.idxmax()].mean():
        raise InputError(
            f"{source}: {column} is empty for most patients whose {events.name} is "
            f"{shares.idxmax()}, and leaving them out would bias the result. --time needs one "
            "column with the time to the event or, without one, to the last follow-up."
        )


def _further(reading: Reading, both: pd.DataFrame) -> pd.Index:
    """Of a patient's tumours, all but the first by name."""
    patients = reading.patients[both.index]
    differ = both.groupby(patients).transform("nunique").max(axis=1) > 1
    if differ.any():
        raise InputError(
            f"{reading.name}: tumours of one patient differ in their follow-up: "
            f"{listed(patients[differ].sort_values(kind='stable').index)}. Correct it, keep one "
            "with --exclude, or check --patients."
        )
    return both.index[patients.duplicated()]
