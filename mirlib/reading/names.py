"""Tell miRNAs from control probes and from other text, and spell their names plainly."""

import re
from collections.abc import Sequence
from functools import lru_cache

from mirlib.names.mirbase import names_by_accession

_ACCESSION = re.compile(r"MI(MAT)?\d{7}")
SAMPLE_ACCESSION = re.compile(r"TCGA[-.]|GSM\d|[SED]RR\d")
_MIRNA = re.compile(
    r"(?<![a-z])(hsa)?(mi(cro)?r(na)?[-_. ]?\d|mir(plus)?[-_.][a-z]{1,4}[-_.]?\d|(mir)?let[-_. ]?7"
    r"|[a-z]{3}\d?-mir-|lin-4|bantam|mi(mat)?\d{7})",
    re.IGNORECASE,
)
_CONTROL = re.compile(
    r"control|ctrl|spike|blank|empty|corner|housekeep|ligation"
    r"|^(pos|neg|lig|nc\d?|hur|dmr|mr)[_ .-]"
    r"|(?<![a-z0-9])(mamm)?u\d{1,2}[ab]?(?![a-z0-9])|rnu\d|sn[or]+(na|[ad]\d)|rrna|trna|unisp|^ntc"
    r"|^(5|5\.8|18|28)s\b|^affx|^ercc|^ensg\d|^(hbii|aca\d)|^(actb|b2m|gapdh|rpl\d+|rplp0)\b"
    r"|^(mirtc|ppc|ipc)\b|^__|^mirnatotal$",
    re.IGNORECASE,
)
_AROUND = re.compile(
    r"^X?\d+( : |\.\.\.)"  # a probe's number
    r"|\|[\d.]+$"  # NanoString's correction factor
    r"|(_[xs])?_st$"  # Affymetrix
    r"|(?<=\d|[a-z#*])-\d{6,7}(_mir)?$"  # TaqMan's assay number
    r"|:[ACGU]{15,}.*"  # a sequence
)


@lru_cache(maxsize=2**17)  # every stage asks again
def is_mirna(text: str) -> bool:
    """Whether this names a miRNA, in any of the usual spellings or by its accession."""
    return bool(_MIRNA.search(text))


@lru_cache(maxsize=2**17)
def is_control(text: str) -> bool:
    return bool(_CONTROL.search(text))


def clean_name(text: str) -> str:
    """The name without a vendor's additions or R's dots; for an accession, its miRBase name."""
    name = _AROUND.sub("", text).replace("–", "-").replace("‐", "-")
    if _ACCESSION.fullmatch(name):
        return names_by_accession().get(name, name)
    if "." in name and "-" not in name and is_mirna(name):
        name = re.sub(r"(?<=\.[35]p)\.\d+$", "", name)  # R numbers a repeated name
        name = re.sub(r"\.(?=[a-z]{3}\.(mir|let))", "/", name, flags=re.IGNORECASE)
        return re.sub(r"\.$", "*", name).replace(".", "-")
    return name


def name_merit(cells: Sequence[str]) -> float:
    """How well a row or column would serve as the miRNAs' names. Accessions are second best."""
    return sum(0.6 if _ACCESSION.match(cell) else 1.0 for cell in cells if is_mirna(cell))


def has_mirna_names(names: Sequence[str]) -> bool:
    known = sum(map(is_mirna, names))
    return known >= 3 or (known > 0 and len(names) - known <= 20)
