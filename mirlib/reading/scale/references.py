"""What each sample is normalised against. No label takes part in the choice."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.features.normalise import FEWEST_FOR_CPM, NoReferences, merge_repeats, undetected_ct
from mirlib.names.matching import find_columns
from mirlib.reading.reading import Reading
from mirlib.reading.scale.evidence import WHOLE_PROFILE
from mirlib.wording import listed

GLOBAL = "global"  # as --references: the mean over the reliable miRNAs, however few
SMALL_PANEL = 50  # assays; in the mean of fewer, the markers themselves weigh too much
RELIABLE_CT = 35
FEWEST_RELIABLE = 5
FEWEST_TO_COMPARE = 4  # samples of a class
SLIGHT = 0.1  # log2 units
_ENDOGENOUS = re.compile(
    r"rnu[-_ ]?\d|(?<![a-z0-9])(mamm)?u\d{1,2}[ab]?(?![a-z0-9])|sno(r|\d)|rrna|^(5|5\.8|18)s\b"
    r"|^(actb|b2m|gapdh)\b",
    re.IGNORECASE,
)
_SPIKED = re.compile(r"(cel|ath|osa)[-_.]?mir", re.IGNORECASE)
_BLANK = re.compile(r"ntc|no[-_ ]?(rt|template)|blank|water|neg", re.IGNORECASE)


def named_references(reading: Reading, wanted: Iterable[str]) -> tuple[str, ...]:
    names, given = reading.values.columns.unique(), [name for name in wanted if name != GLOBAL]
    setting = f"{reading.name}: --references"
    return tuple(names[find_columns(names, given, setting, sorted(reading.controls))])


def control_assays(controls: Iterable[str]) -> list[list[str]]:
    """The controls that can serve as references: the sample's own RNAs, and then spike-ins."""
    names = sorted(name for name in controls if not _BLANK.search(name))
    kinds = (list(filter(kind.search, names)) for kind in (_ENDOGENOUS, _SPIKED))
    return [kind for kind in kinds if kind]


def default_references(reading: Reading, ct_limit: float, use_mean: bool) -> tuple[str, ...]:
    """Of Ct values: the reliable miRNAs, or in a small panel the reliable control assays.

    Reliable is a median Ct below 35 and detection in every sample; failing that, in 80%.
    """
    ct = merge_repeats(undetected_ct(reading.values, ct_limit))
    seen = np.isfinite(ct)
    detected = seen.mean().where(ct.where(seen).median() < RELIABLE_CT, 0)
    mirnas = ct.columns[~ct.columns.isin(list(reading.controls))]
    small = len(mirnas) < SMALL_PANEL and not use_mean
    for names in control_assays(reading.controls) if small else [mirnas]:
        for share in (1, 0.8):
            reliable = tuple(name for name in names if detected.get(name, 0) >= share)
            if len(reliable) >= (1 if small else FEWEST_RELIABLE):
                return reliable
    if small:
        raise NoReferences(
            f"{reading.name} has only {len(mirnas)} miRNAs and no reliably detected control assay, "
            "such as RNU48. Against their own mean, unchanged miRNAs would seem to change. Name "
            f"the assays to normalise against with --references; it has {listed(ct.columns, 12)}."
        )
    weakest = seen[mirnas].sum(axis=1).nsmallest(3).index
    raise InputError(
        f"{reading.name} has {len(reliable)} reliably detected miRNAs, and a sample's mean Ct "
        f"needs {FEWEST_RELIABLE}. Name the assays to normalise against with --references, or "
        f"--exclude failed samples; fewest are detected in {listed(weakest)}."
    )


def check_shares(reading: Reading, counts: pd.DataFrame) -> None:
    """Ask, where the total of a few miRNAs' counts would move the typical one between classes.

    The labels can only stop the reading. They change no value.
    """
    if not FEWEST_FOR_CPM <= counts.shape[1] < WHOLE_PROFILE:
        return
    counts = counts.where(counts > 0)
    shares = np.log2(counts.div(counts.sum(axis=1), axis=0))
    shifts = (shares - shares.median()).median(axis=1).groupby(reading.outcome.strata.codes)
    classes = shifts.agg(["mean", "sem", "count"])
    classes = classes[classes["count"] >= FEWEST_TO_COMPARE]
    gap = classes["mean"].max() - classes["mean"].min()
    if gap > max(SLIGHT, 3 * classes["sem"].max()):
        raise NoReferences(
            f"{reading.name} has counts of only {counts.shape[1]} miRNAs. As shares of their "
            f"total, most would differ {2**gap:.1f}-fold between the classes, changed or not. Give "
            f"the whole table, or --references to normalise against; --references {GLOBAL} takes "
            "the total all the same."
        )


def usual_offsets(levels: pd.DataFrame) -> tuple[float, ...]:
    """Each reference's log2 level less the mean of all, by least squares where some are missing.

    The fit is level = sample's term + reference's term, so it is not misled where a reference
    drops out in just the samples that hold little RNA.
    """
    seen = np.isfinite(levels.to_numpy())
    x, offsets = np.where(seen, levels, 0.0), np.zeros(levels.shape[1])
    for _ in range(200):
        own = ((x - offsets) * seen).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)
        fitted = ((x - own[:, None]) * seen).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        offsets, before = fitted - fitted.mean(), offsets
        if np.allclose(offsets, before, rtol=0, atol=1e-9):
            break
    return tuple(offsets.tolist())
