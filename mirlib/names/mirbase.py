"""The human miRNAs of miRBase 22."""

from functools import cache

import pandas as pd

from mirlib.paths import DATA


@cache
def mirbase() -> pd.DataFrame:
    """Columns precursor, precursor_accession, mature and mature_accession, one row a pair."""
    return pd.read_csv(DATA / "mirbase22.tsv.xz", sep="\t")


@cache
def names_by_accession() -> dict[str, str]:
    table = mirbase()
    return {
        accession: name
        for kind in ("precursor", "mature")
        for accession, name in zip(table[f"{kind}_accession"], table[kind], strict=True)
    }
