"""Sources with one file a sample: GDC downloads and NanoString's RCC files."""

import re
from collections.abc import Callable
from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.files import File, Members
from mirlib.reading.limits import check_limit
from mirlib.reading.reading import Reading
from mirlib.wording import counted

GDC_FILE = re.compile(r"mirnas?\.quantification\.txt(\.gz)?$", re.IGNORECASE)
RCC_FILE = re.compile(r"\.rcc(\.gz)?$", re.IGNORECASE)


def read_gdc(name: str, files: Members) -> Reading:
    """Samples are named by their files, as in the column File Name of GDC's sample sheet."""
    counts = _each(name, files, _gdc_counts)
    note = f"A GDC download of {counted(len(files), 'file')}."
    return Reading(name, counts, pd.DataFrame(index=counts.index), (note,), scale="counts")


def with_gdc_names(reading: Reading) -> Reading:
    """Barcodes in place of file names. A sample's second aliquot is told apart by a number."""
    if "Sample ID" not in reading.samples or not GDC_FILE.search(reading.values.index[0]):
        return reading
    ids = reading.samples["Sample ID"].str.partition(",")[0]
    ids = ids.where(ids != "", ids.index)
    turn = ids.groupby(ids).cumcount() + 1
    names = ids.where(turn == 1, ids + " (" + turn.astype(str) + ")").tolist()
    return replace(
        reading, values=reading.values.set_axis(names), samples=reading.samples.set_axis(names)
    )


def read_rcc(name: str, files: Members) -> Reading:
    counts = _each(name, files, _rcc_counts).rename(index=lambda file: RCC_FILE.sub("", file))
    classes, probes = (counts.columns.get_level_values(level) for level in (0, 1))
    return Reading(
        name,
        counts.set_axis(probes, axis=1),
        pd.DataFrame(index=counts.index),
        (f"{counted(len(files), 'NanoString RCC file')}.",),
        scale="counts",
        controls=frozenset(probes[~classes.str.startswith("Endogenous")]),
    )


def _each(name: str, files: Members, parse: Callable[[File], pd.Series]) -> pd.DataFrame:
    check_limit(name, "samples", len(files))
    samples: list[pd.Series] = []
    size = 0
    for file in (read() for read in files.values()):
        size += len(file.content)
        check_limit(name, "bytes unpacked", size)
        samples.append(parse(file).rename(file.name))
        if not samples[-1].index.equals(samples[0].index):
            raise InputError(
                f"{file.name} lists {len(samples[-1])} probes and {samples[0].name} "
                f"{len(samples[0])}, and they are not the same. One is truncated, or of another "
                "release: download it again, or remove it."
            )
    return pd.DataFrame(np.array(samples), [s.name for s in samples], samples[0].index)


def _gdc_counts(file: File) -> pd.Series:
    return _counts(file.name, file.text, ["miRNA_ID"], "read_count")


def _rcc_counts(file: File) -> pd.Series:
    table = re.search(r"<Code_Summary>(.*)</Code_Summary>", file.text, re.DOTALL)
    return _counts(file.name, table[1] if table else "", ["CodeClass", "Name"], "Count")


def _counts(name: str, text: str, keys: list[str], heading: str) -> pd.Series:
    """Programs write these files and people do not, so any departure is damage."""
    try:
        table = pd.read_csv(StringIO(text), sep="\t" if "\t" in text else ",")
        if table.iloc[-1].isna().any():
            raise ValueError("its last row is cut short")
        return table.set_index(keys)[heading].astype(float).sort_index()
    except (ValueError, LookupError) as error:
        raise InputError(
            f"{name} is truncated or altered in its table of {heading} ({str(error).strip()}). "
            "Download or copy it again."
        ) from None
