"""Values as stored -> log2 levels. Tables are samples x features; no row depends on another."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.reading.text.cells import BELOW_DETECTION
from mirlib.wording import listed

CT_LIMIT = 40.0
TO_LOG2 = {"log": 1.0, "log10": np.log2(10), "delta_ct": -1.0, "zscore": 1.0}
FLOORS = {"counts": 0.0, "linear": 0.0} | dict.fromkeys(["ct", *TO_LOG2], -20.0)
FEWEST_FOR_CPM = 10
REFERENCE_LEVEL = 10_000


class NoReferences(InputError):
    """The values can be looked at, but there is nothing to normalise them against."""


def normalise(
    values: pd.DataFrame,
    scale: str,
    references: Collection[str] = (),
    *,
    controls: Collection[str] = (),
    floor: float | None = None,
    ct_limit: float = CT_LIMIT,
    reference_levels: Sequence[float] = (),
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The log2 and the linear levels of all features but the `controls`.

    With r the sample's mean over `references` (geometric, for counts and linear values):

        counts   log2(x / total * 10^6 + 1), or log2(x / r * 10^4 + 1)
        linear   log2(x + 2^floor), or as counts
        log      x, or x - r
        log10    as log, of x * log2(10)
        delta_ct as log, of -x
        ct       r - x

    Given the `reference_levels`, r is the same whichever references a sample lacks.

    Whatever is undetected lies exactly at `floor`, so it carries no trace of the sample's total or
    r. A sample without reads, or without its references, is NaN throughout.
    """
    floor = FLOORS[scale] if floor is None else floor
    if scale == "ct" and not references:
        raise InputError("Ct values need references to normalise against. Give --references.")
    if absent := [name for name in references if name not in values]:
        raise InputError(f"The references {listed(absent)} are missing. Measure them too.")
    r = None
    if references:
        own = raw_levels(values.loc[:, values.columns.isin(list(references))], scale, ct_limit)
        r = _reference_mean(own[list(references)].to_numpy(), reference_levels)
    if scale in ("counts", "linear"):
        linear = _linear(_without(merge_repeats(_at_least_zero(values)), controls), scale, r)
        shifted = linear.to_numpy() + 2.0**floor
        return _like(linear, np.log2(shifted, out=shifted)), linear
    levels = raw_levels(values, scale, ct_limit)
    if r is not None:
        levels = levels.sub(r, axis=0)
    levels = _without(levels, controls)
    x = levels.to_numpy()
    low = x < floor if scale == "ct" else x == BELOW_DETECTION
    x = np.where(low, floor, x) if low.any() else x
    return _like(levels, x), _like(levels, np.exp2(x))


def raw_levels(values: pd.DataFrame, scale: str, ct_limit: float = CT_LIMIT) -> pd.DataFrame:
    """Log2 levels before normalising, one column a name. A Ct of 25 is -25; undetected is -inf."""
    if scale in ("counts", "linear"):
        with np.errstate(divide="ignore"):
            return np.log2(merge_repeats(_at_least_zero(values)))
    levels = merge_repeats(undetected_ct(values, ct_limit) if scale == "ct" else values)
    x, factor = levels.to_numpy(), -1.0 if scale == "ct" else TO_LOG2[scale]
    return levels if factor == 1 else _like(levels, np.where(x == BELOW_DETECTION, x, x * factor))


def undetected_ct(ct: pd.DataFrame, limit: float) -> pd.DataFrame:
    """Some instruments write 0 for a well that never rose."""
    return ct.mask((ct >= limit) | (ct == 0), BELOW_DETECTION)


def merge_repeats(values: pd.DataFrame) -> pd.DataFrame:
    """One column a name: in each sample, the mean of the repeats that have a number."""
    if values.columns.is_unique:
        return values
    repeats = values.loc[:, values.columns.duplicated(keep=False)].T
    means = repeats.where(np.isfinite(repeats)).groupby(level=0).mean()
    means = means.fillna(repeats.groupby(level=0).min())  # undetected in all, or a gap in all
    first = values.loc[:, ~values.columns.duplicated()]
    merged = first.to_numpy(copy=True)
    merged[:, first.columns.get_indexer(means.index)] = means.to_numpy().T
    return _like(first, merged)


def total_reads(values: pd.DataFrame, scale: str) -> pd.Series | None:
    """Each sample's depth. In reads per million, the smallest value above zero is one read."""
    if scale not in ("counts", "linear"):
        return None
    x = merge_repeats(_at_least_zero(values)).to_numpy()
    totals = _totals(x)
    if scale == "counts":
        return pd.Series(totals, values.index).round()
    if not (np.allclose(totals, 1e6, rtol=0.02) and (x == 0).any(axis=1).all()):
        return None
    return pd.Series(1e6 / np.min(x, axis=1, where=x > 0, initial=1e6), values.index).round()


def _linear(levels: pd.DataFrame, scale: str, r: np.ndarray | None) -> pd.DataFrame:
    if r is not None:
        size = np.exp2(r) / REFERENCE_LEVEL
    elif scale == "linear":
        return levels
    elif levels.shape[1] < FEWEST_FOR_CPM:
        raise NoReferences(
            f"Counts of only {levels.shape[1]} miRNAs do not show a sample's depth. Give the whole "
            "table, or --references to normalise against, or normalised values and --scale linear."
        )
    else:
        size = _totals(levels.to_numpy()) / 1e6
    return _like(levels, levels.to_numpy() / np.where(size > 0, size, np.nan)[:, None])


def _reference_mean(levels: np.ndarray, usual: Sequence[float]) -> np.ndarray:
    """A sample must detect all of a few references, or half of five or more.

    Each counts by how far it lies from its `usual` level, so that losing a weak or a strong one
    does not move the mean.
    """
    seen, n = np.isfinite(levels), levels.shape[1]
    offsets = np.subtract(usual, np.mean(usual)) if len(usual) else 0.0
    total, count = np.where(seen, levels - offsets, 0).sum(axis=1), seen.sum(axis=1)
    return total / np.where(count >= (n if n < 5 else n / 2), count, np.nan)


def _at_least_zero(values: pd.DataFrame) -> pd.DataFrame:
    x = values.to_numpy()
    return _like(values, np.maximum(x, 0)) if np.fmin.reduce(x, axis=None) < 0 else values


def _totals(x: np.ndarray) -> np.ndarray:
    totals = x.sum(axis=1)
    return np.nansum(x, axis=1) if np.isnan(totals).any() else totals


def _without(values: pd.DataFrame, controls: Collection[str]) -> pd.DataFrame:
    return values.loc[:, ~values.columns.isin(list(controls))] if controls else values


def _like(table: pd.DataFrame, cells: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(cells, table.index, table.columns, copy=False)
