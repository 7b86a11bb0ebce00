"""Tell counts, linear values, logarithms and Ct apart, and settle how to normalise them."""

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.features.normalise import CT_LIMIT, FLOORS, merge_repeats, undetected_ct
from mirlib.reading.cells import BELOW_DETECTION
from mirlib.wording import listed

HIGHEST_LOG = 50  # no Ct and no log2 level is higher
RELIABLE_CT = 35
FEWEST_REFERENCES = 5


def guess_scale(values: pd.DataFrame, name: str) -> str:
    """The scale that the values leave no doubt of; otherwise an `InputError` that asks for it."""
    x = _probe(values, name)
    whole = np.mean((np.floor(x) == x)[x > x.min()]) if np.ptp(x) else 0.0
    if _is_high(x):
        return "counts" if x.min() >= 0 and whole > 0.5 else "linear"
    if x.min() > 0 and np.median(x) > 15 and (values.to_numpy() == BELOW_DETECTION).any():
        return "ct"
    if x.max() > HIGHEST_LOG or whole > 0.99:
        choice = "counts, linear, log or ct"
    elif np.median(x) > 15 or (x.min() > 3 and x.max() > 25):
        choice = "ct (a lower value is more) or log (a higher value is more)"
    elif x.min() >= 0 and x.max() > 0 and (x.max() < 2 or x.max() > 6 * np.quantile(x[x > 0], 0.9)):
        choice = "linear or log"
    else:
        return "log"
    raise InputError(
        f"{name}: values from {x.min():.4g} to {x.max():.4g} leave the scale in doubt. "
        f"Give --scale {choice}."
    )


def check_scale(values: pd.DataFrame, name: str, scale: str) -> None:
    """Refuse a scale that the values cannot have."""
    cells = values.to_numpy()
    if scale == "log":
        wrong, remedy = cells > 2 * HIGHEST_LOG, "Correct it, or give --scale linear or counts."
    elif scale == "ct" and np.median(_probe(values, name)) > HIGHEST_LOG:
        wrong, remedy = cells > HIGHEST_LOG, "Give --scale linear or counts."
    elif scale != "linear" and np.fmin.reduce(cells, axis=None) < 0:
        wrong = (cells < 0) & (cells != BELOW_DETECTION)
        remedy = "Normalised values take --scale log, and delta Ct needs its sign turned first."
    else:
        return
    for i, j in np.argwhere(wrong)[:1]:
        raise InputError(
            f"{name}, {values.columns[j]} in sample {values.index[i]}: {cells[i, j]:g} does not "
            f"fit --scale {scale}. {remedy}"
        )


def choose_floor(values: pd.DataFrame, name: str, scale: str) -> float:
    """The log2 level of what is undetected. It is fixed, except where that would distort."""
    if scale == "log" and (values.to_numpy() == BELOW_DETECTION).any():
        return float(np.floor(_probe(values, name).min()) - 1)
    if scale == "linear":
        x = _probe(values, name)
        if x.max() > 0 and not (x.max() > 1000 or np.quantile(x[x > 0], 0.9) > 20):
            return float(np.floor(np.log2(x[x > 0].min())) - 4)  # adding 1 would flatten ratios
    return FLOORS[scale]


def choose_ct_limit(values: pd.DataFrame, name: str) -> float:
    """40, unless the values pile up at a lower whole number, where a laboratory cut them off."""
    x = _probe(values, name)
    piled = np.count_nonzero(x == x.max()) >= max(3, len(x) / 100)
    return float(x.max()) if piled and x.max() in range(30, 40) else CT_LIMIT


def reliable_mirnas(values: pd.DataFrame, name: str, ct_limit: float) -> tuple[str, ...]:
    """Those with a median Ct below 35 that every sample detects; if too few, that 80% detect.

    No label takes part in the choice.
    """
    ct = merge_repeats(undetected_ct(values, ct_limit))
    seen = np.isfinite(ct)
    strong = ct.where(seen).median() < RELIABLE_CT
    for share in (1, 0.8):
        reliable = ct.columns[strong & (seen.mean() >= share)]
        if len(reliable) >= FEWEST_REFERENCES:
            return tuple(reliable)
    weakest = seen.sum(axis=1).nsmallest(3).index
    raise InputError(
        f"{name} has {len(reliable)} reliably detected miRNAs, and a sample's mean Ct needs "
        f"{FEWEST_REFERENCES}. Name the assays to normalise against with --references, or "
        f"--exclude failed samples; fewest are detected in {listed(weakest)}."
    )


def _is_high(x: np.ndarray) -> bool:
    """Whether values exceed any logarithm. One value among many may be a code, such as 999."""
    high = x[x > HIGHEST_LOG]
    return len(high) > 0 and (np.ptp(high) > 0 or len(x) < 50)


def _probe(values: pd.DataFrame, name: str) -> np.ndarray:
    """The finite values; of a large table, those of evenly spaced samples."""
    cells = values.to_numpy()[:: 1 + values.size // 100_000]
    finite = cells[np.isfinite(cells)]
    if not len(finite):
        raise InputError(f"{name} holds no measured value. Is this the table of levels?")
    return finite
