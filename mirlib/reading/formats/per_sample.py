"""What the formats with one file a sample share."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from io import StringIO
from pathlib import PurePath

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.parameters import CohortOptions
from mirlib.reading.limits import check_limit
from mirlib.reading.probes.names import has_mirna_names, is_mirna
from mirlib.reading.reading import Reading
from mirlib.reading.scale.wild import HIGHEST_LOG
from mirlib.reading.table import read_table
from mirlib.reading.text.cells import TEXT, number, numbers_of
from mirlib.reading.text.delimited import Records, records
from mirlib.reading.text.files import File, Members
from mirlib.reading.text.grid import text_grid
from mirlib.wording import listed

FEW_READS = 10
_ENDING = re.compile(r"(\.(txt|[ct]sv|tab|gz|bz2|xz))+$", re.IGNORECASE)


def opened(name: str, files: Members) -> Iterator[File]:
    """One file after another, as long as they stay within the limits together."""
    check_limit(name, "samples", len(files))
    size = 0
    for file in (read() for read in files.values()):
        size += len(file.content)
        check_limit(name, "bytes unpacked", size)
        yield file


def stacked(samples: list[pd.Series]) -> pd.DataFrame:
    """Samples x probes, from files that must all list the same probes."""
    first = samples[0]
    for sample in samples:
        if not sample.index.equals(first.index):
            raise InputError(
                f"{sample.name} lists {len(sample)} probes and {first.name} {len(first)}, and they "
                "are not the same. One is truncated, or of another release: download it again, or "
                "remove it."
            )
    return pd.DataFrame(np.array(samples), [sample.name for sample in samples], first.index)


def aligned(samples: list[pd.Series]) -> pd.DataFrame:
    """Samples x features, with gaps for what a sample does not list. A repeated name stays so."""
    if all(own.index.is_unique for own in samples):
        return pd.concat(samples, axis=1, sort=False).T
    turns = [own.set_axis([own.index, own.groupby(level=0).cumcount()]) for own in samples]
    return pd.concat(turns, axis=1, sort=False).droplevel(1).T


def side_by_side(
    name: str, files: Members, options: CohortOptions, known: set[str]
) -> Reading | None:
    """As one table, files that each hold a sample's names and values, as HTSeq writes them."""
    # Some programs give every sample a folder, and every file the same name.
    by_folder = len({PurePath(path).name for path in files}) == 1
    samples, said, choices = [], set(), set()
    unused: dict[str, None] = {}
    for path, file in zip(files, opened(name, files), strict=True):
        try:
            table = records(file.name, file.text)
        except InputError:
            return None
        if len(table.rows) < 2:
            return None
        header, names = table.row(0), table.columns([0])[0]
        top = int(not is_mirna(names[0]) and (not names[0] or number(header[1]) == TEXT))
        if not has_mirna_names(names[top:]) or (table.width > 2 and not top):
            return None
        chosen = _value_columns(table, options.sample_columns)
        if len(chosen) != 1:
            choices.add(tuple(header[j] for j in chosen))
            continue
        cells = table.columns(chosen)[0]
        said.add(cells[0] * top)
        unused |= {cell: None for j, cell in enumerate(header) if j not in (0, *chosen)}
        sample = PurePath(path).parent.as_posix() if by_folder else _ENDING.sub("", file.name)
        samples.append(pd.Series(cells[top:], names[top:], name=sample))
    if not samples and len(choices) == 1 and (measures := choices.pop()):
        raise InputError(
            f"{name}: each file has the measures {listed(measures, 12)}. Name the one to use with "
            "--sample-columns."
        )
    if len(samples) < max(len(files), 2):
        return None
    notes = [f"One file a sample, which is named after {'its folder' if by_folder else 'it'}."]
    if _list_only_reads(samples):
        merged = aligned(samples).fillna("0")
        notes.append("The files list only what they saw, so a miRNA that one lacks has no reads.")
    else:
        merged = stacked(samples)
    measure = said.pop() if len(said) == 1 else ""  # such as Ct, which tells the scale
    text = f"# {measure}\n" * bool(measure) + merged.T.to_csv(sep="\t", index_label="miRNA")
    grid = text_grid(name, text, options.decimal)
    reading = read_table(grid, options.model_copy(update={"sample_columns": None}), known)
    return reading.noting(*notes).setting_aside(unused, "annotation", "another column is used")


def _value_columns(table: Records, wanted: list[str] | None) -> list[int]:
    if table.width == 2:
        return [1]
    header, first = table.row(0), table.row(1)
    numeric = [j for j in range(1, table.width) if header[j] and number(first[j]) != TEXT]
    asked = (j for j in numeric for p in wanted or () if fnmatchcase(header[j].lower(), p.lower()))
    return list(asked) or numeric


def _list_only_reads(samples: list[pd.Series]) -> bool:
    """Whether the files differ since each lists only what it saw, from a read or two upwards."""
    longest = max((own.index for own in samples), key=len)
    starts = [own.index.equals(longest[: len(own)]) for own in samples]
    is_cut = any(
        start and len(own) < len(longest) for start, own in zip(starts, samples, strict=True)
    )
    if all(starts) or is_cut:
        return False
    levels = (numbers_of(own.to_numpy(dtype=object)) for own in samples)
    return all(0 < x.min() <= FEW_READS and HIGHEST_LOG < x.max() < TEXT for x in levels)


def program_table(name: str, text: str, keys: list[str], counts: str) -> pd.DataFrame:
    """Programs write these tables and people do not, so any departure is damage."""
    try:
        separator = max("\t,;", key=text[:1000].lstrip().partition("\n")[0].count)
        table = pd.read_csv(StringIO(text), sep=separator, dtype={counts: float})
        if table.iloc[-1].isna().any() or any(table[key].hasnans for key in (*keys, counts)):
            raise ValueError("a row is cut short")
    except (ValueError, LookupError) as error:
        raise InputError(
            f"{name} is truncated or altered in its table of {counts} ({str(error).strip()}). "
            "Download or copy it again."
        ) from None
    return table
