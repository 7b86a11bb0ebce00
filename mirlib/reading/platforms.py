"""Turn an array's probe IDs into miRNA names."""

import re
from dataclasses import replace

from mirlib.errors import InputError
from mirlib.reading.delimited import records
from mirlib.reading.names import is_mirna, name_merit
from mirlib.reading.reading import Reading
from mirlib.reading.sheet import text_table
from mirlib.wording import listed


def probe_names(name: str, text: str) -> dict[str, str]:
    """Each probe's name, from a GEO platform or any table that starts with the probes' IDs."""
    if "!platform_table_begin" in text:
        text, ended, _ = text.partition("!platform_table_begin")[2].partition("!platform_table_end")
        if not ended:
            raise InputError(f"{name} is truncated in its platform's table. Download it again.")
    table = text_table(records(name, re.sub(r"(?m)^[#!^].*", "", text), ragged=True))
    probes = table.iloc[:, 0].tolist()
    best = max(table, key=lambda heading: name_merit(table[heading].tolist()), default=None)
    names = dict(zip(probes, table[best], strict=True))
    for flags in (table[h] for h in table if re.fullmatch("control.?type", h, re.IGNORECASE)):
        controls = table.iloc[:, 0][~flags.str.casefold().isin(["", "0", "false"])]
        names |= {probe: f"{names[probe] or probe} (control)" for probe in controls}
    return names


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
