"""The technical signals that a cohort's own values show, with a row for each sample."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import beta, rankdata

from mirlib.artefacts.haemolysis import (
    UNMEASURED,
    haemolysis,
    is_serum_or_plasma,
    red_cell_level,
    without_red_cells,
)
from mirlib.cohort import DEPTH, Cohort
from mirlib.features.detection import fill_gaps, medians
from mirlib.features.loading import offsets
from mirlib.features.normalise import total_reads
from mirlib.features.ranking import standardised

FEWEST_FOR_NOISE = 30  # samples; among fewer, even real markers may be insignificant one by one
RARE = 0.005  # of the values
WHOLE_PROFILE = 60  # miRNAs. In fewer, the markers themselves move every summary.


@dataclass(frozen=True)
class Signal:
    """`values` are numbers (NaN where unknown) or, for batches, codes from 0."""

    name: str
    values: np.ndarray
    kind: str = "amount"  # or "batch", or "time"
    beside: np.ndarray | None = None  # a second measure of the same thing
    remove: Callable[[Cohort], Cohort] | None = None  # evens it out between the samples
    column: bool = False  # of the sheet

    @property
    def words(self) -> str:
        return f"the sheet's column “{self.name}”" if self.column else self.name


def data_signals(cohort: Cohort) -> tuple[list[Signal], list[str]]:
    """The signals, and a sentence for each kind that this cohort cannot show."""
    X = cohort.expression.to_numpy()
    signals, untested = [Signal("gaps", np.isnan(X).mean(axis=1))], []
    if has_whole_profile(cohort):
        signals += _of_whole_profile(cohort, X)
    else:
        besides = " Only the controls were." if cohort.controls is not None else ""
        untested.append(
            f"Overall level, depth and detection could not be tested: among only {X.shape[1]} "
            f"miRNAs, more RNA looks the same as markers that all rise.{besides}"
        )
    if cohort.controls is not None:
        is_raw = not cohort.references and cohort.scale in ("linear", "log", "log10")
        level, remove = offsets(cohort.controls.to_numpy()), _over_controls if is_raw else None
        signals.append(Signal("level of the controls", level, remove=remove))
    if is_serum_or_plasma(cohort):
        if (ratio := haemolysis(cohort)) is not None:
            spill, values = red_cell_level(cohort), ratio.to_numpy()
            signals.append(Signal("haemolysis", values, beside=spill, remove=without_red_cells))
        else:
            untested.append(UNMEASURED)
    return [signal for signal in signals if pd.Series(signal.values).nunique() > 1], untested


def has_whole_profile(cohort: Cohort) -> bool:
    return cohort.expression.shape[1] >= WHOLE_PROFILE


def levelled(cohort: Cohort) -> Cohort:
    """`cohort` after quantile normalisation, which leaves each sample only its miRNAs' order."""
    X = cohort.expression.to_numpy()
    gaps = np.isnan(X)
    # A gap holds its miRNA's usual place, or losing the faint miRNAs would lower all the others.
    filled = np.where(gaps, medians(X) + offsets(X[:, _well_measured(X)])[:, None], X)
    filled = np.nan_to_num(filled)
    usual = np.sort(filled, axis=1).mean(axis=0)
    levels = np.interp(rankdata(filled, axis=1), np.arange(len(usual)) + 1, usual)
    table = pd.DataFrame(levels, cohort.expression.index, cohort.expression.columns)
    return cohort.with_levels(table.mask(gaps))


def _over_controls(cohort: Cohort) -> Cohort:
    assert cohort.controls is not None
    return cohort.with_levels(cohort.expression.sub(offsets(cohort.controls.to_numpy()), axis=0))


def _of_whole_profile(cohort: Cohort, X: np.ndarray) -> list[Signal]:
    floor, kept = np.fmin.reduce(X, axis=None), X[:, _well_measured(X)]
    usual = medians(kept)
    upper = usual > np.median(usual)
    spread = offsets(kept[:, upper]) - offsets(kept[:, ~upper])
    signals = [
        Signal("overall level", offsets(kept), remove=levelled),
        Signal("spread of the levels", spread, remove=levelled),
    ]
    if len(X) >= FEWEST_FOR_NOISE and not _some_mean_differs(kept, cohort.outcome.targets):
        # Tumours scatter more than normal tissue, so this is suspect only if nothing else differs.
        scatter = medians(abs(kept - usual - offsets(kept)[:, None]).T)
        signals.append(Signal("noise", scatter))
    has_floor, has_gaps = (floor == X).mean() > RARE, np.isnan(X).mean() > RARE
    if has_floor:
        share = (floor < X).sum(axis=1) / np.maximum(np.isfinite(X).sum(axis=1), 1)
        signals.append(Signal("miRNAs detected", share))
    if (depth := _depth(cohort)) is not None:
        signals.append(Signal("depth", np.log2(np.maximum(depth, 1))))
    elif cohort.overall is not None:
        signals.append(Signal("amount of RNA", cohort.overall.to_numpy(dtype=float)))
    if has_gaps or (has_floor and depth is None):
        lowest = np.min(X, axis=1, where=floor < X, initial=np.fmax.reduce(X, axis=None))
        signals.append(Signal("limit of detection", lowest))
    return signals


def _some_mean_differs(X: np.ndarray, targets: np.ndarray) -> bool:
    """Whether any miRNA correlates with the outcome, at a Bonferroni-corrected p of 0.01."""
    r = standardised(fill_gaps(X, medians(X))).T @ standardised(targets) / len(X)
    return bool(beta.sf((r**2).max(), 0.5, len(X) / 2 - 1) * r.size < 0.01)


def _depth(cohort: Cohort) -> np.ndarray | None:
    """Reads, as the sheet has them or as log2(reads per million + 1) betrays them."""
    if DEPTH in cohort.samples:
        return pd.to_numeric(cohort.samples[DEPTH], errors="coerce").to_numpy(dtype=float)
    reads = total_reads(cohort.linear - cohort.linear.min(axis=None), "linear")
    return None if reads is None else reads.to_numpy()


def _well_measured(X: np.ndarray) -> np.ndarray:
    """Mask of the miRNAs that seldom lie on the floor, or of the tenth that do so least."""
    seen = (np.fmin.reduce(X, axis=None) < X).mean(axis=0)
    return seen >= min(0.8, np.quantile(seen, 0.9))
