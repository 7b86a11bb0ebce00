"""Which row of a sheet names which sample."""

import difflib
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from mirlib.reading.headings import plain
from mirlib.reading.sheet.tcga import BARCODE

_FOLDER = re.compile(r"^.*[^\d/\\].*[/\\](?=.)")  # 12/345 is a number, not a path
_GSM = re.compile(r"GSM\d+", re.IGNORECASE)
# Only these may be set aside on both sides at once: P1_tumour is not P1_normal.
_FILE_TAIL = re.compile(
    r"(_S\d+(?=_[LR]\d))?(_L00\d)?(_R[12](_001)?)?"
    r"\.(f(ast)?q|fa(sta)?|[bs]am|rcc|cel|gpr|txt|[ct]sv|mature|hairpin|counts?)\b.*",
    re.IGNORECASE,
)


class Join(NamedTuple):
    rows: dict[str, int]  # sample -> its row
    trimmed: tuple[str, ...] = ()  # the samples that match once a folder or a tail is set aside
    torn: tuple[str, ...] = ()  # those that would then match several rows, or share one

    @property
    def merit(self) -> tuple[int, int]:
        return len(self.rows), -len(self.trimmed)


def by_name(samples: list[str], ids: list[str]) -> Join:
    """Each sample's row: by its exact name, else by a loose spelling that no other one shares."""
    exact = {cell: i for i, cell in enumerate(ids)}
    rows = {sample: exact[sample] for sample in samples if sample in exact}
    if len(rows) == len(samples):
        return Join(rows)
    loose = {_loose(cell): i for cell, i in exact.items() if cell}
    keys = {sample: _loose(sample) for sample in samples}
    uses = Counter([*keys.values(), *map(_loose, exact)])
    for sample, key in keys.items():
        fits = [key] if uses[key] == 2 else []
        if BARCODE.match(sample):  # a sheet may name the vial, the sample, or only the patient
            fits += [_loose(sample[:length]) for length in (16, 15, 12)]
        for fit in filter(loose.__contains__, fits):
            rows.setdefault(sample, loose[fit])
    return Join(rows)


def without_tails(samples: list[str], ids: list[str], join: Join) -> Join:
    """`join`, and the samples that match one of its spare rows but for a folder or a tail."""
    taken = {ids[i] for i in join.rows.values()}
    spare = {cell: i for i, cell in enumerate(ids) if cell and cell not in taken}
    whole, started = defaultdict(list), defaultdict(list)
    for cell, i in spare.items():
        key, *starts = _starts(cell)
        whole[key].append(i)
        for start in starts:
            started[start].append(i)
    fits: dict[str, list[int]] = {}  # the closest row first
    for sample in samples:
        if sample not in join.rows and (starts := _starts(sample))[0]:
            longer = [] if starts[0] in whole else started.get(starts[0], [])
            if rows := [*longer, *(i for start in starts for i in whole.get(start, ()))]:
                fits[sample] = rows
    claims = Counter(rows[0] for rows in fits.values())
    # S1_2.bam fits S1 too, which leaves no doubt if that row is S1.bam's.
    found = {
        sample: first
        for sample, (first, *others) in fits.items()
        if claims[first] == 1 and all(claims[other] for other in others)
    }
    return Join(join.rows | found, tuple(found), tuple(s for s in fits if s not in found))


def nearest(samples: list[str], ids: list[str], most: int = 3) -> list[tuple[str, str]]:
    """The likest pairs of a sample and a sheet's name, among the first few samples."""
    names = list(dict.fromkeys(filter(None, ids)))[:2000]  # comparing is slow
    pairs = [(s, n) for s in samples[:most] for n in difflib.get_close_matches(s, names, 1, 0.3)]
    return sorted(pairs, key=lambda pair: -difflib.SequenceMatcher(None, *pair).ratio())


def _starts(name: str) -> list[str]:
    """The name without folder and file ending, and then each shorter start up to a separator."""
    file = _FOLDER.sub("", name[-300:])
    words = _loose(gsm[0] if (gsm := _GSM.match(file)) else _FILE_TAIL.sub("", file)).split()
    return [" ".join(words[:n]) for n in range(len(words), 0, -1)] or [""]


def _loose(name: str) -> str:
    """Without case, punctuation, leading zeros, or the X that R puts before a digit."""
    return re.sub(r"^x(?=\d)0*(?=\d)|^0+(?=\d)", "", plain(name))
