"""Score log2 levels, and withhold the call where the score cannot be trusted."""

import numpy as np
import pandas as pd

from mirlib.panel import profile
from mirlib.panel.model import Panel
from mirlib.wording import listed

# Two training samples lie this far apart on average (root mean square, in SDs).
FARTHEST = np.sqrt(2)
FAR, FOREIGN = "far outside the training data", "its abundant miRNAs are"


def called(
    panel: Panel, levels: pd.DataFrame, undetected: np.ndarray | None = None
) -> pd.DataFrame:
    """Each sample's `score`, `call`, `reason` for no call, and `distance` from the training data.

    `levels` is samples x miRNAs, under the panel's names. Far from the training data an RBF SVM
    returns its intercept, which looks like any other score, so such a sample gets none. For a ratio
    panel, `undetected` masks the markers whose level is only the highest that they can have.
    """
    markers = levels[panel.markers]
    z = panel.standardise(markers)
    distance = panel.distances(z)[:, 0]
    reason = pd.Series("", levels.index, dtype=object)
    for check in (_unmeasured(panel, markers), _foreign(panel, levels), _far(panel, z, distance)):
        reason = reason.where(reason != "", check)
    score = pd.Series(panel.score(z), levels.index).where(reason == "")
    reason = reason.where(reason != "", _hangs_on_a_gap(panel, markers))
    if undetected is not None:
        reason = reason.where(reason != "", _hangs_on_a_limit(panel, score, undetected))
    call = pd.Series(np.where(score > 0, *panel.calls[::-1]), levels.index, dtype=object)
    call = call.where(reason == "", "")
    return pd.DataFrame({"score": score, "call": call, "reason": reason, "distance": distance})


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


def _far(panel: Panel, z: np.ndarray, distance: np.ndarray) -> np.ndarray:
    oddest = pd.Index(panel.markers)[np.abs(z).argmax(axis=1)]
    reasons = "its markers, above all " + oddest + f", lie {FAR}"
    return np.where(distance > FARTHEST, reasons, "")


def _hangs_on_a_gap(panel: Panel, markers: pd.DataFrame) -> list[str]:
    """The call must hold whether the missing values are typical of one class or the other."""
    fillings = [panel.filled(markers, panel.levels(label).median()) for label in panel.classes]
    calls = np.array([panel.score(panel.standardise(x)) > 0 for x in (markers, *fillings)])
    reasons = [""] * len(markers)
    for i in np.flatnonzero(calls.any(axis=0) & ~calls.all(axis=0)):
        missing = markers.columns[markers.iloc[i].isna()]
        reasons[i] = f"no value for {listed(missing, 50)}, and the call depends on it"
    return reasons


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
