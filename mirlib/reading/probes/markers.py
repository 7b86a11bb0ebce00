"""Which of a source's features may become markers, and what became of the others."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from mirlib.cohort import Aside
from mirlib.names.matching import candidates
from mirlib.names.spelling import clean_name
from mirlib.reading import headings
from mirlib.reading.probes.names import has_mirna_names
from mirlib.reading.probes.roles import CONTROL, FOREIGN, MARKER, roles
from mirlib.reading.reading import Reading
from mirlib.wording import listed


def with_markers(
    reading: Reading, references: Collection[str] = (), trained_on: Collection[str] = ()
) -> Reading:
    """Plain names for the features. Other species' probes go, unless they are `references`.

    If a panel was `trained_on` some of them, all stay, since they were part of its totals.
    """
    names = [clean_name(name) for name in reading.values.columns.tolist()]
    sheet = reading.samples
    organisms = {cell for c in sheet if c in headings.ORGANISM for cell in sheet[c].tolist()}
    found = dict(zip(names, roles(names, organisms), strict=True))
    if any(found.get(clean_name(name)) == FOREIGN for name in trained_on):
        found = {name: MARKER if role == FOREIGN else role for name, role in found.items()}
    declared = set(map(clean_name, reading.controls))
    asked = references if FOREIGN in found.values() else ()
    wanted = {column for name in asked for column in candidates(name, names)}
    for name in (name for name, role in found.items() if role != MARKER or name in declared):
        if found[name] != FOREIGN or name in wanted:
            found[name] = CONTROL
    values = reading.values.set_axis(names, axis=1)
    if FOREIGN in found.values():
        values = values.loc[:, [found[name] != FOREIGN for name in names]]
    aside = [Aside(name or "(no name)", *role) for name, role in found.items() if role != MARKER]
    repeats = [n for n, count in Counter(names).items() if count > 1 and found[n] == MARKER]
    reading = replace(
        reading,
        values=values,
        controls=frozenset(name for name, role in found.items() if role == CONTROL),
        aside=(*reading.aside, *aside),
    )
    reading = reading.noting(*_notes(reading.aside))
    if repeats:
        reading = reading.setting_aside(repeats, "repeat", "averaged into one miRNA")
        reading = reading.noting(f"Repeats were averaged for {listed(repeats, 3)}.")
    if not has_mirna_names(names):
        reading = reading.noting(f"The features have no miRNA names: {listed(names, 3)}.")
    return reading


def _notes(aside: Collection[Aside]) -> list[str]:
    """The controls and whatever was dropped, since the notes go into every report."""
    dropped: dict[str, list[str]] = {}
    for item in (item for item in aside if item.role == "dropped"):
        dropped.setdefault(item.why, []).append(item.name)
    controls = [item.name for item in aside if item.role == "control"]
    return [f"Not miRNAs, so never markers: {listed(controls)}."] * bool(controls) + [
        f"Dropped, {len(names):,} ({why}): {listed(names, 3)}." for why, names in dropped.items()
    ]
