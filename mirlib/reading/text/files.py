"""Paths -> unpacked bytes and text."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from mirlib.errors import InputError
from mirlib.inputs import first_read
from mirlib.reading.limits import check_limit

PACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
DAMAGE = (EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
# A table has too few words to tell more apart: Müller would be read as Cyrillic.
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "latin_1"]
CHUNK, TRUSTED = 2**22, 2**28
_LITTER = re.compile(r"(^|/)(\.[^/]|desktop\.ini$|thumbs\.db$)", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @property
    def is_workbook(self) -> bool:
        if self.content.startswith(b"PK"):
            return any(part in self.content for part in (b"xl/workbook.", b"opendocument.spread"))
        return self.content.startswith(b"\xd0\xcf\x11\xe0")

    @cached_property
    def text(self) -> str:
        """The content as text, with Unix line ends."""
        match = from_bytes(self.content, cp_isolation=ENCODINGS, threshold=1.0).best()
        if match is None:
            raise InputError(f"{self.name} is neither text nor a workbook. Save it as CSV (UTF-8).")
        text = str(match)
        if "\0" in text:
            text = text.replace("\0", "")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if not text or text.isspace():
            raise InputError(f"{self.name} is empty. Export or download it again.")
        if re.match(r"\s*<(!doctype|html|\?xml|head\b|body)", text, re.IGNORECASE):
            raise InputError(f"{self.name} is a web page, not a table. Download the raw file.")
        return text


Members = dict[str, Callable[[], File]]  # each file's name, and the way to read it


def read_text(path: str | Path) -> str:
    """The text of a plain or compressed file."""
    return open_file(Path(path)).text


def open_file(path: Path) -> File:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check its name and folder.")
    check_limit(path.name, "bytes unpacked", path.stat().st_size)
    return _unpacked(path.name, first_read(path).read_bytes())


def members(path: Path) -> Members:
    """The files of a folder or an archive. Any other file is its own only member."""
    if path.is_dir():
        paths = filter(Path.is_file, sorted(path.rglob("*")))
        found: Members = {p.relative_to(path).as_posix(): partial(open_file, p) for p in paths}
    else:
        file = open_file(path)
        with _undamaged(file.name):
            found = _archived(file)
        if not found:
            return {file.name: lambda: file}
    return {name: read for name, read in found.items() if not _LITTER.search(name)}


def _archived(file: File) -> Members:
    def member(name: str, extract: Callable[[str], Any]) -> File:
        with _undamaged(file.name):
            return _unpacked(name.rpartition("/")[2], extract(name).read())

    if file.content[257:262] == b"ustar":
        tar = tarfile.TarFile(fileobj=BytesIO(file.content))
        sizes, extract = {m.name: m.size for m in tar if m.isfile()}, tar.extractfile
    elif file.content.startswith(b"PK\3\4") and not file.is_workbook:
        zipped: Any = zipfile.ZipFile(BytesIO(file.content))
        sizes = {m.filename: m.file_size for m in zipped.infolist() if not m.is_dir()}
        extract = zipped.open
    else:
        return {}
    check_limit(file.name, "bytes unpacked", sum(sizes.values()))
    return {name: partial(member, name, extract) for name in sorted(sizes)}


def _unpacked(name: str, content: bytes) -> File:
    """A large stream is measured before it is kept, so that a refusal takes little memory."""
    packer = next((p for magic, p in PACKERS.items() if content.startswith(magic)), None)
    if packer is None:
        return File(name, content)
    with _undamaged(name), packer.open(BytesIO(content)) as stream:
        start = stream.read(TRUSTED)
        while stream.read(CHUNK):
            check_limit(name, "bytes unpacked", stream.tell())
        return File(name, start if stream.tell() == len(start) else packer.decompress(content))


@contextmanager
def _undamaged(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, RuntimeError) as error:  # zipfile's, for a password or an unknown method
        raise InputError(
            f"{name} is truncated or damaged ({error}). Download or copy it again."
        ) from None
