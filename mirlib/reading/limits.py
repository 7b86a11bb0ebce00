"""How large an input may be."""

from mirlib.errors import InputError

LIMITS = {
    "bytes unpacked": 2**31,
    "samples": 20_000,
    "features": 100_000,
    "lines": 30_000_000,
    "cells": 200_000_000,
}
MARGIN = 200  # rows or columns of headers and annotation


def check_limit(name: str, what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"{name} is too large: the limit is {LIMITS[what]:,} {what}. "
            "Keep only the samples and the miRNAs that you want to compare."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table before it is parsed, if it is too large whichever way it lies."""
    check_limit(name, "samples", min(rows, columns) - MARGIN)
    check_limit(name, "features", columns - MARGIN)
    check_limit(name, "cells", rows * columns)
