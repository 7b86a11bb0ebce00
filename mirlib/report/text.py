"""Write users' text into Markdown and CSV so that it stays text."""

import re
import string
from typing import Any

import pandas as pd

from mirlib.wording import joined

_MARKUP = re.compile(r"[&<>\\`*_\[\]$|~#{}!\r\n]|:(?=//)|(?<=www)\.|@")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")


class Prose(str):
    """Markdown of our own, which `fill` leaves as it is."""


class _Filler(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Prose):
            return value
        if pd.api.types.is_list_like(value):
            return joined(self.format_field(item, format_spec) for item in value)
        text = format(value, format_spec)
        escaped = _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)
        # MathJax reads the page after entities are decoded, but never across an element.
        return re.sub(r"&#(36|92);", r"<span>\g<0></span>", escaped)


def fill(template: str, /, **values: Any) -> Prose:
    """`template.format(**values)` as Markdown: values are escaped, and lists read "a, b and c"."""
    return Prose(_Filler().format(template, **values))


def csv_text(table: pd.DataFrame, index: bool = True) -> str:
    """`table` as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(index=_inert, columns=_inert)
    safe = safe.rename_axis(index=[_inert(name) for name in table.index.names])
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_inert))
    return safe.to_csv(index=index, lineterminator="\n")


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
