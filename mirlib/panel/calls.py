"""Score log2 levels, and withhold the call where the score cannot be trusted."""

from typing import Any

import numpy as np
import pandas as pd

from mirlib.panel import profile
from mirlib.panel.batches import Batches
from mirlib.panel.discriminant import Discriminant
from mirlib.panel.model import Panel
from mirlib.wording import listed

# Two training samples lie this far apart on average (root mean square, in SDs).
FARTHEST = np.sqrt(2)
FAR, FOREIGN = "far outside the training data", "its abundant miRNAs are"
OTHER_TISSUE = "its profile is unlike the training samples': another tissue, or a failed sample"


def called(
    panel: Panel,
    levels: pd.DataFrame,
    undetected: np.ndarray | None = None,
    batch: pd.Series | None = None,
) -> pd.DataFrame:
    """Each sample's `score`, `call`, `reason` for no call, `distance` and markers' levels.

    `leaning` is the call that it would get if nothing spoke against it.

    `levels` is samples x miRNAs, under the panel's names. Far from the training data an RBF SVM
    returns its intercept, which looks like any other score, so such a sample gets none. For a ratio
    panel, `undetected` masks the markers whose level is only the highest that they can have.
    """
    markers = levels[panel.markers]
    if panel.batches and batch is not None:
        markers = panel.batches.removed(markers, batch)
    z = panel.standardise(markers)
    distance = panel.distances(z)[:, 0]
    reason = pd.Series("", levels.index, dtype=object)
    checks = _unmeasured(panel, markers), _foreign(panel, levels), _other_tissue(panel, levels)
    for check in (*checks, _far(panel, z, distance)):
        reason = reason.where(reason != "", check)
    score = pd.Series(panel.score(z), levels.index).where(reason == "")
    reason = reason.where(reason != "", _hangs_on_a_gap(panel, markers))
    if undetected is not None:
        reason = reason.where(reason != "", _hangs_on_a_limit(panel, score, undetected))
    if panel.batches:
        reason = reason.where(reason != "", _hangs_on_a_batch(panel, panel.batches, markers, batch))
    call = pd.Series(np.array(panel.calls, dtype=object)[panel.positions(z)], levels.index, object)
    found = {"score": score, "call": call.where(reason == "", ""), "reason": reason}
    return pd.DataFrame(found | {"distance": distance, "leaning": call}).join(markers)


def _unmeasured(panel: Panel, markers: pd.DataFrame) -> list[str]:
    """A gap is filled only if the panel was validated on samples with gaps."""
    gaps = markers.isna().to_numpy()
    barred = gaps.all(axis=1) if panel.preprocessing.had_gaps else gaps.any(axis=1)
    reasons = [""] * len(markers)
    for i in np.flatnonzero(barred):
        cause = ", or a reference is undetected" * bool(panel.preprocessing.references)
        reasons[i] = f"no value for {listed(markers.columns[gaps[i]], 50)}{cause}"
    return reasons


def _foreign(panel: Panel, levels: pd.DataFrame) -> list[str]:
    training = panel.training
    departures = profile.departures(levels, pd.Series(training.profile, dtype=float))
    reasons = []
    for shift, scatter in departures.to_numpy():
        if scatter > training.scatter_limit:
            reasons.append(
                f"{FOREIGN} in other proportions than in training: "
                "another platform or tissue, or a failed sample"
            )
        elif abs(shift) > training.shift_limit and not panel.is_ratio:
            way = "higher" if shift > 0 else "lower"
            reasons.append(
                f"{FOREIGN} far {way} than in training: another scale, or an unusual sample"
            )
        else:
            reasons.append("")
    return reasons


def _other_tissue(panel: Panel, levels: pd.DataFrame) -> np.ndarray:
    foreign = panel.tissue.is_foreign(levels) if panel.tissue else np.zeros(len(levels), dtype=bool)
    return np.where(foreign, OTHER_TISSUE, "")


def _far(panel: Panel, z: np.ndarray, distance: np.ndarray) -> np.ndarray:
    oddest = pd.Index(panel.markers)[np.abs(z).argmax(axis=1)]
    reasons = "its markers, above all " + oddest + f", lie {FAR}"
    like_none = isinstance(panel.model, Discriminant) and panel.model.is_far(z)
    return np.where((distance > FARTHEST) | like_none, reasons, "")


def _hangs_on_a_gap(panel: Panel, markers: pd.DataFrame) -> list[str]:
    """The call must hold whether the missing values are typical of one class or another."""
    fillings = [panel.filled(markers, panel.levels(label).median()) for label in panel.classes]
    reasons = [""] * len(markers)
    for i in np.flatnonzero(_differ(panel, [markers, *fillings])):
        missing = markers.columns[markers.iloc[i].isna()]
        reasons[i] = f"no value for {listed(missing, 50)}, and the call depends on it"
    return reasons


def _hangs_on_a_batch(
    panel: Panel, batches: Batches, markers: pd.DataFrame, batch: pd.Series | None
) -> np.ndarray:
    """In a batch that training lacked, the call must hold under every known batch's offsets."""
    is_new = True if batch is None else batches.known(batch).isna().to_numpy()
    versions = [batches.removed(markers, pd.Series(b, markers.index)) for b in batches.offsets]
    reason = (
        f"its {batches.column} is none of the training batches, and the call depends on it. "
        "Name that column with --batch, or train again with that batch"
    )
    return np.where(is_new & _differ(panel, [markers, *versions]), reason, "")


def _differ(panel: Panel, versions: list[Any]) -> np.ndarray:
    """Whether each sample's call changes between these versions of its markers' levels."""
    return np.ptp([panel.positions(panel.standardise(x)) for x in versions], axis=0) > 0


def _hangs_on_a_limit(panel: Panel, score: pd.Series, undetected: np.ndarray) -> list[str]:
    """The call must hold however far below its limit an undetected assay lies."""
    lowering = np.array(panel.model.marker_rows()[0]) > 0
    threats = undetected & (lowering == (score.to_numpy() > 0)[:, None])
    names = pd.Index(panel.markers)
    return [
        f"{listed(names[row], 50)} is undetected, and the call depends on how low it lies"
        if row.any()
        else ""
        for row in threats
    ]
