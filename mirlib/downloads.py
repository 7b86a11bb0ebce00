"""Files that mirlib does not ship: found in MIRLIB_DATA, or downloaded once into the cache."""

import csv
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from mirlib.errors import InputError
from mirlib.paths import DATA, cache_folder, checksum, write_whole
from mirlib.progress import doing, tracked

LARGEST = 2**31  # bytes
RETRIES, PAUSE_SECONDS = 4, 1.0  # the pause doubles each time
_BUSY = (429, 500, 502, 503, 504)
_CHUNK = 10**6
_DAMAGED = "It arrived damaged. Try again."


def registry() -> dict[str, dict[str, str]]:
    """Each known file's `sha256`, `bytes` and `url`, by its name."""
    lines = (DATA / "downloads.tsv").read_text(encoding="utf-8").splitlines()
    return {row["file"]: row for row in csv.DictReader(lines, delimiter="\t")}


def fetch(file_name: str) -> Path:
    """The path of a file of data/downloads.tsv, whose checksum is right."""
    entry = registry()[file_name]
    return download(file_name, entry["url"], entry["sha256"])


def local_copy(file_name: str) -> Path | None:
    """The file, if it is to be had without a download. One damaged in the cache is not."""
    if own := _in_data_folder(file_name):
        return own
    path = cache_folder() / "downloads" / file_name
    if not path.is_file():
        return None
    sealed = _seal(path).read_text("latin-1") if _seal(path).exists() else None
    expected = registry().get(file_name, {}).get("sha256", sealed)
    return path if expected is None or expected == checksum(path) else None


def download(
    file_name: str, url: str, sha256: str | None = None, check: Callable[[Path], object] = Path.stat
) -> Path:
    """The file at `url`. It enters the cache only with the right checksum, and past `check`."""
    if (own := _in_data_folder(file_name)) and sha256 and checksum(own) != sha256:
        raise InputError(f"{own} in MIRLIB_DATA has the wrong checksum. Get it again: {url}")
    if found := local_copy(file_name):
        return found
    path = cache_folder() / "downloads" / file_name
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder, doing(f"Downloading {file_name}"):
        partial = Path(folder, file_name)
        if cause := _transfer(url, partial) or _fault(partial, sha256, check):
            raise InputError(
                f"Could not download {file_name} from {url}. {cause} If you can get the file "
                "another way, put it in a folder, and set MIRLIB_DATA to that folder."
            )
        write_whole(_seal(path), checksum(partial).encode())
        return partial.replace(path)


def _in_data_folder(file_name: str) -> Path | None:
    folder = os.environ.get("MIRLIB_DATA")
    return path if folder and (path := Path(folder).expanduser() / file_name).is_file() else None


def _seal(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _transfer(url: str, path: Path) -> str | None:
    """Write what is at `url` to `path`, or return the cause of the failure and its remedy."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(
        RETRIES,
        connect=0,  # offline, there is nothing to wait for
        read=1,
        backoff_factor=PAUSE_SECONDS,
        status_forcelist=_BUSY,
        raise_on_status=False,
        respect_retry_after_header=False,  # it may ask for hours
    )
    too_large = f"It is too large: the limit is {LARGEST:,} bytes."
    try:
        with requests.Session() as session, path.open("wb") as file:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            answer = session.get(url, stream=True, timeout=30)
            if answer.status_code in (404, 410):
                return f"There is no such file ({answer.status_code}, not found). Check its name."
            if not answer.ok:
                return f"The server answers {answer.status_code} {answer.reason}. Try again later."
            size = answer.raw.length_remaining or 0
            if size > LARGEST:
                return too_large
            label = f"Downloading {path.name}, in MB" if size else None
            for chunk in tracked(answer.iter_content(_CHUNK), -(-size // _CHUNK), label):
                file.write(chunk)
                if file.tell() > LARGEST:
                    return too_large
    except requests.exceptions.ChunkedEncodingError:
        return _DAMAGED
    except requests.RequestException as error:
        return f"The server cannot be reached ({type(error).__name__}). Try again."
    return None


def _fault(path: Path, sha256: str | None, check: Callable[[Path], object]) -> str | None:
    try:
        check(path)
    except InputError as error:  # it knows a cut file from one that unpacks beyond the limit
        return str(error)
    except ValueError:
        return _DAMAGED
    return _DAMAGED if sha256 and checksum(path) != sha256 else None
