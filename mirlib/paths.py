"""Where the shipped files and the cache live."""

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
