"""New samples for a ratio panel, which needs no normalising. Tables are samples x features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.features.normalise import merge_repeats, raw_levels
from mirlib.panel.levels import Assay
from mirlib.reading.reading import Reading
from mirlib.reading.scale.wild import HIGHEST_LOG, impossible
from mirlib.reading.text.cells import BELOW_DETECTION

USUAL_CT = 15  # a median from here up may be a Ct
USUAL_LOADING = 5  # log2 units from the training levels, beyond which a scale needs declaring
Z_SCORES = "its values are z-scores, and a ratio needs the levels from which they were made"
UNKNOWN = "unknown"  # the scale of a sample that fits none
NO_SCALE = "its values do not show their scale. Give --scale"


def plain_levels(values: pd.DataFrame, scale: str, ct_limit: float) -> pd.DataFrame:
    """log2 levels, give or take a sample's loading; -inf where undetected.

    Nothing is added before the logarithm, since that would let the loading back in.
    """
    return raw_levels(values.mask(impossible(values.to_numpy(), scale)), scale, ct_limit)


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
    def possible_scales(self, said: set[str]) -> dict[str, np.ndarray]:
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
        likely = {"delta_ct" if steps.scale == "ct" else steps.scale, *said}
        masks |= {scale: fits(scale) for scale in ("log10", "delta_ct") if scale in likely}
        masks[UNKNOWN] = ~pd.concat(masks, axis=1).any(axis=1)
        return {scale: mask.to_numpy() for scale, mask in masks.items() if mask.any()}

    def likelihood(self, scale: str, levels: pd.DataFrame) -> np.ndarray:
        """No scale is likelier than another that fits, since the loading is free."""
        return np.zeros(len(levels))

    def obstacle(self, scale: str, declared: bool) -> str:
        return {"zscore": Z_SCORES, UNKNOWN: NO_SCALE}.get(scale, "")

    def levels(self, scale: str, rows: np.ndarray, ct_limit: float | None) -> pd.DataFrame:
        limit, markers = ct_limit or self.panel.preprocessing.ct_limit, self.panel.markers
        wanted = self.values.columns.isin([*markers, *self.panel.training.profile])
        levels = plain_levels(self.values.loc[rows, wanted], scale, limit)
        others = levels.drop(columns=markers)
        if self.panel.tissue and not Assay.obstacle(self, scale, declared=True):
            others = super().levels(scale, rows, ct_limit).drop(columns=markers)  # as in training
        return at_most(levels[markers], scale, limit).join(others.where(np.isfinite(others)))

    def undetected(self, scale: str, rows: np.ndarray, ct_limit: float | None) -> np.ndarray:
        limit = ct_limit or self.panel.preprocessing.ct_limit
        levels = plain_levels(self.values.loc[rows, self.panel.markers], scale, limit)
        return np.isneginf(levels.to_numpy())
