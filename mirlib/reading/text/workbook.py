"""Excel and OpenDocument workbooks -> tab-separated text, to be read as any other table."""

import csv
import re
import zipfile
from collections.abc import Callable
from io import BytesIO, StringIO

import pandas as pd
from python_calamine import CalamineError

from mirlib.errors import InputError
from mirlib.reading.limits import check_limit, check_shape
from mirlib.reading.probes.names import is_mirna
from mirlib.reading.text.files import File
from mirlib.wording import listed


def worksheets(file: File) -> dict[str, str]:
    """The text of each worksheet that is not empty."""
    try:
        if file.content.startswith(b"PK"):
            _check_size(file)
        sheets = pd.read_excel(
            BytesIO(file.content),
            None,
            header=None,
            dtype=object,
            na_filter=False,
            engine="calamine",
        )
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file.name} is a damaged or protected workbook ({error}). Save it again, or as CSV."
        ) from None
    texts = {name: _text(cells) for name, cells in sheets.items()}
    if not any(text.strip() for text in texts.values()):
        raise InputError(f"{file.name} is empty. Export or download it again.")
    return {name: text for name, text in texts.items() if text.strip()}


def data_worksheet(
    file: File, wanted: str | None, is_export: Callable[[str], bool]
) -> tuple[str, str]:
    """The name and text of the worksheet that is `wanted`, or of the only one that lists miRNAs.

    An instrument lists them on every worksheet, so its table of results comes first.
    """
    texts = worksheets(file)
    if wanted:
        names = [name for name in texts if name.casefold() == wanted.casefold()]
    else:
        names = [name for name, text in texts.items() if is_export(text)]
        names = [name for name in names if name == "Results"] or [
            name for name, text in texts.items() if name in names or _lists_mirnas(text)
        ]
        names = names or list(texts)
    if len(names) != 1:
        raise InputError(
            f"{file.name} has the worksheets {listed(texts)}. "
            "Name the one with the miRNA levels: --worksheet NAME."
        )
    return names[0], texts[names[0]]


def _lists_mirnas(text: str) -> bool:
    return sum(map(is_mirna, re.split(r"[\t\n]", text[:200_000]))) > 2


def _text(cells: pd.DataFrame) -> str:
    text = StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells.to_numpy().tolist())
    return text.getvalue()


def _check_size(file: File) -> None:
    """One stray cell in a far corner would make the reader fill all that lies before it."""
    archive = zipfile.ZipFile(BytesIO(file.content))
    check_limit(file.name, "bytes unpacked", sum(m.file_size for m in archive.infolist()))
    for part in archive.namelist():
        corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)', archive.open(part).read(2000))
        if corner:
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
            check_shape(file.name, int(corner[2]), columns)
