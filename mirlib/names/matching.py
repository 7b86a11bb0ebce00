"""Find a marker among another table's miRNAs: as the same measurement, or as its counterpart."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.names.mirbase import names_by_accession
from mirlib.names.resolve import matures, resolve
from mirlib.names.spelling import parts, plain
from mirlib.wording import listed


@lru_cache(maxsize=2**17)  # every fit asks again
def _spelling(name: str) -> list[Hashable]:
    known = names_by_accession()
    return [frozenset(plain(known[p.upper()]) if p.upper() in known else p for p in parts(name))]


@lru_cache(maxsize=2**17)
def _meanings(name: str) -> list[Hashable]:
    """Equal for an old and a new name of one miRNA, such as miR-451 and miR-451a.

    Commas join the names of one sequence, so each of those will do.
    """
    aliases = [resolve(alias) for alias in (parts(name) if "," in name else [name])]
    return [(one.mirna, one.precursors) for one, *others in aliases if one.mirna and not others]


# Two names are the same if they share a key. The strictest kind of key that finds any counts.
_KEYS: list[Callable[[str], list[Hashable]]] = [lambda name: [name], _spelling, _meanings]


def same_names(wanted: Iterable[str], columns: Iterable[str]) -> dict[str, str]:
    """For each of `wanted`, the one column that spells it; none if there are none or several."""
    left, free, found = list(dict.fromkeys(wanted)), list(columns), dict[str, str]()
    for keys in _KEYS:
        hits = _sharing(left, free, keys)
        claims = Counter(column for hit in hits.values() for column in hit)
        found |= {name: hit[0] for name, hit in hits.items() if len(hit) == 1 == claims[hit[0]]}
        taken = set(found.values())
        left, free = [n for n in left if n not in found], [n for n in free if n not in taken]
    return found


def candidates(name: str, columns: Sequence[str]) -> list[str]:
    """The columns that a typed name may mean: its spellings, or else those that hold its words."""
    for keys in _KEYS:
        if hit := _sharing([name], columns, keys)[name]:
            return hit
    start = "^" if "hsa" in name.casefold() else "(^|-)"  # miR-39 may be cel-miR-39
    words = re.compile(f"{start}({'|'.join(map(re.escape, parts(name)))})(-|$)")
    return [c for c in dict.fromkeys(columns) if any(map(words.search, parts(c)))]


def find_columns(
    mirnas: Iterable[object], given: Any, setting: str, likely: Sequence[str] = ()
) -> np.ndarray:
    """The positions of the miRNAs that `setting` gives, by any of their names or by position.

    An error suggests the `likely` ones, if no name is similar.
    """
    wanted = [] if given is None else [given] if isinstance(given, str) else list(given)
    names = list(map(str, mirnas)) if wanted else []
    places: dict[Any, int] = {key: i for i, name in enumerate(names) for key in (name, i)}
    for name in (name for name in wanted if name not in places):
        found = candidates(str(name), names)
        if len(found) != 1:
            close = found or difflib.get_close_matches(str(name), names)
            cause = "could be several" if found else "is not among the miRNAs"
            lead = "Similar names" if close and not found else "Choose from"
            hint = f" {lead}: {listed(close or likely, 12)}." if close or likely else ""
            raise InputError(f"{setting} names {name!r}, which {cause}.{hint}")
        places[name] = places[found[0]]
    return np.array(list(dict.fromkeys(places[name] for name in wanted)), dtype=int)


def _sharing(
    names: Sequence[str], columns: Sequence[str], keys: Callable[[str], list[Hashable]]
) -> dict[str, list[str]]:
    index = defaultdict(list)
    for column in columns if names else ():
        for key in keys(column):
            index[key].append(column)
    return {n: list(dict.fromkeys(c for key in keys(n) for c in index[key])) for n in names}


def relatives(
    wanted: Iterable[str], columns: Iterable[str], release: str | None = None
) -> dict[str, list[str]]:
    """For each of `wanted`, the columns that may hold it, its precursor or one of its arms.

    `release` is the miRBase release of the columns' names.
    """
    theirs = {column: matures(column, release) for column in columns}
    ours = {name: matures(name) for name in wanted}
    return {name: [c for c in theirs if arms & theirs[c]] for name, arms in ours.items()}


def counterparts(
    wanted: Iterable[str], levels: pd.DataFrame, release: str | None = None
) -> dict[str, str]:
    """For each of `wanted`, the column of `levels` (samples x miRNAs) that best stands for it.

    A precursor's reads are mostly those of its more abundant arm, so that arm stands for it.
    """
    names, typical = list(wanted), levels.mean().dropna()
    same = same_names(names, typical.index)
    found = {}
    for name, columns in relatives(names, typical.index, release).items():
        is_precursor = "-mir-" in name  # miR-21 is spelled almost like mir-21, but is one arm
        if name in same and not (is_precursor and columns and same[name] != name):
            found[name] = same[name]
        elif columns:
            found[name] = typical[columns].idxmin() if "*" in name else typical[columns].idxmax()
    return found


def measured_by(mirnas: Iterable[str], platform: Iterable[str]) -> np.ndarray:
    """Mask of the `mirnas` that the `platform` lists: by name, or as a precursor or an arm."""
    names = [platform] if isinstance(platform, str) else list(map(str, platform))
    listed, arms = {name.casefold() for name in names}, set().union(*map(_arms, names))
    mask = np.array([name.casefold() in listed or bool(_arms(name) & arms) for name in mirnas])
    if not mask.any():
        raise InputError("measurable names none of the miRNAs that are detected in this cohort.")
    return mask


_arms = cache(matures)  # every fold asks again
