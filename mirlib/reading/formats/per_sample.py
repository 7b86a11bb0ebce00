"""What the formats with one file a sample share."""

from collections.abc import Iterator
from io import StringIO

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.limits import check_limit
from mirlib.reading.text.files import File, Members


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
