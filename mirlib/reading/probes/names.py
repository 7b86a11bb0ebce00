"""Tell miRNAs from control probes and from other text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from mirlib.names.spelling import ACCESSION, MIRNA

SAMPLE_ACCESSION = re.compile(r"TCGA[-.]|GSM\d|[SED]RR\d")
_CONTROL = re.compile(
    r"control|ctrl|spike|blank|empty|corner|housekeep|ligation"
    r"|^(pos|neg|lig|nc\d?|hur|dmr|mr|hk)[_ .-]"
    r"|(?<![a-z0-9])(mamm)?u\d{1,2}[ab]?(?![a-z0-9])|rnu\d|sn[or]+(na|[ad]\d)|rrna|trna|unisp|^ntc"
    r"|^(5|5\.8|18|28)s\b|^affx|^ercc|^ensg\d|^(hbii|aca\d)|^(actb|b2m|gapdh|rpl\d+|rplp0)\b"
    r"|^(mirtc|ppc|ipc)\b|^__|^mirnatotal$",
    re.IGNORECASE,
)


@lru_cache(maxsize=2**17)  # every stage asks again
def is_mirna(text: str) -> bool:
    """Whether this names a miRNA, in any of the usual spellings or by its accession."""
    return bool(MIRNA.search(text))


@lru_cache(maxsize=2**17)
def is_control(text: str) -> bool:
    return bool(_CONTROL.search(text))


def name_merit(cells: Sequence[str]) -> float:
    """How well a row or column would serve as the miRNAs' names. Accessions are second best."""
    return sum(0.6 if ACCESSION.match(cell) else 1.0 for cell in cells if is_mirna(cell))


def has_mirna_names(names: Sequence[str]) -> bool:
    known = sum(map(is_mirna, names))
    return known >= 3 or (known > 0 and len(names) - known <= 20)
