"""Where the shipped files and the cache live, and how a file is checked and written."""

import hashlib
import os
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent
# A wheel holds notebooks/ and data/ inside the package, a clone beside it.
_SHIPPED = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent
NOTEBOOKS = _SHIPPED / "notebooks"
DATA = _SHIPPED / "data"


def cache_folder() -> Path:
    """`MIRLIB_CACHE`, or the user's cache folder. All of it can be deleted at any time."""
    return Path(os.environ.get("MIRLIB_CACHE") or user_cache_path("mirlib"))


@cache
def source_digest(folder: Path = PACKAGE) -> str:
    """A checksum of the Python files below `folder`."""
    sources = b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:16]


def checksum(path: Path) -> str:
    """A file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
