"""What the formats with one file a sample share."""

import re
from collections.abc import Iterator
from io import StringIO

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.limits import check_limit
from mirlib.reading.probes.names import has_mirna_names, is_mirna
from mirlib.reading.text.cells import TEXT, number
from mirlib.reading.text.delimited import records
from mirlib.reading.text.files import File, Members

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


def side_by_side(name: str, files: Members) -> str | None:
    """As one table, files that each hold a sample's names and values, as HTSeq writes them."""
    samples, said = [], set()
    for file in opened(name, files):
        try:
            table = records(file.name, file.text)
        except InputError:
            return None
        if table.width != 2 or len(table.rows) < 2:
            return None
        names, cells = table.columns([0, 1])
        top = int(not is_mirna(names[0]) and (not names[0] or number(cells[0]) == TEXT))
        if not has_mirna_names(names[top:]):
            return None
        said.add(cells[0] * top)
        samples.append(pd.Series(cells[top:], names[top:], name=_ENDING.sub("", file.name)))
    if len(samples) < 2:
        return None
    measure = said.pop() if len(said) == 1 else ""  # such as Ct, which tells the scale
    return f"# {measure}\n" * bool(measure) + stacked(samples).T.to_csv(
        sep="\t", index_label="miRNA"
    )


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
