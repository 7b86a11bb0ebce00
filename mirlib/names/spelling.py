"""Bring the many spellings of a miRNA's name to one."""

import re
from functools import lru_cache

from mirlib.names.mirbase import names_by_accession

ACCESSION = re.compile(r"MI(MAT)?\d{7}")
MIRNA = re.compile(
    r"(?<![a-z])(hsa)?(mi(cro)?r(na)?[-_. ]?\d|mir(plus)?[-_.][a-z]{1,4}[-_.]?\d|(mir)?let[-_. ]?7"
    r"|[a-z]{3}\d?-mir-|lin-4|bantam|mi(mat)?\d{7})",
    re.IGNORECASE,
)
_DASHES = re.compile(r"[\s_.\u2010-\u2015\u2212-]+")
_NAME = re.compile(
    r"(?<![a-z])(?:(?P<species>[a-z]{3}|[a-z]{3}v\d?)-|hsa)?"
    r"(?:(?:mir-?)?(?P<let>let)|micro-?rna|mirna|mir)-?(?P<rest>[a-z]{0,4}-?\d[^(]*)"
)
# What else platforms append, once folded: an assay's number, or Illumina's old release.
_PLATFORM = re.compile(
    r"(-[sx])?-st$|-\d{6,7}(-mir)?$|:[\d-]+$|-mi(mat)?\d{7}.*"
    r"|-(?:[lr][-+]\d|\dss\d).*"
)  # or how an isomiR differs
_AROUND = re.compile(
    r"^X?\d+( : |\.\.\.)"  # a probe's number
    r"|\|[\d.]+$"  # NanoString's correction factor
    r"|(_[xs])?_st$"  # Affymetrix
    r"|(?<=\d|[a-z#*])-\d{6,7}(_mir)?$"  # TaqMan's assay number
    r"|:[ACGU]{15,}.*"  # a sequence
    r"|(?<=[\dp*a-z])[_ .:]MI(MAT)?\d{7}[_ .:][A-Z][a-z]+[_ .:][a-z]+[_ .:][^|]*"  # a FASTA title
    r"|(?<=^MIMAT\d{7})_\d+$"  # a further locus, in miRBase's GFF file
)
_JOINT = re.compile(r"[/|]|\+(?!\d)|[,;](?= *(?:[a-z]{3}-)?(?:mir|let))", re.IGNORECASE)


_TWO_NAMES = re.compile(
    r"([a-z]{3}-(?:mi[rR]|let)-(\d+)[-a-z\d]*)[ _|:]+([a-z]{3}-[a-zR]{3}-\2[-a-z\d]*)"
)
_MATURE = re.compile(r"-miR-|-[35]p$")


@lru_cache(maxsize=2**17)  # several stages ask
def clean_name(text: str) -> str:
    """The name without a vendor's additions or R's dots; for an accession, its miRBase name."""
    name = _bare(text)
    return names_by_accession().get(name, name) if ACCESSION.fullmatch(name) else name


def _bare(text: str) -> str:
    name = _AROUND.sub("", text).replace("–", "-").replace("‐", "-")
    if pair := _TWO_NAMES.fullmatch(name):  # a mature miRNA beside its precursor stands for itself
        matures = list(filter(_MATURE.search, pair.group(1, 3)))
        return matures[0] if len(matures) == 1 else name
    if "." in name and "-" not in name and MIRNA.search(name):
        name = re.sub(r"(?<=\.[35]p)\.\d+$", "", name)  # R numbers a repeated name
        name = re.sub(r"\.\.(?=[a-z]{3}\.(mir|let))", ", ", name, flags=re.IGNORECASE)
        name = re.sub(r"\.(?=[a-z]{3}\.(mir|let))", "/", name, flags=re.IGNORECASE)
        return re.sub(r"\.$", "*", name).replace(".", "-")
    return name


def plain(name: str) -> str:
    """One spelling for comparing names: `hsa_miR_21_5p` and `MIR21-5P` give `mir-21-5p`.

    Another species keeps its prefix, and a star stays. Other text is only folded.
    """
    text = _DASHES.sub("-", _bare(name.strip()).casefold()).strip("-")
    text = re.sub(r"^\d{6}-(.+)-[ab]$", r"\1", text)  # OpenArray's assay number and pool
    if found := _NAME.search(text):
        rest = re.sub(r"-?(star|#|\*)$", "*", _PLATFORM.sub("", found["rest"].strip("-")))
        rest = re.sub(r"^(\d+[a-z]+)(\d)(?!p)", r"\1-\2", rest)  # the gene symbol MIR29B1
        species = [found["species"]] if found["species"] not in (None, "hsa") else []
        return "-".join([*species, found["let"] or "mir", rest])
    accession = re.search(r"(?<![a-z])mi(mat)?\d{7}(?!\d)", text)
    return accession[0] if accession else text


@lru_cache(maxsize=2**17)  # every fit asks again
def parts(name: str) -> tuple[str, ...]:
    """The plain names that `name` joins. `miR-30b/c` and `miR-221/222` stand for two each."""
    found: list[str] = []
    for part in map(plain, _JOINT.split(_bare(name))):
        before = (
            re.match(r"((?:mir|let)-)(\d+)([a-z]*(?:-\d+(?!p))?)", found[-1]) if found else None
        )
        if before and re.fullmatch(r"[35]p", part):
            part = f"{before[0]}-{part}"
        elif before and (sibling := re.fullmatch(r"[a-z]{1,2}(-\d)?(-[35]p)?", part)):
            family, arm = before[1] + before[2], sibling[2] or ""
            # In miR-199a/b-3p, the arm is that of both.
            found = [own + arm if re.fullmatch(rf"{family}[a-z]+", own) else own for own in found]
            part = family + part
        elif before and part[:1].isdigit():
            part = ("let-" if before[1] == "let-" and re.match(r"7(?!\d)", part) else "mir-") + part
        found.append(part)
    return tuple(filter(None, found)) or (plain(name),)
