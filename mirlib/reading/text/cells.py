"""What one cell of a table means: a number, a gap, a level below detection, or text."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mirlib.errors import InputError

BELOW_DETECTION = -np.inf
TEXT = np.inf  # stands for a cell that is no number
GAPS = {"", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "-", "--", "—", "–", ".", "?", "<NA>"}
GAPS |= {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "#WERT!"}
_GAPS = {gap.casefold() for gap in GAPS}
_UNDETECTED = re.compile(
    r"undet\w*\.?|not? ?(detected|ct|cq|amp\w*)|n\.?d\.?|bdl|< ?lo[dq]|> ?=? ?[34]\d|-inf(inity)?"
)
_NAME = re.compile(r"[a-zA-Z]{3,}[-.][a-zA-Z0-9]")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_NUMERAL = re.compile(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?")
_OTHER = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other} '’]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER.items()
}


def tidy(cell: Any) -> str:
    """A cell as text, with plain spaces, composed accents, and 12 for 12.0."""
    if isinstance(cell, str):
        text = " ".join(cell.split())
        return text if text.isascii() else unicodedata.normalize("NFC", text.strip("\u200b\ufeff"))
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.15g}"
    return "" if cell is None else str(cell)


def is_gap(text: str) -> bool:
    return text.casefold() in _GAPS


def number(cell: Any, decimal: str = ".") -> float:
    """The cell's value: NaN for a gap, `BELOW_DETECTION`, or `TEXT`."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return cell
    if isinstance(cell, str) and _NAME.match(cell):  # most text, and quickly told
        return TEXT
    text = unicodedata.normalize("NFKC", tidy(cell)).casefold().replace("−", "-")
    if text in _GAPS or text == "none":
        return np.nan
    if text[0].isalpha():
        return BELOW_DETECTION if _UNDETECTED.fullmatch(text) else TEXT
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(f"[{_OTHER[decimal]} '’]", "", text)
    if _OTHER[decimal] not in text and _PLAIN.fullmatch(plain := text.replace(",", ".")):
        return float(plain)
    return BELOW_DETECTION if _UNDETECTED.fullmatch(text) else TEXT


def numbers_of(cells: np.ndarray, decimal: str = ".") -> np.ndarray:
    """`number` of every cell. Each distinct one is parsed once, and plain ones by pandas."""
    codes, distinct = pd.factorize(cells.ravel())
    plain = [cell if isinstance(cell, str) and decimal == "." else "" for cell in distinct]
    values = np.array(pd.to_numeric(np.array(plain, dtype=object), errors="coerce"), dtype=float)
    odd = np.isnan(values)
    values[odd] = [number(cell, decimal) for cell in distinct[odd]]
    return np.append(values, np.nan)[codes].reshape(cells.shape)


def is_numeral(text: str) -> bool:
    """Whether this is a number under either decimal mark."""
    return bool(_NUMERAL.fullmatch(text.strip()))


def decimal_mark(name: str, cells: Iterable[str], separator: str) -> str:
    """The mark under which more of these cells are numbers."""
    numerals = [cell.strip() for cell in cells if is_numeral(cell.replace("\xa0", ""))]
    marked = [cell for cell in numerals if "," in cell or "." in cell][:300]
    if all(map(_PLAIN.fullmatch, marked)) and not all(map(_GROUPED[","].fullmatch, marked)):
        return "."
    points, commas = (sum(number(cell, mark) != TEXT for cell in marked) for mark in ".,")
    if points != commas or not marked:
        return "," if commas > points else "."
    # Every mark has three digits after it. Small whole numbers beside them suggest thousands.
    small = [cell for cell in numerals if cell.isdigit() and 0 < int(cell) < 1000]
    grouped = len(set(small)) > 4 and len(small) > len(numerals) / 5
    if "," not in marked[0] and (separator == "," or not grouped):
        return "."
    if (separator, grouped) in ((",", True), (";", False)):
        return _OTHER[","] if grouped else ","
    raise InputError(
        f"{name}: the mark in {marked[0]} may set off decimals or thousands. "
        "Give the decimal mark: --decimal . or --decimal ,"
    )
