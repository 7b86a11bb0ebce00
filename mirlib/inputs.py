"""A run reads its inputs once, so that saving a file in mid-run cannot mix two analyses.

`mirlib run` keeps the cohort and a copy of each input file, and its notebooks are given those.
Outside a run, the same functions read the files as they are.
"""

import os
import pickle
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mirlib.paths import checksum
from mirlib.progress import doing

if TYPE_CHECKING:
    from mirlib.cohort import Cohort

FOLDER = "MIRLIB_RUN_INPUTS"  # the variable through which a run's kernels find what it read
_keeping: ContextVar[Path | None] = ContextVar("keeping", default=None)


@contextmanager
def keeping(folder: Path) -> Iterator[None]:
    """Keep in `folder` all that `run_cohort` and `first_read` meet inside this block."""
    token = _keeping.set(folder)
    try:
        yield
    finally:
        _keeping.reset(token)


def first_read(path: Path) -> Path:
    """Where to read the user's file `path`: the run's copy of it, if there is one."""
    copy = _entry(os.path.realpath(path))
    if copy and _keeping.get() and not copy.exists():
        shutil.copyfile(path, copy)
    return copy if copy and copy.exists() else path


def input_checksum(path: Path) -> str:
    """The SHA-256 of the user's file `path`, as it is read."""
    return checksum(first_read(path))


def run_cohort(source: str, **options: Any) -> "Cohort":
    """`load_cohort(source, **options)` with its replicates joined, or the run's copy of that."""
    entry = _entry(repr((source, sorted((n, v) for n, v in options.items() if v is not None))))
    if entry and entry.exists():
        return pickle.loads(entry.read_bytes())
    from mirlib.artefacts.replicates import with_replicates_joined
    from mirlib.reading.load import load_cohort

    with doing("Reading the cohort"):
        cohort = load_cohort(source, **options)
        cohort = with_replicates_joined(cohort) if cohort.outcome.known.all() else cohort
    if entry and _keeping.get():
        entry.write_bytes(pickle.dumps(cohort))
    return cohort


def _entry(key: str) -> Path | None:
    folder = _keeping.get() or os.environ.get(FOLDER)
    return Path(folder, sha256(os.fsencode(key)).hexdigest()) if folder else None
