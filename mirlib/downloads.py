"""Files that mirlib does not ship: found in MIRLIB_DATA, or downloaded once into the cache."""

import csv
import os
import warnings
from collections.abc import Callable
from pathlib import Path

from mirlib.errors import InputError
from mirlib.paths import DATA, cache_folder


def registry() -> dict[str, dict[str, str]]:
    """Each known file's `sha256`, `bytes` and `url`, by its name."""
    lines = (DATA / "downloads.tsv").read_text(encoding="utf-8").splitlines()
    return {row["file"]: row for row in csv.DictReader(lines, delimiter="\t")}


def fetch(file_name: str) -> Path:
    """The path of a file of data/downloads.tsv, whose checksum is right."""
    entry = registry()[file_name]
    return download(file_name, entry["url"], entry["sha256"])


def local_copy(file_name: str) -> Path | None:
    """The file, if it is to be had without a download."""
    folders = [os.environ.get("MIRLIB_DATA"), cache_folder() / "downloads"]
    paths = (Path(folder).expanduser() / file_name for folder in folders if folder)
    return next(filter(Path.is_file, paths), None)


def download(
    file_name: str, url: str, sha256: str | None = None, check: Callable[[Path], object] = Path.stat
) -> Path:
    """The file at `url`. It enters the cache only with the right checksum, and past `check`."""
    with warnings.catch_warnings(action="ignore"):  # in a notebook, tqdm asks for ipywidgets
        import pooch

    folder, found = cache_folder() / "downloads", local_copy(file_name)
    if found and found.parent != folder:
        if sha256 and pooch.file_hash(str(found)) != sha256:
            raise InputError(f"{found} in MIRLIB_DATA has the wrong checksum. Get it again: {url}")
        return found

    def downloader(url: str, partial: str, owner: None) -> None:
        pooch.HTTPDownloader(progressbar=True, timeout=30)(url, partial, owner)
        check(Path(partial))

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, sha256, file_name, folder, downloader=downloader))
    except (OSError, ValueError) as error:
        cause = "it arrived damaged" if isinstance(error, ValueError) else type(error).__name__
        raise InputError(
            f"Could not download {file_name} from {url} ({cause}). Try again, or get the file "
            "another way, put it in a folder, and set MIRLIB_DATA to that folder."
        ) from error
