"""`mirlib notebooks`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from mirlib.errors import InputError
from mirlib.paths import NOTEBOOKS, write_whole


def notebooks(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where the copies go.")],
) -> None:
    """Copy the notebooks out for editing. `mirlib run --notebooks DIR` runs the copies."""
    originals = sorted(NOTEBOOKS.glob("*.ipynb"))
    for copy in (folder / original.name for original in originals):
        if copy.exists():
            raise InputError(f"{copy} exists, so nothing was copied. Name another folder.")
    for original in originals:
        write_whole(folder / original.name, original.read_bytes())  # writable, unlike its original
    print(f"Copied {len(originals)} notebooks to {folder}")
