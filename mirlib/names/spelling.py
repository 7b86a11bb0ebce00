"""Bring the many spellings of a miRNA's name to one."""

import re

_DASHES = re.compile(r"[\s_.\u2010-\u2015\u2212-]+")
_ACCESSION = re.compile(r"(?<![a-z])(mimat|mi)\d{7}(?!\d)")
_NAME = re.compile(
    r"(?<![a-z])(?:(?P<species>[a-z]{3}|[a-z]{3}v\d?)-|hsa)?"
    r"(?:(?:mir-?)?(?P<let>let)|micro-?rna|mirna|mir)-?(?P<rest>[a-z]{0,4}-?\d[^(]*)"
)
# What platforms append: Affymetrix's _st, TaqMan's assay number, Illumina's old release.
_PLATFORM = re.compile(r"(-[sx])?-st$|-\d{6,7}(-mir)?$|:[\d-]+$")


def plain(name: str) -> str:
    """One spelling for comparing names: `hsa_miR_21_5p` and `MIR21-5P` give `mir-21-5p`.

    Another species keeps its prefix, and a star stays. Other text is only folded.
    """
    text = name.strip().casefold()
    if re.search(r"(mir|let)\.\d.*\.$", text):  # R writes the star as a dot, like the dashes
        text = f"{text[:-1]}*"
    text = _DASHES.sub("-", text).strip("-")
    if found := _NAME.search(text):
        rest = re.sub(r"-?(star|#|\*)$", "*", _PLATFORM.sub("", found["rest"].strip("-")))
        rest = re.sub(r"^(\d+[a-z]+)(\d)(?!p)", r"\1-\2", rest)  # the gene symbol MIR29B1
        species = [found["species"]] if found["species"] not in (None, "hsa") else []
        return "-".join([*species, found["let"] or "mir", rest])
    return accession[0] if (accession := _ACCESSION.search(text)) else text


def parts(name: str) -> list[str]:
    """The plain names that `name` joins. `miR-30b/c` and `miR-221/222` stand for two each."""
    found: list[str] = []
    for part in map(plain, re.split(r"[/|]|\+(?!\d)", name)):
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
            part = f"mir-{part}"
        found.append(part)
    return [part for part in found if part] or [plain(name)]
