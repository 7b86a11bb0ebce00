"""New samples for a ratio panel, which needs no normalising. Tables are samples x features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.features.normalise import merge_repeats, undetected_ct
from mirlib.panel.levels import Assay
from mirlib.reading.cells import BELOW_DETECTION
from mirlib.reading.reading import Reading
from mirlib.reading.scales import HIGHEST_LOG

USUAL_CT = 15  # a median from here up may be a Ct
USUAL_LOADING = 5  # log2 units from the training levels, beyond which a scale needs declaring
Z_SCORES = "its values are z-scores, and a ratio needs the levels from which they were made"
UNKNOWN = "unknown"  # the scale of a sample that fits none
NO_SCALE = "its values do not show their scale. Give --scale"
_TO_LOG2 = {"log": 1.0, "log10": np.log2(10), "ct": -1.0, "delta_ct": -1.0}


def plain_levels(values: pd.DataFrame, scale: str, ct_limit: float) -> pd.DataFrame:
    """log2 levels, give or take a sample's loading; -inf where undetected.

    Nothing is added before the logarithm, since that would let the loading back in.
    """
    x = merge_repeats(undetected_ct(values, ct_limit) if scale == "ct" else values)
    if scale in _TO_LOG2:
        return (x * _TO_LOG2[scale]).mask(x == BELOW_DETECTION, BELOW_DETECTION)
    with np.errstate(divide="ignore"):
        return np.log2(x.clip(lower=0))


def at_most(levels: pd.DataFrame, scale: str, ct_limit: float) -> pd.DataFrame:
    """`plain_levels` with each undetected one at the highest level that it can have."""
    faintest = levels.where(np.isfinite(levels)).min(axis=1)
    limit = faintest.clip(upper={"ct": -ct_limit, "counts": 0.0}.get(scale))
    return levels.mask(levels == BELOW_DETECTION, limit, axis=0)


def as_reading(cohort: Cohort) -> Reading:
    """A cohort's levels, with nothing added to them."""
    values = cohort.linear.mask(cohort.expression <= cohort.floor, 0.0)
    return Reading(
        cohort.name,
        values,
        cohort.samples,
        scale="zscore" if cohort.standardised else "linear",
        outcome=cohort.outcome,
        patients=cohort.patients,
        checksums=cohort.checksums,
    )


@dataclass(frozen=True, eq=False)
class RatioAssay(Assay):
    def possible_scales(self) -> dict[str, np.ndarray]:
        """Ct read as a logarithm would turn the score round, so low values must fit a scale."""
        steps, own = self.panel.preprocessing, self.values[self.panel.markers]
        x = self.values.where(np.isfinite(self.values))
        own = merge_repeats(own.where(np.isfinite(own)))
        high, positive = x.max(axis=1) > HIGHEST_LOG, ~(own.min(axis=1) < 0)
        whole = ((own % 1 == 0) | own.isna()).all(axis=1) & positive

        def fits(scale: str) -> pd.Series:
            loading = (plain_levels(own, scale, np.inf) - steps.medians).median(axis=1)
            return ~high & (loading.abs() <= USUAL_LOADING)

        linear = high | (fits("linear") & positive & (steps.scale in ("counts", "linear")))
        ct = ~high & positive & (own.median(axis=1) >= USUAL_CT)
        masks = {
            "ct": ct | (fits("ct") & positive & (steps.scale == "ct")),
            "log": fits("log") & (steps.scale not in ("log10", "delta_ct")),
            "counts": linear & whole,
            "linear": linear & ~whole,
        }
        if steps.scale in ("log10", "delta_ct"):
            masks[steps.scale] = fits(steps.scale)
        masks[UNKNOWN] = ~pd.concat(masks, axis=1).any(axis=1)
        return {scale: mask.to_numpy() for scale, mask in masks.items() if mask.any()}

    def obstacle(self, scale: str, declared: bool) -> str:
        return {"zscore": Z_SCORES, UNKNOWN: NO_SCALE}.get(scale, "")

    def levels(self, scale: str, rows: np.ndarray, ct_limit: float | None) -> pd.DataFrame:
        limit, markers = ct_limit or self.panel.preprocessing.ct_limit, self.panel.markers
        wanted = self.values.columns.isin([*markers, *self.panel.training.profile])
        levels = plain_levels(self.values.loc[rows, wanted], scale, limit)
        others = levels.drop(columns=markers)
        return at_most(levels[markers], scale, limit).join(others.where(np.isfinite(others)))

    def undetected(self, scale: str, rows: np.ndarray, ct_limit: float | None) -> np.ndarray:
        limit = ct_limit or self.panel.preprocessing.ct_limit
        levels = plain_levels(self.values.loc[rows, self.panel.markers], scale, limit)
        return np.isneginf(levels.to_numpy())
