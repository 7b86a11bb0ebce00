"""Cells that cannot be measurements: a code such as -999, or a slipped decimal point."""

import numpy as np
import pandas as pd

from mirlib.wording import counted, listed

HIGHEST_LOG = 50  # no Ct and no log2 level is higher
CODES = [99, 999, 9999, 99999, 999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]


def few(cells: int) -> int:
    """How many of so many cells may be wild, and the table still be sound."""
    return min(max(5, cells // 500), cells // 12)


def missing_codes(x: np.ndarray) -> np.ndarray:
    """A code such as -999, if nothing else comes near it, as a subtracted background would."""
    if not (low := (x <= -CODES[0]) & (x > -np.inf)).any():
        return low
    coded = np.isin(-x, CODES)
    return coded & (x < 2 * x.min(where=np.isfinite(x) & ~coded, initial=0))


def beyond_logarithms(x: np.ndarray) -> np.ndarray:
    return np.isfinite(x) & (np.abs(x) > HIGHEST_LOG)


def are_stray(x: np.ndarray, beyond: np.ndarray) -> bool:
    """Whether the cells `beyond` are a few, or one or two codes, and no miRNA's usual values."""
    if not beyond.any():
        return True
    if beyond.sum() <= few(x.size):
        return bool(beyond.mean(axis=0).max() <= 0.5 or np.ptp(x[beyond]) == 0)
    return bool(beyond.mean() < 0.9 and np.isin(np.abs(x[beyond]), [*CODES, 100, 1000]).all())


def impossible(x: np.ndarray, scale: str) -> np.ndarray:
    """The cells that this scale cannot hold, each judged alone. A Ct of 99 is undetermined."""
    if scale in ("counts", "linear", "zscore"):
        return np.isin(-x, CODES)
    beyond = beyond_logarithms(x)
    return beyond & ~np.isin(x, [*CODES, 100, 1000]) if scale == "ct" else beyond


def wild_cells(x: np.ndarray, scale: str) -> np.ndarray:
    """The cells of samples x features that are impossible, or ten times off their miRNA's."""
    if scale in ("counts", "linear", "zscore"):
        return missing_codes(x)
    wild = impossible(x, scale)
    wild[:, wild.all(axis=0)] = False  # an annotation, and no slip
    odd = (x > 0) & (x < 4) if scale == "ct" else np.abs(x) > (10 if scale == "log10" else 25)
    for j in np.flatnonzero((odd & np.isfinite(x)).any(axis=0)):
        own = x[np.isfinite(x[:, j]), j]
        usual, mended = np.median(own), x[:, j] * (10 if scale == "ct" else 0.1)
        slipped = odd[:, j] & (np.abs(mended - usual) < 3)
        wild[:, j] |= slipped & (slipped.sum() <= max(1, len(own) // 10) < len(own) - 1)
    return wild


def named(values: pd.DataFrame, wild: np.ndarray) -> str:
    """As in "2 cells (271.3 for miR-21 in P3, ...)"."""
    places = (
        f"{values.iat[i, j]:g} for {values.columns[j]} in {values.index[i]}"
        for i, j in np.argwhere(wild)[:10]
    )
    more = ", ..." * int(wild.sum() > 10)
    return f"{counted(int(wild.sum()), 'cell')} ({listed(places, 10)}{more})"


def as_gaps(values: pd.DataFrame, wild: np.ndarray) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The values with gaps for the wild cells, and a note if there are any."""
    if not wild.any():
        return values, ()
    note = (
        f"Read as missing, since they look like codes or typing errors: {named(values, wild)}. "
        "Correct them if you can."
    )
    return values.mask(wild), (note,)
