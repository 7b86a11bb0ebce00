"""The same miRNAs are abundant in nearly every human sample, which shows a table's direction."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from mirlib.paths import DATA

RARE, EXPRESSED, ABUNDANT = 3, 8, 11  # log2 reads per million
MINOR_ARM = 6  # log2 units by which the rarer arm lies below its precursor
_NAME = re.compile(r"(mir|let)(?:na)?[-_. ]?(\d+[a-z]?)(?:[-_.]\d\b)?(?:[-_.]([35]p))?", re.I)


def stem_and_arm(name: str) -> tuple[str, str]:
    """`hsa-miR-29b-1-5p` gives `mir29b` and `5p`. Other text gives two empty strings."""
    found = _NAME.search(name)
    return ((found[1] + found[2]).lower(), (found[3] or "").lower()) if found else ("", "")


def usual_levels(names: Sequence[str]) -> np.ndarray:
    """Each name's log2 reads per million in the lung cohort, by its stem; NaN if it is unknown."""
    return np.array(list(map(_usual_level, names)), dtype=float).clip(min=0)


def rank_correlation(medians: np.ndarray, usual: np.ndarray) -> tuple[float, int]:
    """Spearman's correlation, and the number of miRNAs that it rests on."""
    both = np.column_stack([medians, usual])
    ranks = pd.DataFrame(both[~np.isnan(both).any(axis=1)]).rank().to_numpy()
    if len(ranks) < 3 or not np.ptp(ranks, axis=0).all():
        return 0.0, 0
    return float(np.corrcoef(ranks.T)[0, 1]), len(ranks)


@lru_cache(maxsize=2**17)
def _usual_level(name: str) -> float:
    stem, arm = stem_and_arm(name)
    level, minor = _table().get(stem, (np.nan, ""))
    return level - MINOR_ARM * (arm == minor or name.endswith(("*", "#", "star")))


@cache
def _table() -> dict[str, tuple[float, str]]:
    rows = (line.split("\t") for line in (DATA / "abundance.tsv").read_text().splitlines()[1:])
    return {stem: (float(level), minor) for stem, level, minor in rows}
