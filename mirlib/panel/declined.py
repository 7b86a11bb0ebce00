"""The labelled samples that got no call. `rows` masks those that may count as validation."""

import numpy as np
import pandas as pd

from mirlib.outcomes.measures import held_out
from mirlib.panel.predict import Prediction
from mirlib.splits import patient_codes
from mirlib.wording import in_words, joined, with_interval


def by_class(prediction: Prediction, rows: np.ndarray) -> pd.DataFrame:
    """Each class's `samples`, and how many of them have `no_call`."""
    declined = (prediction.calls["call"] == "")[rows]
    groups = declined.groupby(prediction.outcome.strata[rows], observed=False)
    return groups.agg(samples="size", no_call="sum").rename(index=str).rename_axis("class")


def as_errors(prediction: Prediction, rows: np.ndarray) -> pd.DataFrame | None:
    """The measures of the calls, with a missing one as a wrong one. None without every class."""
    truth, patients = prediction.outcome.take(rows), prediction.patients[rows]
    codes, n_classes = truth.strata.codes, len(truth.names)
    if len(np.unique(codes)) < n_classes:
        return None
    calls = pd.Index(truth.calls).get_indexer(prediction.calls["call"][rows])
    calls = np.where(calls < 0, (codes + 1) % n_classes, calls)
    if n_classes == 2:
        scores = held_out(truth.y, calls - 0.5, patients)
    else:
        places = {"repeat": 0, "fold": 0, "patient": patient_codes(patients, len(codes))}
        scores = pd.DataFrame(np.eye(n_classes)[calls]).add_prefix("score_")
        scores = scores.assign(**places, truth=truth.y)
    return truth.estimate(scores).loc[truth.headline].drop("auc")


def no_call_notes(counts: pd.DataFrame, strict: pd.DataFrame | None) -> list[str]:
    if not counts["no_call"].any():
        return []
    shares = joined(f"{none} of {n} {name}" for name, (n, none) in counts.iterrows() if n)
    notes = [f"Without a call: {shares} samples."]
    if strict is not None:
        cells = ", ".join(f"{in_words(m)} {with_interval(row)}" for m, row in strict.iterrows())
        notes.append(f"With a missing call counted as an error: {cells}.")
    return notes
