"""Which source a result folder belongs to. Only that source may replace the result."""

import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from mirlib.errors import InputError
from mirlib.paths import checksum
from mirlib.report.folder import RECORD, Folder, read_record


def origin(source: str, out: Path) -> str:
    """A cohort's name, or a digest of the way from `out` to the file.

    So a project can be moved whole, and a report that is mailed gives away no path.
    """
    path = _path(source)
    if path is None:
        return source.casefold()
    place = path.parent.resolve() / path.name
    way = os.path.relpath(place, out.resolve()) if place.drive == out.resolve().drive else place
    return sha256(os.fsencode(Path(os.path.normcase(way)).as_posix())).hexdigest()[:16]


def refuse_another_source(folder: Folder, source: str) -> None:
    if (record := folder.record()) and not _is_own(record, source, folder.path):
        earlier = record.get("parameters", {}).get("source")
        raise InputError(
            f"{folder.path} is left as it is, since it holds the result of another source"
            f"{f' (given as {earlier})' if earlier else ''}. "
            "Name another folder with --out, or delete that one first."
        )


def folder_names(
    parent: Path, wanted: Sequence[tuple[str, str]], record_name: str = RECORD
) -> list[str]:
    """A folder for each (name, source): its earlier one, or the first free of NAME, NAME-2..."""
    paths = sorted(parent.glob(f"*/{record_name}"), key=lambda path: (len(str(path)), path))
    held = {path.parent.name: record for path in paths if (record := read_record(path))}
    taken = {name.casefold() for name in held}  # some file systems ignore letter case
    found: dict[int, str] = {}
    for place, (name, source) in enumerate(wanted):
        alike = filter(re.compile(rf"{re.escape(name)}(-\d+)?", re.IGNORECASE).fullmatch, held)
        others = {other for other, _ in wanted} - {name}
        own = (n for n in alike if n not in others and _is_own(held[n], source, parent / n))
        if earlier := next(own, None):
            found[place] = earlier
            del held[earlier]
    for place, (name, _) in enumerate(wanted):
        if place not in found:
            found[place] = next(n for n in _numbered(name) if n.casefold() not in taken)
            taken.add(found[place].casefold())
    return [found[place] for place in range(len(wanted))]


def _numbered(name: str) -> Iterator[str]:
    return itertools.chain([name], (f"{name}-{n}" for n in itertools.count(2)))


def _is_own(record: Mapping[str, Any], source: str, out: Path) -> bool:
    if "origin" in record:
        return record["origin"] == origin(source, out)
    # Format 1 has the source only as it was typed, in an unknown folder; of a batch, not at all.
    typed, path = record.get("parameters", {}).get("source", source), _path(source)
    if origin(typed, out) == origin(source, out):
        return True
    if path is None or not path.is_file() or _path(typed) or Path(typed).name != path.name:
        return False
    return record.get("inputs", {}).get(path.name) == checksum(path)


def _path(source: str) -> Path | None:
    """The file or folder, unless `source` is a cohort's name or an accession."""
    from mirlib.reading.named import COHORTS

    path = os.path.abspath(os.path.expanduser(source))  # noqa: PTH100, PTH111 - links stay
    return Path(path) if source and source not in COHORTS and os.access(path, os.F_OK) else None
