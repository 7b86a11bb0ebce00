"""NanoString's RCC files: one a sample, with the counts in the section Code_Summary."""

import re

import pandas as pd

from mirlib.reading.formats.per_sample import opened, program_table, stacked
from mirlib.reading.reading import Reading
from mirlib.reading.text.files import File, Members
from mirlib.wording import counted

FILE = re.compile(r"\.rcc(\.gz)?$", re.IGNORECASE)
KEYS = ["CodeClass", "Name"]


def read_files(name: str, files: Members) -> Reading:
    found = [(_counts(file), _cartridge(file)) for file in opened(name, files)]
    counts = stacked([counts for counts, _ in found]).rename(index=lambda file: FILE.sub("", file))
    sheet = pd.DataFrame({"cartridge": [cartridge for _, cartridge in found]}, counts.index)
    classes, probes = map(counts.columns.get_level_values, KEYS)
    return Reading(
        name,
        counts.set_axis(list(probes), axis=1),
        sheet.loc[:, (sheet != "").any()],
        (f"{counted(len(files), 'NanoString RCC file')}.",),
        scale="counts",
        controls=frozenset(probes[~classes.str.startswith("Endogenous")]),
    ).setting_aside(["CodeClass", "Accession"], "annotation", "it describes the probes")


def _counts(file: File) -> pd.Series:
    section = re.search(r"<Code_Summary>(.*)</Code_Summary>", file.text, re.DOTALL)
    # After a bar stands the probe's background factor, which differs between lots of one code set.
    text = re.sub(r"\|[\d.]+(?=,)", "", section[1]) if section else ""
    table = program_table(file.name, text, KEYS, "Count")
    return table.set_index(KEYS)["Count"].sort_index().rename(file.name)


def _cartridge(file: File) -> str:
    found = re.search(r"^CartridgeID,(.*)", file.text, re.MULTILINE)
    return found[1].strip() if found else ""
