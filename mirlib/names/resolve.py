"""Resolve a name, as typed or printed, to the mature miRNAs of miRBase 22.

A precursor is cut into two mature miRNAs, its 5p and its 3p arm, which have different targets.
Where a name does not tell the arm, each candidate is listed and labelled so.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import pandas as pd

from mirlib.names.mirbase import mirbase
from mirlib.names.releases import CURRENT, accessions_in, release_number
from mirlib.names.spelling import parts, plain

_HUMAN = re.compile(r"(?P<stem>(?:mir|let)-\d+[a-z]*(?:-\d+)?)(?P<arm>-[35]p)?(?P<star>\*)?")


class Match(NamedTuple):
    mirna: str | None  # the mature name in miRBase 22; None if there is none
    match: str  # how it was found, or why it was not
    precursors: tuple[str, ...] = ()  # those that the name admits


def resolve_names(names: Iterable[str], release: str | None = None) -> pd.DataFrame:
    """One row for each candidate of each name: `name`, `mirna`, `match` and `precursors`."""
    rows = [(name, *match) for name in dict.fromkeys(names) for match in resolve(name, release)]
    return pd.DataFrame(rows, columns=["name", *Match._fields], dtype=object)


def resolve(name: str, release: str | None = None) -> list[Match]:
    """What `name` may stand for, or one `Match` that says why it stands for nothing.

    Given the miRBase `release` that the name comes from, its accession settles the matter.
    """
    number = CURRENT if release is None else release_number(release)
    if number == CURRENT:
        found = [match for part in parts(name) for match in _today(part)]
    elif "-mir-" in name and name in accessions_in(number):  # miRBase's spelling of a precursor
        found = _by_accession(accessions_in(number)[name], number)
    else:
        found = [match for part in parts(name) for match in _then(part, number)]
    return list(dict.fromkeys(found))


def matures(name: str, release: str | None = None) -> set[str]:
    """The mature miRNAs that `name` may stand for."""
    return {match.mirna for match in resolve(name, release) if match.mirna}


def _today(key: str) -> list[Match]:
    if key in _index("mature"):
        return _matches(_index("mature")[key], "exact")
    if key in _index("precursor"):
        return _matches(_index("precursor")[key], "candidate arm")
    if name := _HUMAN.fullmatch(key):
        return _by_stem(name) or [Match(None, f"unknown: not in miRBase {CURRENT}")]
    if re.match(r"\w+-(mir|let|lin)-", key):
        return [Match(None, "not a human miRNA")]
    if re.fullmatch(r"mi(mat)?\d+", key):
        return [Match(None, f"unknown: not a human accession of miRBase {CURRENT}")]
    return [Match(None, "unknown: not a miRNA's name")]


def _by_stem(name: re.Match[str]) -> list[Match]:
    """Names gain an arm, a copy number (-1) or the letter a when miRBase finds a relative."""
    stem, arm = name["stem"], name["arm"] or ""
    lettered = re.sub(r"^(mir-\d+)(?=-|$)", r"\1a", stem)
    for key in (stem, lettered, _family(stem)):
        pairs = _index("precursor").get(key) or _index("family").get(key, [])
        pairs = [pair for pair in pairs if pair[0].endswith(arm)]
        if name["star"]:  # the minor arm, so one of two
            pairs = [pair for pair in pairs if pair[0].endswith(("-5p", "-3p"))]
        if pairs:
            renamed = arm or (key != stem and len(pairs) == 1)
            return _matches(pairs, "probable new name" if renamed else "candidate arm")
    return []


def _family(stem: str) -> str:
    """`mir-16-2` without its copy number."""
    return "-".join(stem.split("-")[:2])


def _then(key: str, release: str) -> list[Match]:
    if accession := _old_index(release).get(key):
        return _by_accession(accession, release)
    note = f" (no such name in release {release})" if _HUMAN.fullmatch(key) else ""
    return [match._replace(match=match.match + note) for match in _today(key)]


def _by_accession(accession: str, release: str) -> list[Match]:
    found = _today(accession.lower())
    if found[0].mirna is None:
        return [Match(None, f"withdrawn: in miRBase {release}, but not in {CURRENT}")]
    return found


def _matches(pairs: list[tuple[str, str]], how: str) -> list[Match]:
    """One `Match` for each mature miRNA among these (mature, precursor) pairs."""
    arms = sorted({mature for mature, _ in pairs}, key=lambda arm: (arm.endswith("3p"), arm))
    if how == "candidate arm" and len(arms) == 1:
        how = "only known arm"
    return [Match(arm, how, tuple(sorted(p for m, p in pairs if m == arm))) for arm in arms]


@cache
def _index(kind: str) -> dict[str, list[tuple[str, str]]]:
    """(mature, precursor) pairs by plain name or accession."""
    index = defaultdict(list)
    for row in mirbase().to_dict("records"):
        if kind == "family":
            keys = [_family(plain(row["precursor"]))]
        else:
            keys = [plain(row[kind]), row[f"{kind}_accession"].lower()]
        for key in keys:
            index[key].append((row["mature"], row["precursor"]))
    return dict(index)


@cache
def _old_index(release: str) -> dict[str, str]:
    """Accessions by plain name. A mature miRNA (MIMAT...) wins over a precursor of that name."""
    ordered = sorted(accessions_in(release).items(), key=lambda item: item[1].startswith("MIMAT"))
    return {plain(name): accession for name, accession in ordered}
