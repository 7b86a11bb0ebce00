"""The human names of earlier miRBase releases, from Bioconductor's miRBaseConverter."""

import re
import warnings
from functools import cache
from io import BytesIO

import pandas as pd

from mirlib.downloads import fetch
from mirlib.errors import InputError

CURRENT = "22"
RELEASES = [
    "6",
    "7.1",
    "8",
    "8.1",
    "8.2",
    "9",
    "9.1",
    "9.2",
    "10",
    "10.1",
    *map(str, range(11, 23)),
]


def release_number(release: str | float) -> str:
    """`v9_2` as `9.2`, and `10.0` as `10`. Release 22.1 changed no human name."""
    number = re.sub(r"^v|\.0$|(?<=22)\.1$", "", str(release).strip().lower().replace("_", "."))
    if number not in RELEASES:
        raise InputError(
            f"There is no table of miRBase release {release}. Choose from {', '.join(RELEASES)}."
        )
    return number


def accessions_in(release: str) -> dict[str, str]:
    """The accession of each precursor and mature name, as that release spelled it."""
    return _history()[release]


@cache
def _history() -> dict[str, dict[str, str]]:
    from mirlib.cache import cached  # slow to import, and most reading needs no history

    return cached(parse_history, fetch("miRBaseConverter_sysdata.rda").read_bytes())


def parse_history(rda: bytes) -> dict[str, dict[str, str]]:
    """Release -> name -> accession. The file's tables hold 1-based indexes into SYM and ACC."""
    import rdata

    with warnings.catch_warnings(action="ignore"):  # about R classes that we do not use
        data = rdata.read_rda(BytesIO(rda))
    history = {}
    for release, table in data["miRNA_data"].items():
        pairs = pd.concat(
            table[[kind, f"{kind}_Acc"]].dropna().set_axis(["name", "accession"], axis=1)
            for kind in ("Precursor", "Mature1", "Mature2")
        ).astype(int)
        names = data["SYM"][pairs["name"] - 1].tolist()
        accessions = data["ACC"][pairs["accession"] - 1].tolist()
        history[release_number(release)] = {
            name: accession
            for name, accession in zip(names, accessions, strict=True)
            if name.startswith("hsa-")
        }
    return history
