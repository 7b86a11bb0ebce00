"""Bring new samples' values to the panel's log2 levels. Tables are samples x features.

The scale is judged for each sample alone, so that its neighbours in the file cannot change it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from mirlib.errors import InputError
from mirlib.features.normalise import FLOORS, TO_LOG2, normalise
from mirlib.names.matching import relatives, same_names
from mirlib.panel.model import Panel
from mirlib.reading.reading import Reading
from mirlib.reading.scale import wild
from mirlib.wording import listed

LEAST_READS = 0.95  # of the training profile's reads, which a table of counts must cover
LOWEST_CT = 10  # for a sample's median
QPCR = {"ct", "delta_ct"}  # whose linear values, 2^-dCt, are normalised already
OTHER_KIND = "another kind of measurement"
PARTIAL_COUNTS = (
    "counts of only some miRNAs do not show a sample's depth. Give the whole table of counts or, "
    "if the values are already normalised, give --scale linear or --scale log"
)


class MissingMarkers(InputError):
    """`elsewhere` tells whether the file holds another form of some, as another platform would."""

    elsewhere = False


@dataclass(frozen=True, eq=False)
class Assay:
    """New samples' values as stored, under the panel's names for its markers and references."""

    panel: Panel
    values: pd.DataFrame
    controls: frozenset[str]

    @classmethod
    def of(cls, panel: Panel, reading: Reading) -> "Assay":
        needed = [*panel.markers, *panel.preprocessing.references]
        columns = same_names([*needed, *panel.watched], reading.values.columns.unique())
        if missing := [name for name in panel.markers if name not in columns]:
            raise _missing(panel, missing, reading)
        ours = {column: name for name, column in columns.items()}
        return cls(panel, reading.values.rename(columns=ours), reading.controls.difference(ours))

    @property
    def absent_references(self) -> list[str]:
        return [name for name in self.panel.preprocessing.references if name not in self.values]

    def possible_scales(self, said: set[str]) -> dict[str, np.ndarray]:
        """For each scale, the samples that may be on it, the likeliest scale first.

        Only low values may be on several. `said` holds the scales that the source names.
        """
        steps = self.panel.preprocessing
        x = self.values.drop(columns=list(self.controls), errors="ignore")
        x = x.where(np.isfinite(x) & ~wild.impossible(x.to_numpy(), "linear"))
        whole, high = _are_whole(x), x.max(axis=1) > wild.HIGHEST_LOG
        ct = x.median(axis=1).between(LOWEST_CT, wild.HIGHEST_LOG) & (steps.scale == "ct")
        counts = whole & ~ct & (not steps.whole_numbers)
        z = (x.min(axis=1) < 0) & ~high & ("zscore" in said)
        low, known = ~ct & ~counts & ~high & ~z, said | {steps.scale}
        masks = {
            "ct": ct,
            "counts": counts,
            "linear": ~ct & ~counts & (high | ~(x.min(axis=1) < 0)),
            "log": low,
            "zscore": z,
            "log10": low & ("log10" in known),
            "delta_ct": low & bool(known & QPCR),
        }
        own = {"counts": "linear", "ct": "log"}.get(steps.scale, steps.scale)
        order = sorted(masks, key=lambda scale: (scale not in said, scale != own))
        return {scale: masks[scale].to_numpy() for scale in order if masks[scale].any()}

    def likelihood(self, scale: str, levels: pd.DataFrame) -> np.ndarray:
        """The log density of the stored values, were they training samples on this scale.

        The markers' `levels` are taken as independent within a class, with Student's t on 4
        degrees of freedom, so that one odd marker does not decide.
        """
        x, steps = levels[self.panel.markers].to_numpy(), self.panel.preprocessing
        stretch = np.full(x.shape, np.log(abs(TO_LOG2.get(scale, 1))))
        if scale == "linear":
            stretch = -np.log(2) * np.maximum(x, min(steps.means) - 10) - np.log(np.log(2))
        classes = []
        for known in map(np.array, self.panel.training.levels):
            sds = np.maximum(known.std(axis=0), np.array(steps.sds) / 2)
            z = (x - known.mean(axis=0)) / sds
            classes.append(np.nansum(stretch - np.log(sds) - 2.5 * np.log1p(z**2 / 4), axis=1))
        return logsumexp(classes, axis=0)

    def obstacle(self, scale: str, declared: bool) -> str:
        """Why values on this scale cannot be made comparable; empty if they can."""
        steps = self.panel.preprocessing
        if scale == "zscore" and steps.scale != scale:
            return "its values are z-scores, and the panel needs the levels they were made from"
        if self._references(scale) or scale in TO_LOG2:
            return ""
        if scale == "linear" and (declared or not steps.references or steps.scale in QPCR):
            return ""
        if self.absent_references:
            return (
                f"the references {listed(self.absent_references)} are missing. Measure them too "
                "or, if the values are already normalised, give --scale linear or --scale log"
            )
        if scale == "counts" and not self._covers_the_reads():
            return PARTIAL_COUNTS
        if scale == "counts" and steps.per_million:
            return ""
        return f"its values are {scale}, and the panel was trained on {OTHER_KIND}"

    def levels(self, scale: str, rows: np.ndarray, ct_limit: float | None) -> pd.DataFrame:
        """The log2 levels of the markers and of the training profile, for these samples."""
        steps, references = self.panel.preprocessing, self._references(scale)
        was_logged = steps.scale not in ("counts", "linear") and scale == "linear"
        values = self.values[rows]
        levels, _ = normalise(
            values.mask(wild.impossible(values.to_numpy(), scale)),
            scale,
            references,
            controls=self.controls,
            floor=FLOORS["log"] if was_logged else steps.floor,  # nothing was added before the log
            ct_limit=ct_limit or steps.ct_limit,
            reference_levels=steps.reference_levels,
        )
        return levels.filter(items=dict.fromkeys([*self.panel.markers, *self.panel.watched]))

    def undetected(self, scale: str, rows: np.ndarray, ct_limit: float | None) -> np.ndarray | None:
        """The markers whose `levels` are only upper limits. None: they lie at the floor."""
        return None

    def _references(self, scale: str) -> list[str]:
        """The panel's references, if these are raw values of its own kind and have them all."""
        steps = self.panel.preprocessing
        same_kind = scale == steps.scale or {scale, steps.scale} == {"counts", "linear"}
        return steps.references if same_kind and not self.absent_references else []

    def _covers_the_reads(self) -> bool:
        reads = np.exp2(pd.Series(self.panel.training.profile, dtype=float))
        return reads[reads.index.isin(self.values.columns)].sum() >= LEAST_READS * reads.sum()


def bridge_advice(panel: Panel) -> str:
    which = "the original" if panel.bridge else "it" if panel.is_ratio else "the run's assay.json"
    return (
        f"A panel's cut-off does not hold on another platform: adapt {which} with `mirlib bridge`, "
        "by about 5 labelled samples of each class."
    )


def _are_whole(x: pd.DataFrame) -> pd.Series:
    """All of a few values, or most of many: some programs share a read among miRNAs."""
    whole, lowest = x % 1 == 0, x.min(axis=1)
    above = x.gt(lowest, axis=0)  # an array's undetected values may all be one round number
    most = (whole & above).sum(axis=1) > np.maximum(above.sum(axis=1) / 2, 10)
    return (most | (whole | x.isna()).all(axis=1)) & (lowest >= 0) & (x.max(axis=1) > 0)


def _missing(panel: Panel, markers: list[str], reading: Reading) -> MissingMarkers:
    related = relatives(markers, reading.values.columns.unique()).values()
    others = list(dict.fromkeys(column for columns in related for column in columns))
    remedy = (
        f"It has {listed(others)}, which may be other molecules or another platform's. "
        "Rename a column if it is the same one, or compare labelled cohorts with --cross-platform. "
        f"{bridge_advice(panel)}"
        if others
        else "Every marker must be measured."
    )
    noun = "markers" if len(markers) > 1 else "marker"
    error = MissingMarkers(f"{reading.name} lacks the {noun} {listed(markers, 50)}. {remedy}")
    error.elsewhere = bool(others)
    return error
