"""Settle a table's scale on positive evidence, or ask. docs/methods/scale.md lists it."""

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.features.normalise import CT_LIMIT, FLOORS, TO_LOG2
from mirlib.reading.reading import Reading
from mirlib.reading.scale import wild
from mirlib.reading.scale.evidence import CLEAR, TYPICAL_CT, Evidence, are_z_scores
from mirlib.reading.scale.references import control_assays
from mirlib.reading.scale.words import ARRAY, LN, QPCR, said_of
from mirlib.reading.text.cells import BELOW_DETECTION

MEANINGS = {
    "counts": "counts (raw reads)",
    "linear": "linear (such as reads per million, or 2^-ddCt)",
    "ct": "ct (a lower value is more)",
    "log": "log (log2 or minus delta Ct: a higher value is more)",
    "log10": "log10",
    "delta_ct": "delta_ct (a lower value is more)",
    "zscore": "zscore",
}
LOWER_IS_MORE = {"ct", "delta_ct"}
ABOVE_LOG2 = 22  # a median that would be 4 million before the logarithm


def settle_scale(reading: Reading, mirnas: pd.DataFrame, has_references: bool = False) -> str:
    """The scale that is declared or evident; otherwise an `InputError` that asks for it."""
    _finite(mirnas, reading.name)
    said = said_of(reading.name, reading.described, mirnas.index[:4])
    if "POS_A" in {name[:5] for name in reading.controls}:  # NanoString counts its probes
        said.add("counts")
    partial = bool(reading.left_out) or "zscore" in said
    if reading.scale:
        _check(mirnas, reading.name, reading.scale)
        standardised = reading.scale == "log" and are_z_scores(mirnas, roughly=partial)
        return "zscore" if standardised else reading.scale
    seen = Evidence.of(mirnas)
    if seen.high:
        left = _of_high_values(seen, said, has_references)
    elif are_z_scores(mirnas, roughly=partial):
        left = {"zscore"}
    else:
        left = _of_low_values(seen, said, bool(control_assays(reading.controls)))
        if left == {"log"} and "log" not in said and are_z_scores(mirnas, roughly=True):
            left.add("zscore")
    if len(left) != 1 or LN in left:
        raise _question(reading.name, mirnas, seen, left)
    return left.pop()


def _of_high_values(seen: Evidence, said: set[str], has_references: bool) -> set[str]:
    if seen.finite.min() < 0 or seen.whole_numbers <= 0.5:
        return {"linear"}
    if seen.whole_profile or has_references:  # against references, both give the same
        return {"counts"}
    # Shares of a few miRNAs' total all move when the largest does.
    totals = np.nansum(seen.cells, axis=0)
    if said & {"counts", "linear"} == {"counts"} and totals.max() < totals.sum() / 2:
        return {"counts"}
    return {"counts", "linear"}


def _of_low_values(seen: Evidence, said: set[str], has_control_assay: bool) -> set[str]:
    """The scales that are left, after the strongest evidence and then ever weaker."""
    for scale, base in {"log": 2, "log10": 10, LN: np.e}.items():
        if seen.sums_to(1e6, base):
            return {scale}
    left = _in_range(seen)
    if "linear" in left and (seen.sums_to(1) or seen.sums_to(100) or _is_plainly_linear(seen)):
        return {"linear"} if "counts" not in left else {"counts", "linear"}
    clear = seen.agreement < -CLEAR or (seen.agreement > CLEAR and seen.middle < ABOVE_LOG2)
    if clear and not seen.centred:
        # Quantities relative to a calibrator can run either way.
        fitting = left & {"linear", *LOWER_IS_MORE} if seen.agreement < 0 else left - LOWER_IS_MORE
        left = (fitting or left) - {"zscore"}
    too_high = seen.middle > ABOVE_LOG2 and "delta_ct" not in left
    marked = seen.undetermined or (seen.piled_up and "counts" not in left)
    if "ct" in left and (marked or (too_high and (has_control_assay or seen.whole_profile))):
        return {"ct"}
    if LN in said and not left & said - {"linear"}:
        return {LN}
    named = left & said
    if named > {"linear"} and seen.unsteadiness < 0.4:  # as in "log2 of reads per million"
        named -= {"linear"}
    if named == {"delta_ct"} and seen.agreement > 1.5:  # some subtract the other way round
        return left
    return named if len(named) == 1 else _by_span(seen, left, said)


def _in_range(seen: Evidence) -> set[str]:
    """The scales on which such values occur."""
    (low, high), middle = seen.range, seen.middle
    even, calm = middle > high / 4, seen.unsteadiness < 0.25  # either speaks against linear values
    steady = (calm or (even and high > 8)) if seen.whole_profile else calm and even
    near_zero = np.nanmin(seen.quartiles[1]) < 5
    possible = {
        "log": True,
        "log10": high - low < 10 and max(high, -low) < 8,
        "ct": middle > (24 if near_zero else TYPICAL_CT) and low >= 0,
        "delta_ct": middle < (30 if near_zero else 20),
        "linear": seen.finite.min() >= 0 and (seen.long_tailed or not steady),
        "counts": low >= 0 and seen.whole_numbers > 0.99,
        "zscore": low < 0 and abs(middle) < 1,
    }
    return {scale for scale, fits in possible.items() if fits}


def _is_plainly_linear(seen: Evidence) -> bool:
    """Long-tailed over a whole profile, or scattered in proportion and higher than logarithms."""
    if seen.whole_profile and seen.has_abundant and seen.long_tailed and seen.agreement > CLEAR:
        return True
    if seen.whole_profile and seen.centred and 0.8 < seen.middle < 1.25:
        return True  # ratios to a calibrator, such as 2^-ddCt
    return seen.range[1] > 25 and seen.middle < 10 and seen.unsteadiness > 0.5


def _by_span(seen: Evidence, left: set[str], said: set[str]) -> set[str]:
    """Logarithms, by the span of their values, where nothing speaks for a reversed sign."""
    (low, high), medians = seen.range, seen.quartiles[1]
    if left & {"counts", "linear"} or "log" not in left or ("ct" in left and "log10" not in left):
        return left
    if left == {"log", "log10"}:  # in log2, abundant miRNAs lie far higher
        return {"log10"} if seen.has_abundant and low > -1 and 3 < high < 7 else left
    if said & {QPCR, "zscore", "log10", *LOWER_IS_MORE} or seen.agreement < -1.5:
        return left
    if ARRAY in said and ("log10" not in left or low < 0):
        return {"log"}
    if "log10" in left or seen.centred:
        return left
    if seen.whole_profile:  # most miRNAs are rare, so delta Ct crowds at its high end
        skew = pd.Series(medians).skew()
        # It also comes down to its references' level, at the abundant miRNAs.
        no_delta = seen.agreement > 1.5 or (seen.has_abundant and np.nanmin(medians) > 3)
        is_more = skew > 0.5 or seen.middle < 0 or (skew > -0.5 and no_delta)
        return {"log"} if is_more else left
    # Delta Ct of ten miRNAs comes near zero somewhere, and runs against the usual abundances.
    all_high = len(medians) >= 10 and np.nanmin(medians) > 6 and np.nanmax(medians) > 12
    return {"log"} if all_high and seen.has_expressed and seen.agreement >= 0 else left


def _question(name: str, values: pd.DataFrame, seen: Evidence, left: set[str]) -> InputError:
    if LN in left:
        return InputError(
            f"{name} seems to hold natural logarithms. Multiply them by 1.4427, which makes them "
            "log2, and give --scale log."
        )
    what = f"values from {seen.finite.min():.4g} to {seen.finite.max():.4g}"
    what = f"whole numbers for only {values.shape[1]} miRNAs" if seen.high else what
    *others, last = (f"--scale {words}" for scale, words in MEANINGS.items() if scale in left)
    text = f"{name}: {what} leave the scale in doubt. Give {', '.join(others)} or {last}."
    if seen.strays:
        cells = wild.named(values, wild.beyond_logarithms(values.to_numpy()))
        text += f" Far outside that range, and perhaps codes or typing errors: {cells}."
    return InputError(text)


def _check(values: pd.DataFrame, name: str, scale: str) -> None:
    """Refuse a scale that the values cannot have."""
    x = values.to_numpy()
    if scale in ("linear", "zscore"):
        return
    if scale != "counts" and not wild.are_stray(x, beyond := wild.beyond_logarithms(x)):
        wrong, remedy = beyond, "Correct it, or give --scale linear or counts."
    elif scale in ("counts", "ct") and np.fmin.reduce(x, axis=None) < 0:
        wrong = (x < 0) & (x != BELOW_DETECTION) & ~wild.impossible(x, scale)
        remedy = "Normalised values take --scale log, and delta Ct takes --scale delta_ct."
    else:
        return
    for i, j in np.argwhere(wrong)[:1]:
        raise InputError(
            f"{name}, {values.columns[j]} in sample {values.index[i]}: {x[i, j]:g} does not "
            f"fit --scale {scale}. {remedy}"
        )


def choose_floor(values: pd.DataFrame, name: str, scale: str) -> float:
    """The log2 level of what is undetected. It is fixed, except where that would distort."""
    if scale in TO_LOG2 and (values.to_numpy() == BELOW_DETECTION).any():
        return float(np.floor((_finite(values, name) * TO_LOG2[scale]).min()) - 1)
    if scale == "linear":
        x = _finite(values, name)
        if x.max() > 0 and not (x.max() > 1000 or np.quantile(x[x > 0], 0.9) > 20):
            return float(np.floor(np.log2(x[x > 0].min())) - 4)  # adding 1 would flatten ratios
    return FLOORS[scale]


def choose_ct_limit(values: pd.DataFrame, name: str) -> float:
    """40, unless the values pile up at a lower whole number, where a laboratory cut them off."""
    x = _finite(values, name)
    piled = np.count_nonzero(x == x.max()) >= max(3, len(x) / 100)
    return float(x.max()) if piled and x.max() in range(30, 40) else CT_LIMIT


def _finite(values: pd.DataFrame, name: str) -> np.ndarray:
    """The finite values; of a large table, those of evenly spaced samples."""
    cells = values.to_numpy()[:: 1 + values.size // 100_000]
    finite = cells[np.isfinite(cells)]
    if not len(finite):
        raise InputError(f"{name} holds no measured value. Is this the table of levels?")
    return finite
