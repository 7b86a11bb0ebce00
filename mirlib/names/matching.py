"""Find a marker among another table's miRNAs: as the same measurement, or as its counterpart."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.names.mirbase import names_by_accession
from mirlib.names.resolve import matures, resolve
from mirlib.names.spelling import parts


def same_names(wanted: Iterable[str], columns: Iterable[str]) -> dict[str, str]:
    """For each of `wanted`, the one column that spells it; none if there are none or several."""
    left, free, found = list(dict.fromkeys(wanted)), list(columns), {}
    accessions = {accession.lower(): name for accession, name in names_by_accession().items()}

    def spelling(name: str) -> Hashable:
        return frozenset(key for part in parts(name) for key in parts(accessions.get(part, part)))

    for key in (str, spelling, _only_meaning):
        ours, theirs = _grouped(left, key), _grouped(free, key) if left else {}
        for shared in ours.keys() & theirs.keys():
            if len(ours[shared]) == len(theirs[shared]) == 1:
                found[ours[shared][0]] = theirs[shared][0]
        taken = set(found.values())
        left, free = [n for n in left if n not in found], [n for n in free if n not in taken]
    return found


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


def _only_meaning(name: str) -> Hashable:
    """Equal for an old and a new name of one miRNA, such as miR-451 and miR-451a."""
    first, *others = resolve(name)
    return name if others or first.mirna is None else (first.mirna, first.precursors)


def _grouped(names: list[str], key: Callable[[str], Hashable]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups


def find_columns(mirnas: Iterable[object], given: Any, setting: str) -> np.ndarray:
    """The positions of the miRNAs that `setting` gives by name, in any case, or by position."""
    wanted = [] if given is None else [given] if isinstance(given, str) else list(given)
    if not wanted:
        return np.empty(0, dtype=int)
    names = [str(name) for name in mirnas]
    lookup: dict[Any, int] = {name.casefold(): i for i, name in enumerate(names)}
    lookup |= {name: i for i, name in enumerate(names)} | {i: i for i in range(len(names))}
    columns = [lookup.get(name, lookup.get(str(name).casefold())) for name in wanted]
    if None in columns:
        name = wanted[columns.index(None)]
        close = difflib.get_close_matches(str(name), names)
        hint = f" Similar names: {', '.join(close)}." if close else ""
        raise InputError(f"{setting} names {name!r}, which is not among the miRNAs.{hint}")
    return np.array(list(dict.fromkeys(columns)), dtype=int)


def measured_by(mirnas: Iterable[str], platform: Iterable[str]) -> np.ndarray:
    """Mask of the `mirnas` that the `platform` lists: by name, or as a precursor or an arm."""
    names = [platform] if isinstance(platform, str) else list(map(str, platform))
    listed, arms = {name.casefold() for name in names}, set().union(*map(_arms, names))
    mask = np.array([name.casefold() in listed or bool(_arms(name) & arms) for name in mirnas])
    if not mask.any():
        raise InputError("measurable names none of the miRNAs that are detected in this cohort.")
    return mask


_arms = cache(matures)  # every fold asks again
