"""Turn an array's probe IDs into miRNA names, by GEO's platform or ArrayExpress's ADF."""

import re
from dataclasses import replace

import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.headings import Headings
from mirlib.reading.probes.names import is_mirna, name_merit
from mirlib.reading.reading import Reading
from mirlib.reading.sheet.joining import text_table
from mirlib.reading.text.delimited import records
from mirlib.wording import listed

_ADF_TABLE = re.compile(r"^\[main\]\s*$", re.MULTILINE | re.IGNORECASE)
_REPORTER = Headings(r"reporter (name|identifier)")
_ROLE = Headings(r"(reporter )?control ?type|reporter group role")
_MARK = " (control)"
_NO_CONTROL = ["", "0", "false", "experimental"]


def probe_names(name: str, text: str) -> dict[str, str]:
    """Each probe's name: from a GEO platform, an ADF, or any table that starts with the IDs."""
    table = _table(name, text)
    reporter = next((heading for heading in table if heading in _REPORTER), None)
    probes = table[reporter or table.columns[0]]
    merits = {heading: name_merit(table[heading].tolist()) for heading in table}
    if reporter:  # a maker's own name, such as hsa-mir-123-precNo1, serves only if no other does
        merits[reporter] = min(merits[reporter], 0.5)
    names = dict(zip(probes, table[max(merits, key=merits.__getitem__)], strict=True))
    for roles in (table[heading] for heading in table if heading in _ROLE):
        controls = probes[~roles.str.casefold().isin(_NO_CONTROL)]
        names |= {p: f"{names[p].removesuffix(_MARK) or p}{_MARK}" for p in controls}
    return names


def _table(name: str, text: str) -> pd.DataFrame:
    if "!platform_table_begin" in text:
        text, ended, _ = text.partition("!platform_table_begin")[2].partition("!platform_table_end")
        if not ended:
            raise InputError(f"{name} is truncated in its platform's table. Download it again.")
    text = re.sub(r"(?m)^[#!^].*", "", _ADF_TABLE.split(text)[-1])
    return text_table(records(name, text, ragged=True))


def with_platform(reading: Reading, platform: str, names: dict[str, str]) -> Reading:
    """Probes that the platform gives no miRNA's name become controls."""
    probes = list(reading.values.columns)
    if not any(is_mirna(names.get(probe, "")) for probe in probes):
        raise InputError(
            f"Platform {platform} gives no miRNA's name to the probes of {reading.name} "
            f"({listed(probes, 3)}). Is this a miRNA series, and is that its platform?"
        )
    renamed = [names.get(probe) or probe for probe in probes]
    return replace(
        reading,
        values=reading.values.set_axis(renamed, axis=1),
        controls=reading.controls | {name for name in renamed if not is_mirna(name)},
    ).noting(f"Platform {platform} names the probes.")
