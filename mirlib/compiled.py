"""Numba, set up once for all compiled code."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from mirlib.paths import PACKAGE, cache_folder, source_digest


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function`, and keep the machine code outside the installation.

    There is no fastmath: arithmetic in a fixed order gives the same bits on every processor.
    """
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    base = Path(chosen) if chosen else cache_folder() / "compiled"
    # Numba notices edits to a function's own file only, not to the solver that it calls.
    numba.config.CACHE_DIR = str(base / source_digest(PACKAGE / "svm"))  # type: ignore[attr-defined]
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = chosen  # type: ignore[attr-defined]


def inner(function: Callable[..., Any]) -> Any:
    """`jit` for inner loops that allocate nothing: inlined, and with no reference counting."""
    return jit(function, _nrt=False, forceinline=True)
