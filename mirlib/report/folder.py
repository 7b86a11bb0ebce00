"""A result folder that is replaced whole or not at all, and only if all in it is mirlib's.

New files gather in `.unfinished` inside it. The record lists each file's checksum and is put in
place last, so a folder with a record is complete.
"""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mirlib.errors import InputError
from mirlib.paths import checksum

INDEX, RECORD, BATCH_RECORD = "index.html", "run.json", "batch.json"
_LOCK, _UNFINISHED, _FINISHED = ".mirlib.lock", ".unfinished", ".finished"
_LITTER = {_LOCK, _UNFINISHED, _FINISHED, ".DS_Store", ".ipynb_checkpoints"}
_SYSTEM_FILE = re.compile(r"\._.*|desktop\.ini|thumbs\.db", re.IGNORECASE)  # of macOS and Windows


@dataclass(frozen=True)
class Folder:
    path: Path
    record_name: str
    pattern: str  # the files that it answers for; a batch leaves its subfolders to the runs

    @property
    def draft(self) -> Path:
        """Where the next version is written."""
        return self.path / _UNFINISHED

    def record(self) -> dict[str, Any]:
        """The record of the finished result in this folder; empty if there is none."""
        return read_record(self.path / self.record_name)

    def is_whole(self) -> bool:
        files = self.record().get("files", {})
        return bool(files) and files.items() <= self._checksums(self.path).items()

    def refuse_others_files(self) -> None:
        record = self.record()
        for name in self._names(self.path):
            known = record.get("files", {}).get(name)
            if not (record and name == self.record_name) and (
                not known or known != checksum(self.path / name)
            ):
                why = "was changed after mirlib wrote it" if known else "is not part of this result"
                raise InputError(
                    f"{self.path} is left as it is, since {name} in it {why}. "
                    "Move that file away, or name a new or empty folder with --out."
                )

    def publish(self, record: Mapping[str, Any]) -> None:
        """Replace the earlier result with the draft."""
        complete = {**record, "files": self._checksums(self.draft)}
        text = json.dumps(complete, indent=2, ensure_ascii=False)
        (self.draft / self.record_name).write_text(text + "\n", encoding="utf-8")
        self.refuse_others_files()  # again, since a run takes minutes
        self.draft.rename(self.path / _FINISHED)
        self.settle()

    def settle(self) -> None:
        """Drop an unfinished draft, and move a finished one into place. Safe to repeat."""
        shutil.rmtree(self.draft, ignore_errors=True)
        finished = self.path / _FINISHED
        if (finished / self.record_name).exists():
            if earlier := self.record():
                present = earlier["files"].keys() & set(self._names(self.path))
                for name in [*sorted(present, key=lambda name: name != INDEX), self.record_name]:
                    (self.path / name).unlink()
            for name in sorted(self._names(finished), key=self._is_last):
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (finished / name).replace(self.path / name)
        shutil.rmtree(finished, ignore_errors=True)

    def _is_last(self, name: str) -> tuple[bool, bool]:
        return name == self.record_name, name == INDEX

    def _names(self, root: Path) -> Iterator[str]:
        for path in root.glob(self.pattern):
            relative = path.relative_to(root)
            is_litter = _LITTER.intersection(relative.parts) or _SYSTEM_FILE.fullmatch(path.name)
            if not (is_litter or path.is_dir()):
                yield relative.as_posix()

    def _checksums(self, root: Path) -> dict[str, str]:
        return {name: checksum(root / name) for name in sorted(self._names(root))}


def read_record(path: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        record = json.loads(path.read_bytes())
        if isinstance(record, dict) and "mirlib" in record and "files" in record:
            return record
    return {}


@contextmanager
def claim(path: Path, record_name: str, pattern: str = "**/*") -> Iterator[Folder]:
    """The folder at `path`, for this process alone."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Name a new or empty folder with --out.")
    is_new = not path.exists()
    folder = Folder(path, record_name, pattern)
    try:
        with _locked(path):
            folder.settle()  # after a run that was killed
            try:
                yield folder
            finally:
                folder.settle()
    finally:
        if is_new:
            with suppress(OSError):
                path.rmdir()  # succeeds only if nothing was published


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing to {path}. Name another with --out.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release instead
            (path / _LOCK).unlink()
        lock.release()
