"""GEO's two-colour arrays. A value is a ratio, so one channel must be a shared reference."""

import re
from dataclasses import replace

import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.reading import Reading
from mirlib.wording import listed

SECOND = " (ch2)"
SOURCE = "source_name"
_OF_THE_ARRAY = ("title", "description", "platform_id", "submission_date")
_REFERENCE = re.compile(r"\b(ref(erence)?|pool(ed)?|universal|common)\b", re.IGNORECASE)


def with_one_channel(reading: Reading) -> Reading:
    """The reading with the sheet of the channel that holds the samples."""
    sheet = reading.samples
    if not {SOURCE, SOURCE + SECOND} <= set(sheet):
        return reading
    own = [column for column in sheet if column.startswith(_OF_THE_ARRAY)]
    second = sheet[[column for column in sheet if SECOND in column]]
    channels = [sheet.drop(columns=[*own, *second]), second]
    sources = sheet[SOURCE], sheet[SOURCE + SECOND]
    merits = [_as_reference(*pair) for pair in zip(channels, sources, strict=True)]
    if not any(max(merits)) and not sources[0].equals(sources[1]):
        pairs = dict.fromkeys(sources[0] + " against " + sources[1])
        raise InputError(
            f"{reading.name}: each array holds two samples, or its dyes were swapped "
            f"({listed(pairs, 3)}), so a ratio belongs to neither class. Give a table with each "
            "sample's own intensities, from the series' raw files."
        )
    reference = 0 if merits[0] > merits[1] else 1
    kept = sheet.drop(columns=list(channels[reference]))
    return (
        replace(reading, samples=kept.rename(columns=lambda column: column.replace(SECOND, "")))
        .setting_aside(channels[reference], "annotation", "it describes the reference channel")
        .noting(
            f"Two-colour arrays, with the samples in channel {2 - reference}. Values are taken as "
            f"GEO asks for them: the sample over the reference ({sources[reference].iloc[0]})."
        )
    )


def _as_reference(channel: pd.DataFrame, source: pd.Series) -> tuple[bool, bool, bool]:
    """The signs that a channel is the reference, the strongest first."""
    is_named = all(_REFERENCE.search(cell.replace("_", " ")) for cell in source)
    return bool((channel.nunique() == 1).all()), is_named, source.nunique() == 1
