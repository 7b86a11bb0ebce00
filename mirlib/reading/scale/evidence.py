"""What a table's values show of their scale. A few wild cells change none of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mirlib.reading.scale import wild
from mirlib.reading.scale.abundance import ABUNDANT, EXPRESSED, RARE, rank_correlation, usual_levels
from mirlib.reading.text.cells import BELOW_DETECTION

WHOLE_PROFILE = 64  # miRNAs
CLEAR = 3  # standard errors, by which a correlation differs from zero
TYPICAL_CT = 15  # a median above this may be a Ct


@dataclass(frozen=True, eq=False)
class Evidence:
    """`cells` is some samples x miRNAs, with NaN for all that is no measurement."""

    names: pd.Index
    cells: np.ndarray
    high: bool  # the values exceed any logarithm
    undetermined: bool  # some are marked as below detection
    strays: int  # cells beyond any logarithm, which were set aside

    @classmethod
    def of(cls, values: pd.DataFrame) -> "Evidence":
        x = probe(values)
        undetermined = bool((x == BELOW_DETECTION).any())
        x = np.where(np.isinf(x) | wild.missing_codes(x), np.nan, x)
        beyond = wild.beyond_logarithms(x)
        if not wild.are_stray(x, beyond):
            return cls(values.columns, x, True, undetermined, 0)
        return cls(values.columns, np.where(beyond, np.nan, x), False, undetermined, beyond.sum())

    @cached_property
    def finite(self) -> np.ndarray:
        return self.cells[~np.isnan(self.cells)]

    @cached_property
    def range(self) -> tuple[float, float]:
        """Without the few most extreme cells, unless they are a miRNA's usual values."""
        x, spare = np.sort(self.finite), wild.few(len(self.finite))
        medians = self.quartiles[1][~np.isnan(self.quartiles[1])]
        return medians.min(initial=x[spare]), medians.max(initial=x[-1 - spare])

    @cached_property
    def middle(self) -> float:
        """The median of all but the zeros, which may stand for undetected."""
        x = self.finite[self.finite != 0]
        return float(np.median(x)) if len(x) else 0.0

    @cached_property
    def quartiles(self) -> np.ndarray:
        """Three rows, with a column for each miRNA."""
        x = (
            np.where(self.cells == 0, np.nan, self.cells)
            if self.middle > TYPICAL_CT
            else self.cells
        )
        x, last = np.sort(x, axis=0), np.maximum((~np.isnan(x)).sum(axis=0) - 1, 0)
        places = np.array([[0.25], [0.5], [0.75]]) * last
        sides = (np.take_along_axis(x, f(places).astype(int), 0) for f in (np.floor, np.ceil))
        return np.mean(list(sides), axis=0)

    @cached_property
    def usual(self) -> np.ndarray:
        return usual_levels(self.names.tolist())

    @cached_property
    def agreement(self) -> float:
        """The correlation with the usual abundances, in standard errors. Ct runs against them."""
        medians = self.quartiles[1]
        rho, n = rank_correlation(medians, self.usual)
        known = ~np.isnan(medians)
        expressed, rare = (medians[known & s] for s in (self.usual > EXPRESSED, self.usual < RARE))
        if len(expressed) < 3 or abs(rho) < 0.1:
            return 0.0
        # An array's background can run against the abundances, so the expressed must concur.
        if len(rare) > len(expressed) and np.mean(rho * (np.median(expressed) - rare) > 0) < 0.7:
            return 0.0
        return rho * np.sqrt(n - 1)

    @property
    def whole_profile(self) -> bool:
        return len(self.names) >= WHOLE_PROFILE

    @property
    def has_expressed(self) -> bool:
        """Whether a few miRNAs are usually well detected. Otherwise all may be background."""
        return int((self.usual > EXPRESSED).sum()) >= 3

    @property
    def has_abundant(self) -> bool:
        """Whether it holds enough of the usually abundant miRNAs for its top to mean something."""
        return int((self.usual > ABUNDANT).sum()) >= 5

    @property
    def whole_numbers(self) -> float:
        """Their share. An array's undetected values may all be one round number."""
        x = self.finite
        return float(np.mean((np.floor(x) == x)[x > x.min()])) if np.ptp(x) else 0.0

    @property
    def long_tailed(self) -> bool:
        """Whether a few values dwarf the rest, as linear ones do."""
        x = self.finite[self.finite > 0]
        return len(x) > 0 and self.range[1] > 6 * np.quantile(x, 0.9)

    @property
    def unsteadiness(self) -> float:
        """The highest miRNAs' interquartile range over median: about 0.1 if logged, else 0.7."""
        low, median, high = self.quartiles
        top = np.argsort(-median)[: max(3, len(median) // 20)]
        top = top[median[top] > 0]
        if len(self.cells) < 4 or not len(top):
            return np.nan
        return float(np.median((high - low)[top] / median[top]))

    @property
    def centred(self) -> bool:
        """Whether every miRNA lies around 0, or as a ratio around 1, and none shows abundance."""
        low, median, high = self.quartiles
        offsets = np.abs(median - (self.range[0] >= 0))
        return bool(np.nanquantile(offsets, 0.9) < np.nanquantile(high - low, 0.9))

    @property
    def piled_up(self) -> bool:
        """Whether the values end in a heap at a last cycle. A few may lie beyond it."""
        x = self.finite
        last = np.floor(np.quantile(x, 0.99))
        return bool(last >= 30 and (x == last).sum() >= max(3, len(x) / 50))

    def sums_to(self, total: float, base: float | None = None) -> bool:
        """Whether most samples add up to `total`, as they are or as powers of `base`."""
        x = (
            self.cells
            if base is None
            else np.exp(self.cells[:: 1 + len(self.cells) // 10] * np.log(base))
        )
        return bool(np.mean(np.abs(np.nansum(x, axis=1) / total - 1) < 0.02) > 0.8)


def probe(values: pd.DataFrame) -> np.ndarray:
    """The cells; of a large table, those of evenly spaced samples."""
    return values.to_numpy()[:: max(1, min(1 + values.size // 50_000, len(values) // 8))]


def are_z_scores(values: pd.DataFrame, roughly: bool) -> bool:
    """Whether each miRNA, or each sample, has mean 0 and SD 1; `roughly`, as in part of a study."""
    x = values.to_numpy()
    if len(x) < 3 or not np.mean(probe(values) < 0) > 0.1:
        return False
    known = np.abs(x) < wild.CODES[0]
    x = np.where(known, x, 0)
    for axis in (0, 1):
        count = np.maximum(known.sum(axis=axis), 2)
        means = np.abs(x.sum(axis=axis)) / count
        variances = ((x**2).sum(axis=axis) - count * means**2) / (count - 1)
        varying, n = variances > 1e-9, x.shape[axis]
        means, sds = means[varying], np.sqrt(variances[varying])
        exact = (means < 0.02) & (sds > 0.98) & (sds < 1.02 * np.sqrt(n / max(n - 1, 1)))
        if len(exact) and exact.mean() > 0.5 and (axis == 0 or n >= 10):
            return True
        if roughly and axis == 0 and min(len(sds), n) >= 12:
            room = 0.1 + 1 / np.sqrt(n)
            if ((means < 2 * room) & (np.abs(sds - 1) < room)).mean() > 0.6:
                return True
    return False
