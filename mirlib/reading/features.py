"""Which of a source's features may become markers."""

from collections import Counter
from dataclasses import replace

from mirlib.reading.names import clean_name, has_mirna_names, marker_mask
from mirlib.reading.reading import Reading
from mirlib.wording import listed


def with_markers(reading: Reading) -> Reading:
    """Plain names for the features, and the controls among them marked."""
    names = [clean_name(name) for name in reading.values.columns.tolist()]
    controls = {name for name, ok in zip(names, marker_mask(names), strict=True) if not ok}
    controls |= set(map(clean_name, reading.controls))
    values = reading.values.set_axis(names, axis=1)
    reading = replace(reading, values=values, controls=frozenset(controls))
    if controls:
        aside = dict.fromkeys(name or "(no name)" for name in names if name in controls)
        reading = reading.noting(f"Not miRNAs, so never markers: {listed(aside)}.")
    if repeats := [n for n, count in Counter(names).items() if count > 1 and n not in controls]:
        reading = reading.noting(f"Repeats were averaged for {listed(repeats, 3)}.")
    if not has_mirna_names(names):
        reading = reading.noting(f"The features have no miRNA names: {listed(names, 3)}.")
    return reading
